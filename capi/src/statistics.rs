//! The counts that `KILNBLAS_STATS` prints.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use kilnblas_capi_common::statistics::{self, Programs};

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
    let calls = [&DEVICE_CALLS, &HOST_CALLS].map(|count| count.0.load(Relaxed));
    statistics::print_if_wanted(
        calls,
        || context::opened().map_or(Programs::NONE, |it| Programs::NONE.and(it.cache().stats())),
        || statistics::parent_has("libkilnblas_capi") || context::is_forked_child(),
    );
}
