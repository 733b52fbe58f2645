//! The environment variables that only the C library reads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use kilnblas_capi_common::statistics;
pub use kilnblas_capi_common::variable;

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
    COUNTS_CALLS.store(statistics::is_wanted() == Ok(true), Relaxed);
    let is_first = OFFLOAD.swap(index.unwrap_or(0) as u8, Relaxed) == u8::MAX;
    if is_first && index.is_none() {
        say(format_args!(
            "cannot read KILNBLAS_OFFLOAD value {value:?}: expected auto, always or never; using auto"
        ));
    }
    MODES[index.unwrap_or(0)].1
}
