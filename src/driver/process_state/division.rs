//! Lets a kernel divide an integer by zero, as OpenCL allows, while the program itself still traps.
//!
//! On x86 PoCL does this with a SIGFPE handler that steps over the division, in 3.1 on any thread.
//! The built-in kernels do not need it, so it comes back only for an application's own, and only
//! for the driver's threads. Those are known by the name that they inherit.

use std::ffi::{c_int, c_void};
use std::sync::{Once, OnceLock};
use std::{mem, ptr};

type Name = [u8; 16];
type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

const DRIVER_THREAD: Name = *b"kilnblas-driver\0";

static DRIVERS_ACTION: OnceLock<libc::sigaction> = OnceLock::new();
static PROGRAMS_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

fn thread_name() -> Name {
    let mut name = Name::default();
    // SAFETY: a name takes 16 bytes.
    unsafe { libc::prctl(libc::PR_GET_NAME, name.as_mut_ptr()) };
    name
}

fn set_thread_name(name: &Name) {
    // SAFETY: the name ends in a NUL.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}

/// While it lives, the threads that this one starts count as a driver's.
pub struct DriverThreads(Name);

impl DriverThreads {
    pub fn mark() -> Self {
        let before = thread_name();
        set_thread_name(&DRIVER_THREAD);
        Self(before)
    }
}

impl Drop for DriverThreads {
    fn drop(&mut self) {
        set_thread_name(&self.0);
    }
}

/// Keeps the action for SIGFPE that PoCL had installed.
pub fn remember(action: libc::sigaction) {
    let _ = DRIVERS_ACTION.set(action);
}

/// From now on, PoCL's handler serves its own threads.
pub fn allow_in_kernels() {
    static INSTALLED: Once = Once::new();
    let Some(drivers) = DRIVERS_ACTION.get() else { return };
    // SAFETY: the actions are plain data, and `route` has the signature that SA_SIGINFO calls for.
    INSTALLED.call_once(|| unsafe {
        let mut programs = mem::zeroed();
        libc::sigaction(libc::SIGFPE, ptr::null(), &mut programs);
        let _ = PROGRAMS_ACTION.set(programs);
        let routing = libc::sigaction {
            sa_sigaction: route as Handler as usize,
            sa_flags: (programs.sa_flags | drivers.sa_flags) & !libc::SA_RESETHAND,
            ..programs
        };
        libc::sigaction(libc::SIGFPE, &routing, ptr::null_mut());
    });
}

unsafe extern "C" fn route(signal: c_int, details: *mut libc::siginfo_t, state: *mut c_void) {
    let action = if thread_name() == DRIVER_THREAD { &DRIVERS_ACTION } else { &PROGRAMS_ACTION };
    let Some(action) = action.get() else { return };
    let handler = action.sa_sigaction;
    // SAFETY: each handler is called as the kernel would call it, and the other calls are
    // async-signal-safe.
    unsafe {
        if [libc::SIG_DFL, libc::SIG_IGN].contains(&handler)
            || action.sa_flags & libc::SA_RESETHAND != 0
        {
            libc::sigaction(signal, action, ptr::null_mut());
            libc::raise(signal);
        } else if action.sa_flags & libc::SA_SIGINFO != 0 {
            mem::transmute::<usize, Handler>(handler)(signal, details, state);
        } else {
            mem::transmute::<usize, unsafe extern "C" fn(c_int)>(handler)(signal);
        }
    }
}
