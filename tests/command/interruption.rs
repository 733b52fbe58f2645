//! Signals that arrive while the command has a temporary file.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use libc::{SIG_DFL, SIG_IGN, SIGCONT, SIGHUP, SIGINT, SIGSTOP, SIGTERM, c_int, sighandler_t};

use crate::gemm::without_data;
use crate::kilnblas;

fn names(directory: &Path) -> Vec<String> {
    let names = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

/// Starts `command` with this action for `signal`, and sends it once a file in `directory` whose name
/// starts with `prefix` has data. The process is stopped for each look, so none is out of date.
fn signal_while_writing(
    mut command: Command,
    (signal, action): (c_int, sighandler_t),
    directory: &Path,
    prefix: &str,
) -> ExitStatus {
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(signal, action);
            Ok(())
        })
    };
    let mut child = command.current_dir(directory).stderr(Stdio::null()).spawn().unwrap();
    let id = child.id() as libc::pid_t;
    // SAFETY: the child has not been reaped, so the number is still its own.
    let send = |signal| assert_eq!(unsafe { libc::kill(id, signal) }, 0);
    let has_data = |name: &String| fs::metadata(directory.join(name)).is_ok_and(|it| it.len() > 0);
    while !names(directory).iter().any(|name| name.starts_with(prefix) && has_data(name)) {
        assert_eq!(child.try_wait().unwrap(), None, "it ended before it was seen writing");
        send(SIGCONT);
        std::thread::sleep(std::time::Duration::from_micros(200));
        send(SIGSTOP);
    }
    send(signal);
    send(SIGCONT);
    child.wait().unwrap()
}

#[test]
fn gemm_leaves_no_temporary_file_and_keeps_an_ignored_signal_ignored() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    fs::write(path.join("a"), without_data("'<f4'", "(4096, 0)")).unwrap();
    fs::write(path.join("b"), without_data("'<f4'", "(0, 8192)")).unwrap();
    for (signal, action) in
        [(SIGINT, SIG_DFL), (SIGTERM, SIG_DFL), (SIGHUP, SIG_DFL), (SIGHUP, SIG_IGN)]
    {
        fs::write(path.join("c"), "earlier").unwrap();
        let status =
            signal_while_writing(kilnblas("gemm a b -o c"), (signal, action), path, ".kilnblas-");
        assert_eq!(names(path), ["a", "b", "c"]);
        let outcome = (status.code(), status.signal(), fs::metadata(path.join("c")).unwrap().len());
        let whole = (Some(0), None, 128 + (128 << 20));
        assert_eq!(outcome, if action == SIG_IGN { whole } else { (None, Some(signal), 7) });
    }
}

#[test]
fn tune_leaves_no_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let mut tune = kilnblas(&format!("tune --shape {} --budget 100s", ["48"; 10_000].join(",")));
    tune.env("KILNBLAS_TUNING_FILE", "results.toml");
    let status = signal_while_writing(tune, (SIGINT, SIG_DFL), directory.path(), "tuning-");
    assert_eq!(status.signal(), Some(SIGINT));
    assert_eq!(names(directory.path()), ["results.lock", "results.toml"]);
}
