//! Entries that must not reach the driver.

use std::fs;
use std::path::Path;

use crate::jobs::{perform, tree};
use crate::support::Sandbox;

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_entry_is_withheld_from_the_driver_and_repaired() {
    let sandbox = Sandbox::new(perform);
    // PoCL would keep a damaged binary in its own cache, and crash on the good one later.
    let job = |name| sandbox.job(name).own_driver_cache();
    job("multiply 1").checked();
    let other = sandbox.entry("put1");
    let mut entries = sandbox.disk().entries().unwrap().into_iter().map(|entry| entry.path);
    let entry = entries.find(|path| *path != other).unwrap();
    let middle = fs::metadata(&entry).unwrap().len() as usize / 2;
    let make_directory = || fs::remove_file(&entry).and_then(|()| fs::create_dir(&entry)).unwrap();
    let damages: [(&str, &dyn Fn()); 8] = [
        ("empty", &|| edit(&entry, Vec::clear)),
        ("halved", &|| edit(&entry, |bytes| bytes.truncate(middle))),
        ("one bit", &|| edit(&entry, |bytes| bytes[middle] ^= 4)),
        ("huge length", &|| edit(&entry, |bytes| bytes[48..56].fill(0xff))),
        ("huge file", &|| {
            // Windows sets aside all the space.
            let length = if cfg!(windows) { 1 << 26 } else { 1 << 40 };
            fs::File::options().write(true).open(&entry).unwrap().set_len(length).unwrap();
        }),
        ("directory", &make_directory),
        ("directory with a file", &|| {
            make_directory();
            fs::write(entry.join("notes.txt"), "mine").unwrap();
        }),
        ("another kernel's", &|| fs::rename(&other, &entry).unwrap()),
    ];
    for (name, damage) in damages {
        damage();
        let report = job("multiply").checked();
        let counts = ["rejected", "built", "written"].map(|count| report.count(count));
        assert_eq!(counts, [1, 1, 1], "{name}: {report:?}");
        assert!(report.warnings.contains(entry.to_str().unwrap()), "{name}: {report:?}");
        job("multiply").builds_nothing();
    }
    assert!(tree(&sandbox.cache()).iter().any(|path| path.ends_with("notes.txt")));
}

#[test]
fn another_drivers_entry_is_refused_under_our_name() {
    let sandbox = Sandbox::new(perform);
    sandbox.job("1").checked();
    let ours = sandbox.entry("put1");
    sandbox.job("1").faults("other-driver").checked();
    fs::rename(sandbox.entry("put1"), ours).unwrap();
    assert_eq!(sandbox.disk().verify().unwrap().len(), 1);
    assert_eq!(sandbox.job("1").checked().count("rejected"), 1);
}
