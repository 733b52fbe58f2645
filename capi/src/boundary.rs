//! What must not pass between the caller and this library: panics, and a thread's cancellation.

use std::ffi::c_int;

const PTHREAD_CANCEL_DISABLE: c_int = 1;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, old_state: *mut c_int) -> c_int;
}

/// Calls `work`, and aborts if it unwinds. The exported symbols themselves may unwind, so that a
/// program's handler of illegal arguments can throw.
pub extern "C" fn without_unwinding<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Puts off `pthread_cancel` for as long as it lives. A thread that is cancelled inside a driver
/// leaves the driver's locks held.
pub struct Uncancellable {
    old_state: c_int,
}

impl Uncancellable {
    pub fn begin() -> Self {
        let mut old_state = 0;
        // SAFETY: the state is a valid one, and there is room for the old one.
        unsafe { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut old_state) };
        Self { old_state }
    }
}

impl Drop for Uncancellable {
    fn drop(&mut self) {
        // SAFETY: as in `begin`.
        unsafe { pthread_setcancelstate(self.old_state, &mut 0) };
    }
}
