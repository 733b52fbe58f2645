//! Writing to stderr.

use std::fmt::Display;
use std::io::Write;

/// Writes a line to stderr in one piece, so that those of several ranks do not mix.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("kilnblas: {message}\n").as_bytes());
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
