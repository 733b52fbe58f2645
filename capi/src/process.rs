//! What belongs to the whole process: settings, messages, counts, the context, forks and the exit.

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};

use kilnblas::Context;

use crate::boundary::Uncancellable;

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

static STATS: AtomicBool = AtomicBool::new(false);
pub static DEVICE_CALLS: Counter = Counter(AtomicU64::new(0));
pub static HOST_CALLS: Counter = Counter(AtomicU64::new(0));

static CONTEXT: OnceLock<Result<&'static Context, String>> = OnceLock::new();
static OPENCL_STARTED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
/// A driver's threads and device state do not survive a fork.
static DRIVER_LOST: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);
static FALL_BACK_REPORTED: AtomicBool = AtomicBool::new(false);

pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self) {
        // Threads would fight over the counter's cache line for nothing.
        if STATS.load(Relaxed) {
            self.0.fetch_add(1, Relaxed);
        }
    }
}

/// Writes a line to stderr in one piece, so that those of several ranks do not mix.
pub fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("kilnblas: {message}\n").as_bytes());
}

/// Ends the process, because a call can be neither computed nor handed on.
pub fn give_up(routine: &str, reason: impl Display) -> ! {
    say(format_args!("{routine} failed, and BLAS has no way to return an error: {reason}"));
    std::process::abort()
}

pub fn report_fall_back(reason: impl Display) {
    if !FALL_BACK_REPORTED.swap(true, Relaxed) {
        say(format_args!("using the host's BLAS: {reason}"));
    }
}

/// A variable's value, unless it is blank.
fn setting(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// The mode, which is read at the first call so that a program can still set it.
pub fn offload() -> Offload {
    MODES.get(usize::from(OFFLOAD.load(Relaxed))).map_or_else(read_offload, |&(_, mode)| mode)
}

#[cold]
fn read_offload() -> Offload {
    let value = setting("KILNBLAS_OFFLOAD").unwrap_or_else(|| "auto".into());
    let index = MODES.iter().position(|(name, _)| name.eq_ignore_ascii_case(&value));
    STATS.store(wants_stats() == Ok(true), Relaxed);
    let is_first = OFFLOAD.swap(index.unwrap_or(0) as u8, Relaxed) == u8::MAX;
    if is_first && index.is_none() {
        say(format_args!(
            "cannot read KILNBLAS_OFFLOAD value {value:?}: expected auto, always or never; using auto"
        ));
    }
    MODES[index.unwrap_or(0)].1
}

fn wants_stats() -> Result<bool, String> {
    let Some(value) = setting("KILNBLAS_STATS") else { return Ok(false) };
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err(value),
    }
}

const FORKED_REASON: &str = "this process was forked, and OpenCL does not survive a fork";

/// Why calls should go to the host's BLAS now, whatever the mode.
pub fn obstacle() -> Option<&'static str> {
    if FORKED.load(Relaxed) {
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

/// The context, or why there is none. Opening is tried once.
pub fn context() -> Result<&'static Context, &'static str> {
    if DRIVER_LOST.load(Relaxed) {
        return Err(FORKED_REASON);
    }
    let open = || {
        let _uncancellable = Uncancellable::begin();
        OPENCL_STARTED.store(true, Relaxed);
        if log::set_logger(&Warnings).is_ok() {
            log::set_max_level(log::LevelFilter::Warn);
        }
        let opened = std::panic::catch_unwind(|| Context::shared().map_err(|e| e.to_string()));
        opened.unwrap_or_else(|_| Err("opening the device panicked".into()))
    };
    CONTEXT.get_or_init(open).as_ref().copied().map_err(String::as_str)
}

pub fn has_started_opencl() -> bool {
    OPENCL_STARTED.load(Relaxed)
}

/// A C program has no logger of its own to show the library's warnings.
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

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    // SAFETY: both handlers stay loaded for the life of the process.
    unsafe {
        libc::pthread_atfork(None, None, Some(in_forked_child));
        libc::atexit(at_exit);
    }
}

extern "C" fn in_forked_child() {
    FORKED.store(true, Relaxed);
    DRIVER_LOST.store(has_started_opencl(), Relaxed);
    FALL_BACK_REPORTED.store(false, Relaxed);
    DEVICE_CALLS.0.store(0, Relaxed);
    HOST_CALLS.0.store(0, Relaxed);
}

extern "C" fn at_exit() {
    let [device_calls, host_calls] =
        [&DEVICE_CALLS, &HOST_CALLS].map(|count| count.0.load(Relaxed));
    match wants_stats() {
        Ok(false) => {}
        _ if device_calls + host_calls == 0 && is_bystander() => {}
        Ok(true) => {
            let context = CONTEXT.get().filter(|_| !DRIVER_LOST.load(Relaxed));
            let stats =
                context.and_then(|opened| opened.as_ref().ok()).map(|it| it.cache().stats());
            let (builds, hits) = stats.map_or((0, 0), |it| (it.source_builds, it.disk_hits));
            say(format_args!(
                "{{\"device_calls\":{device_calls},\"host_calls\":{host_calls},\
                 \"source_builds\":{builds},\"disk_hits\":{hits}}}"
            ));
        }
        Err(value) => say(format_args!(
            "cannot read KILNBLAS_STATS value {value:?}: expected 1 or 0, true or false, on or \
             off, yes or no"
        )),
    }
}

/// Whether the library merely came down from the parent, as it does to the linker that PoCL runs.
fn is_bystander() -> bool {
    let parents = std::fs::read(format!("/proc/{}/maps", std::os::unix::process::parent_id()));
    FORKED.load(Relaxed)
        || parents.is_ok_and(|maps| String::from_utf8_lossy(&maps).contains("libkilnblas_capi"))
}
