//! Saving and restoring how signals are handled.

use std::ffi::{CStr, c_int, c_void};
use std::{mem, ptr};

use super::division;

/// Parts of the file names of drivers and compilers, which the program may have loaded itself.
/// PoCL's and Intel's have `ocl`.
const DRIVER_LIBRARIES: [&str; 4] = ["llvm", "clang", "ocl", "opencl"];

/// Dropping it gives the thread its signal mask back, and so delivers what arrived meanwhile.
pub struct Blocked(libc::sigset_t);

impl Blocked {
    /// Blocks all but the signals that are about one thread: its faults, and a profiler's ticks.
    pub fn new() -> Self {
        use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP};
        // SAFETY: the sets are plain data, and the calls touch nothing else.
        unsafe {
            let (mut blocked, mut before) = (mem::zeroed(), mem::zeroed());
            libc::sigfillset(&mut blocked);
            for signal in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP] {
                libc::sigdelset(&mut blocked, signal);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before);
            Self(before)
        }
    }
}

impl Drop for Blocked {
    fn drop(&mut self) {
        // SAFETY: the set is the thread's earlier one.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
    }
}

/// Dropping it puts back the handlers that a driver has replaced. Those that another of the
/// program's threads has installed meanwhile stay.
pub struct Handlers {
    actions: Vec<(c_int, libc::sigaction)>,
    /// LLVM replaces the calling thread's stack for handlers.
    stack: libc::stack_t,
    libraries: Vec<*const libc::c_char>,
}

impl Handlers {
    pub fn save() -> Self {
        let actions = (1..=libc::SIGRTMAX()).filter_map(|signal| Some((signal, action(signal)?)));
        // SAFETY: the stack's description is plain data, and it is only read.
        let stack = unsafe {
            let mut stack = mem::zeroed();
            libc::sigaltstack(ptr::null(), &mut stack);
            stack
        };
        Self { actions: actions.collect(), stack, libraries: loaded_libraries() }
    }

    fn is_a_drivers(&self, handler: libc::sighandler_t) -> bool {
        let Some(library) = library_of(handler) else { return false };
        let name = file_of(handler);
        // The executable has no entry by its name.
        name.contains(".so")
            && (!self.libraries.contains(&library)
                || DRIVER_LIBRARIES.iter().any(|part| name.contains(part)))
    }
}

impl Drop for Handlers {
    fn drop(&mut self) {
        for (signal, before) in &self.actions {
            if let Some(now) = action(*signal)
                && now.sa_sigaction != before.sa_sigaction
                && self.is_a_drivers(now.sa_sigaction)
            {
                if *signal == libc::SIGFPE && file_of(now.sa_sigaction).contains("pocl") {
                    division::remember(now);
                }
                // SAFETY: this is the action that the program had.
                unsafe { libc::sigaction(*signal, before, ptr::null_mut()) };
            }
        }
        // SAFETY: this is the stack that the thread had.
        unsafe { libc::sigaltstack(&self.stack, ptr::null_mut()) };
    }
}

fn action(signal: c_int) -> Option<libc::sigaction> {
    // SAFETY: the action is plain data, and it is only read.
    unsafe {
        let mut action = mem::zeroed();
        (libc::sigaction(signal, ptr::null(), &mut action) == 0).then_some(action)
    }
}

/// The dynamic loader's name for the file that holds some code. Its address identifies the file.
fn library_of(code: usize) -> Option<*const libc::c_char> {
    // SAFETY: the answer is plain data, and any address may be asked about.
    unsafe {
        let mut found: libc::Dl_info = mem::zeroed();
        libc::dladdr(ptr::without_provenance(code), &mut found);
        (!found.dli_fname.is_null()).then_some(found.dli_fname)
    }
}

/// The name of that file, in lower case and without its directory.
fn file_of(handler: libc::sighandler_t) -> String {
    // SAFETY: the name lives as long as the library, whose handler is installed.
    let path = library_of(handler).map(|name| unsafe { CStr::from_ptr(name) }.to_string_lossy());
    path.unwrap_or_default().rsplit('/').next().unwrap_or_default().to_lowercase()
}

fn loaded_libraries() -> Vec<*const libc::c_char> {
    unsafe extern "C" fn add(file: *mut libc::dl_phdr_info, _: usize, list: *mut c_void) -> c_int {
        // SAFETY: the loader passes a live description, and the list below.
        unsafe { (*list.cast::<Vec<*const libc::c_char>>()).push((*file).dlpi_name) };
        0
    }
    let mut list = Vec::new();
    // SAFETY: the list has the type that `add` expects, and outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(add), (&raw mut list).cast()) };
    list
}
