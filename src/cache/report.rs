//! What a cache holds and has done.

use std::fmt::{self, Debug};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{KernelCache, lock};
use crate::store::Counts;

/// The state of a [`KernelCache`], and counts since its context was made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheStats {
    /// The number of programs in memory.
    pub entries: usize,
    /// Their weight in bytes. It never exceeds `limit`.
    pub usage: u64,
    /// The bound on `usage`.
    pub limit: u64,
    /// Requests served from memory, including that of another context on the same `cl_context`.
    pub memory_hits: u64,
    /// Programs loaded from disk.
    pub disk_hits: u64,
    /// Those of them that came from a shipped cache.
    pub shipped_hits: u64,
    /// Programs given to the compiler as source, whether or not they built.
    pub source_builds: u64,
    /// Programs dropped from memory to make room.
    pub evictions: u64,
    /// Entries on disk that were damaged, untrusted, unreadable or refused by the driver.
    pub rejected_entries: u64,
    /// Entries written to disk.
    pub disk_writes: u64,
    /// Entries and kept sources that could not be written. The log says why.
    pub failed_disk_writes: u64,
}

/// One program in a [`KernelCache`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheEntry {
    /// The program's name.
    pub name: String,
    /// The bytes it counts for: a fixed overhead, its binary once that has been fetched, and its
    /// source while it has one.
    pub weight: u64,
    /// Whether the driver still holds its source. That ends when the program is replaced by one
    /// made from its binary, at the first blocking call after its first launch.
    pub has_source: bool,
}

impl KernelCache {
    /// Usage and counters.
    pub fn stats(&self) -> CacheStats {
        let on_disk = |count: fn(&Counts) -> &AtomicU64| {
            self.builder.store.as_ref().map_or(0, |store| count(&store.counts).load(Relaxed))
        };
        let state = lock(&self.state);
        CacheStats {
            entries: state.resident.iter().len(),
            usage: state.resident.usage(),
            limit: state.resident.limit(),
            memory_hits: state.hits,
            disk_hits: self.builder.disk_hits.load(Relaxed),
            shipped_hits: on_disk(|counts| &counts.shipped_hits),
            source_builds: self.builder.source_builds.load(Relaxed),
            evictions: state.resident.evictions(),
            rejected_entries: on_disk(|counts| &counts.rejected),
            disk_writes: on_disk(|counts| &counts.writes),
            failed_disk_writes: on_disk(|counts| &counts.failed_writes),
        }
    }

    /// The programs in memory, most recently used first.
    pub fn entries(&self) -> Vec<CacheEntry> {
        let state = lock(&self.state);
        let entries = state.resident.iter().map(|(entry, weight)| CacheEntry {
            name: entry.name.clone(),
            weight: *weight,
            has_source: entry.has_source(),
        });
        entries.collect()
    }
}

impl Debug for KernelCache {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("KernelCache").field(&self.stats()).finish()
    }
}
