//! Shares a loop among the host's cores, if it is long enough.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// The elements of work that pay for starting a thread.
const THREAD_SHARE: usize = 200_000;
/// The most items that a thread takes at a time.
const LONGEST_RUN: usize = 16;

/// Calls `work` with each item and its index. Each call takes time for about `cost` elements.
pub fn for_each<I: Send>(
    items: impl ExactSizeIterator<Item = I> + Send,
    cost: usize,
    work: impl Fn(usize, I) + Sync,
) {
    let wanted = (items.len().saturating_mul(cost) / THREAD_SHARE).min(items.len());
    if wanted < 2 {
        return items.enumerate().for_each(|(index, item)| work(index, item));
    }
    let run = (THREAD_SHARE / cost).clamp(1, LONGEST_RUN);
    let left = Mutex::new(items.enumerate());
    let take_runs = || {
        loop {
            let run = Vec::from_iter(
                left.lock().unwrap_or_else(PoisonError::into_inner).by_ref().take(run),
            );
            if run.is_empty() {
                return;
            }
            run.into_iter().for_each(|(index, item)| work(index, item));
        }
    };
    thread::scope(|scope| {
        for _ in 1..wanted.min(thread::available_parallelism().map_or(1, usize::from)) {
            // If no thread can start, this one does it all.
            let _ = thread::Builder::new().spawn_scoped(scope, take_runs);
        }
        take_runs();
    });
}
