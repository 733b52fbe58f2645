//! The `kilnblas` command, run as a user runs it.

mod bench;
mod bench_routines;
mod check;
mod devices;
mod gemm;
#[cfg(unix)]
mod interruption;
#[cfg(unix)]
mod paths;
#[path = "../support/program.rs"]
mod program;
#[path = "../support/shim.rs"]
#[allow(dead_code, reason = "the rest serves tests that load the shim themselves")]
mod shim;
mod solve;
mod tune;

use std::process::{Command, Output};

use serde_json::Value;

/// The command with these words as its arguments.
fn kilnblas(words: &str) -> Command {
    shim::await_loader();
    let mut command = Command::new(program::kilnblas());
    command.args(words.split_whitespace());
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The standard output of a command that must succeed.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", text(&stderr));
    text(&stdout)
}

/// Requires an orderly failure whose message has every one of `phrases`.
#[track_caller]
fn fails(command: &mut Command, phrases: &[&str]) {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = text(&stderr);
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?}: {status}: {message}");
    for phrase in phrases {
        assert!(message.contains(phrase), "{command:?}: no {phrase:?} in {message}");
    }
}

#[track_caller]
fn json_lines(words: &str) -> Vec<Value> {
    succeeds(&mut kilnblas(words)).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
