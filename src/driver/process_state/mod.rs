//! Keeps the program's signal handlers and floating-point environment apart from a driver's.
//!
//! PoCL and the LLVM inside it replace fifteen handlers when they start, or at the first build.
//! A driver's threads inherit the signal mask and the floating-point environment of the thread
//! that starts them.

#[cfg(target_os = "linux")]
mod float_environment;
#[cfg(target_os = "linux")]
mod signals;

/// Runs a call in which a driver may be loaded, or start threads.
pub fn starting_driver<R>(call: impl FnOnce() -> R) -> R {
    // The driver's threads keep this mask, so the program's signals go to the program's threads.
    #[cfg(target_os = "linux")]
    let _blocked = signals::Blocked::new();
    compiling(call)
}

/// Runs a call in which a driver's compiler may run on this thread.
pub fn compiling<R>(call: impl FnOnce() -> R) -> R {
    #[cfg(target_os = "linux")]
    let _restored = (signals::Handlers::save(), float_environment::Saved::and_reset());
    call()
}
