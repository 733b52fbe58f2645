//! Building a plan's new programs on several threads.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{iter, panic, thread};

use super::Context;
use super::vetting::Vetted;
use crate::driver::COMPILER_STACK;
use crate::kernels::{KernelSpec, Launch};

/// Each takes a compiler's memory.
const MOST_THREADS: usize = 8;

impl Context {
    /// What became of the kernels that had not been vetted. It is empty if threads would gain nothing.
    pub(super) fn vet_side_by_side<'a>(
        &self,
        launches: &'a [Launch],
    ) -> HashMap<&'a KernelSpec, Vetted> {
        let mut met = HashSet::new();
        let is_new = |it: &&'a Launch| met.insert(&it.spec) && !self.0.vetting.has_passed(&it.spec);
        let new = Vec::from_iter(launches.iter().filter(is_new));
        if new.len() < 2 || !self.queue().builds_side_by_side() {
            return HashMap::new();
        }
        let taken = AtomicUsize::new(0);
        let take_turns = || {
            let own = iter::from_fn(|| new.get(taken.fetch_add(1, Relaxed)));
            Vec::from_iter(own.map(|&launch| (&launch.spec, self.vet(launch, false))))
        };
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        thread::scope(|scope| {
            // If no thread can start, this one does it all.
            let start = |_| {
                thread::Builder::new().stack_size(COMPILER_STACK).spawn_scoped(scope, take_turns)
            };
            let helpers = Vec::from_iter((1..threads.min(new.len())).flat_map(start));
            let theirs = helpers
                .into_iter()
                .flat_map(|helper| helper.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            take_turns().into_iter().chain(theirs).collect()
        })
    }
}
