//! Bounds what a queue holds: its commands, and the dropped buffers that they keep alive.
//!
//! An application may be holding a queue that it shares back with events of its own, so nothing here
//! waits for such a queue.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::queue::RawQueue;
use super::spares::Spares;
use super::{Event, lock};
use crate::capabilities::Device;
use crate::error::{Error, Result};

/// The commands between two checkpoints. At most twice as many are queued.
const CHECKPOINT_INTERVAL: usize = 2048;
/// The most host memory that dropped buffers may hold when another is allocated.
const MOST_DROPPED_HOST_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub struct Backlog {
    pub(super) queue: RawQueue,
    /// It changes only under `checkpoint`'s lock.
    is_shared: AtomicBool,
    /// A marker that the application cannot hold back. On a shared queue it is the last such one.
    checkpoint: Mutex<Option<Arc<Event>>>,
    commands: AtomicUsize,
    dropped_bytes: Arc<AtomicUsize>,
    most_dropped_bytes: usize,
    pub(super) spares: Arc<Spares>,
}

/// Adds a buffer's size to its queue's count when the buffer is dropped.
#[derive(Debug)]
pub struct Allocation {
    bytes: usize,
    dropped_bytes: Arc<AtomicUsize>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.dropped_bytes.fetch_add(self.bytes, Relaxed);
    }
}

impl Backlog {
    pub fn new(queue: RawQueue, device: &Device, is_shared: bool) -> Self {
        let most = if device.shares_host_memory { MOST_DROPPED_HOST_BYTES } else { u64::MAX };
        Self {
            queue,
            is_shared: is_shared.into(),
            checkpoint: Mutex::default(),
            commands: AtomicUsize::new(0),
            dropped_bytes: Arc::default(),
            most_dropped_bytes: most.min(device.memory / 32).try_into().unwrap_or(usize::MAX),
            spares: Arc::new(Spares::new(device, is_shared)),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.is_shared.load(Relaxed)
    }

    pub fn share(&self) {
        let mut checkpoint = lock(&self.checkpoint);
        if !self.is_shared.swap(true, Relaxed) {
            *checkpoint = self.queue.marker().ok().map(Arc::new);
        }
    }

    /// Waits for all the work that the application cannot be holding back. A failure is left for
    /// the next blocking call to report.
    pub fn drain(&self) {
        let marker = match lock(&self.checkpoint) {
            last if self.is_shared() => last.clone(),
            _unshared => self.queue.marker().ok().map(Arc::new),
        };
        if let Some(marker) = marker {
            let _ = marker.wait();
        }
    }

    /// Follows each command that is not waited for.
    #[inline]
    pub fn count_command(&self) {
        // Threads may lose a few counts, which is cheaper than agreeing on them.
        let count = self.commands.load(Relaxed) + 1;
        self.commands.store(count % CHECKPOINT_INTERVAL, Relaxed);
        if count == CHECKPOINT_INTERVAL {
            self.pass_checkpoint();
        }
    }

    /// Waits for the checkpoint before this one, so the device is never short of work.
    #[cold]
    fn pass_checkpoint(&self) {
        let previous = match lock(&self.checkpoint) {
            _ if self.is_shared() => None,
            mut last => std::mem::replace(&mut *last, self.queue.marker().ok().map(Arc::new)),
        };
        if let Some(previous) = previous {
            let _ = previous.wait();
        }
    }

    /// Precedes an allocation.
    pub fn make_room(&self) {
        if self.dropped_bytes.load(Relaxed) > self.most_dropped_bytes {
            self.dropped_bytes.store(0, Relaxed);
            self.drain();
        }
    }

    /// What a new buffer keeps for as long as it lives.
    pub fn allocation(&self, bytes: usize) -> Allocation {
        Allocation { bytes, dropped_bytes: self.dropped_bytes.clone() }
    }

    /// Makes a call, and if memory is short, again once the queued work has let go of its own.
    /// NVIDIA allocates a buffer in the first command that uses it.
    #[inline]
    pub fn retrying<R>(&self, mut call: impl FnMut() -> Result<R>) -> Result<R> {
        let mut result = call();
        // PoCL frees a command's buffers a moment after it has reported the command complete.
        for pause in [Duration::ZERO, Duration::from_millis(10)] {
            let Err(Error::TooLarge { .. }) = result else { break };
            self.spares.release();
            self.drain();
            thread::sleep(pause);
            result = call();
        }
        result
    }
}
