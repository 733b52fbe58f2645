//! Why programs had to be compiled, and the list of the latest ones.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::file;
use super::inventory::children;
use super::key::{DEVICE_DIGITS, Key, split_name};
use super::layer::Layer;

pub const FILE_NAME: &str = "misses.txt";
/// A longer list is started again.
const MOST_BYTES: u64 = 32 << 10;

/// Why no cache had a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum MissCause {
    /// Its entry was damaged, untrusted, unreadable or refused by the driver.
    DamagedEntry,
    /// A program of its name is there for the same device, under another driver or platform.
    ChangedDriver,
    /// A program of its name is there for another device, or a shipped cache has only others.
    AnotherDevice,
    /// None of those: it is new, has changed, or was evicted.
    NewKernel,
}

impl Display for MissCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::DamagedEntry => "damaged entry",
            Self::ChangedDriver => "changed driver",
            Self::AnotherDevice => "another device",
            Self::NewKernel => "new kernel",
        })
    }
}

/// A program that was compiled although there is a [`DiskCache`](crate::DiskCache).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiskMiss {
    /// The program's name, as a file's name would spell it.
    pub name: String,
    /// Why it was not found.
    pub cause: MissCause,
    /// When, to the second.
    pub time: SystemTime,
}

/// Judges by the names of the other devices' files. This lists directories, which a compilation
/// dwarfs.
pub fn cause_of_absence(layers: &[Layer], key: &Key) -> MissCause {
    let causes = layers.iter().flat_map(|layer| {
        let own = layer.directory.file_name().unwrap_or_default().to_string_lossy();
        let lacks_device = layer.is_shipped && !layer.directory.exists();
        children(&layer.version).into_iter().flatten().filter_map(move |(name, child)| {
            let (device, _) = split_name(&name, DEVICE_DIGITS).filter(|_| name != own)?;
            let mut files = children(&child.path()).ok()?;
            let has_namesake = files.any(|(file, _)| file.split('-').next() == Some(key.label()));
            let is_same_device = own.split('-').next() == Some(device);
            let cause =
                if is_same_device { MissCause::ChangedDriver } else { MissCause::AnotherDevice };
            (has_namesake || lacks_device).then_some(cause)
        })
    });
    causes.min().unwrap_or(MissCause::NewKernel)
}

/// Appends a line. Two writers may lose each other's lines when the list starts again.
pub fn record(version: &Path, name: &str, cause: MissCause) -> io::Result<()> {
    file::create_private_directory(version)?;
    file::trust_directory(version).map_err(|refusal| io::Error::other(refusal.to_string()))?;
    let path = version.join(FILE_NAME);
    if path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > MOST_BYTES) {
        std::fs::remove_file(&path)?;
    }
    let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let mut list = file::open(&path, File::options().append(true).create(true))?;
    list.write_all(format!("{seconds} {name} {cause}\n").as_bytes())
}

/// The latest first. Lines that say nothing known are passed over.
pub fn recorded(version: &Path) -> Vec<DiskMiss> {
    use MissCause::*;
    let mut bytes = Vec::new();
    let list = file::open(&version.join(FILE_NAME), File::options().read(true));
    let _ = list.and_then(|list| list.take(2 * MOST_BYTES).read_to_end(&mut bytes));
    let parse = |line: &str| {
        let (seconds, (name, words)) =
            line.split_once(' ').and_then(|it| Some((it.0, it.1.split_once(' ')?)))?;
        let mut causes = [DamagedEntry, ChangedDriver, AnotherDevice, NewKernel].into_iter();
        let time = UNIX_EPOCH.checked_add(Duration::from_secs(seconds.parse().ok()?))?;
        Some(DiskMiss {
            name: name.into(),
            cause: causes.find(|it| it.to_string() == words)?,
            time,
        })
    };
    String::from_utf8_lossy(&bytes).lines().rev().filter_map(parse).collect()
}
