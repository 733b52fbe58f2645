//! Caches that come with an application, and why a program is compiled all the same.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use kilnblas::{DiskCache, MissCause};

use crate::jobs::{perform, tree};
use crate::support::{Job, Sandbox};

/// Runs a job against an empty directory, as the maker of an application does.
fn ship(sandbox: &Sandbox, name: &str, job: &str, faults: &str) -> PathBuf {
    sandbox.job(job).faults(faults).env("KILNBLAS_CACHE_DIR", sandbox.path(name)).checked();
    sandbox.path(name)
}

fn with<'a>(sandbox: &'a Sandbox, job: &str, shipped: &[&Path]) -> Job<'a> {
    sandbox.job(job).env("KILNBLAS_SHIPPED_CACHES", std::env::join_paths(shipped).unwrap())
}

fn snapshot(directory: &Path) -> Vec<(PathBuf, SystemTime, Vec<u8>)> {
    let describe = |path: PathBuf| {
        let (time, bytes) = (path.metadata().unwrap().modified().unwrap(), fs::read(&path));
        (path, time, bytes.unwrap_or_default())
    };
    tree(directory).into_iter().map(describe).collect()
}

fn causes(sandbox: &Sandbox) -> Vec<(String, MissCause)> {
    sandbox.disk().misses().into_iter().map(|miss| (miss.name, miss.cause)).collect()
}

#[test]
fn what_shipped_caches_lack_or_hold_damaged_is_compiled_once_and_they_never_change() {
    let sandbox = Sandbox::new(perform);
    let (first, second) = (ship(&sandbox, "größe 1", "1 2", ""), ship(&sandbox, "second", "3", ""));
    let layers: [&Path; 4] = [&sandbox.path("absent"), &first, Path::new(""), &second];
    let report = with(&sandbox, "1 2 3", &layers).checked();
    assert_eq!(["built", "loaded", "shipped"].map(|it| report.count(it)), [0, 3, 3]);
    assert!(report.warnings.is_empty() && !sandbox.cache().exists() && !layers[0].exists());

    fs::write(&DiskCache::at(&first).unwrap().entries().unwrap()[0].path, "damaged").unwrap();
    let before = [&first, &second].map(|it| snapshot(it));
    let report = with(&sandbox, "1 2 3 4", &layers).checked();
    assert_eq!(["built", "shipped", "rejected"].map(|it| report.count(it)), [2, 2, 1]);
    let expected =
        [("put4".into(), MissCause::NewKernel), ("put2".into(), MissCause::DamagedEntry)];
    assert_eq!(causes(&sandbox), expected);
    with(&sandbox, "1 2 3 4", &layers).builds_nothing();

    // Not even if the driver refuses its binaries, or it is named as the user's cache too.
    let refused = with(&sandbox, "3", &layers).faults("rejected-binary").checked();
    assert_eq!(refused.count("built"), 1);
    with(&sandbox, "3 5", &layers).env("KILNBLAS_CACHE_DIR", &second).checked();
    assert!([&first, &second].map(|it| snapshot(it)) == before);
    assert_eq!(
        with(&sandbox, "1", &layers).env("KILNBLAS_DISK_CACHE", "off").checked().count("built"),
        1
    );
}

#[test]
fn a_cache_for_another_driver_or_device_costs_one_compilation_that_says_so() {
    let sandbox = Sandbox::new(perform);
    let older = ship(&sandbox, "older", "1", "other-driver");
    assert_eq!(with(&sandbox, "1", &[&older]).checked().count("built"), 1);
    with(&sandbox, "1", &[&older]).builds_nothing();

    let device = &tree(&older.join("v1")).into_iter().filter(|it| it.is_dir()).nth(1).unwrap();
    fs::rename(device, older.join("v1/Other_GPU-0123456789abcdef")).unwrap();
    assert_eq!(with(&sandbox, "2", &[&older]).checked().count("built"), 1);
    let expected =
        [("put2".into(), MissCause::AnotherDevice), ("put1".into(), MissCause::ChangedDriver)];
    assert_eq!(causes(&sandbox), expected);
    sandbox.disk().clear().unwrap();
    assert_eq!(causes(&sandbox), []);
}

#[cfg(unix)]
#[test]
fn a_shipped_cache_that_a_stranger_could_write_is_not_loaded() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new(perform);
    let shipped = ship(&sandbox, "shipped", "1", "");
    fs::set_permissions(shipped.join("v1"), fs::Permissions::from_mode(0o777)).unwrap();
    let report = with(&sandbox, "1", &[&shipped]).checked();
    assert!(report.count("built") == 1 && report.warnings.contains("world-writable"), "{report:?}");
}
