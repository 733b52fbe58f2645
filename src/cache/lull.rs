//! Keeps PoCL's kernels from running while it is asked for a binary.
//!
//! The query adds a second record of each kernel to a list that the whole process shares. In PoCL
//! 3.1, a launch that is running at that moment, in any context, then releases the wrong record and
//! aborts.

use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard, Weak};

use crate::driver::Queue;

/// PoCL's queues that can be waited for. Launches on them hold the read lock.
static QUEUES: RwLock<Vec<Weak<Queue>>> = RwLock::new(Vec::new());

fn queues() -> RwLockWriteGuard<'static, Vec<Weak<Queue>>> {
    QUEUES.write().unwrap_or_else(PoisonError::into_inner)
}

pub fn include(queue: &Arc<Queue>) {
    let mut queues = queues();
    queues.retain(|other| other.strong_count() > 0);
    queues.push(Arc::downgrade(queue));
}

pub fn exclude(queue: &Arc<Queue>) {
    queues().retain(|other| other.as_ptr() != Arc::as_ptr(queue));
}

/// Calls `query` once every included queue is empty, and keeps them so.
pub fn during<R>(query: impl FnOnce() -> R) -> R {
    let queues = queues();
    for queue in queues.iter().filter_map(Weak::upgrade) {
        // A failure is left for that queue's own next blocking call.
        let _ = queue.marker().and_then(|marker| marker.wait());
    }
    query()
}

/// Calls `launch` once no query is under way.
pub fn outside<R>(launch: impl FnOnce() -> R) -> R {
    let _no_query = QUEUES.read().unwrap_or_else(PoisonError::into_inner);
    launch()
}
