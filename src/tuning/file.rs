//! The tuning file, as `cache-format.md` specifies it.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fs2::FileExt;
use serde::Deserialize;
use toml::Spanned;

use super::ShapeClass;
use crate::capabilities::Device;
use crate::error::{Error, Result};
use crate::kernels::gemm::{Arithmetic, Choice, Family};
use crate::problem::GemmProblem;
use crate::settings::Settings;

const VERSION: i64 = 1;
const LARGEST_FILE: u64 = 4 << 20;
pub const MOST_SPLITS: usize = 4096;

/// The fastest known way to compute one class of products on one device.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub device: String,
    #[serde(rename = "type")]
    pub arithmetic: Arithmetic,
    #[serde(default = "one")]
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    #[serde(default)]
    pub transpose_a: bool,
    #[serde(default)]
    pub transpose_b: bool,
    /// With its place in the file, since most mistakes are made here.
    pub kernel: Spanned<Family>,
    #[serde(default = "one")]
    pub splits: usize,
    #[serde(default)]
    pub repack: bool,
}

fn one() -> usize {
    1
}

impl Record {
    pub fn choice(&self) -> Choice {
        Choice { family: *self.kernel.get_ref(), splits: self.splits, repack: self.repack }
    }

    pub fn class(&self) -> Result<ShapeClass> {
        let (sizes, transposed) =
            ([self.batch, self.m, self.n, self.k], [self.transpose_a, self.transpose_b]);
        let dense = GemmProblem::dense(self.arithmetic.element, sizes, transposed)?;
        let problem = GemmProblem { precision: self.arithmetic.precision, ..dense };
        Ok(ShapeClass::of(&problem.normalised()?))
    }

    /// `start` is the record's offset in the file.
    fn check(&self, device: &Device, start: usize) -> Result<(), Fault> {
        let at_start =
            |reason: &str| Err((start, format!("in the product that starts here, {reason}")));
        if [self.batch, self.m, self.n, self.k].contains(&0) || self.class().is_err() {
            return at_start(
                "batch, m, n and k must be at least 1, and their products must fit in 63 bits",
            );
        }
        if !(1..=MOST_SPLITS).contains(&self.splits) {
            return at_start(&format!(
                "splits is {}; it must be from 1 to {MOST_SPLITS}",
                self.splits
            ));
        }
        // A kernel can only be checked against the device that it is for.
        if self.device != device.name {
            return Ok(());
        }
        let unfit =
            |reason| (self.kernel.span().start, format!("this kernel cannot run: {reason}"));
        self.kernel.get_ref().check(device, self.arithmetic).map_err(unfit)
    }
}

/// The byte offset of a mistake, and what it is.
type Fault = (usize, String);

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            arithmetic,
            batch,
            m,
            n,
            k,
            transpose_a,
            transpose_b,
            kernel,
            splits,
            repack,
            ..
        } = self;
        let (device, kernel) = (toml::Value::from(self.device.as_str()), kernel.get_ref());
        writeln!(
            formatter,
            "[[product]]\ndevice = {device}\ntype = \"{arithmetic}\"\nbatch = {batch}\nm = {m}\nn = {n}\nk = {k}\n\
             transpose_a = {transpose_a}\ntranspose_b = {transpose_b}\nkernel = {kernel}\nsplits = {splits}\n\
             repack = {repack}"
        )
    }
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
        let mut bytes = Vec::new();
        match File::open(&self.path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(source) => Err(Error::Io { path: self.path.clone(), source }),
            Ok(_) => match parse(&bytes, device) {
                Ok(Some(records)) => Ok(records),
                Ok(None) => Err(Error::unsupported(format!(
                    "{} is in a format later than version {VERSION}; upgrade kilnblas, or name another file in KILNBLAS_TUNING_FILE",
                    self.path.display()
                ))),
                Err((offset, reason)) => Err(Error::TuningFile {
                    path: self.path.clone(),
                    line: 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count(),
                    reason: format!("{reason}; correct it, or delete the file and tune again"),
                }),
            },
        }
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
        let mut records = self.read(device)?;
        records.retain(|old| old.device != device.name || old.class().ok() != Some(class));
        records.extend(record);
        let mut text = format!(
            "# Tuning results of kilnblas. Its cache-format.md describes them.\nversion = {VERSION}\n"
        );
        text.extend(records.iter().map(|record| format!("\n{record}")));
        replace(&path, &text).map_err(failed)
    }
}

/// Keeps two tuners from dropping each other's records. The lock ends when the file closes.
fn lock(path: &Path) -> io::Result<File> {
    let mut directories = fs::DirBuilder::new();
    // The default directory is also the cache's, which must be private.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut directories, 0o700);
    directories.recursive(true).create(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).open(path.with_extension("lock"))?;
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
    file.persist(path)?;
    Ok(())
}

/// The records, or `None` for a later version.
fn parse(bytes: &[u8], device: &Device) -> Result<Option<Vec<Record>>, Fault> {
    #[derive(Deserialize)]
    struct Header {
        version: Spanned<i64>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Contents {
        #[serde(rename = "version")]
        _version: i64,
        #[serde(default)]
        product: Vec<Spanned<Record>>,
    }

    if bytes.len() as u64 > LARGEST_FILE {
        return Err((0, format!("the file is over the limit of {} MiB", LARGEST_FILE >> 20)));
    }
    let text = std::str::from_utf8(bytes).map_err(|error| {
        (error.valid_up_to(), "the file must be saved as UTF-8, and is not".to_owned())
    })?;
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return Ok(Some(Vec::new()));
    }
    let located = |error: toml::de::Error| {
        (error.span().map_or(0, |span| span.start), error.message().to_owned())
    };
    let version = toml::from_str::<Header>(text).map_err(located)?.version;
    match *version.get_ref() {
        VERSION => {}
        later if later > VERSION => return Ok(None),
        _ => return Err((version.span().start, format!("version must be {VERSION}"))),
    }
    let records = toml::from_str::<Contents>(text).map_err(located)?.product;
    records.iter().try_for_each(|record| record.get_ref().check(device, record.span().start))?;
    Ok(Some(records.into_iter().map(Spanned::into_inner).collect()))
}
