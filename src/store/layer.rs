//! One cache directory's entries for one device.

use std::fs;
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::file::{self, Refusal};
use super::format::Kind;
use super::inventory;
use super::key::{Identity, Key};

/// The one directory of the cache that this version of the format reads or changes.
pub const VERSION_DIRECTORY: &str = "v1";

pub struct Layer {
    /// The directory of all devices.
    pub version: PathBuf,
    pub directory: PathBuf,
    pub is_shipped: bool,
    pub is_writable: bool,
}

impl Layer {
    /// One that is only read.
    pub fn new(root: &Path, identity: &Identity, is_shipped: bool) -> Self {
        let version = root.join(VERSION_DIRECTORY);
        let directory = version.join(identity.directory_name());
        Self { version, directory, is_shipped, is_writable: false }
    }

    pub fn path(&self, key: &Key, extension: &str) -> PathBuf {
        self.directory.join(format!("{}.{extension}", key.stem))
    }

    /// The verified payload. It takes no lock and lists no directory.
    pub fn read(&self, identity: &Identity, key: &Key, kind: Kind) -> Result<Vec<u8>, Refusal> {
        let path = self.path(key, kind.extension());
        file::trust_directory(&self.version)?;
        file::trust_directory(&self.directory)?;
        file::read_entry(&path, kind, |file, record| {
            if record.identity != *identity {
                return Err(Refusal::Damaged("it is another device's entry"));
            }
            if self.is_writable {
                // Eviction goes by this time, since mounts often keep no access times.
                let _ = file::touch(file, &path);
            }
            let mut payload = Vec::new();
            payload.try_reserve_exact(record.payload.len()).map_err(io::Error::from)?;
            payload.extend_from_slice(record.payload);
            Ok(payload)
        })
    }

    /// A new file in the device's directory, which is made if need be.
    pub fn temporary(&self) -> io::Result<NamedTempFile> {
        for directory in [&self.version, &self.directory] {
            file::create_private_directory(directory)?;
            file::trust_directory(directory).map_err(|refusal| match refusal {
                Refusal::Absent => ErrorKind::NotFound.into(),
                other => io::Error::other(other.to_string()),
            })?;
        }
        tempfile::Builder::new()
            .prefix(inventory::TEMPORARY_PREFIX)
            .suffix(inventory::TEMPORARY_SUFFIX)
            .make_in(&self.directory, |path| {
                file::open(path, fs::File::options().write(true).create_new(true))
            })
    }

    /// A reader sees the old file or the new one, never a part. Nothing is synced, since the
    /// checksum catches what a power cut leaves.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut temporary = self.temporary()?;
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => self.displace(path)?,
            Ok(found) if !found.is_file() => {
                return Err(io::Error::other("a link or special file has its name"));
            }
            _ => {}
        }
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
