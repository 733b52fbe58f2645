//! When machine code is made: on a thread of its own, once programs stop coming or the process ends.
//!
//! Short-lived processes gain the most from it, so an exit waits for it, within bounds.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{iter, process, thread};

use super::linking::{Job, Linking};
use crate::cache::lock;
use crate::driver::{COMPILER_STACK, before_exit, starting_driver};

/// Making a CUDA context holds up OpenCL's calls, so it waits until no job has come for this long.
const QUIET: Duration = Duration::from_secs(1);
/// For how long an exit or a drop lets more links begin.
const GRACE: Duration = Duration::from_secs(2);
/// The thread may need a lock that the exiting one holds.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Those that an exit waits for.
static STARTED: Mutex<Vec<Weak<LinkerThread>>> = Mutex::new(Vec::new());

/// The thread lasts while there are jobs.
pub struct LinkerThread {
    /// It is held only during a run, so that waiting for the thread frees the queue.
    linking: Weak<Linking>,
    /// A forked child has the state, but not the thread.
    process: u32,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    jobs: VecDeque<Job>,
    is_running: bool,
    begin: Instant,
    /// No link begins after this.
    end: Option<Instant>,
}

impl LinkerThread {
    pub fn new(linking: &Arc<Linking>) -> Arc<Self> {
        let state =
            State { jobs: VecDeque::new(), is_running: false, begin: Instant::now(), end: None };
        Arc::new(Self {
            linking: Arc::downgrade(linking),
            process: process::id(),
            state: Mutex::new(state),
            changed: Condvar::new(),
        })
    }

    pub fn push(self: &Arc<Self>, job: Job) {
        let mut state = lock(&self.state);
        state.jobs.push_back(job);
        state.begin = Instant::now() + QUIET;
        if !state.is_running {
            hold_up_exit();
            let mut started = lock(&STARTED);
            started.retain(|it| it.strong_count() > 0 && it.as_ptr() != Arc::as_ptr(self));
            started.push(Arc::downgrade(self));
            let builder = thread::Builder::new().name("kilnblas-link".into());
            let (builder, this) = (builder.stack_size(COMPILER_STACK), self.clone());
            state.is_running = starting_driver(|| builder.spawn(move || this.serve())).is_ok();
        }
    }

    fn serve(&self) {
        while let Some(linking) = self.await_jobs() {
            let jobs = iter::from_fn(|| self.next_job());
            // A panic must not leave others waiting for this thread.
            let _ = catch_unwind(AssertUnwindSafe(|| linking.run(jobs, hold_up_exit)));
        }
    }

    /// Ends the thread's turn unless there is work.
    fn await_jobs(&self) -> Option<Arc<Linking>> {
        let mut state = lock(&self.state);
        while let Some(left) = state.begin.checked_duration_since(Instant::now())
            && state.end.is_none()
            && !state.jobs.is_empty()
        {
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        let linking = (!state.jobs.is_empty()).then(|| self.linking.upgrade()).flatten();
        state.is_running = linking.is_some();
        self.changed.notify_all();
        linking
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = lock(&self.state);
        if state.end.is_some_and(|end| end < Instant::now()) {
            state.jobs.clear();
        }
        state.jobs.pop_front()
    }

    fn woken(&self) -> Option<MutexGuard<'_, State>> {
        let mut state = (self.process == process::id()).then(|| lock(&self.state))?;
        state.begin = Instant::now();
        self.changed.notify_all();
        Some(state)
    }

    pub fn finish(&self) {
        drop(self.woken().map(|state| self.changed.wait_while(state, |it| it.is_running)));
    }

    pub fn wind_up(&self) {
        if let Some(mut state) = self.woken() {
            state.end.get_or_insert(Instant::now() + GRACE);
            drop(self.changed.wait_timeout_while(state, LONGEST_WAIT, |it| it.is_running));
        }
    }
}

/// It is repeated once CUDA has started, so as to come before that library's own exit handlers.
fn hold_up_exit() {
    before_exit(wind_up_all);
}

extern "C" fn wind_up_all() {
    // In a forked child, the lock's holder may be gone.
    let started = STARTED.try_lock().map(|started| started.clone()).unwrap_or_default();
    started.iter().filter_map(Weak::upgrade).for_each(|thread| thread.wind_up());
}
