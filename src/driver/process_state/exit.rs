//! Running a function when the process exits, while the drivers still work.

use std::cell::Cell;

struct AtThreadEnd(Cell<Option<extern "C" fn()>>);

thread_local! {
    static MAIN_THREAD: AtThreadEnd = const { AtThreadEnd(Cell::new(None)) };
}

/// There is one such function, which must bear being called several times.
///
/// Exit handlers run latest first, so those of a library that is loaded later precede ours. glibc
/// ends the exiting thread's locals before any of them, and that is usually the main thread.
pub fn before_exit(handler: extern "C" fn()) {
    // SAFETY: the handler takes nothing, and the other calls only answer.
    unsafe {
        libc::atexit(handler);
        if libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid()) {
            let _ = MAIN_THREAD.try_with(|at_end| at_end.0.set(Some(handler)));
        }
    }
}

impl Drop for AtThreadEnd {
    fn drop(&mut self) {
        self.0.get().inspect(|handler| handler());
    }
}
