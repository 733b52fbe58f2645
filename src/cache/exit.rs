//! Keeps the process from exiting while the driver is compiling.
//!
//! PoCL makes a kernel's machine code on a thread of its own, when a launch with a new geometry
//! reaches the head of the queue. If the process exits meanwhile, LLVM's globals are destroyed under
//! that thread, which crashes. An exit handler would run after some of them are gone, so such a
//! launch is waited for at once.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::Ordering::Relaxed;

use super::{Entry, KernelCache, lock, lull};

/// PoCL has other code for grids at least this wide.
const WIDE_GRID: usize = 65535;
const MOST_GEOMETRIES: usize = 1024;

impl KernelCache {
    /// Says that the application can hold the queue back with events of its own. Waiting for a
    /// launch could then last for ever, so it is left to the application to finish before it exits.
    pub(crate) fn share_queue(&self) {
        if self.waits_for_compiler.load(Relaxed) {
            lull::include(&self.builder.queue, true);
            self.waits_for_compiler.store(false, Relaxed);
        }
    }

    /// A failure is left for the next blocking call to report, as on any other device.
    pub(super) fn outwait_compiler(&self) {
        if self.waits_for_compiler.load(Relaxed) {
            let _ = self.builder.queue.marker().and_then(|marker| marker.wait());
        }
    }

    /// Follows each launch of a user's kernel, whose geometry may vary as ours does not.
    pub(crate) fn note_geometry(
        &self,
        entry: &Entry,
        kernel: usize,
        grid: &[usize],
        work_group: Option<&[usize]>,
    ) {
        if !self.waits_for_compiler.load(Relaxed) {
            return;
        }
        // The driver chooses a missing work-group from the grid.
        let size = work_group.ok_or(grid);
        let is_wide = grid.iter().any(|&width| width >= WIDE_GRID);
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((kernel, size, is_wide));
        let mut seen = lock(&entry.geometries);
        if seen.len() == MOST_GEOMETRIES {
            seen.clear();
        }
        if seen.insert(hash) {
            drop(seen);
            self.outwait_compiler();
        }
    }
}
