//! Telling a file from a directory, a pipe or a device.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

/// Of a directory, Windows would say only that access is denied.
pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { options.open(path) }
}

#[cfg(not(windows))]
pub fn is_regular(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.is_file())
}

/// On Windows `NUL` has no metadata, and a pipe's are those of a file.
#[cfg(windows)]
pub fn is_regular(file: &File) -> io::Result<bool> {
    Ok(winapi_util::file::typ(file)?.is_disk())
}
