//! The counts that `KILNBLAS_STATS` prints.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::messages::say;
use crate::{context, settings};

pub static DEVICE_CALLS: Counter = Counter(AtomicU64::new(0));
pub static HOST_CALLS: Counter = Counter(AtomicU64::new(0));

pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self) {
        // Threads would fight over the counter's cache line for nothing.
        if settings::counts_calls() {
            self.0.fetch_add(1, Relaxed);
        }
    }
}

#[cfg(unix)]
pub fn reset() {
    DEVICE_CALLS.0.store(0, Relaxed);
    HOST_CALLS.0.store(0, Relaxed);
}

pub fn print_if_wanted() {
    let [device_calls, host_calls] =
        [&DEVICE_CALLS, &HOST_CALLS].map(|count| count.0.load(Relaxed));
    match settings::wants_statistics() {
        Ok(false) => {}
        _ if device_calls + host_calls == 0 && library_is_inherited() => {}
        Ok(true) => {
            let stats = context::opened().map(|it| it.cache().stats());
            let [builds, hits, shipped] =
                stats.map_or([0; 3], |it| [it.source_builds, it.disk_hits, it.shipped_hits]);
            let shipped =
                if shipped > 0 { format!(",\"shipped_hits\":{shipped}") } else { String::new() };
            say(format_args!(
                "{{\"device_calls\":{device_calls},\"host_calls\":{host_calls},\
                 \"source_builds\":{builds},\"disk_hits\":{hits}{shipped}}}"
            ));
        }
        Err(value) => say(format_args!(
            "cannot read KILNBLAS_STATS value {value:?}: expected 1 or 0, true or false, on or \
             off, yes or no"
        )),
    }
}

/// Whether the library merely came down from the parent, as it does to the linker that PoCL runs.
fn library_is_inherited() -> bool {
    #[cfg(unix)]
    if let Ok(maps) = std::fs::read(format!("/proc/{}/maps", std::os::unix::process::parent_id()))
        && String::from_utf8_lossy(&maps).contains("libkilnblas_capi")
    {
        return true;
    }
    context::is_forked_child()
}
