//! CLBlast, on the same OpenCL device as kilnblas, with a context and queue of its own.

use std::error::Error;
use std::ffi::c_void;
use std::ptr;

use kilnblas::Device;
use opencl3::command_queue as cl;
use opencl3::context::context::{CL_CONTEXT_PLATFORM, create_context};
use opencl3::device::{self, CL_DEVICE_TYPE_ALL, get_device_ids};
use opencl3::error_codes::error_text;
use opencl3::event::release_event;
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};
use opencl3::platform::platform::get_platform_ids;
use opencl3::types::{CL_BLOCKING, cl_command_queue, cl_context};

use super::locations;
use super::peer::{Library, Memory, Peer};
use super::symbols::Symbols;
use crate::outcome::Outcome;

fn failed(code: i32) -> Box<dyn Error> {
    format!("the OpenCL driver failed for CLBlast: {} ({code})", error_text(code)).into()
}

/// A preloaded replacement would also serve the calls that the real library makes to itself.
fn refuse_our_own(symbols: &Symbols) -> Outcome {
    const MARK: &str = "kilnblas_clblast_version";
    // SAFETY: it is never called.
    if unsafe { symbols.get::<extern "C" fn()>(MARK) }.is_ok() {
        let path = symbols.path.display();
        return Err(format!(
            "{path} is kilnblas's own replacement; put the real one first on the search path"
        )
        .into());
    }
    #[cfg(unix)]
    // SAFETY: it is never called.
    if unsafe { libloading::os::unix::Library::this().get::<extern "C" fn()>(MARK) }.is_ok() {
        return Err("kilnblas's own replacement is preloaded; run without that".into());
    }
    Ok(())
}

pub fn open(device: &Device) -> Outcome<Peer> {
    let symbols = Symbols::load(locations::clblast())?;
    refuse_our_own(&symbols)?;
    // The same walk as `kilnblas::devices`, so the index means the same.
    let platforms = get_platform_ids().map_err(failed)?.into_iter();
    let (platform, id) = platforms
        .flat_map(|platform| {
            let ids = get_device_ids(platform, CL_DEVICE_TYPE_ALL).unwrap_or_default();
            ids.into_iter().map(move |id| (platform, id))
        })
        .filter(|&(_, id)| device::Device::new(id).available().unwrap_or(false))
        .nth(device.index)
        .ok_or("the device is no longer listed")?;
    let properties = [CL_CONTEXT_PLATFORM, platform as isize, 0];
    let context =
        create_context(&[id], properties.as_ptr(), None, ptr::null_mut()).map_err(failed)?;
    // SAFETY: the context was just made for this device.
    let queue = unsafe { cl::create_command_queue(context, id, 0) }.map_err(failed)?;
    Ok(Peer {
        companion: None,
        library: Library::Clblast,
        handle: queue,
        description: symbols.path.display().to_string(),
        symbols,
        memory: Box::new(Buffers { context, queue }),
    })
}

struct Buffers {
    context: cl_context,
    queue: cl_command_queue,
}

impl Memory for Buffers {
    fn allocate(&self, bytes: usize) -> Outcome<*mut c_void> {
        // SAFETY: the context is live and no host pointer is passed.
        unsafe { create_buffer(self.context, CL_MEM_READ_WRITE, bytes, ptr::null_mut()) }
            .map_err(failed)
    }

    unsafe fn free(&self, buffer: *mut c_void, _: usize) {
        // SAFETY: the caller owns one reference.
        let _ = unsafe { release_mem_object(buffer) };
    }

    unsafe fn write(&self, buffer: *mut c_void, data: &[u8]) -> Outcome {
        let (bytes, from) = (data.len(), data.as_ptr().cast());
        // SAFETY: the call blocks, so `data` outlives it.
        unsafe {
            cl::enqueue_write_buffer(
                self.queue,
                buffer,
                CL_BLOCKING,
                0,
                bytes,
                from,
                0,
                ptr::null(),
            )
            .and_then(|event| release_event(event))
        }
        .map_err(failed)
    }

    unsafe fn read(&self, buffer: *mut c_void, offset: usize, data: &mut [u8]) -> Outcome {
        let (bytes, to) = (data.len(), data.as_mut_ptr().cast());
        // SAFETY: the call blocks, so `data` outlives it.
        unsafe {
            cl::enqueue_read_buffer(
                self.queue,
                buffer,
                CL_BLOCKING,
                offset,
                bytes,
                to,
                0,
                ptr::null(),
            )
            .and_then(|event| release_event(event))
        }
        .map_err(failed)
    }

    fn wait(&self) -> Outcome {
        cl::finish(self.queue).map_err(failed)
    }
}
