//! Messages on stderr, and numbers as people read them.

use std::fmt::Display;
use std::io::{self, Write};

use log::{Level, LevelFilter, Log, Metadata, Record};

/// Writes a line to stderr. Unlike `eprintln!`, it survives a closed stream.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let label = match record.level() {
            Level::Error => "error",
            Level::Warn => "warning",
            Level::Info => "info",
            Level::Debug | Level::Trace => "debug",
        };
        note(format_args!("{label}: {}", record.args()));
    }

    fn flush(&self) {}
}

/// Shows the library's warnings, and more for each `--verbose`.
pub fn start_logging(verbosity: u8) {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(match verbosity {
            0 => LevelFilter::Warn,
            1 => LevelFilter::Info,
            _ => LevelFilter::Trace,
        });
    }
}
