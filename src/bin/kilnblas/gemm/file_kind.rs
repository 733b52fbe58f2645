//! Telling a file from a pipe or a device.

use std::fs::File;
use std::io;

#[cfg(not(windows))]
pub fn is_regular(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.is_file())
}

/// On Windows `NUL` has no metadata, and a pipe's are those of a file.
#[cfg(windows)]
pub fn is_regular(file: &File) -> io::Result<bool> {
    Ok(winapi_util::file::typ(file)?.is_disk())
}
