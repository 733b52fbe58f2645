//! Replacing a file all at once.

use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::file_kind::{is_regular, open};
use crate::interruption;
use crate::outcome::Outcome;

/// The latest temporary file. It is locked while one is made, so that an interruption misses none.
fn latest_temporary() -> MutexGuard<'static, Option<PathBuf>> {
    static PATH: Mutex<Option<PathBuf>> = Mutex::new(None);
    PATH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a result will go.
pub enum Output {
    /// A file that appears complete or not at all, and keeps its permissions if it exists.
    Replace { path: PathBuf, permissions: Option<Permissions> },
    /// A pipe or a device, which a rename would destroy.
    Stream(File),
}

impl Output {
    /// Finds out whether `path` can be written, before any time is spent, and changes nothing.
    pub fn check(path: &Path) -> Outcome<Self> {
        let permissions = match open(path, File::options().write(true)) {
            Ok(file) if !is_regular(&file)? => return Ok(Self::Stream(file)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        // A link stays a link. A loop of them has already failed to open.
        let mut path = std::path::absolute(path)?;
        while let Ok(target) = fs::read_link(&path) {
            path.pop();
            path.push(target);
        }
        interruption::tidy_first(|| {
            let latest = latest_temporary();
            let _ = latest.as_ref().map(fs::remove_file);
            latest
        })?;
        temporary_beside(&path)?;
        Ok(Self::Replace { path, permissions })
    }

    pub fn write(self, parts: &[&[u8]]) -> Outcome {
        // Removing a file waits for the write that is under way, so each is brief.
        let pieces = || parts.iter().flat_map(|part| part.chunks(16 << 20));
        let write_to = |mut file: &File| pieces().try_for_each(|piece| file.write_all(piece));
        let (path, permissions) = match self {
            Self::Stream(file) => return Ok(write_to(&file)?),
            Self::Replace { path, permissions } => (path, permissions),
        };
        let mut temporary = temporary_beside(&path)?;
        if let Some(permissions) = permissions {
            temporary.as_file().set_permissions(permissions)?;
        }
        write_to(temporary.as_file())?;
        temporary.as_file().sync_all()?;
        // On Windows `persist` fails on a long path, and while a reader has the old file open.
        fs::rename(temporary.path(), path)?;
        temporary.disable_cleanup(true);
        Ok(())
    }
}

/// A new file with the permissions of any other, where tempfile's own would be private.
fn temporary_beside(path: &Path) -> Outcome<NamedTempFile> {
    let directory = path.parent().unwrap_or(path);
    let mut latest = latest_temporary();
    let made = tempfile::Builder::new()
        .prefix(".kilnblas-")
        .make_in(directory, |path| File::create_new(path));
    let file =
        made.map_err(|error| format!("cannot create a file in {}: {error}", directory.display()))?;
    *latest = Some(file.path().to_owned());
    Ok(file)
}
