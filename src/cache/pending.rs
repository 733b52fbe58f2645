//! When a new program's binary is fetched.
//!
//! PoCL makes machine code at a kernel's first launch, and freezes the binary at the first query.
//! So a binary is asked for once, after that launch has completed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::build::Unfetched;
use super::{Entry, KernelCache, Key, lock};
use crate::error::Result;

/// How many programs may wait, in a process that compiles and never blocks or never launches.
const MOST_PENDING: usize = 64;

/// A program built from source that is not yet on disk.
pub struct Pending {
    pub(super) key: Key,
    pub entry: Arc<Entry>,
    /// Whoever takes this fetches the binary.
    unfetched: Mutex<Option<Unfetched>>,
}

impl Pending {
    pub(super) fn new(key: Key, entry: &Arc<Entry>, unfetched: Unfetched) -> Arc<Self> {
        Arc::new(Self { key, entry: entry.clone(), unfetched: Mutex::new(Some(unfetched)) })
    }

    fn is_launched(&self) -> bool {
        !self.entry.awaits_launch.load(Relaxed)
    }
}

impl KernelCache {
    #[cold]
    pub(super) fn note_first_launch(&self, entry: &Entry) {
        let _state = lock(&self.state);
        if entry.awaits_launch.swap(false, Relaxed) {
            self.has_launched.store(true, Relaxed);
        }
    }

    /// Calls `wait`, which returns once all work queued before it is done, then stores the
    /// binaries of the programs that had been launched by then.
    pub(crate) fn after_waiting<R>(&self, wait: impl FnOnce() -> Result<R>) -> Result<R> {
        if !self.has_launched.load(Relaxed) {
            return wait();
        }
        // Chosen first: `wait` does not cover what other threads launch meanwhile.
        let launched = self.pending_where(Pending::is_launched);
        let result = wait()?;
        launched.iter().for_each(|pending| self.settle(pending, true));
        Ok(result)
    }

    /// Waits for the queue and stores every new program, launched or not.
    pub(crate) fn store_all(&self) -> Result<()> {
        self.settle_all(true)
    }

    fn settle_all(&self, replace: bool) -> Result<()> {
        let all = self.pending_where(|_| true);
        if !all.is_empty() {
            self.builder.queue.marker()?.wait()?;
            all.iter().for_each(|pending| self.settle(pending, replace));
        }
        Ok(())
    }

    fn pending_where(&self, wanted: fn(&Pending) -> bool) -> Vec<Arc<Pending>> {
        lock(&self.state).pending.iter().filter(|pending| wanted(pending)).cloned().collect()
    }

    /// Settles the oldest programs past the bound. If one was launched, that was long ago.
    pub(super) fn bound_pending(&self) {
        let all = self.pending_where(|_| true);
        all.iter().rev().skip(MOST_PENDING).for_each(|pending| self.settle(pending, true));
    }

    fn settle(&self, pending: &Arc<Pending>, replace: bool) {
        let Some(unfetched) = lock(&pending.unfetched).take() else { return };
        let weight = self.builder.fetch(&pending.entry, unfetched, replace);
        // It stayed on the list until now, so that no thread missed it both there and on disk.
        let mut state = lock(&self.state);
        state.pending.retain(|other| !Arc::ptr_eq(other, pending));
        pending.entry.awaits_launch.store(false, Relaxed);
        self.has_launched.store(state.pending.iter().any(|other| other.is_launched()), Relaxed);
        let is_resident = state.resident.get(&pending.key).is_some();
        let evicted =
            is_resident.then(|| state.resident.insert(pending.key, pending.entry.clone(), weight));
        drop((state, evicted));
    }
}

impl Drop for KernelCache {
    fn drop(&mut self) {
        if self.builder.store.is_some()
            && let Err(error) = self.settle_all(false)
        {
            log::warn!("new programs were not stored: {error}");
        }
    }
}
