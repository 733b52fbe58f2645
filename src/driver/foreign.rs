//! Handles that an application made, or is given.

use std::ffi::c_void;
use std::sync::Mutex;

use opencl3::command_queue as cl;
use opencl3::device::{CL_DEVICE_PARENT_DEVICE, CL_DEVICE_PLATFORM, get_device_data};
use opencl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use opencl3::event::{CL_EVENT_CONTEXT, get_event_data};
use opencl3::memory as mem;

use super::buffer::RawBuffer;
use super::devices::describe;
use super::queue::{RawContext, RawQueue};
use super::{Buffer, Event, Queue, devices, failed};
use crate::error::{Error, Result};

/// A property of at most eight bytes. A failed query means that the handle is not what it should be.
fn number(argument: &'static str, answer: Result<impl AsRef<[u8]>, i32>) -> Result<u64> {
    match answer.as_ref().map(AsRef::as_ref) {
        Ok(bytes) if bytes.len() == 4 => Ok(bytemuck::pod_read_unaligned::<u32>(bytes).into()),
        Ok(bytes) => Ok(bytemuck::try_pod_read_unaligned(bytes).unwrap_or(0)),
        Err(&code) => Err(match failed("a query")(code) {
            Error::Driver { name, .. } => {
                Error::invalid(argument, format!("the driver does not know the handle ({name})"))
            }
            other => other,
        }),
    }
}

/// A property of a buffer. opencl3 would allocate, and first ask the driver for the size.
fn buffer_property(buffer: *mut c_void, name: u32) -> Result<u64> {
    let runtime = cl3::load_library().as_ref().map_err(|_| Error::NoLoader)?;
    let (mut bytes, mut length) = ([0_u8; 8], 0);
    let status = runtime.clGetMemObjectInfo(
        buffer,
        name,
        bytes.len(),
        bytes.as_mut_ptr().cast(),
        &mut length,
    );
    match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
        0 => number("buffer", Ok(&bytes[..length.min(bytes.len())])),
        code => number("buffer", Err::<&[u8], _>(code)),
    }
}

fn handle(address: u64) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

fn require(holds: bool, argument: &'static str, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid(argument, otherwise)) }
}

impl Queue {
    /// Takes a reference to an application's queue.
    ///
    /// # Safety
    /// `queue` is null or a live `cl_command_queue`.
    pub unsafe fn adopt(queue: *mut c_void) -> Result<Self> {
        require(!queue.is_null(), "queue", "it is null")?;
        let property = |name| number("queue", cl::get_command_queue_data(queue, name));
        let is_out_of_order =
            property(cl::CL_QUEUE_PROPERTIES)? & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        let id = handle(property(cl::CL_QUEUE_DEVICE)?);
        let related = |id, name| number("queue", get_device_data(id, name)).map(handle);
        // A sub-device is listed under the device that it is part of.
        let mut root = id;
        while let Some(parent) =
            related(root, CL_DEVICE_PARENT_DEVICE).ok().filter(|it| !it.is_null())
        {
            root = parent;
        }
        let listed = devices()?;
        let index = listed.iter().position(|device| device.id == root).unwrap_or(listed.len());
        let device = describe(related(id, CL_DEVICE_PLATFORM)?, id, index);
        let context = RawContext::retained(handle(property(cl::CL_QUEUE_CONTEXT)?))?;
        let mut adopted = Self::new(RawQueue::retained(queue)?, context, device, true)?;
        adopted.out_of_order = is_out_of_order.then(Mutex::default);
        Ok(adopted)
    }

    /// Takes a reference to an application's buffer of elements of `element_size` bytes, and says
    /// whether kernels may write it.
    ///
    /// # Safety
    /// `buffer` is null or a live `cl_mem`.
    pub unsafe fn adopt_buffer(
        &self,
        buffer: *mut c_void,
        element_size: usize,
    ) -> Result<(Buffer, bool)> {
        let check = |holds, otherwise| require(holds, "buffer", otherwise);
        check(!buffer.is_null(), "it is null")?;
        let property = |name| buffer_property(buffer, name);
        let is_buffer = property(mem::CL_MEM_TYPE)? == u64::from(mem::CL_MEM_OBJECT_BUFFER);
        check(is_buffer, "it is an image or a pipe; copy it into a buffer")?;
        let is_ours = handle(property(mem::CL_MEM_CONTEXT)?) == self.context.0;
        check(is_ours, "it belongs to another OpenCL context than the queue does")?;
        let flags = property(mem::CL_MEM_FLAGS)?;
        let host =
            if flags & mem::CL_MEM_USE_HOST_PTR == 0 { 0 } else { property(mem::CL_MEM_HOST_PTR)? };
        if host % element_size as u64 != 0 {
            let reason = format!("its host memory is not aligned to {element_size} bytes");
            return Err(Error::invalid("buffer", reason));
        }
        let bytes = property(mem::CL_MEM_SIZE)? as usize;
        // SAFETY: the buffer is live, and `RawBuffer` releases this reference.
        unsafe { mem::retain_mem_object(buffer) }.map_err(failed("clRetainMemObject"))?;
        let (aligned, write_only) =
            (host % 16 == 0, (flags & mem::CL_MEM_WRITE_ONLY != 0).then(Box::default));
        let buffer = Buffer {
            raw: RawBuffer(buffer),
            bytes,
            aligned,
            write_only,
            allocation: None,
            home: Default::default(),
        };
        Ok((buffer, flags & mem::CL_MEM_READ_ONLY == 0))
    }

    /// Holds later commands back until an application's events are complete.
    ///
    /// # Safety
    /// Each event is null or a live `cl_event`.
    pub unsafe fn queue_after(&self, events: &[*mut c_void]) -> Result<()> {
        for &event in events {
            require(!event.is_null(), "events", "one is null")?;
            let context = handle(number("events", get_event_data(event, CL_EVENT_CONTEXT))?);
            require(context == self.context.0, "events", "one belongs to another OpenCL context")?;
        }
        if events.is_empty() {
            return Ok(());
        }
        let count = u32::try_from(events.len())
            .map_err(|_| Error::invalid("events", "there are too many"))?;
        // SAFETY: the events are live, and the driver retains them.
        unsafe { cl::enqueue_barrier_with_wait_list(self.queue.0, count, events.as_ptr()) }
            .map(|event| drop(Event(event)))
            .map_err(failed("clEnqueueBarrierWithWaitList"))
    }

    pub fn raw(&self) -> *mut c_void {
        self.queue.0
    }

    pub fn raw_context(&self) -> *mut c_void {
        self.context.0
    }

    pub fn raw_device(&self) -> *mut c_void {
        self.device.id
    }
}

impl Buffer {
    /// The application may retain it, so it will serve no other array.
    pub fn raw(&self) -> *mut c_void {
        *super::lock(&self.home) = None;
        self.raw.0
    }
}

impl Event {
    pub fn raw(&self) -> *mut c_void {
        self.0
    }
}
