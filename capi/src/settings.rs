//! The environment variables that only the C library reads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use crate::messages::say;

/// Which calls go to the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offload {
    Auto,
    Always,
    Never,
}

/// An index into `MODES` once the environment has been read. It is no lock, which a fork could
/// leave held.
static OFFLOAD: AtomicU8 = AtomicU8::new(u8::MAX);
const MODES: [(&str, Offload); 3] =
    [("auto", Offload::Auto), ("always", Offload::Always), ("never", Offload::Never)];

static COUNTS_CALLS: AtomicBool = AtomicBool::new(false);

/// A variable's value, unless it is blank.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// The mode, which is read at the first call so that a program can still set it.
pub fn offload() -> Offload {
    MODES.get(usize::from(OFFLOAD.load(Relaxed))).map_or_else(read_offload, |&(_, mode)| mode)
}

/// Whether statistics were wanted when the mode was read.
pub fn counts_calls() -> bool {
    COUNTS_CALLS.load(Relaxed)
}

#[cold]
fn read_offload() -> Offload {
    let value = variable("KILNBLAS_OFFLOAD").unwrap_or_else(|| "auto".into());
    let index = MODES.iter().position(|(name, _)| name.eq_ignore_ascii_case(&value));
    COUNTS_CALLS.store(wants_statistics() == Ok(true), Relaxed);
    let is_first = OFFLOAD.swap(index.unwrap_or(0) as u8, Relaxed) == u8::MAX;
    if is_first && index.is_none() {
        say(format_args!(
            "cannot read KILNBLAS_OFFLOAD value {value:?}: expected auto, always or never; using auto"
        ));
    }
    MODES[index.unwrap_or(0)].1
}

/// The error is a value that cannot be read.
pub fn wants_statistics() -> Result<bool, String> {
    let Some(value) = variable("KILNBLAS_STATS") else { return Ok(false) };
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err(value),
    }
}
