//! What must not pass between the caller and this library: panics, a thread's cancellation, and
//! its floating-point environment.

use std::ffi::c_int;
use std::hint::black_box;

const PTHREAD_CANCEL_DISABLE: c_int = if cfg!(target_vendor = "apple") { 0 } else { 1 };

/// Room for a `fenv_t`.
#[repr(C)]
struct FloatEnvironment([u64; 16]);

unsafe extern "C" {
    fn feholdexcept(old: *mut FloatEnvironment) -> c_int;
    fn fesetenv(environment: *const FloatEnvironment) -> c_int;
    fn fesetround(mode: c_int) -> c_int;
    #[cfg(not(any(windows, target_os = "android")))]
    fn pthread_setcancelstate(state: c_int, old_state: *mut c_int) -> c_int;
}

/// These systems cannot cancel a thread.
#[cfg(any(windows, target_os = "android"))]
unsafe fn pthread_setcancelstate(_: c_int, _: *mut c_int) {}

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
    /// Starts to put it off.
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

/// Calls `work` rounding to nearest and with no traps, and drops the exception flags that it raises.
pub fn without_float_traps<R>(work: impl FnOnce() -> R) -> R {
    const FE_TONEAREST: c_int = 0;

    // The compiler would be free to move arithmetic that it can see past the calls below.
    #[inline(never)]
    fn opaquely<R>(work: impl FnOnce() -> R) -> R {
        black_box(black_box(work)())
    }

    let mut callers = FloatEnvironment([0; 16]);
    // SAFETY: there is room for the environment, and the new one is what Rust assumes.
    unsafe {
        feholdexcept(&mut callers);
        fesetround(FE_TONEAREST);
    }
    let result = opaquely(work);
    // SAFETY: `feholdexcept` wrote it.
    unsafe { fesetenv(&callers) };
    result
}
