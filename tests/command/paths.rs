//! Path variables that were mistyped, or that no shell has read.

use std::fs;
use std::path::Path;

use crate::{kilnblas, text};

/// The stdout and stderr of a command that succeeds with one variable set.
fn run(words: &str, home: &Path, name: &str, value: &str) -> [String; 2] {
    let mut command = kilnblas(words);
    command.current_dir(home.join("work")).env("HOME", home).env(name, value);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    [text(&output.stdout), text(&output.stderr)]
}

fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join("work")).unwrap();
    home
}

#[test]
fn a_slip_in_the_cache_directory_is_named_and_corrected() {
    let home = home();
    let home = &home.path().canonicalize().unwrap();
    fs::create_dir(home.join("work/odd ")).unwrap();
    for (value, cause, used) in [
        ("cache\r", "carriage return", "work/cache"),
        ("~/cache", "tilde", "cache"),
        ("\"my cache\"", "quotes", "work/my cache"),
        ("odd ", "white space", "work/odd "),
        ("my cache", "", "work/my cache"),
    ] {
        let [stats, warnings] = run("cache stats --json", home, "KILNBLAS_CACHE_DIR", value);
        let stats: serde_json::Value = serde_json::from_str(&stats).unwrap();
        assert_eq!(stats["directory"].as_str(), home.join(used).to_str());
        let count = warnings.matches("warning: KILNBLAS_CACHE_DIR").count();
        assert!(warnings.contains(cause) && count == usize::from(!cause.is_empty()), "{warnings}");
    }
}

#[test]
fn a_missing_tuning_file_is_valid_but_reported() {
    let home = home();
    fs::write(home.path().join("tuning.toml"), "version = 1").unwrap();
    for (value, causes) in [
        ("../tunign.toml", &["tunign.toml\" does not exist;"][..]),
        ("absent/tuning.toml", &["nor does its directory"]),
        ("~/tuning.toml\r", &["carriage return", "tilde"]),
        ("../tuning.toml", &[]),
    ] {
        let [plan, warnings] = run("explain 48", home.path(), "KILNBLAS_TUNING_FILE", value);
        assert!(plan.contains("48x48x48"), "{plan}");
        let count = warnings.matches("warning: KILNBLAS_TUNING_FILE").count();
        assert_eq!(count, usize::from(!causes.is_empty()), "{warnings}");
        assert!(causes.iter().all(|cause| warnings.contains(cause)), "{warnings}");
    }
}
