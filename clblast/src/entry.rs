//! What surrounds every routine: the boundary with C, the caller's queue, and the event.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use kilnblas::Element;
use kilnblas_capi_common::boundary::{Uncancellable, without_float_traps};
use opencl3::event::retain_event;

use crate::call::Call;
use crate::codes::{Outcome, Status};
use crate::{sessions, statistics};

/// The status of `work`, from which nothing else reaches the caller.
pub fn guarded(work: impl FnOnce() -> Outcome) -> c_int {
    let _uncancellable = Uncancellable::begin();
    let outcome = without_float_traps(|| catch_unwind(AssertUnwindSafe(work)));
    outcome.unwrap_or(Err(Status::UnexpectedError)).err().unwrap_or(Status::Success).0
}

/// Runs a routine on elements of `T`.
///
/// # Safety
/// `queue` is null or points to a queue that is null or live. `event` is null or may be written.
pub unsafe fn queued<T: Element>(
    queue: *mut *mut c_void,
    event: *mut *mut c_void,
    routine: impl FnOnce(&mut Call) -> Outcome,
) -> Outcome {
    // SAFETY: the caller's promise is the same.
    let queue = unsafe { queue.as_ref() }.filter(|queue| !queue.is_null());
    // SAFETY: the queue is live.
    let session = unsafe { sessions::of(*queue.ok_or(Status::InvalidCommandQueue)?) }?;
    if !session.context.device().supports(T::TYPE) {
        return Err(Status::NoDoublePrecision);
    }
    routine(&mut session.call())?;
    statistics::count_call();
    if !event.is_null() {
        let done = session.context.event()?;
        // SAFETY: the event is live, and the caller takes over the new reference.
        unsafe {
            retain_event(done.raw_event()).map_err(Status)?;
            event.write(done.raw_event());
        }
    }
    Ok(())
}

/// The scalars or offsets of a batch.
///
/// # Safety
/// `start` is null, or the first of `count` values that outlive the call.
pub unsafe fn list<'a, T>(start: *const T, count: usize) -> Outcome<&'a [T]> {
    if count == 0 || count > isize::MAX as usize / size_of::<T>() {
        return Err(Status::InvalidBatchCount);
    }
    if start.is_null() {
        return Err(Status::InvalidValue);
    }
    // SAFETY: the caller's promise is the same.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}
