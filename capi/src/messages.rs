//! All that this library writes to stderr.

use std::fmt::Display;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use kilnblas_capi_common::messages::{say, show_warnings};

static FALL_BACK_REPORTED: AtomicBool = AtomicBool::new(false);

/// Ends the process, because a call can be neither computed nor handed on.
pub fn give_up(routine: &str, reason: impl Display) -> ! {
    say(format_args!("{routine} failed, and has no way to return an error: {reason}"));
    std::process::abort()
}

pub fn report_fall_back(interface: &str, reason: impl Display) {
    if !FALL_BACK_REPORTED.swap(true, Relaxed) {
        say(format_args!("using the host's {interface}: {reason}"));
    }
}

#[cfg(unix)]
pub fn report_the_next_fall_back_too() {
    FALL_BACK_REPORTED.store(false, Relaxed);
}
