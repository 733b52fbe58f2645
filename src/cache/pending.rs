//! When a new program's binary is fetched.
//!
//! PoCL makes machine code at a kernel's first launch, and freezes the binary at the first query.
//! So a binary is asked for once, after that launch has completed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::build::Unstored;
use super::{Entry, KernelCache, Key, lock};
use crate::error::Result;

/// How many programs may wait, in a process that compiles and never blocks or never launches.
const MOST_PENDING: usize = 64;

/// A program that may not be in this context's directory yet.
pub struct Pending {
    pub(super) key: Key,
    pub entry: Arc<Entry>,
    /// Whoever takes this fetches the binary.
    unstored: Mutex<Option<Unstored>>,
}

impl Pending {
    pub(super) fn new(key: Key, entry: &Arc<Entry>, unstored: Unstored) -> Arc<Self> {
        Arc::new(Self { key, entry: entry.clone(), unstored: Mutex::new(Some(unstored)) })
    }

    fn is_launched(&self) -> bool {
        !self.entry.awaits_launch.load(Relaxed)
    }
}

impl KernelCache {
    /// Calls `wait`, which returns once all work queued before it is done, then stores the
    /// binaries of the programs that had been launched by then.
    pub(crate) fn after_waiting<R>(&self, wait: impl FnOnce() -> Result<R>) -> Result<R> {
        if !self.has_pending.load(Relaxed) {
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
        let all = self.pending_where(|_| true);
        if !all.is_empty() {
            self.builder.queue.marker()?.wait()?;
            all.iter().for_each(|pending| self.settle(pending, true));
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
        let Some(unstored) = lock(&pending.unstored).take() else { return };
        self.builder.fetch(&pending.entry, unstored, replace);
        let weight = pending.entry.weight();
        // It stayed on the list until now, so that no thread missed it both there and on disk.
        let mut state = lock(&self.state);
        state.pending.retain(|other| !Arc::ptr_eq(other, pending));
        pending.entry.awaits_launch.store(false, Relaxed);
        self.has_pending.store(!state.pending.is_empty(), Relaxed);
        let is_resident = state.resident.get(&pending.key).is_some();
        let evicted =
            is_resident.then(|| state.resident.insert(pending.key, pending.entry.clone(), weight));
        drop((state, evicted));
    }
}

impl Drop for KernelCache {
    fn drop(&mut self) {
        if self.builder.store.is_some() && self.has_pending.load(Relaxed) {
            self.builder.queue.drain();
            self.pending_where(|_| true).iter().for_each(|pending| self.settle(pending, false));
        }
    }
}
