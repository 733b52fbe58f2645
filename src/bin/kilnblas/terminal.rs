//! Messages on stderr, and values as people read them.

use std::fmt::Display;
use std::io::{self, Write};

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish};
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

/// Shows what is under way on a terminal's last line, until the result is dropped.
pub fn spinner(message: String) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.tick();
    spinner
}

/// A time to three digits or so, in a unit that suits it.
pub fn seconds(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "us"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

/// The word for a value on the command line.
pub fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

pub fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}
