//! A thread's rounding mode, traps and exception flags.

use std::ptr;

/// Room for the `fenv_t` of any processor.
#[repr(C, align(16))]
struct Environment([u8; 128]);

/// `FE_DFL_ENV` of glibc and musl.
const DEFAULT: *const Environment = ptr::without_provenance(usize::MAX);

unsafe extern "C" {
    fn fegetenv(environment: *mut Environment) -> i32;
    fn fesetenv(environment: *const Environment) -> i32;
}

/// Dropping it gives the thread its environment back.
pub struct Saved(Environment);

impl Saved {
    /// Leaves the thread rounding to nearest, with no traps.
    pub fn and_reset() -> Self {
        let mut saved = Environment([0; 128]);
        // SAFETY: there is room for the environment, and Rust assumes the default one.
        unsafe {
            fegetenv(&mut saved);
            fesetenv(DEFAULT);
        }
        Self(saved)
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        // SAFETY: `fegetenv` wrote it.
        unsafe { fesetenv(&self.0) };
    }
}
