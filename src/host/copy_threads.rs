//! Threads that help with a copy, if they are in time for it.
//!
//! A scoped thread pool waits for every helper that it wakes, and waking one takes longer than
//! copying a megabyte. Here the caller starts at once, and waits only for those that joined in.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, LazyLock, Mutex, PoisonError, RwLock, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

/// One core copies at a fraction of the bus's speed, and past this many the memory is the limit.
const MOST_THREADS: usize = 12;
/// How long an idle helper stays awake: enough for the next chunk of the same array.
const LINGER: Duration = Duration::from_micros(200);

type Work<'a> = &'a (dyn Fn() + Sync);

/// Held by the one caller that has the helpers.
static TURN: Mutex<()> = Mutex::new(());
/// Helpers hold the read lock for as long as they use the work.
static WORK: RwLock<Option<Work<'static>>> = RwLock::new(None);
/// How many more helpers are wanted. This is a hint: no result depends on it, or on a wake-up.
static VACANCIES: AtomicUsize = AtomicUsize::new(0);
static HELPER_PANICKED: AtomicBool = AtomicBool::new(false);
static WAKE: Condvar = Condvar::new();

/// The number of helpers, which start on first use.
static HELPERS: LazyLock<usize> = LazyLock::new(|| {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let spawn = |index| thread::Builder::new().name(format!("kilnblas-copy-{index}")).spawn(serve);
    (1..cores.min(MOST_THREADS)).filter_map(|index| spawn(index).ok()).count()
});

/// Calls `work`, which up to `wanted` helpers may call at the same time. It should return when
/// nothing is left to start. Every call has returned when this does.
pub fn share(wanted: usize, work: Work<'_>) {
    let turn = (wanted > 0 && *HELPERS > 0).then(|| TURN.try_lock().ok()).flatten();
    if turn.is_none() {
        return work();
    }
    // SAFETY: the reference is withdrawn below, even after a panic, once no helper is using it.
    post(Some(unsafe { std::mem::transmute::<Work<'_>, Work<'static>>(work) }));
    VACANCIES.store(wanted, Relaxed);
    WAKE.notify_one();
    let outcome = catch_unwind(AssertUnwindSafe(work));
    VACANCIES.store(0, Relaxed);
    post(None);
    let helper_panicked = HELPER_PANICKED.swap(false, Relaxed);
    drop(turn);
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    assert!(!helper_panicked, "a helper left its part of a copy undone");
}

/// Replaces the work. Helpers are about to finish, so sleeping on the lock would only add delay.
fn post(work: Option<Work<'static>>) {
    loop {
        match WORK.try_write() {
            Ok(mut posted) => return *posted = work,
            Err(TryLockError::Poisoned(posted)) => return *posted.into_inner() = work,
            Err(TryLockError::WouldBlock) => thread::yield_now(),
        }
    }
}

fn serve() {
    static ASLEEP: Mutex<()> = Mutex::new(());
    loop {
        let mut idle_since = Instant::now();
        while idle_since.elapsed() < LINGER {
            match VACANCIES.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)) {
                Ok(vacancies) => {
                    // Each wakes two more, since waking them all would hold up the caller.
                    (1..vacancies.min(3)).for_each(|_| WAKE.notify_one());
                    help();
                    idle_since = Instant::now();
                }
                // Plain spinning would fight the host BLAS's idle threads for the cores.
                Err(_) => thread::yield_now(),
            }
        }
        drop(WAKE.wait(ASLEEP.lock().unwrap_or_else(PoisonError::into_inner)));
    }
}

fn help() {
    if let Ok(posted) = WORK.try_read()
        && let Some(work) = *posted
    {
        if catch_unwind(AssertUnwindSafe(work)).is_err() {
            HELPER_PANICKED.store(true, Relaxed);
        }
        VACANCIES.store(0, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shares `helpers_part` until a helper has begun it. Other tests may have the turn.
    fn with_a_helper(helpers_part: impl Fn() + Sync) {
        // A machine with one core has no helpers.
        if *HELPERS == 0 {
            return helpers_part();
        }
        let (caller, joined) = (thread::current().id(), AtomicBool::new(false));
        while !joined.load(Relaxed) {
            share(1, &|| {
                if thread::current().id() == caller {
                    thread::sleep(Duration::from_millis(2));
                } else if !joined.swap(true, Relaxed) {
                    helpers_part();
                }
            });
        }
    }

    #[test]
    fn the_caller_waits_for_a_helper_that_joined() {
        let finished = AtomicBool::new(false);
        with_a_helper(|| {
            thread::sleep(Duration::from_millis(50));
            finished.store(true, Relaxed);
        });
        assert!(finished.load(Relaxed));
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller_and_no_later_one() {
        assert!(catch_unwind(|| with_a_helper(|| panic!("on purpose"))).is_err());
        with_a_helper(|| {});
    }

    #[test]
    fn callers_at_the_same_time_each_get_all_their_work_done() {
        let caller = || {
            for parts in 0..500 {
                let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
                share(parts, &|| {
                    while taken.fetch_add(1, Relaxed) < parts {
                        done.fetch_add(1, Relaxed);
                    }
                });
                assert_eq!(done.into_inner(), parts);
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(caller))));
    }
}
