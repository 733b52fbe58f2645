//! Waiting for a queue's launches, short of those that an application holds back.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use opencl3::event::{CL_COMPLETE, CL_QUEUED};

use crate::driver::backlog::Backlog;
use crate::driver::{Event, lock};
use crate::error::Result;

/// How long a launch may stay behind other commands before it is taken to be held back.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub struct Progress {
    backlog: Arc<Backlog>,
    /// Those queued since the queue has been shared, oldest first.
    launches: Mutex<VecDeque<Arc<Launch>>>,
}

#[derive(Debug)]
struct Launch {
    event: Event,
    was_held: AtomicBool,
}

impl Progress {
    pub fn new(backlog: Arc<Backlog>) -> Self {
        Self { backlog, launches: Mutex::default() }
    }

    /// Calls `enqueue` with the place for the launch's event, or null if none is needed.
    pub fn record(&self, enqueue: impl FnOnce(*mut *mut c_void) -> Result<()>) -> Result<()> {
        if !self.backlog.is_shared() {
            return enqueue(ptr::null_mut());
        }
        let (mut launches, mut event) = (lock(&self.launches), ptr::null_mut());
        while launches.front().is_some_and(|launch| launch.event.status() <= CL_COMPLETE) {
            launches.pop_front();
        }
        enqueue(&mut event)?;
        launches.push_back(Arc::new(Launch { event: Event(event), was_held: false.into() }));
        Ok(())
    }

    /// Waits for the launches queued so far. Returns false if some are being held back.
    pub fn wait(&self) -> bool {
        self.backlog.drain();
        let count = lock(&self.launches).len();
        for _ in 0..count {
            let Some(oldest) = lock(&self.launches).front().cloned() else { break };
            if !oldest.starts() {
                return false;
            }
            let _ = oldest.event.wait();
            let mut launches = lock(&self.launches);
            if launches.front().is_some_and(|front| Arc::ptr_eq(front, &oldest)) {
                launches.pop_front();
            }
        }
        true
    }

    pub fn have_ended(&self) -> bool {
        lock(&self.launches).back().is_none_or(|last| last.event.status() <= CL_COMPLETE)
    }

    /// Precedes dropping the queue, whose launches could not be waited for afterwards.
    pub fn wait_if_launched(self: &Arc<Self>) {
        if Arc::weak_count(self) > 0 {
            self.wait();
        }
    }
}

impl Launch {
    /// PoCL submits a command only when all that it waits for is complete, so then it will end.
    fn starts(&self) -> bool {
        let deadline = Instant::now() + PATIENCE;
        while self.event.status() == CL_QUEUED {
            if self.was_held.load(Relaxed) || Instant::now() > deadline {
                self.was_held.store(true, Relaxed);
                return false;
            }
            thread::sleep(Duration::from_micros(100));
        }
        true
    }
}
