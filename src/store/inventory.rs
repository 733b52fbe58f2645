//! Finding the files that are ours, and removing the oldest.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fs2::FileExt;

use super::file;
use super::format::Kind;
use super::key::{DEVICE_DIGITS, KEY_DIGITS, split_name};
use crate::error::{Error, Result};

pub const TEMPORARY_PREFIX: &str = ".kilnblas-";
pub const TEMPORARY_SUFFIX: &str = ".tmp";
/// A write takes milliseconds, so the writer of a temporary file this old was killed.
pub const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// An entry with its machine code and kept sources. They are counted and removed together.
#[derive(Debug)]
pub struct Item {
    /// The entry's file, which is absent if only the others were written.
    pub path: PathBuf,
    pub kind: Kind,
    pub files: Vec<PathBuf>,
    pub bytes: u64,
    pub last_used: SystemTime,
}

impl Item {
    /// Its files that are loaded, with their kinds. They need not exist.
    pub fn entries(&self) -> impl Iterator<Item = (PathBuf, Kind)> {
        let machine_code = (self.kind == Kind::Binary).then_some(Kind::MachineCode);
        let kinds = [self.kind].into_iter().chain(machine_code);
        kinds.map(|kind| (self.path.with_extension(kind.extension()), kind))
    }

    pub fn remove(&self) -> Result<()> {
        self.files.iter().try_for_each(|path| remove(path))
    }
}

/// The regular files in a version's directory that bear our names. Links are not followed.
#[derive(Debug, Default)]
pub struct Inventory {
    /// Least recently used first.
    pub items: Vec<Item>,
    temporaries: Vec<(PathBuf, SystemTime)>,
    directories: Vec<PathBuf>,
}

fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}

/// Another process may be removing the same files, so one that is gone is no error.
fn unless_gone<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(failed(path)),
    }
}

pub fn remove(path: &Path) -> Result<()> {
    unless_gone(fs::remove_file(path), path).map(drop)
}

pub fn children(directory: &Path) -> Result<impl Iterator<Item = (String, DirEntry)> + use<>> {
    let listing = unless_gone(fs::read_dir(directory), directory)?.into_iter().flatten().flatten();
    Ok(listing.filter_map(|child| Some((child.file_name().into_string().ok()?, child))))
}

impl Inventory {
    /// `unlisted` decides whether a device directory that cannot be listed ends the scan.
    pub fn scan(version: &Path, unlisted: fn(Error) -> Result<()>) -> Result<Self> {
        let mut inventory = Self::default();
        let metadata = unless_gone(fs::symlink_metadata(version), version)?;
        if !metadata.is_some_and(|metadata| metadata.is_dir()) {
            return Ok(inventory);
        }
        for (name, child) in children(version)? {
            let is_directory = child.file_type().is_ok_and(|kind| kind.is_dir());
            if is_directory && split_name(&name, DEVICE_DIGITS).is_some() {
                inventory.scan_device(child.path()).or_else(unlisted)?;
            }
        }
        inventory.items.sort_by_key(|item| item.last_used);
        Ok(inventory)
    }

    fn scan_device(&mut self, directory: PathBuf) -> Result<()> {
        let mut items = BTreeMap::new();
        for (name, child) in children(&directory)? {
            let Some(metadata) = child.metadata().ok().filter(fs::Metadata::is_file) else {
                continue;
            };
            let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            if name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX) {
                self.temporaries.push((child.path(), modified));
            } else if let Some(kind) = kind_of(&name) {
                let path = child.path().with_extension(kind.extension());
                let item = items.entry(path.clone().into_os_string()).or_insert_with(|| Item {
                    path,
                    kind,
                    files: Vec::new(),
                    bytes: 0,
                    last_used: modified,
                });
                item.files.push(child.path());
                item.bytes = item.bytes.saturating_add(metadata.len());
                item.last_used = item.last_used.max(modified);
            }
        }
        self.items.extend(items.into_values());
        self.directories.push(directory);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.items.iter().fold(0, |total, item| total.saturating_add(item.bytes))
    }

    /// Removes temporary files of at least this age, and the device directories left empty.
    pub fn sweep(&self, age: Duration) -> Result<()> {
        for (path, modified) in &self.temporaries {
            if modified.elapsed().unwrap_or_default() >= age {
                remove(path)?;
            }
        }
        for directory in &self.directories {
            // It fails unless the directory is empty. A writer that loses its directory retries.
            let _ = fs::remove_dir(directory);
        }
        Ok(())
    }
}

/// The kind of the entry that a file of this name belongs to.
fn kind_of(name: &str) -> Option<Kind> {
    let (stem, extension) = name.split_once('.')?;
    split_name(stem, KEY_DIGITS)?;
    match extension {
        "bin" | "cubin" | "cl" | "ptx" => Some(Kind::Binary),
        "verdict" => Some(Kind::Verdict),
        _ => None,
    }
}

/// Removes the least recently used entries until the rest fit, unless another process is doing so.
///
/// An entry that is used between the scan and its removal is lost all the same. That costs one
/// compilation, and its reader keeps the file it opened.
pub fn evict(version: &Path, limit: u64) -> Result<()> {
    // The lock only saves work, so a file system without locks does not stop eviction. The file is
    // never deleted, or two processes could each lock a different one.
    let mut options = OpenOptions::new();
    let lock = file::open(&version.join("eviction.lock"), options.write(true).create(true));
    if let Ok(Err(error)) = lock.as_ref().map(FileExt::try_lock_exclusive)
        && error.raw_os_error() == fs2::lock_contended_error().raw_os_error()
    {
        return Ok(());
    }
    let inventory = Inventory::scan(version, |_| Ok(()))?;
    let mut excess = inventory.bytes().saturating_sub(limit);
    for item in &inventory.items {
        if excess > 0 && item.remove().is_ok() {
            excess = excess.saturating_sub(item.bytes);
        }
    }
    inventory.sweep(ABANDONED_AFTER)
}
