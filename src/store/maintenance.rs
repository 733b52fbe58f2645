//! Inspecting and trimming a cache directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::VERSION_DIRECTORY;
use super::file::{self, Refusal};
use super::format::Kind;
use super::inventory::{self, ABANDONED_AFTER, Inventory, Item};
use super::key::Identity;
use super::misses::{self, DiskMiss};
use crate::capabilities::Device;
use crate::error::{Error, Result};
use crate::settings::{DiskCacheMode, Explicit};

/// A directory of compiled programs, to inspect and trim. It needs no device, and is safe to use
/// while other processes use the cache.
///
/// Links, other people's files, tuning results, bans and other versions of the format are neither
/// counted nor removed.
///
/// ```
/// let cache = kilnblas::DiskCache::new()?;
/// let stats = cache.stats()?;
/// println!("{} entries take {} of {} bytes", stats.entries, stats.usage, stats.limit);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DiskCache {
    directory: PathBuf,
    limit: u64,
    mode: DiskCacheMode,
}

/// How full a [`DiskCache`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskStats {
    /// The number of entries.
    pub entries: usize,
    /// How many devices have entries. Each version of a driver counts as one.
    pub devices: usize,
    /// The bytes of all entries and kept sources.
    pub usage: u64,
    /// The bound on `usage`.
    pub limit: u64,
}

/// One entry of a [`DiskCache`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskEntry {
    /// The program's name, as the file's name spells it.
    pub name: String,
    /// The name of the device's directory.
    pub device: String,
    /// The entry's file.
    pub path: PathBuf,
    /// Its bytes, with those of its machine code and kept sources.
    pub size: u64,
    /// When it was last written or loaded.
    pub last_used: SystemTime,
    /// Whether its source is kept beside it.
    pub has_source: bool,
    /// Whether it holds the result of checking the program, and not its binary.
    pub is_verdict: bool,
}

/// An entry that would not be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskFault {
    /// The entry's file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub reason: String,
    /// Whether its contents are at fault, so that [`DiskCache::prune`] removes it. Otherwise its
    /// owner, its permissions or its file system is.
    pub is_damaged: bool,
}

/// What [`DiskCache::prune`] or [`DiskCache::clear`] removed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskRemoval {
    /// The number of entries.
    pub entries: usize,
    /// Their bytes.
    pub size: u64,
}

impl DiskRemoval {
    fn remove(&mut self, item: &Item) -> Result<()> {
        item.remove()?;
        self.entries += 1;
        self.size = self.size.saturating_add(item.bytes);
        Ok(())
    }
}

impl DiskCache {
    /// The cache that [`Context::new`](crate::Context::new) would use.
    pub fn new() -> Result<Self> {
        Self::resolve(None)
    }

    /// The cache in `directory`, which need not exist. The environment gives its limit and mode.
    pub fn at(directory: impl Into<PathBuf>) -> Result<Self> {
        Self::resolve(Some(directory.into()))
    }

    fn resolve(cache_dir: Option<PathBuf>) -> Result<Self> {
        let settings = Explicit { cache_dir, ..Explicit::default() }.resolve()?;
        let directory = settings.cache_dir.ok_or_else(|| {
            Error::setting("KILNBLAS_CACHE_DIR", "", "a directory, as there is no home directory")
        })?;
        Ok(Self { directory, limit: settings.disk_cache_limit, mode: settings.disk_cache })
    }

    /// Where the cache is.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    fn scan(&self) -> Result<Inventory> {
        Inventory::scan(&self.directory.join(VERSION_DIRECTORY), Err)
    }

    fn scan_to_change(&self) -> Result<Inventory> {
        if self.mode == DiskCacheMode::ReadOnly {
            let reason = "KILNBLAS_DISK_CACHE is read-only; set it to on to remove entries";
            return Err(Error::unsupported(reason));
        }
        self.scan()
    }

    /// Counts the entries of all devices.
    pub fn stats(&self) -> Result<DiskStats> {
        let inventory = self.scan()?;
        let devices: HashSet<_> = inventory.items.iter().map(|item| item.path.parent()).collect();
        Ok(DiskStats {
            entries: inventory.items.len(),
            devices: devices.len(),
            usage: inventory.bytes(),
            limit: self.limit,
        })
    }

    /// The entries of all devices, most recently used first. Their contents are not read.
    pub fn entries(&self) -> Result<Vec<DiskEntry>> {
        let name_of = |path: Option<&Path>| {
            path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
        };
        let describe = |item: Item| DiskEntry {
            name: name_of(Some(&item.path)).split('-').next().unwrap_or_default().to_owned(),
            device: name_of(item.path.parent()),
            size: item.bytes,
            last_used: item.last_used,
            has_source: item.files.iter().any(|file| item.entries().all(|(path, _)| path != *file)),
            is_verdict: item.kind == Kind::Verdict,
            path: item.path,
        };
        Ok(self.scan()?.items.into_iter().rev().map(describe).collect())
    }

    /// Whether any entry is for this device and its driver.
    pub fn serves(&self, device: &Device) -> Result<bool> {
        let name = Identity::of(device).directory_name();
        Ok(self.entries()?.iter().any(|entry| entry.device == name))
    }

    /// The last few hundred programs that were compiled for want of an entry, the latest first.
    pub fn misses(&self) -> Vec<DiskMiss> {
        misses::recorded(&self.directory.join(VERSION_DIRECTORY))
    }

    /// Checks every entry as loading it would, and returns those that fail. It changes nothing.
    pub fn verify(&self) -> Result<Vec<DiskFault>> {
        let fault = |(path, kind): (PathBuf, Kind)| {
            let mut directories = path.ancestors().skip(1).take(2);
            match directories.try_for_each(file::trust_directory).and_then(|()| check(&path, kind))
            {
                Ok(()) | Err(Refusal::Absent) => None,
                Err(refusal) => {
                    let is_damaged = matches!(refusal, Refusal::Damaged(_));
                    Some(DiskFault { path, reason: refusal.to_string(), is_damaged })
                }
            }
        };
        Ok(self.scan()?.items.iter().filter_map(|item| item.entries().find_map(fault)).collect())
    }

    /// Removes damaged entries and abandoned temporary files, then the least recently used entries
    /// until the rest take at most `limit` bytes.
    pub fn prune(&self, limit: u64) -> Result<DiskRemoval> {
        let inventory = self.scan_to_change()?;
        let is_damaged = |item: &&Item| {
            item.entries()
                .any(|(path, kind)| matches!(check(&path, kind), Err(Refusal::Damaged(_))))
        };
        let (damaged, intact): (Vec<_>, Vec<_>) = inventory.items.iter().partition(is_damaged);
        let (excess, mut removal) =
            (inventory.bytes().saturating_sub(limit), DiskRemoval::default());
        damaged.into_iter().try_for_each(|item| removal.remove(item))?;
        for item in intact {
            if removal.size < excess {
                removal.remove(item)?;
            }
        }
        inventory.sweep(ABANDONED_AFTER)?;
        Ok(removal)
    }

    /// Removes every entry, kept source and temporary file, and the list of misses.
    pub fn clear(&self) -> Result<DiskRemoval> {
        let (inventory, mut removal) = (self.scan_to_change()?, DiskRemoval::default());
        inventory.items.iter().try_for_each(|item| removal.remove(item))?;
        inventory.sweep(Duration::ZERO)?;
        let version = self.directory.join(VERSION_DIRECTORY);
        let list = version.join(misses::FILE_NAME);
        let is_plain = |path: &Path| path.symlink_metadata().is_ok_and(|it| !it.is_symlink());
        if is_plain(&version) && is_plain(&list) && list.is_file() {
            inventory::remove(&list)?;
        }
        Ok(removal)
    }
}

fn check(path: &Path, kind: Kind) -> Result<(), Refusal> {
    file::read_entry(path, kind, |_, _| Ok(()))
}
