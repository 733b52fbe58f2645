//! All that this library writes to stderr.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static FALL_BACK_REPORTED: AtomicBool = AtomicBool::new(false);

/// Writes a line to stderr in one piece, so that those of several ranks do not mix.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("kilnblas: {message}\n").as_bytes());
}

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

/// A C program has no logger of its own to show the library's warnings.
pub fn show_warnings() {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() <= log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        say(format_args!("warning: {}", record.args()));
    }

    fn flush(&self) {}
}
