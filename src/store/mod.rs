//! Keys to bytes, on disk. `cache-format.md` is the specification.
//!
//! Nothing here fails a computation: trouble is logged and counted, and reads as a miss.

mod bans;
mod contents;
mod file;
mod format;
mod inventory;
mod key;
mod layer;
mod maintenance;
mod misses;
#[cfg(test)]
mod tests;

pub use bans::BanDirectory;
pub use format::Kind;
pub use key::{Digest, Key, digest};
pub use maintenance::{DiskCache, DiskEntry, DiskFault, DiskRemoval, DiskStats};
pub use misses::{DiskMiss, MissCause};

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::capabilities::Device;
use crate::settings::{DiskCacheMode, Settings};
use file::Refusal;
use format::Record;
use key::Identity;
use layer::{Layer, VERSION_DIRECTORY};

/// One device's entries.
pub struct Store {
    identity: Identity,
    /// The user's own comes first, if there is one, and only it may be written.
    layers: Vec<Layer>,
    limit: u64,
    pub counts: Counts,
}

#[derive(Default)]
pub struct Counts {
    pub shipped_hits: AtomicU64,
    pub rejected: AtomicU64,
    pub writes: AtomicU64,
    pub failed_writes: AtomicU64,
}

/// Why a binary that was intact on disk is not used.
pub enum Unusable<E> {
    /// The driver will not have it.
    Rejected(String),
    /// The entry is not at fault.
    ForNow,
    /// Nothing else is worth trying.
    Fatal(E),
}

/// No layer had a usable binary.
#[derive(Clone, Copy)]
pub struct Miss {
    was_refused: bool,
}

/// A shipped directory is never written, even if it is named as the user's too.
fn is_shipped(root: &Path, settings: &Settings) -> bool {
    let resolved = |path: &Path| fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    settings.shipped_caches.iter().any(|shipped| resolved(shipped) == resolved(root))
}

impl Store {
    /// Changes no file. There is no store if it is turned off or has nowhere to be.
    pub fn new(device: &Device, settings: &Settings) -> Option<Self> {
        if settings.disk_cache == DiskCacheMode::Off {
            return None;
        }
        let identity = Identity::of(device);
        let own = settings.cache_dir.as_ref().map(|root| Layer {
            is_writable: settings.disk_cache == DiskCacheMode::On && !is_shipped(root, settings),
            ..Layer::new(root, &identity, false)
        });
        let shipped = settings.shipped_caches.iter().map(|root| Layer::new(root, &identity, true));
        let layers = Vec::from_iter(own.into_iter().chain(shipped));
        if settings.cache_dir.is_none() {
            log::warn!("there is no home directory to keep programs in; set KILNBLAS_CACHE_DIR");
        }
        let (limit, counts) = (settings.disk_cache_limit, Counts::default());
        (!layers.is_empty()).then_some(Self { identity, layers, limit, counts })
    }

    /// `recipe` holds whatever decides the binary besides the device, source and options.
    pub fn key(&self, name: &str, source: &str, options: &str, recipe: &str) -> Key {
        self.identity.key(name, source, options, recipe)
    }

    pub fn is_writable(&self) -> bool {
        self.own().is_writable
    }

    fn own(&self) -> &Layer {
        &self.layers[0]
    }

    fn path(&self, key: &Key, extension: &str) -> PathBuf {
        self.own().path(key, extension)
    }

    /// The verified payload in the first layer that has one.
    pub fn load(&self, key: &Key, kind: Kind) -> Option<Vec<u8>> {
        self.layers.iter().find_map(|layer| self.read(layer, key, kind).ok())
    }

    /// Offers each layer's binary to `use_binary`, until it takes one.
    pub fn load_binary<R, E>(
        &self,
        key: &Key,
        use_binary: impl Fn(&[u8]) -> Result<R, Unusable<E>>,
    ) -> Result<Result<R, Miss>, E> {
        let mut miss = Miss { was_refused: false };
        for layer in &self.layers {
            match self.read(layer, key, Kind::Binary).map(|binary| use_binary(&binary)) {
                Ok(Ok(loaded)) => {
                    self.counts.shipped_hits.fetch_add(layer.is_shipped.into(), Relaxed);
                    return Ok(Ok(loaded));
                }
                Ok(Err(Unusable::Fatal(error))) => return Err(error),
                Ok(Err(Unusable::ForNow)) | Err(Refusal::Absent) => continue,
                Ok(Err(Unusable::Rejected(reason))) => self.reject(layer, key, &reason),
                Err(_) => {}
            }
            miss.was_refused = true;
        }
        Ok(Err(miss))
    }

    fn read(&self, layer: &Layer, key: &Key, kind: Kind) -> Result<Vec<u8>, Refusal> {
        layer.read(&self.identity, key, kind).inspect_err(|refusal| {
            if !matches!(refusal, Refusal::Absent) {
                self.counts.rejected.fetch_add(1, Relaxed);
                log::warn!(
                    "not loading {}: {refusal}",
                    layer.path(key, kind.extension()).display()
                );
            }
        })
    }

    /// Drops a binary that was intact, but that the driver would not load.
    fn reject(&self, layer: &Layer, key: &Key, reason: &str) {
        let path = layer.path(key, Kind::Binary.extension());
        self.counts.rejected.fetch_add(1, Relaxed);
        log::warn!("the driver rejects {}: {reason}", path.display());
        if layer.is_writable {
            // If another process has just replaced it, that costs one compilation.
            let _ = fs::remove_file(path);
        }
    }

    /// Says why a program is being compiled, in the log and for `kilnblas cache stats`.
    pub fn explain(&self, key: &Key, miss: Miss) {
        let cause = match miss.was_refused {
            true => MissCause::DamagedEntry,
            false => misses::cause_of_absence(&self.layers, key),
        };
        log::info!("compiling {}: {cause}", key.label());
        if self.is_writable() {
            // Whatever stops this will stop the entry too, and is reported then.
            let _ = misses::record(&self.own().version, key.label(), cause);
        }
    }

    /// Finds out whether an entry could be written, before the work of making one.
    pub fn try_writing(&self) -> io::Result<()> {
        self.own().temporary().map(drop)
    }

    /// Says whether the entry was written.
    pub fn save(&self, key: &Key, kind: Kind, payload: &[u8]) -> bool {
        let record = Record { kind, key: key.digest, identity: self.identity.clone(), payload };
        let is_written = self.write(&self.path(key, kind.extension()), &record.encode());
        self.counts.writes.fetch_add(is_written.into(), Relaxed);
        is_written
    }

    /// Writes text for people beside an entry. It is never read back.
    pub fn keep_source(&self, key: &Key, extension: &str, text: &[u8]) {
        self.write(&self.path(key, extension), text);
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> bool {
        if !self.is_writable() {
            return false;
        }
        let replace = || match bytes.len() as u64 > self.limit {
            true => Err(io::Error::other("it is larger than KILNBLAS_DISK_CACHE_LIMIT")),
            false => self.own().replace(path, bytes),
        };
        let mut written = replace();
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
            written = replace();
        }
        if let Err(error) = &written {
            // One cause tends to strike every entry.
            let first = self.counts.failed_writes.fetch_add(1, Relaxed) == 0;
            let level = if first { log::Level::Warn } else { log::Level::Debug };
            log::log!(level, "cannot store {}: {error}", path.display());
        } else if let Err(error) = inventory::evict(&self.own().version, self.limit) {
            log::warn!("cannot keep the disk cache within its limit: {error}");
        }
        written.is_ok()
    }
}
