//! The caches, and the calls that steer CLBlast's own kernels.

use std::ffi::c_void;
use std::ptr;

use kilnblas::ElementType;
use opencl3::command_queue::{create_command_queue, release_command_queue};
use opencl3::context::context::{create_context, release_context};

use crate::codes::{Outcome, Status, require_positive};
use crate::kernels::{Operation, Spec};
use crate::sessions::{self, Session};

pub fn succeed() -> Outcome {
    Ok(())
}

#[allow(dead_code, reason = "only C++ has tuners, and not every system gets its symbols")]
pub fn decline() -> Outcome {
    Err(Status::NotImplemented)
}

/// The buffer is never used. One element is asked for, since OpenCL has no empty buffers.
pub fn temp_buffer_size<T>(m: usize, n: usize, k: usize, bytes: Option<&mut usize>) -> Outcome {
    require_positive([m, n, k])?;
    *bytes.ok_or(Status::InvalidValue)? = size_of::<T>();
    Ok(())
}

pub fn clear_cache() -> Outcome {
    sessions::end_all();
    Ok(())
}

/// # Safety
/// `device` is null or a live `cl_device_id`.
pub unsafe fn fill_cache(device: *mut c_void) -> Outcome {
    // SAFETY: the caller's promise is the same.
    let session = unsafe { private_session(device) }?;
    let context = &session.context;
    let types =
        [ElementType::F32, ElementType::F64, ElementType::C32, ElementType::C64, ElementType::F16];
    let types = Vec::from_iter(types.into_iter().filter(|&it| context.device().supports(it)));
    let same =
        types.iter().flat_map(|&element| Operation::all(context).map(move |it| it.of(element)));
    let narrowing = Spec { input: ElementType::F32, ..Operation::Combine.of(ElementType::F16) };
    same.chain([narrowing]).try_for_each(|spec| spec.build(context).map(drop))?;
    Ok(context.warm(&["level1", "level2", "level3", "extras"], &types, drop)?)
}

/// # Safety
/// As for `fill_cache`.
unsafe fn private_session(device: *mut c_void) -> Outcome<Session> {
    if device.is_null() {
        return Err(Status::InvalidValue);
    }
    let context = create_context(&[device], ptr::null(), None, ptr::null_mut()).map_err(Status)?;
    // SAFETY: the queue retains the context, and the session the queue.
    unsafe {
        let queue = create_command_queue(context, device, 0);
        release_context(context).map_err(Status)?;
        let queue = queue.map_err(Status)?;
        let session = Session::new(queue);
        release_command_queue(queue).map_err(Status)?;
        session
    }
}
