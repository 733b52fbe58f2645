//! The tuning file and its extra file, as `cache-format.md` specifies them.
//!
//! The first release refuses a whole file for one record that it does not know, so such records are
//! kept in the extra file, which it never opens.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fs2::FileExt;

use super::ShapeClass;
use super::format::{LARGEST_FILE, Unusable, VERSION, file_text, parse, parse_extra};
use super::record::{Fault, Record};
use crate::capabilities::Device;
use crate::error::{Error, Result};
use crate::settings::Settings;

/// What both files hold, the extra file's records last.
#[derive(Default)]
struct Contents {
    records: Vec<Record>,
    /// The extra file's records that this version cannot use, as TOML.
    unusable: Vec<String>,
}

/// Where tuning results are kept.
#[derive(Clone, Debug)]
pub struct TuningFile {
    pub path: PathBuf,
}

impl TuningFile {
    /// `None` when no file was named and there is no cache directory.
    pub fn locate(settings: &Settings) -> Option<Self> {
        let default = || Some(settings.cache_dir.as_ref()?.join("tuning.toml"));
        Some(Self { path: settings.tuning_file.clone().or_else(default)? })
    }

    /// The records of all devices. A file that does not exist has none.
    pub fn read(&self, device: &Device) -> Result<Vec<Record>> {
        Ok(self.contents(device)?.records)
    }

    fn contents(&self, device: &Device) -> Result<Contents> {
        // Deleting the tuning file restores the defaults, so the extra file does not count alone.
        let Some(bytes) = read_if_present(&self.path)? else { return Ok(Contents::default()) };
        let records = understood(&self.path, &bytes, parse(&bytes, device))?;
        let mut contents = Contents { records, unusable: Vec::new() };

        let path = self.extra_path();
        let bytes = read_if_present(&path)?.unwrap_or_default();
        for record in understood(&path, &bytes, parse_extra(&bytes, device))? {
            match record {
                Ok(record) => contents.records.push(record),
                Err(Unusable { text, is_for_this_device, fault: (offset, reason) }) => {
                    if is_for_this_device {
                        let (path, line) = (path.display(), line_at(&bytes, offset));
                        log::warn!("passing over the record at line {line} of {path}: {reason}");
                    }
                    contents.unusable.push(text);
                }
            }
        }
        Ok(contents)
    }

    fn extra_path(&self) -> PathBuf {
        let mut path = self.target().into_os_string();
        path.push(".extra");
        path.into()
    }

    /// Fails now, rather than after the measuring, if results could not be stored.
    pub fn check_writable(&self, device: &Device) -> Result<()> {
        if fs::metadata(&self.path).is_ok_and(|found| !found.is_file()) {
            let source =
                io::Error::other("it is not a regular file; name one in KILNBLAS_TUNING_FILE");
            return Err(Error::Io { path: self.path.clone(), source });
        }
        self.read(device)?;
        lock(&self.target())
            .map(drop)
            .map_err(|source| Error::Io { path: self.path.clone(), source })
    }

    /// A link is followed, so that the file it names is the one replaced.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.path).unwrap_or_else(|_| self.path.clone())
    }

    /// Makes `record` the one record of its class on `device`, or with `None` leaves the class
    /// without one. Readers see the old file or the new, whenever the process ends.
    pub fn update(&self, device: &Device, class: ShapeClass, record: Option<Record>) -> Result<()> {
        let failed = |source| Error::Io { path: self.path.clone(), source };
        let path = self.target();
        let _lock = lock(&path).map_err(failed)?;
        let Contents { mut records, unusable } = self.contents(device)?;
        // A result that the first release cannot read leaves it the one that it has.
        let is_extra = record.as_ref().is_some_and(|record| !record.suits_first_release());
        records.retain(|old| {
            old.device != device.name
                || old.class().ok() != Some(class)
                || (is_extra && old.suits_first_release())
        });
        records.extend(record);
        let (shared, extra): (Vec<_>, Vec<_>) =
            records.iter().partition(|it| it.suits_first_release());
        let extra: Vec<String> = extra.iter().map(ToString::to_string).chain(unusable).collect();

        // It goes first, so that a new tuning file never brings an old extra file back into force.
        let extra_path = self.extra_path();
        match extra.is_empty() {
            true if !extra_path.exists() => Ok(()),
            true => fs::remove_file(&extra_path),
            false => replace(&extra_path, &file_text(extra)),
        }
        .map_err(|source| Error::Io { path: extra_path, source })?;
        replace(&path, &file_text(shared)).map_err(failed)
    }
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)) {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(source) => Err(Error::Io { path: path.to_owned(), source }),
    }
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

/// What was parsed from a file's bytes, or the error that names the file.
fn understood<T>(path: &Path, bytes: &[u8], parsed: Result<Option<T>, Fault>) -> Result<T> {
    match parsed {
        Ok(Some(records)) => Ok(records),
        Ok(None) => Err(Error::unsupported(format!(
            "{} is in a format later than version {VERSION}; upgrade kilnblas, or name another file in KILNBLAS_TUNING_FILE",
            path.display()
        ))),
        Err((offset, reason)) => Err(Error::TuningFile {
            path: path.to_owned(),
            line: line_at(bytes, offset),
            reason: format!("{reason}; correct it, or delete the file and tune again"),
        }),
    }
}

/// Keeps two tuners from dropping each other's records. The lock ends when the file closes.
fn lock(path: &Path) -> io::Result<File> {
    let mut directories = fs::DirBuilder::new();
    // The default directory is also the cache's, which must be private.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
    directories.recursive(true).create(path.parent().unwrap_or(path))?;
    // Windows will not lock a file that is open only for appending.
    let lock = path.with_extension("lock");
    let file = File::options().write(true).create(true).truncate(false).open(lock)?;
    FileExt::lock_exclusive(&file)?;
    Ok(file)
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644));
    let mut file = builder.prefix("tuning-").tempfile_in(path.parent().unwrap_or(path))?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    // On Windows `persist` fails while a reader has the old file open.
    let (_, temporary) = file.keep()?;
    fs::rename(&temporary, path).inspect_err(|_| drop(fs::remove_file(&temporary)))
}
