//! Keeps PoCL's kernels from running while it is asked for a binary.
//!
//! The query adds a second record of each kernel to a list that the whole process shares. In PoCL
//! 3.1 and 5.0, a launch that is running at that moment, in any context, then releases the wrong
//! record and aborts.

use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard, Weak};
use std::thread;
use std::time::{Duration, Instant};

use crate::driver::Queue;
use crate::error::Result;

/// How long shared queues are waited for: enough for a first launch to compile. After that an
/// application's event is probably holding them back, and then nothing on them is running.
const PATIENCE: Duration = Duration::from_secs(5);

struct Member {
    queue: Weak<Queue>,
    is_shared: bool,
}

/// PoCL's queues. Launches on them hold the read lock.
static QUEUES: RwLock<Vec<Member>> = RwLock::new(Vec::new());

fn members() -> RwLockWriteGuard<'static, Vec<Member>> {
    QUEUES.write().unwrap_or_else(PoisonError::into_inner)
}

/// Adds a queue, or changes whether an application can hold it back.
pub fn include(queue: &Arc<Queue>, is_shared: bool) {
    let (mut members, queue) = (members(), Arc::downgrade(queue));
    members.retain(|member| member.queue.strong_count() > 0 && !member.queue.ptr_eq(&queue));
    members.push(Member { queue, is_shared });
}

/// Calls `query` once every included queue is empty, and keeps them so.
pub fn during<R>(query: impl FnOnce() -> R) -> R {
    let (members, deadline) = (members(), Instant::now() + PATIENCE);
    // A failure is left for that queue's own next blocking call.
    members.iter().for_each(|member| drop(member.drain(deadline)));
    query()
}

impl Member {
    fn drain(&self, deadline: Instant) -> Result<()> {
        let Some(queue) = self.queue.upgrade() else { return Ok(()) };
        let marker = queue.marker()?;
        if !self.is_shared {
            return marker.wait();
        }
        queue.flush()?;
        while !marker.has_ended()? && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

/// Calls `launch` once no query is under way.
pub fn outside<R>(launch: impl FnOnce() -> R) -> R {
    let _no_query = QUEUES.read().unwrap_or_else(PoisonError::into_inner);
    launch()
}
