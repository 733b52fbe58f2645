//! A device's context with its one queue, and events.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::command_queue as cl;
use opencl3::context::context::{
    CL_CONTEXT_PLATFORM, create_context, release_context, retain_context,
};
use opencl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use opencl3::event::{
    CL_EVENT_COMMAND_EXECUTION_STATUS, get_event_info, release_event, wait_for_events,
};

use super::backlog::Backlog;
use super::pocl::Progress;
use super::process_state::starting_driver;
use super::{DeviceHandle, Kernel, Workspace, failed, handle, lock};
use crate::capabilities::Device;
use crate::error::{Error, Result};

handle!(RawContext, release_context);
handle!(RawQueue, cl::release_command_queue);
handle!(
    /// The completion of one queued command.
    Event,
    release_event
);

impl RawContext {
    /// A new reference to a context that the caller keeps alive meanwhile.
    pub(super) fn retained(context: *mut c_void) -> Result<Self> {
        // SAFETY: the context is live, and the new value releases this reference.
        unsafe { retain_context(context) }.map_err(failed("clRetainContext"))?;
        Ok(Self(context))
    }
}

impl RawQueue {
    /// A new reference to a queue that the caller keeps alive meanwhile.
    pub(super) fn retained(queue: *mut c_void) -> Result<Self> {
        // SAFETY: the queue is live, and the new value releases this reference.
        unsafe { cl::retain_command_queue(queue) }.map_err(failed("clRetainCommandQueue"))?;
        Ok(Self(queue))
    }

    pub(super) fn marker(&self) -> Result<Event> {
        // SAFETY: the queue is live and the wait list is empty.
        unsafe { cl::enqueue_marker_with_wait_list(self.0, 0, ptr::null()) }
            .map(Event)
            .map_err(failed("clEnqueueMarkerWithWaitList"))
    }
}

/// A queue that runs our commands in order, with the context and device it belongs to.
#[derive(Debug)]
pub struct Queue {
    /// Those that no call is using.
    pub(super) workspaces: Mutex<Vec<Workspace>>,
    pub(super) pocl: Option<Arc<Progress>>,
    pub(super) backlog: Arc<Backlog>,
    /// Only an application's queue is out of order. The lock keeps a launch with its barrier.
    pub(super) out_of_order: Option<Mutex<()>>,
    pub(super) queue: RawQueue,
    pub(super) context: RawContext,
    pub(super) device: DeviceHandle,
}

impl Queue {
    pub fn open(device: &DeviceHandle) -> Result<Self> {
        let properties = [CL_CONTEXT_PLATFORM, device.platform as isize, 0];
        let create = || create_context(&[device.id], properties.as_ptr(), None, ptr::null_mut());
        let context = starting_driver(create).map(RawContext).map_err(failed("clCreateContext"))?;
        Self::in_context(context, device)
    }

    /// Another queue on the same device and context, whose commands may run beside this one's.
    pub fn sibling(&self) -> Result<Self> {
        Self::in_context(RawContext::retained(self.context.0)?, &self.device)
    }

    fn in_context(context: RawContext, device: &DeviceHandle) -> Result<Self> {
        // SAFETY: the device belongs to the context.
        let queue =
            starting_driver(|| unsafe { cl::create_command_queue(context.0, device.id, 0) })
                .map(RawQueue)
                .map_err(failed("clCreateCommandQueue"))?;
        Self::new(queue, context, device.clone(), false)
    }

    pub(super) fn new(
        queue: RawQueue,
        context: RawContext,
        device: DeviceHandle,
        is_shared: bool,
    ) -> Result<Self> {
        let backlog = Arc::new(Backlog::new(RawQueue::retained(queue.0)?, &device.info, is_shared));
        let pocl = device.info.is_pocl().then(|| Arc::new(Progress::new(backlog.clone())));
        let workspaces = Mutex::default();
        Ok(Self { workspaces, pocl, backlog, out_of_order: None, queue, context, device })
    }

    /// The handle, for one command that must follow all earlier ones.
    pub(super) fn in_order(&self) -> Result<*mut c_void> {
        if self.out_of_order.is_some() {
            // SAFETY: the queue is live and the wait list is empty.
            unsafe { cl::enqueue_barrier_with_wait_list(self.queue.0, 0, ptr::null()) }
                .map(Event)
                .map_err(failed("clEnqueueBarrierWithWaitList"))?;
        }
        Ok(self.queue.0)
    }

    /// Says that the application can now hold the queue back with events of its own. From then on
    /// only the calls that exist to wait do so.
    pub fn share(&self) {
        self.backlog.share();
    }

    /// Waits for the work queued so far, short of any that the application could be holding back.
    pub fn drain(&self) {
        self.backlog.drain();
    }

    pub fn device(&self) -> &Device {
        &self.device.info
    }

    /// Queues a kernel whose arguments are all set. `global` counts work-items along one to
    /// three axes. Whoever wrote the kernel answers for the memory it touches.
    pub fn launch(&self, kernel: &Kernel, global: &[usize], local: Option<&[usize]>) -> Result<()> {
        if local.is_some_and(|local| local.len() != global.len()) {
            return Err(Error::invalid("local", "it needs as many axes as the global size"));
        }
        match &self.pocl {
            Some(progress) => self.launch_on_pocl(progress, kernel, global, local)?,
            None => self.enqueue(kernel, global, local, ptr::null_mut())?,
        }
        self.backlog.count_command();
        Ok(())
    }

    /// `event` is null, or receives the launch's.
    pub(super) fn enqueue(
        &self,
        kernel: &Kernel,
        global: &[usize],
        local: Option<&[usize]>,
        event: *mut *mut c_void,
    ) -> Result<()> {
        // opencl3 always asks for an event, which is a large part of the cost of a small launch.
        let runtime = cl3::load_library().as_ref().map_err(|_| Error::NoLoader)?;
        let _turn = self.out_of_order.as_ref().map(lock);
        self.backlog.retrying(|| {
            let status = runtime.clEnqueueNDRangeKernel(
                self.in_order()?,
                kernel.raw.0,
                global.len() as u32,
                ptr::null(),
                global.as_ptr(),
                local.map_or(ptr::null(), <[usize]>::as_ptr),
                0,
                ptr::null(),
                event,
            );
            match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
                0 => Ok(()),
                code => Err(failed("clEnqueueNDRangeKernel")(code)),
            }
        })
    }

    /// An event that completes with everything queued so far.
    pub fn marker(&self) -> Result<Event> {
        self.queue.marker()
    }

    /// Hands queued commands to the device without waiting for them.
    pub fn flush(&self) -> Result<()> {
        cl::flush(self.queue.0).map_err(failed("clFlush"))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(progress) = &self.pocl {
            progress.wait_if_launched();
        }
    }
}

impl Event {
    /// From `CL_QUEUED` down to `CL_COMPLETE`. A failure of the command or the query is below that.
    pub(super) fn status(&self) -> i32 {
        get_event_info(self.0, CL_EVENT_COMMAND_EXECUTION_STATUS)
            .map_or_else(|code| code, i32::from)
    }

    pub fn wait(&self) -> Result<()> {
        wait_for_events(&[self.0]).map_err(failed("clWaitForEvents"))
    }
}
