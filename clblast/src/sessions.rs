//! What is kept for each of the caller's queues, and for how long.
//!
//! OpenCL does not say when a program has let go of a queue. So each new queue puts out those that
//! seem to be done with. That is always safe: one that comes back reads its programs from the disk.

use std::cmp::Reverse;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use kilnblas::{Context, Event};
use kilnblas_capi_common::messages::show_warnings;
use kilnblas_capi_common::statistics::Programs;
use opencl3::event::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, get_event_info};

use crate::call::{Call, Kept};
use crate::codes::Outcome;

/// This many queues are kept however long they rest.
const ALWAYS_KEPT: usize = 4;
const MOST_KEPT: usize = 32;
const LONGEST_REST: Duration = Duration::from_secs(1);

pub struct Session {
    pub context: Context,
    kept: Mutex<Kept>,
}

struct Listed {
    /// The session retains the queue, so no other can take this address.
    queue: usize,
    last_use: Instant,
    session: Arc<Session>,
}

static SESSIONS: Mutex<Vec<Listed>> = Mutex::new(Vec::new());
/// Those that were put out, oldest first, each with the end of its work.
static ENDING: Mutex<Vec<(Option<Event>, Arc<Session>)>> = Mutex::new(Vec::new());
static OF_ENDED_SESSIONS: Mutex<Programs> = Mutex::new(Programs::NONE);

/// No panic can leave what these locks guard half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    /// One that is not listed.
    ///
    /// # Safety
    /// `queue` is a live `cl_command_queue`.
    pub unsafe fn new(queue: *mut c_void) -> Outcome<Self> {
        show_warnings();
        // SAFETY: the caller's promise is the same.
        let context = unsafe { Context::builder().build_on_queue(queue) }?;
        Ok(Self { context, kept: Mutex::default() })
    }

    /// Calls on one queue take turns, since they share its temporaries.
    pub fn call(&self) -> Call<'_> {
        Call::new(&self.context, lock(&self.kept))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let mut programs = lock(&OF_ENDED_SESSIONS);
        *programs = programs.and(self.context.cache().stats());
    }
}

/// # Safety
/// `queue` is a live `cl_command_queue`.
pub unsafe fn of(queue: *mut c_void) -> Outcome<Arc<Session>> {
    if let Some(session) = find(&mut lock(&SESSIONS), queue) {
        return Ok(session);
    }
    // Sessions are made and dropped outside the lock, since both may take long.
    // SAFETY: the caller's promise is the same.
    let session = Arc::new(unsafe { Session::new(queue) }?);
    let mut sessions = lock(&SESSIONS);
    if let Some(earlier) = find(&mut sessions, queue) {
        drop(sessions);
        return Ok(earlier);
    }
    sessions.push(Listed {
        queue: queue.addr(),
        last_use: Instant::now(),
        session: session.clone(),
    });
    sessions.sort_by_key(|listed| Reverse(listed.last_use));
    let busy = sessions.iter().filter(|listed| listed.last_use.elapsed() < LONGEST_REST).count();
    let kept = busy.clamp(ALWAYS_KEPT, MOST_KEPT).min(sessions.len());
    let ended = sessions.split_off(kept);
    drop(sessions);
    end_once_done(ended);
    Ok(session)
}

/// Dropping a session may wait for its queue, so that is put off until its work is complete.
fn end_once_done(sessions: Vec<Listed>) {
    let marked =
        sessions.into_iter().map(|listed| (listed.session.context.event().ok(), listed.session));
    let marked = Vec::from_iter(marked);
    let mut ending = lock(&ENDING);
    ending.extend(marked);
    let excess = ending.len().saturating_sub(MOST_KEPT);
    let mut ended = Vec::from_iter(ending.drain(..excess));
    ended.extend(ending.extract_if(.., |(event, _)| event.as_ref().is_none_or(is_over)));
    drop(ending);
    drop(ended);
}

fn is_over(event: &Event) -> bool {
    get_event_info(event.raw_event(), CL_EVENT_COMMAND_EXECUTION_STATUS)
        .map_or(true, |status| i32::from(status) <= CL_COMPLETE)
}

fn find(sessions: &mut [Listed], queue: *mut c_void) -> Option<Arc<Session>> {
    let listed = sessions.iter_mut().find(|listed| listed.queue == queue.addr())?;
    listed.last_use = Instant::now();
    Some(listed.session.clone())
}

pub fn end_all() {
    let listed = std::mem::take(&mut *lock(&SESSIONS));
    let ending = std::mem::take(&mut *lock(&ENDING));
    drop((listed, ending));
}

/// Where the programs of all sessions so far came from.
pub fn programs() -> Programs {
    let add = |sum: Programs, session: &Arc<Session>| sum.and(session.context.cache().stats());
    let ended = *lock(&OF_ENDED_SESSIONS);
    let ending = lock(&ENDING).iter().map(|(_, session)| session).fold(ended, add);
    lock(&SESSIONS).iter().map(|listed| &listed.session).fold(ending, add)
}
