//! When machine code is made: on a thread of its own, once programs stop coming or the process ends.
//!
//! Short-lived processes gain the most from it, so an exit waits for it, within bounds.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Once, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::assembly::{Assembly, Job};
use crate::cache::lock;
use crate::driver::{COMPILER_STACK, PtxAssembler, before_exit, starting_driver};

/// The work shares the driver with the first result, so it waits until no job has come for this long.
const QUIET: Duration = Duration::from_secs(1);
/// For how long an exit or a drop lets more jobs begin.
const GRACE: Duration = Duration::from_secs(2);
/// The thread may need a lock that the exiting one holds.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Those that an exit waits for.
static STARTED: Mutex<Vec<Weak<Worker>>> = Mutex::new(Vec::new());

/// Its thread lasts while there are jobs.
pub struct Worker {
    /// It is held only during a job, so that waiting for the thread frees the queue.
    assembly: Weak<Assembly>,
    /// A forked child has the state, but not the thread.
    process: u32,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    jobs: VecDeque<Job>,
    is_running: bool,
    /// No job begins before this, unless there is an end.
    begin: Instant,
    /// No job begins after this.
    end: Option<Instant>,
}

impl Worker {
    pub fn new(assembly: &Arc<Assembly>) -> Arc<Self> {
        let state =
            State { jobs: VecDeque::new(), is_running: false, begin: Instant::now(), end: None };
        Arc::new(Self {
            assembly: Arc::downgrade(assembly),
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
            before_exit(wind_up_all);
            let mut started = lock(&STARTED);
            started.retain(|it| it.strong_count() > 0 && it.as_ptr() != Arc::as_ptr(self));
            started.push(Arc::downgrade(self));
            let builder = thread::Builder::new().name("kilnblas-ptx".into());
            let (builder, this) = (builder.stack_size(COMPILER_STACK), self.clone());
            state.is_running = starting_driver(|| builder.spawn(move || this.serve())).is_ok();
        }
    }

    fn serve(&self) {
        static AFTER_LOADING: Once = Once::new();
        while let Some((job, assembly)) = self.next_job() {
            let assembler = PtxAssembler::load();
            // An exit must wait before it destroys that library's globals.
            AFTER_LOADING.call_once(|| before_exit(wind_up_all));
            // A panic must not leave others waiting for this thread.
            let _ = catch_unwind(AssertUnwindSafe(|| assembly.run(&job, assembler)));
        }
    }

    /// Waits until it is time for one. If there is none, the thread counts as ended.
    fn next_job(&self) -> Option<(Job, Arc<Assembly>)> {
        let mut state = lock(&self.state);
        while let Some(left) = state.begin.checked_duration_since(Instant::now())
            && state.end.is_none()
        {
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        let job = state.jobs.pop_front().filter(|_| state.end.is_none_or(|it| it > Instant::now()));
        let next = job.and_then(|job| Some((job, self.assembly.upgrade()?)));
        state.is_running = next.is_some();
        self.changed.notify_all();
        next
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

extern "C" fn wind_up_all() {
    // In a forked child, the lock's holder may be gone.
    let started = STARTED.try_lock().map(|started| started.clone()).unwrap_or_default();
    started.iter().filter_map(Weak::upgrade).for_each(|worker| worker.wind_up());
}
