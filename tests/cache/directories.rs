//! Cache directories in every state that users leave them in.

use std::fs::{self, File};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::time::SystemTime;

use fs2::FileExt;

use crate::jobs::{perform, tree};
use crate::support::Sandbox;

const LIMIT: &str = "KILNBLAS_DISK_CACHE_LIMIT";

fn snapshot(root: &Path) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let describe = |path| (fs::symlink_metadata(&path).unwrap().modified().unwrap(), path);
    tree(root).into_iter().map(describe).collect()
}

#[test]
fn any_path_serves_and_is_private() {
    let sandbox = Sandbox::new(perform);
    // Its entries' paths are longer than the 260 characters that parts of Windows take.
    let root = sandbox.path("a cache/кэш 'quoted'").join("long".repeat(40));
    #[cfg(target_os = "linux")]
    let root =
        root.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"latin-1 \xe9"));
    sandbox.job("multiply").env("KILNBLAS_CACHE_DIR", &root).checked();
    sandbox.job("multiply").env("KILNBLAS_CACHE_DIR", &root).builds_nothing();
    #[cfg(unix)]
    {
        for path in tree(&root) {
            assert_eq!(path.metadata().unwrap().mode() & 0o077, 0, "{path:?}");
        }
        symlink(&root, sandbox.cache()).unwrap();
        sandbox.job("multiply").builds_nothing();
    }
}

#[test]
fn a_file_in_the_caches_place_is_left_alone() {
    let sandbox = Sandbox::new(perform);
    fs::write(sandbox.cache(), "mine").unwrap();
    let report = sandbox.job("multiply 1").checked();
    assert_eq!(report.count("unwritten"), report.count("built"));
    assert_eq!(report.warnings.lines().count(), 1, "{report:?}");
    assert_eq!(fs::read(sandbox.cache()).unwrap(), b"mine");
}

#[cfg(unix)]
#[test]
fn the_default_is_in_the_home_directory_and_nowhere_without_one() {
    let sandbox = Sandbox::new(perform);
    fs::create_dir(sandbox.path("tmp")).unwrap();
    let at_home = |home: &Path| {
        let job = sandbox.job("1").own_driver_cache().env("TMPDIR", sandbox.path("tmp"));
        job.without("KILNBLAS_CACHE_DIR").without("XDG_CACHE_HOME").env("HOME", home).checked()
    };
    assert_eq!(at_home(&sandbox.path("home")).count("written"), 1);
    let caches = if cfg!(target_os = "macos") { "home/Library/Caches" } else { "home/.cache" };
    assert!(sandbox.path(caches).join("kilnblas/v1").is_dir());
    // Service accounts have such a home.
    assert_eq!(at_home(Path::new("/dev/null")).count("written"), 0);
    assert_eq!(tree(&sandbox.path("tmp")).len(), 1);
}

#[test]
fn read_only_and_off_change_nothing() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1 2").checked();
    fs::write(sandbox.entry("put2"), "damaged").unwrap();
    let before = snapshot(&sandbox.cache());
    for (mode, loaded) in [("read-only", 1), ("off", 0)] {
        let job = sandbox.job("1 2 3").env("KILNBLAS_DISK_CACHE", mode).env(LIMIT, "0");
        assert_eq!(job.checked().count("loaded"), loaded);
        assert_eq!(snapshot(&sandbox.cache()), before);
    }
}

#[test]
fn a_hostile_device_name_stays_inside_the_cache() {
    let sandbox = Sandbox::new(perform);
    for name in ["../../a/b:c", &"x".repeat(1000)] {
        let job = || sandbox.job("multiply").env("SHIM_DEVICE_NAME", name);
        job().checked();
        job().builds_nothing();
    }
    assert_eq!(sandbox.disk().stats().unwrap().devices, 2);
    assert_eq!(fs::read_dir(sandbox.cache()).unwrap().count(), 1);
}

#[test]
fn the_least_recently_used_entries_of_any_device_go_first() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1").checked();
    sandbox.job("2").faults("other-driver").checked();
    sandbox.job("1").builds_nothing();
    let limit = sandbox.disk().stats().unwrap().usage * 5 / 4;
    sandbox.job("3").env(LIMIT, limit.to_string()).checked();
    assert_eq!(sandbox.names(), ["put3", "put1"]);
    assert!(sandbox.disk().stats().unwrap().usage <= limit);
    // The lock, the misses, and the one device that still has entries.
    assert_eq!(fs::read_dir(sandbox.cache().join("v1")).unwrap().count(), 3);

    assert_eq!(sandbox.job("2").env(LIMIT, "100").checked().count("unwritten"), 1);
    assert_eq!(sandbox.names(), ["put3", "put1"]);
}

#[test]
fn a_held_lock_and_leftover_temporary_files_stop_nothing() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1").checked();
    let limit = (sandbox.disk().stats().unwrap().usage * 3 / 2).to_string();
    let [old, new] = [".kilnblas-old.tmp", ".kilnblas-new.tmp"]
        .map(|name| sandbox.entry("put1").with_file_name(name));
    File::create(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    File::create(&new).unwrap();
    let lock = File::open(sandbox.cache().join("v1/eviction.lock")).unwrap();
    FileExt::lock_exclusive(&lock).unwrap();
    sandbox.job("2").env(LIMIT, &limit).checked();
    assert_eq!(sandbox.names(), ["put2", "put1"]);

    FileExt::unlock(&lock).unwrap();
    sandbox.job("3").env(LIMIT, &limit).checked();
    assert_eq!(sandbox.names(), ["put3"]);
    assert!(!old.exists() && new.exists());
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_and_cost_only_their_own_entry() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1 2").checked();
    let (link, pipe, outside) = (sandbox.entry("put1"), sandbox.entry("put2"), sandbox.path("out"));
    fs::rename(&link, &outside).unwrap();
    symlink(&outside, &link).unwrap();
    fs::remove_file(&pipe).unwrap();
    assert!(sandbox.command("mkfifo").arg(&pipe).status().unwrap().success());
    let before = snapshot(&outside);
    let report = sandbox.job("1 2 3").checked();
    assert_eq!(["loaded", "unwritten", "written"].map(|name| report.count(name)), [0, 2, 1]);
    assert!(link.is_symlink() && snapshot(&outside) == before);

    for directory in link.ancestors().skip(1).take(2) {
        let moved = sandbox.path("moved");
        fs::rename(directory, &moved).unwrap();
        symlink(&moved, directory).unwrap();
        let before = snapshot(&moved);
        assert_eq!(sandbox.job("3").checked().count("loaded"), 0);
        assert_eq!(sandbox.disk().clear().unwrap().entries, 0);
        assert_eq!(snapshot(&moved), before);
        fs::remove_file(directory).and_then(|()| fs::rename(moved, directory)).unwrap();
    }
}

#[test]
fn foreign_files_and_future_versions_are_never_deleted() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1").checked();
    let (root, entry) = (sandbox.cache(), sandbox.entry("put1"));
    let foreign = [
        root.join("v2").join(entry.strip_prefix(root.join("v1")).unwrap()),
        root.join("v1/notes.txt"),
        root.join("v1/backup").join(entry.file_name().unwrap()),
        entry.with_file_name("weights.bin"),
        entry.with_file_name("mine.cl"),
        entry.with_file_name("draft.tmp"),
        entry.with_extension("bin.bak"),
    ];
    let size = sandbox.disk().stats().unwrap().usage;
    for path in &foreign {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "mine").unwrap();
    }
    assert_eq!(sandbox.disk().stats().unwrap().usage, size);
    sandbox.job("2 3").env(LIMIT, (size * 5 / 2).to_string()).checked();
    let tuning = ["tuning.toml", "tuning.lock"].map(|name| root.join(name));
    tuning.iter().for_each(|path| fs::write(path, "mine").unwrap());
    assert_eq!(sandbox.disk().prune(size * 3 / 2).unwrap().entries, 1);
    assert_eq!(sandbox.disk().clear().unwrap().entries, 1);
    assert!(foreign.iter().chain(&tuning).all(|path| fs::read(path).unwrap() == b"mine"));
    assert!(root.join("v1/eviction.lock").exists());
}

#[test]
fn kept_sources_lie_beside_their_entries_and_go_with_them() {
    let sandbox = Sandbox::new(perform);
    for _ in 0..2 {
        let report = sandbox.job("multiply 1").env("KILNBLAS_KEEP_SOURCES", "yes").checked();
        assert_eq!(report.count("loaded"), 0);
        assert_eq!(report.count("with_source"), report.count("built"));
    }
    assert!(sandbox.disk().entries().unwrap().iter().all(|entry| entry.has_source));
    let source = sandbox.entry("put1").with_extension("cl");
    assert!(fs::read_to_string(&source).unwrap().starts_with("kernel void put"));
    sandbox.job("multiply 1").builds_nothing();
    sandbox.disk().prune(0).unwrap();
    assert!(!source.exists());
}
