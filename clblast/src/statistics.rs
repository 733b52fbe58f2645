//! The counts that `KILNBLAS_STATS` prints at exit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use kilnblas_capi_common::statistics;

use crate::sessions;

static CALLS: AtomicU64 = AtomicU64::new(0);
static LOADING_PROCESS: AtomicU32 = AtomicU32::new(0);

kilnblas_capi_common::on_load!(on_load);

extern "C" fn on_load() {
    LOADING_PROCESS.store(std::process::id(), Relaxed);
    // SAFETY: the handler runs before the library is unloaded.
    unsafe { libc::atexit(at_exit) };
}

extern "C" fn at_exit() {
    // A forked child has its parent's counts, and perhaps a lock that no thread will release.
    if LOADING_PROCESS.load(Relaxed) == std::process::id() {
        let is_inherited = || statistics::parent_has("libkilnblas_clblast");
        statistics::print_if_wanted([CALLS.load(Relaxed), 0], sessions::programs, is_inherited);
    }
}

pub fn count_call() {
    CALLS.fetch_add(1, Relaxed);
}
