//! An entry's bytes, in memory that nobody can change or take away.
//!
//! Reading a mapped file raises SIGBUS once it has been overwritten in place, or removed on another
//! NFS client, and its bytes could change after their checksum was verified.

use std::fs::File;
use std::io::{BufReader, Read, Seek};

use memmap2::{Mmap, MmapMut};

use super::file::Refusal;
use super::format;

/// Maps the file if it cannot change, and otherwise a private copy of it.
pub fn map(mut file: &File, length: u64) -> Result<Mmap, Refusal> {
    // A huge file is refused without being read.
    format::check_length(BufReader::new(file), length)?.map_err(Refusal::Damaged)?;
    if is_immutable(file) {
        // SAFETY: nothing can write to the file system.
        return Ok(unsafe { Mmap::map(file) }?);
    }
    let mut copy = MmapMut::map_anon(length as usize)?;
    file.rewind()?;
    file.read_exact(&mut copy)?;
    Ok(copy.make_read_only()?)
}

/// Whether the file lies in an image that has no way of being written, as a container's may.
/// A read-only mount is not enough: the same files may be mounted elsewhere for writing.
#[cfg(target_os = "linux")]
fn is_immutable(file: &File) -> bool {
    use std::os::fd::AsRawFd;
    const SQUASHFS: u32 = 0x7371_7368;
    const EROFS: u32 = 0xE0F5_E1E2;
    // SAFETY: the answer is plain data, and the file is open.
    unsafe {
        let mut system: libc::statfs = std::mem::zeroed();
        libc::fstatfs(file.as_raw_fd(), &mut system) == 0
            && [SQUASHFS, EROFS].contains(&(system.f_type as u32))
    }
}

#[cfg(not(target_os = "linux"))]
fn is_immutable(_: &File) -> bool {
    false
}
