//! Everything that can be set on a context, and how the environment's text is read.

mod path;

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::problem::Precision;
use path::Named;

/// What the disk cache may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiskCacheMode {
    /// Load entries and add new ones.
    #[default]
    On,
    /// Load entries, and change nothing on disk.
    ReadOnly,
    /// Leave the disk alone.
    Off,
}

/// A context's settings, all decided.
#[derive(Clone, Debug)]
pub struct Settings {
    pub device: Option<String>,
    /// `None` when there is no home directory and none was named.
    pub cache_dir: Option<PathBuf>,
    /// Read after `cache_dir`, in this order, and never written.
    pub shipped_caches: Vec<PathBuf>,
    pub disk_cache: DiskCacheMode,
    pub disk_cache_limit: u64,
    pub memory_cache_limit: u64,
    pub keep_sources: bool,
    pub scratch_limit: u64,
    /// Whether the user set that limit, which then binds emulated products too.
    pub has_scratch_limit: bool,
    /// Device memory for one call on host arrays. `None` leaves it to the device's size.
    pub staging_limit: Option<u64>,
    pub precision: Precision,
    pub vendor_kernels: bool,
    /// `None` stands for the file in the cache directory.
    pub tuning_file: Option<PathBuf>,
}

/// Settings that the caller gave. They win over the environment, which is then not even read.
#[derive(Clone, Debug, Default)]
pub struct Explicit {
    pub device: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub shipped_caches: Option<Vec<PathBuf>>,
    pub disk_cache: Option<DiskCacheMode>,
    pub disk_cache_limit: Option<u64>,
    pub memory_cache_limit: Option<u64>,
    pub keep_sources: Option<bool>,
    pub scratch_limit: Option<u64>,
    pub staging_limit: Option<u64>,
    pub precision: Option<Precision>,
    pub vendor_kernels: Option<bool>,
    pub tuning_file: Option<PathBuf>,
}

impl Explicit {
    /// Fills the gaps from the process's environment, then from the defaults.
    pub fn resolve(self) -> Result<Settings> {
        self.resolve_from(&Environment(&|name| std::env::var_os(name)))
    }

    fn resolve_from(self, environment: &Environment<'_>) -> Result<Settings> {
        const SIZE: &str = "a size such as 1048576, 512M, 512 MiB or 1g";
        const SWITCH: &str = "1 or 0, true or false, on or off, yes or no";
        let size = |given, name| environment.read(given, name, SIZE, parse_size);
        let switch = |given, name| environment.read(given, name, SWITCH, parse_switch);
        let scratch_limit = size(self.scratch_limit, "KILNBLAS_SCRATCH_LIMIT")?;
        Ok(Settings {
            device: environment
                .read(self.device, "KILNBLAS_DEVICE", "text", |text| Some(text.to_owned()))?,
            cache_dir: environment
                .path(self.cache_dir, "the cache directory", "KILNBLAS_CACHE_DIR")
                .map(|named| named.resolve())
                .or_else(|| Some(dirs::cache_dir()?.join("kilnblas"))),
            shipped_caches: environment
                .paths(self.shipped_caches, "a shipped cache", "KILNBLAS_SHIPPED_CACHES")
                .iter()
                .map(Named::resolve)
                .collect(),
            disk_cache: environment
                .read(self.disk_cache, "KILNBLAS_DISK_CACHE", "on, off or read-only", parse_mode)?
                .unwrap_or_default(),
            disk_cache_limit: size(self.disk_cache_limit, "KILNBLAS_DISK_CACHE_LIMIT")?
                .unwrap_or(1 << 30),
            memory_cache_limit: size(self.memory_cache_limit, "KILNBLAS_MEMORY_CACHE_LIMIT")?
                .unwrap_or(128 << 20),
            keep_sources: switch(self.keep_sources, "KILNBLAS_KEEP_SOURCES")?.unwrap_or(false),
            scratch_limit: scratch_limit.unwrap_or(256 << 20),
            has_scratch_limit: scratch_limit.is_some(),
            staging_limit: size(self.staging_limit, "KILNBLAS_STAGING_LIMIT")?,
            precision: environment
                .read(
                    self.precision,
                    "KILNBLAS_PRECISION",
                    "ieee, tf32, split or emulated",
                    |text| Precision::from_str(text).ok(),
                )?
                .unwrap_or_default(),
            vendor_kernels: switch(self.vendor_kernels, "KILNBLAS_VENDOR_KERNELS")?.unwrap_or(true),
            tuning_file: environment
                .path(self.tuning_file, "the tuning file", "KILNBLAS_TUNING_FILE")
                .map(|named| named.resolve_tuning_file()),
        })
    }
}

struct Environment<'a>(&'a dyn Fn(&str) -> Option<OsString>);

impl Environment<'_> {
    /// A variable's value, unless it is blank.
    fn get(&self, name: &str) -> Option<OsString> {
        self.0(name).filter(|value| !value.to_string_lossy().trim().is_empty())
    }

    /// The path that was given, which messages call `what`, or else the variable's.
    fn path(
        &self,
        given: Option<PathBuf>,
        what: &'static str,
        name: &'static str,
    ) -> Option<Named> {
        Some(match given {
            Some(path) => Named { path, source: what, may_correct: false },
            None => Named { path: self.get(name)?.into(), source: name, may_correct: true },
        })
    }

    /// The same for a list in the form of `PATH`, whose blank parts name nothing.
    fn paths(
        &self,
        given: Option<Vec<PathBuf>>,
        what: &'static str,
        name: &'static str,
    ) -> Vec<Named> {
        let (source, may_correct) = if given.is_some() { (what, false) } else { (name, true) };
        let listed = || std::env::split_paths(&self.get(name).unwrap_or_default()).collect();
        let paths = given.unwrap_or_else(listed).into_iter();
        let named = paths.filter(|path| !path.to_string_lossy().trim().is_empty());
        named.map(|path| Named { path, source, may_correct }).collect()
    }

    fn read<T>(
        &self,
        given: Option<T>,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        if given.is_some() {
            return Ok(given);
        }
        let parsed = |value: OsString| {
            let unreadable = || Error::setting(name, &value.to_string_lossy(), expected);
            value.to_str().and_then(|text| parse(text.trim())).ok_or_else(unreadable)
        };
        self.get(name).map(parsed).transpose()
    }
}

fn parse_switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => None,
    }
}

fn parse_mode(text: &str) -> Option<DiskCacheMode> {
    if text.replace(['-', '_', ' '], "").eq_ignore_ascii_case("readonly") {
        return Some(DiskCacheMode::ReadOnly);
    }
    parse_switch(text).map(|on| if on { DiskCacheMode::On } else { DiskCacheMode::Off })
}

/// As in GNU coreutils, `M` and `MiB` are powers of 1024 and `MB` is a power of 1000.
fn parse_size(text: &str) -> Option<u64> {
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = (&text[..digits], text[digits..].trim().to_ascii_lowercase());
    let scale: u64 = match unit.as_bytes() {
        [] | [b'b'] => 1,
        [prefix, suffix @ ..] => {
            let power = b"kmgt".iter().position(|known| known == prefix)? as u32 + 1;
            match suffix {
                b"" | b"i" | b"ib" => 1024_u64.pow(power),
                b"b" => 1000_u64.pow(power),
                _ => return None,
            }
        }
    };
    if let Ok(whole) = number.parse::<u64>() {
        return whole.checked_mul(scale);
    }
    // A fraction of a byte is more likely a thousands separator, as in 1.024.
    let bytes = number.parse::<f64>().ok()? * scale as f64;
    (scale > 1 && bytes < u64::MAX as f64).then_some(bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(explicit: Explicit, name: &str, value: &str) -> Result<Settings> {
        explicit.resolve_from(&Environment(&|asked| (asked == name).then(|| value.into())))
    }

    #[test]
    fn sizes_are_read_as_people_type_them() {
        for text in ["512M", "512 MiB", "512m", "0.5g", "536870912", "524288 K"] {
            assert_eq!(parse_size(text), Some(512 << 20), "{text}");
        }
        assert_eq!(parse_size("2 MB"), Some(2_000_000));
        for text in ["-1", "M", "1,5G", "1.024", "5 bananas", "99999999999T", "1e3", "１"] {
            assert_eq!(parse_size(text), None, "{text}");
        }
    }

    #[test]
    fn a_bad_value_names_its_variable_unless_it_is_overridden() {
        let name = "KILNBLAS_KEEP_SOURCES";
        let message = resolve(Explicit::default(), name, "maybe").unwrap_err().to_string();
        assert!(message.contains(name) && message.contains("maybe"), "{message}");
        let explicit = Explicit { keep_sources: Some(true), ..Explicit::default() };
        assert!(resolve(explicit, name, "maybe").unwrap().keep_sources);
        assert!(resolve(Explicit::default(), name, " Yes\r").unwrap().keep_sources);
        assert!(!resolve(Explicit::default(), name, "").unwrap().keep_sources);
    }

    #[test]
    fn the_disk_cache_takes_switches_and_read_only() {
        let mode = |text| resolve(Explicit::default(), "KILNBLAS_DISK_CACHE", text).unwrap();
        assert_eq!(mode("FALSE").disk_cache, DiskCacheMode::Off);
        assert_eq!(mode("Read-Only").disk_cache, DiskCacheMode::ReadOnly);
    }
}
