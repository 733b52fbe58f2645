//! Unix's owners and modes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;

use crate::jobs::{perform, tree};
use crate::support::Sandbox;

fn is_root() -> bool {
    // SAFETY: the call takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

const NOBODY: u32 = 65534;

/// Permissions do not bind root, so a child that tests them becomes another user.
fn leave_root() {
    crate::support::shim::counts();
    // SAFETY: the calls take plain numbers.
    assert!(!is_root() || unsafe { libc::setgid(NOBODY) == 0 && libc::setuid(NOBODY) == 0 });
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, PermissionsExt::from_mode(mode)).unwrap();
}

/// Lets a child that called [`leave_root`] use the sandbox, with a driver cache of its own.
fn admit_anyone(sandbox: &Sandbox) {
    fs::create_dir_all(sandbox.path("driver")).unwrap();
    chmod(&sandbox.path(""), 0o755);
    for path in ["driver", "ledger"].iter().flat_map(|name| tree(&sandbox.path(name))) {
        chmod(&path, 0o777);
    }
}

#[test]
fn what_a_stranger_could_have_written_is_not_loaded() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1").checked();
    let entry = sandbox.entry("put1");
    let is_refused = |cause: &str| {
        assert!(sandbox.disk().verify().unwrap()[0].reason.contains(cause));
        let report = sandbox.job("1").checked();
        assert_eq!(["loaded", "rejected"].map(|name| report.count(name)), [0, 1]);
        assert!(report.warnings.contains("stranger") && report.warnings.contains(cause));
    };
    // The entry, the device's directory, and the version's.
    for path in entry.ancestors().take(3) {
        chmod(path, 0o702);
        is_refused("world-writable");
        chmod(path, 0o700);
        // Only root can give a file away.
        if is_root() {
            chown(path, Some(NOBODY), None).unwrap();
            is_refused("neither this user nor root");
            chown(path, Some(0), None).unwrap();
        }
    }
    sandbox.job("1").builds_nothing();
}

#[test]
fn a_directory_that_cannot_be_written_is_still_read() {
    let sandbox = Sandbox::new(|job| {
        leave_root();
        perform(job)
    });
    admit_anyone(&sandbox);
    let writer = sandbox.path("driver/cache");
    sandbox.job("1").own_driver_cache().env("KILNBLAS_CACHE_DIR", &writer).checked();
    // As into a container's image: the copy belongs to root if root runs this test.
    assert!(
        sandbox.command("cp").arg("-r").args([writer, sandbox.cache()]).status().unwrap().success()
    );
    let run_with = |mode| {
        let paths = tree(&sandbox.cache());
        paths.iter().rev().for_each(|path| chmod(path, mode));
        let report = sandbox.job("1 2").own_driver_cache().checked();
        paths.iter().for_each(|path| chmod(path, 0o700));
        report
    };
    let report = run_with(0o555);
    assert_eq!(["loaded", "built", "unwritten"].map(|name| report.count(name)), [1, 1, 1]);
    let report = run_with(0);
    assert!(report.count("loaded") == 0 && report.warnings.contains("chmod"), "{report:?}");
}
