//! Working beside an application's own OpenCL code.
//!
//! Handles cross as raw pointers, so the application may use any binding, or none.

mod buffer;

pub use buffer::ExternalBuffer;

use std::ffi::c_void;

use crate::context::{Context, ContextBuilder};
use crate::driver::{self, Queue};
use crate::error::Result;

impl ContextBuilder {
    /// Makes a context whose work goes on an application's `cl_command_queue`, in order with the
    /// application's own commands. The queue decides the device.
    ///
    /// The queue is retained, so the caller may release it. On an out-of-order queue, work still
    /// follows all earlier commands, but the application's later ones must wait for
    /// [`Context::event`].
    ///
    /// ```
    /// use kilnblas::Context;
    ///
    /// # let other = Context::new()?;
    /// # let queue = other.raw_queue();
    /// // SAFETY: `queue` is a live cl_command_queue.
    /// let ctx = unsafe { Context::builder().build_on_queue(queue) }?;
    /// assert_eq!(ctx.raw_queue(), queue);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    ///
    /// # Safety
    /// `queue` is null or a live `cl_command_queue` from the OpenCL loader that kilnblas uses.
    pub unsafe fn build_on_queue(self, queue: *mut c_void) -> Result<Context> {
        let settings = self.explicit.resolve()?;
        driver::allow_division_by_zero_in_kernels();
        // SAFETY: the caller's promise is the same.
        Context::over(unsafe { Queue::adopt(queue) }?, settings)
    }
}

/// Working beside an application's own OpenCL code.
impl Context {
    /// The `cl_command_queue` that routines are queued on. Retain it to keep it longer than this
    /// context.
    pub fn raw_queue(&self) -> *mut c_void {
        driver::allow_division_by_zero_in_kernels();
        self.queue().share();
        self.queue().raw()
    }

    /// The queue's `cl_context`. Retain it to keep it longer than this context.
    pub fn raw_context(&self) -> *mut c_void {
        driver::allow_division_by_zero_in_kernels();
        self.queue().raw_context()
    }

    /// The queue's `cl_device_id`.
    pub fn raw_device(&self) -> *mut c_void {
        self.queue().raw_device()
    }

    /// Makes the work queued from now on wait for an application's `cl_event`s. The call itself
    /// does not wait, and the caller may release the events afterwards.
    ///
    /// # Safety
    /// Each of `events` is null or a live `cl_event`.
    pub unsafe fn queue_after(&self, events: &[*mut c_void]) -> Result<()> {
        self.queue().share();
        // SAFETY: the caller's promise is the same.
        unsafe { self.queue().queue_after(events) }
    }

    /// An event that completes with the work queued so far. That work is sent to the device, so
    /// another queue may wait for the event.
    pub fn event(&self) -> Result<Event> {
        let event = self.queue().marker()?;
        self.queue().flush()?;
        Ok(Event(event))
    }
}

/// The completion of the work that was queued before [`Context::event`].
#[derive(Debug)]
pub struct Event(driver::Event);

impl Event {
    /// Waits for the event.
    pub fn wait(&self) -> Result<()> {
        self.0.wait()
    }

    /// The `cl_event`, for a wait list. Retain it to keep it longer than this value.
    pub fn raw_event(&self) -> *mut c_void {
        self.0.raw()
    }
}
