//! Keeps a driver from changing how the rest of the program behaves, and the other way round.
//!
//! PoCL and the LLVM inside it replace fifteen signal handlers when they start, or at the first build.
//! Intel's CPU runtime does so when a context is made.
//! A driver's threads inherit the signal mask and the floating-point environment of the thread
//! that starts them.

#[cfg(target_os = "linux")]
mod division;
#[cfg(target_os = "linux")]
mod exit;
#[cfg(target_os = "linux")]
mod float_environment;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(unix)]
mod variables;

#[cfg(target_os = "linux")]
pub use exit::before_exit;

/// Only NVIDIA's assembler needs it, which runs only on Linux.
#[cfg(not(target_os = "linux"))]
pub fn before_exit(_: extern "C" fn()) {}

/// Runs a call in which a driver may be loaded, or start threads.
pub fn starting_driver<R>(call: impl FnOnce() -> R) -> R {
    #[cfg(unix)]
    let _lists = variables::Lists::save();
    // The driver's threads keep this mask, so the program's signals go to the program's threads.
    #[cfg(target_os = "linux")]
    let _inherited = (signals::Blocked::new(), division::DriverThreads::mark());
    compiling(call)
}

/// Runs a call in which a driver's compiler may run on this thread.
pub fn compiling<R>(call: impl FnOnce() -> R) -> R {
    #[cfg(target_os = "linux")]
    let _restored = (signals::Handlers::save(), float_environment::Saved::and_reset());
    call()
}

/// Precedes running an application's kernels, for which dividing by zero is no fault.
pub fn allow_division_by_zero_in_kernels() {
    #[cfg(target_os = "linux")]
    division::allow_in_kernels();
}
