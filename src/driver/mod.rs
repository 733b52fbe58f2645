//! Owned OpenCL handles, and what else needs `unsafe` to move data. This is the only module that
//! calls the driver.
//!
//! It uses opencl3's plain functions rather than its wrapper types, whose `Drop` panics when a
//! release fails.

mod backlog;
mod buffer;
mod devices;
mod foreign;
mod lend;
pub mod pages;
mod pinned;
mod pocl;
mod process_state;
mod program;
mod ptx_assembler;
mod queue;
mod rectangle;
mod spares;
mod write_only;

pub use buffer::Buffer;
pub use devices::{DeviceHandle, devices, devices_before_pocl};
pub use lend::{Loan, host_layout};
pub use pinned::{Pinned, Workspace};
pub use process_state::{allow_division_by_zero_in_kernels, before_exit, starting_driver};
pub use program::{COMPILER_STACK, Kernel, Program};
pub use ptx_assembler::PtxAssembler;
pub use queue::{Event, Queue};
pub use rectangle::Rectangle;

use std::sync::{Mutex, MutexGuard, PoisonError};

use opencl3::error_codes as codes;

use crate::error::Error;

/// No panic can leave what these locks guard half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns the status code of `call` into an error.
fn failed(call: &'static str) -> impl Fn(i32) -> Error {
    move |code| match code {
        codes::DLOPEN_RUNTIME_LOAD_FAILED => Error::NoLoader,
        codes::CL_MEM_OBJECT_ALLOCATION_FAILURE | codes::CL_OUT_OF_HOST_MEMORY => {
            Error::too_large(format!(
                "{call} ran out of memory ({}); free some arrays or use smaller ones",
                codes::error_text(code)
            ))
        }
        _ => Error::Driver { call, code, name: codes::error_text(code) },
    }
}

/// Whether a call failed for want of memory, disk space or other resources, and so may succeed later.
pub fn is_shortage(error: &Error) -> bool {
    match error {
        Error::TooLarge { .. } | Error::Driver { code: codes::CL_OUT_OF_RESOURCES, .. } => true,
        // Any other failure of a build is reported as this, with the driver's code as its log.
        Error::Build { log, .. } => log.contains(codes::error_text(codes::CL_OUT_OF_RESOURCES)),
        _ => false,
    }
}

/// Defines a type that owns one reference to an OpenCL object.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $release:path) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name(pub(super) *mut std::ffi::c_void);

        // SAFETY: every OpenCL call is thread-safe except changing a kernel object, which takes
        // `&mut Kernel` here.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for $name {}

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this value owns one reference. Queued work holds its own.
                let _ = unsafe { $release(self.0) };
            }
        }
    };
}
use handle;
