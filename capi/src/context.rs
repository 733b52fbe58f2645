//! The process's one context, and whether a fork or the exit has put it out of reach.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use kilnblas::Context;

use crate::boundary::{Uncancellable, without_float_traps};
use crate::messages;

static CONTEXT: OnceLock<Result<&'static Context, String>> = OnceLock::new();
static OPENCL_STARTED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
/// A driver's threads and device state do not survive a fork.
static DRIVER_LOST: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

const FORKED_REASON: &str = "this process was forked, and OpenCL does not survive a fork";

/// The context, or why there is none. Opening is tried once.
pub fn open() -> Result<&'static Context, &'static str> {
    if DRIVER_LOST.load(Relaxed) {
        return Err(FORKED_REASON);
    }
    let start = || {
        let _uncancellable = Uncancellable::begin();
        OPENCL_STARTED.store(true, Relaxed);
        messages::show_warnings();
        let opened = std::panic::catch_unwind(|| Context::shared().map_err(|e| e.to_string()));
        opened.unwrap_or_else(|_| Err("opening the device panicked".into()))
    };
    CONTEXT.get_or_init(|| without_float_traps(start)).as_ref().copied().map_err(String::as_str)
}

/// The context, if this process has opened it.
pub fn opened() -> Option<&'static Context> {
    CONTEXT.get().filter(|_| !DRIVER_LOST.load(Relaxed))?.as_ref().ok().copied()
}

/// Why calls should go to the host's BLAS now, whatever the mode.
pub fn reason_to_avoid() -> Option<&'static str> {
    if is_forked_child() {
        return Some(FORKED_REASON);
    }
    EXITING.load(Relaxed).then_some("this process is exiting, and the OpenCL driver may be gone")
}

/// Follows each call on the device. Exit handlers run last to first, so one that is added once the
/// driver has started runs before the driver's destructors and the program's earlier handlers.
pub fn watch_for_exit() {
    extern "C" fn note_exit() {
        EXITING.store(true, Relaxed);
    }
    static WATCHING: AtomicBool = AtomicBool::new(false);
    if !WATCHING.swap(true, Relaxed) {
        // SAFETY: the handler stays loaded for the life of the process.
        unsafe { libc::atexit(note_exit) };
    }
}

#[cfg(unix)]
pub fn note_fork() {
    FORKED.store(true, Relaxed);
    DRIVER_LOST.store(OPENCL_STARTED.load(Relaxed), Relaxed);
}

pub fn is_forked_child() -> bool {
    FORKED.load(Relaxed)
}
