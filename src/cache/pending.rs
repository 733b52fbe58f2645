//! When a new program's binary is stored, and when the program sheds its source.
//!
//! Most drivers have the whole binary as soon as a program is built. PoCL makes machine code at a
//! kernel's first launch, and freezes the binary at the first query. So there it is asked for once:
//! when every kernel has been launched, or at a blocking call, or failing those when the thread that
//! built it ends.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::build::{Builder, Unstored};
use super::machine_code::MachineCode;
use super::{Entry, KernelCache, Key, lock};
use crate::driver::Program;
use crate::error::Result;

/// How many programs may wait, in a process that compiles and never blocks or never launches.
const MOST_PENDING: usize = 64;

/// A program that may not be in this context's directory yet.
pub struct Pending {
    pub(super) key: Key,
    pub entry: Arc<Entry>,
    /// Whoever holds this lock takes the next step.
    stage: Mutex<Stage>,
}

enum Stage {
    Built(Unstored),
    /// With the program that will take the place of the one from source.
    Stored(Option<Program>),
    Settled,
}

impl Pending {
    pub(super) fn new(key: Key, entry: &Arc<Entry>, unstored: Unstored) -> Arc<Self> {
        Arc::new(Self { key, entry: entry.clone(), stage: Mutex::new(Stage::Built(unstored)) })
    }

    /// Stores the binary now, if there is a place for it and no launch is being held back.
    pub(super) fn store(&self, builder: &Builder, replace: bool) {
        let mut stage = lock(&self.stage);
        if matches!(&*stage, Stage::Built(it) if it.has_place())
            && builder.queue.lets_binaries_be_fetched()
            && let Stage::Built(unstored) = std::mem::replace(&mut *stage, Stage::Settled)
        {
            *stage = Stage::Stored(builder.fetch(&self.entry, unstored, replace));
        }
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

    /// Follows the launch of a program's last kernel.
    pub(super) fn store_launched(&self, entry: &Entry) {
        let all = self.pending_where(|_| true);
        let own = all.iter().find(|pending| std::ptr::eq(&*pending.entry, entry));
        own.into_iter().for_each(|pending| self.store_or_put_off(pending));
    }

    fn store_or_put_off(&self, pending: &Pending) {
        pending.store(&self.builder, true);
        if matches!(&*lock(&pending.stage), Stage::Built(it) if it.has_place()) {
            self.has_overdue.store(true, Relaxed);
        }
    }

    /// Precedes a launch. A first launch that was behind other work may have run by now.
    #[inline]
    pub(super) fn store_overdue(&self) {
        if self.has_overdue.load(Relaxed) && self.builder.queue.has_ended_its_launches() {
            self.has_overdue.store(false, Relaxed);
            let overdue = self.pending_where(|pending| pending.entry.has_launched_every_kernel());
            overdue.iter().for_each(|pending| self.store_or_put_off(pending));
        }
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
        let stage = std::mem::replace(&mut *lock(&pending.stage), Stage::Settled);
        let successor = match stage {
            Stage::Built(unstored) => self.builder.fetch(&pending.entry, unstored, replace),
            Stage::Stored(successor) => successor,
            Stage::Settled => return,
        };
        // If memory is short, the program keeps its source.
        let _ = successor.filter(|_| replace).map(|program| pending.entry.replace_program(program));
        let weight = pending.entry.weight();
        // It stayed on the list until now, so that no thread missed it both there and on disk.
        let mut state = lock(&self.state);
        state.pending.retain(|other| !Arc::ptr_eq(other, pending));
        pending.entry.awaits_launch.store(false, Relaxed);
        self.has_pending.store(!state.pending.is_empty(), Relaxed);
        let is_resident = state.resident.get(&pending.key).is_some();
        let evicted = is_resident
            .then(|| state.resident.insert(pending.key.clone(), pending.entry.clone(), weight));
        drop((state, evicted));
    }
}

impl Drop for KernelCache {
    fn drop(&mut self) {
        if self.builder.store.is_some() && self.has_pending.load(Relaxed) {
            self.builder.queue.drain();
            self.pending_where(|_| true).iter().for_each(|pending| self.settle(pending, false));
        }
        self.builder.machine_code.iter().for_each(MachineCode::wind_up);
    }
}
