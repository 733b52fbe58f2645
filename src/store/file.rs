//! Opening, trusting and verifying files.

use std::fmt::{self, Display};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

use super::contents;
use super::format::{Damage, Kind, Record, SHORT};
use super::key::hex;

/// Why an entry is not loaded.
#[derive(Debug)]
pub enum Refusal {
    Absent,
    Damaged(Damage),
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix checks owners"))]
    Untrusted(String),
    Unreadable(io::Error),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Absent,
            ErrorKind::UnexpectedEof => Self::Damaged(SHORT),
            _ => Self::Unreadable(error),
        }
    }
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => formatter.write_str("it does not exist"),
            Self::Damaged(damage) => formatter.write_str(damage),
            Self::Untrusted(reason) => write!(
                formatter,
                "a stranger could have written it, and a checksum is not authentication: {reason}"
            ),
            #[cfg(unix)]
            Self::Unreadable(error) if error.kind() == ErrorKind::PermissionDenied => write!(
                formatter,
                "{error}; a cache for other users must be owned by root and opened to them with \
                 chmod -R go+rX"
            ),
            Self::Unreadable(error) => error.fmt(formatter),
        }
    }
}

/// Opens without following a link, and without waiting if the name is a pipe's.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    options.custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).mode(0o600);
    options.open(path)
}

/// Sets the time of the file at `path`, which is open for reading, to the present.
#[cfg(not(windows))]
pub fn touch(file: &File, _: &Path) -> io::Result<()> {
    file.set_modified(SystemTime::now())
}

/// Windows wants a right that a handle for reading lacks, and that a reader may be denied.
#[cfg(windows)]
pub fn touch(_: &File, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    let file = File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?;
    file.set_modified(SystemTime::now())
}

/// Reading then leaves a shipped entry's times alone. Only a file's owner may ask for that.
#[cfg(target_os = "linux")]
fn keep_access_time(file: &File) {
    use std::os::fd::AsRawFd;
    // SAFETY: the file is open, and this changes only how it is read.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFL, libc::O_NOATIME) };
}

#[cfg(not(target_os = "linux"))]
fn keep_access_time(_: &File) {}

pub fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)
}

/// Checks that a directory is no link, and that no stranger can change what it holds.
pub fn trust_directory(path: &Path) -> Result<(), Refusal> {
    let metadata = fs::symlink_metadata(path)?;
    if !metadata.is_dir() {
        let reason = format!("{} is a link or a file, not a directory", path.display());
        return Err(Refusal::Unreadable(io::Error::other(reason)));
    }
    trust(path, &metadata)
}

#[cfg(unix)]
fn trust(path: &Path, metadata: &Metadata) -> Result<(), Refusal> {
    // SAFETY: these calls take nothing and cannot fail.
    let us = unsafe { (libc::geteuid(), libc::getegid()) };
    match exposure(us, (metadata.uid(), metadata.gid()), metadata.mode()) {
        Some(exposure) => Err(Refusal::Untrusted(format!("{} is {exposure}", path.display()))),
        None => Ok(()),
    }
}

/// Other systems keep a user's cache directory private with access lists, which are inherited.
#[cfg(not(unix))]
fn trust(_: &Path, _: &Metadata) -> Result<(), Refusal> {
    Ok(())
}

/// How a stranger could write a file, if one could. The pairs are a user and a group.
#[cfg(unix)]
fn exposure(us: (u32, u32), owner: (u32, u32), mode: u32) -> Option<&'static str> {
    if ![0, us.0].contains(&owner.0) {
        Some("owned by neither this user nor root (see chown)")
    } else if mode & 0o002 != 0 {
        Some("world-writable (see chmod o-w)")
    } else if mode & 0o020 != 0 && ![0, us.1].contains(&owner.1) {
        Some("writable by a group that is neither this user's own nor root's (see chmod g-w)")
    } else {
        None
    }
}

/// Verifies the entry at `path`, whose name must end in its key, and lends it to `read`.
pub fn read_entry<R>(
    path: &Path,
    kind: Kind,
    read: impl FnOnce(&File, Record<'_>) -> Result<R, Refusal>,
) -> Result<R, Refusal> {
    const IRREGULAR: Refusal = Refusal::Damaged("it is not a regular file");
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(IRREGULAR);
    }
    // The name may change hands at any moment, so all that follows asks the open file.
    let file = open(path, OpenOptions::new().read(true))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(IRREGULAR);
    }
    trust(path, &metadata)?;
    keep_access_time(&file);
    let bytes = contents::map(&file, metadata.len())?;
    let record = Record::decode(&bytes).map_err(Refusal::Damaged)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if record.kind != kind || !stem.ends_with(&hex(&record.key)) {
        return Err(Refusal::Damaged("it is another program's entry"));
    }
    if !path.parent().is_some_and(|parent| parent.ends_with(record.identity.directory_name())) {
        return Err(Refusal::Damaged("it is another device's entry"));
    }
    read(&file, record)
}

#[cfg(all(test, unix))]
mod tests {
    use super::exposure;

    #[test]
    fn only_what_the_user_or_root_controls_is_trusted() {
        let trusted = |owner, mode| exposure((1000, 100), owner, mode).is_none();
        assert!(trusted((1000, 100), 0o600) && trusted((0, 0), 0o755) && trusted((0, 50), 0o644));
        assert!(trusted((1000, 100), 0o664) && trusted((0, 0), 0o775));
        assert!(!trusted((1001, 100), 0o444) && !trusted((1000, 50), 0o660));
        assert!(!trusted((1000, 100), 0o602) && !trusted((0, 0), 0o1777));
    }
}
