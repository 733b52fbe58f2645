//! The line that `KILNBLAS_STATS` prints.

use kilnblas::CacheStats;

use crate::messages::say;
use crate::variable;

/// Where programs came from, over any number of contexts.
#[derive(Clone, Copy, Debug)]
pub struct Programs {
    source_builds: u64,
    disk_hits: u64,
    shipped_hits: u64,
}

impl Programs {
    /// No program at all.
    pub const NONE: Self = Self { source_builds: 0, disk_hits: 0, shipped_hits: 0 };

    /// These and one more context's.
    pub fn and(self, stats: CacheStats) -> Self {
        Self {
            source_builds: self.source_builds + stats.source_builds,
            disk_hits: self.disk_hits + stats.disk_hits,
            shipped_hits: self.shipped_hits + stats.shipped_hits,
        }
    }
}

/// Whether the line is asked for. The error is a value that cannot be read.
pub fn is_wanted() -> Result<bool, String> {
    let Some(value) = variable("KILNBLAS_STATS") else { return Ok(false) };
    match value.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "0" | "false" | "off" | "no" => Ok(false),
        _ => Err(value),
    }
}

/// Prints the line if it is asked for, unless there were no calls and the library `is_inherited`.
pub fn print_if_wanted(
    [device_calls, host_calls]: [u64; 2],
    programs: impl FnOnce() -> Programs,
    is_inherited: impl FnOnce() -> bool,
) {
    match is_wanted() {
        Ok(false) => {}
        _ if device_calls + host_calls == 0 && is_inherited() => {}
        Ok(true) => {
            let Programs { source_builds, disk_hits, shipped_hits } = programs();
            let shipped = match shipped_hits {
                0 => String::new(),
                hits => format!(",\"shipped_hits\":{hits}"),
            };
            say(format_args!(
                "{{\"device_calls\":{device_calls},\"host_calls\":{host_calls},\
                 \"source_builds\":{source_builds},\"disk_hits\":{disk_hits}{shipped}}}"
            ));
        }
        Err(value) => say(format_args!(
            "cannot read KILNBLAS_STATS value {value:?}: expected 1 or 0, true or false, on or \
             off, yes or no"
        )),
    }
}

/// Whether the parent process has `library` too, as it does for the linker that PoCL runs.
#[cfg(unix)]
pub fn parent_has(library: &str) -> bool {
    std::fs::read(format!("/proc/{}/maps", std::os::unix::process::parent_id()))
        .is_ok_and(|maps| String::from_utf8_lossy(&maps).contains(library))
}

/// Nothing is preloaded on this system.
#[cfg(not(unix))]
pub fn parent_has(_library: &str) -> bool {
    false
}
