//! Keys to bytes, on disk. `cache-format.md` is the specification.
//!
//! Nothing here fails a computation: trouble is logged and counted, and reads as a miss.

mod bans;
mod contents;
mod file;
mod format;
mod inventory;
mod key;
mod maintenance;
#[cfg(test)]
mod tests;

pub use bans::BanDirectory;
pub use format::Kind;
pub use key::{Digest, Key, digest};
pub use maintenance::{DiskCache, DiskEntry, DiskFault, DiskRemoval, DiskStats};

use std::fs;
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use crate::capabilities::Device;
use crate::settings::{DiskCacheMode, Settings};
use file::Refusal;
use format::Record;
use key::Identity;

/// The one directory of the cache that this version of the format reads or changes.
const VERSION_DIRECTORY: &str = "v1";

/// One device's entries.
pub struct Store {
    identity: Identity,
    /// The directory of all devices.
    version: PathBuf,
    directory: PathBuf,
    writable: bool,
    limit: u64,
    pub counts: Counts,
}

#[derive(Default)]
pub struct Counts {
    pub rejected: AtomicU64,
    pub writes: AtomicU64,
    pub failed_writes: AtomicU64,
}

impl Store {
    /// Touches no file. There is no store if it is turned off or has nowhere to be.
    pub fn new(device: &Device, settings: &Settings) -> Option<Self> {
        if settings.disk_cache == DiskCacheMode::Off {
            return None;
        }
        let Some(root) = &settings.cache_dir else {
            log::warn!("there is no home directory to keep programs in; set KILNBLAS_CACHE_DIR");
            return None;
        };
        let (identity, version) = (Identity::of(device), root.join(VERSION_DIRECTORY));
        Some(Self {
            directory: version.join(identity.directory_name()),
            identity,
            version,
            writable: settings.disk_cache == DiskCacheMode::On,
            limit: settings.disk_cache_limit,
            counts: Counts::default(),
        })
    }

    /// `recipe` holds whatever decides the binary besides the device, source and options.
    pub fn key(&self, name: &str, source: &str, options: &str, recipe: &str) -> Key {
        self.identity.key(name, source, options, recipe)
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    fn path(&self, key: &Key, extension: &str) -> PathBuf {
        self.directory.join(format!("{}.{extension}", key.stem))
    }

    /// The verified payload. It takes no lock and lists no directory.
    pub fn load(&self, key: &Key, kind: Kind) -> Option<Vec<u8>> {
        let path = self.path(key, kind.extension());
        let payload = file::trust_directory(&self.version)
            .and_then(|()| file::trust_directory(&self.directory))
            .and_then(|()| {
                file::read_entry(&path, kind, |file, record| {
                    if record.identity != self.identity {
                        return Err(Refusal::Damaged("it is another device's entry"));
                    }
                    if self.writable {
                        // Eviction goes by this time, since mounts often keep no access times.
                        let _ = file::touch(file, &path);
                    }
                    let mut payload = Vec::new();
                    payload.try_reserve_exact(record.payload.len()).map_err(io::Error::from)?;
                    payload.extend_from_slice(record.payload);
                    Ok(payload)
                })
            });
        match payload {
            Ok(payload) => return Some(payload),
            Err(Refusal::Absent) => {}
            Err(refusal) => {
                self.counts.rejected.fetch_add(1, Relaxed);
                log::warn!("not loading {}: {refusal}", path.display());
            }
        }
        None
    }

    /// Drops a binary that was intact, but that the driver would not load.
    pub fn reject(&self, key: &Key, reason: &dyn std::fmt::Display) {
        let path = self.path(key, Kind::Binary.extension());
        self.counts.rejected.fetch_add(1, Relaxed);
        log::warn!("the driver rejects {}: {reason}", path.display());
        if self.writable {
            // If another process has just replaced it, that costs one compilation.
            let _ = fs::remove_file(path);
        }
    }

    pub fn save(&self, key: &Key, kind: Kind, payload: &[u8]) {
        let record = Record { kind, key: key.digest, identity: self.identity.clone(), payload };
        if self.write(&self.path(key, kind.extension()), &record.encode()) {
            self.counts.writes.fetch_add(1, Relaxed);
        }
    }

    /// Writes text for people beside an entry. It is never read back.
    pub fn keep_source(&self, key: &Key, extension: &str, text: &[u8]) {
        self.write(&self.path(key, extension), text);
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> bool {
        if !self.writable {
            return false;
        }
        let mut written = self.replace(path, bytes);
        // Whoever clears the cache may take the directory or the temporary file from under us.
        for milliseconds in [10, 100, 1000] {
            match written.as_ref().map_err(io::Error::kind) {
                Err(ErrorKind::NotFound) => {}
                // Windows denies a name that a virus scanner has open, or on some file systems any
                // reader. A cause that lasts is waited for only once.
                Err(ErrorKind::PermissionDenied)
                    if cfg!(windows) && self.counts.failed_writes.load(Relaxed) == 0 =>
                {
                    std::thread::sleep(std::time::Duration::from_millis(milliseconds));
                }
                _ => break,
            }
            written = self.replace(path, bytes);
        }
        if let Err(error) = &written {
            // One cause tends to strike every entry.
            let first = self.counts.failed_writes.fetch_add(1, Relaxed) == 0;
            let level = if first { log::Level::Warn } else { log::Level::Debug };
            log::log!(level, "cannot store {}: {error}", path.display());
        } else if let Err(error) = inventory::evict(&self.version, self.limit) {
            log::warn!("cannot keep the disk cache within its limit: {error}");
        }
        written.is_ok()
    }

    /// A reader sees the old file or the new one, never a part. Nothing is synced, since the
    /// checksum catches what a power cut leaves.
    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let refuse = |reason| Err(io::Error::other(reason));
        if bytes.len() as u64 > self.limit {
            return refuse("it is larger than KILNBLAS_DISK_CACHE_LIMIT");
        }
        for directory in [&self.version, &self.directory] {
            file::create_private_directory(directory)?;
            file::trust_directory(directory).map_err(|refusal| match refusal {
                Refusal::Absent => ErrorKind::NotFound.into(),
                other => io::Error::other(other.to_string()),
            })?;
        }
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => self.displace(path)?,
            Ok(found) if !found.is_file() => return refuse("a link or special file has its name"),
            _ => {}
        }
        let mut temporary = tempfile::Builder::new()
            .prefix(inventory::TEMPORARY_PREFIX)
            .suffix(inventory::TEMPORARY_SUFFIX)
            .make_in(&self.directory, |path| {
                file::open(path, fs::File::options().write(true).create_new(true))
            })?;
        temporary.write_all(bytes)?;
        // The kernel stamps a write from a coarser clock than `load` does.
        let _ = temporary.as_file().set_modified(SystemTime::now());
        // On Windows `persist` fails on a long path, and while a reader has the old file open.
        let mut closed = temporary.into_temp_path();
        fs::rename(&closed, path)?;
        closed.disable_cleanup(true);
        Ok(())
    }

    /// Frees an entry's name from a directory, without deleting what that holds.
    fn displace(&self, path: &Path) -> io::Result<()> {
        fs::remove_dir(path).or_else(|_| {
            let aside =
                tempfile::Builder::new().prefix("displaced.").tempdir_in(&self.directory)?;
            fs::rename(path, aside.keep().join("directory"))
        })
    }
}
