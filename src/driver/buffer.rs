//! Device memory, and blocking transfers to and from it.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, Mutex};

use opencl3::command_queue as cl;
use opencl3::error_codes::{CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES};
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};
use opencl3::types::{CL_BLOCKING, cl_map_flags, cl_mem_flags};

use super::backlog::Allocation;
use super::queue::RawQueue;
use super::spares::Spares;
use super::write_only::WriteOnly;
use super::{Event, Queue, failed, handle};
use crate::error::{Error, Result};

/// The widest pattern that every driver fills with at full speed.
const PATTERN: [u8; 16] = [0; 16];
/// The most that one command clears, which keeps drivers' counts of repeats within 32 bits.
const PIECE_BYTES: usize = 256 << 20;
/// NVIDIA's fill faults at an offset of 4 GiB, so offsets stay within a signed 32-bit number.
const FILLABLE_BYTES: usize = 1 << 31;
/// Up to here, a narrow pattern costs less than a second command.
const SMALL_FILL_BYTES: usize = 1 << 10;

handle!(RawBuffer, release_mem_object);

/// A block of device memory.
#[derive(Debug)]
pub struct Buffer {
    pub(super) raw: RawBuffer,
    pub(super) bytes: usize,
    /// False only for a buffer over memory that someone else allocated.
    pub(super) aligned: bool,
    /// Only an application's buffer can be.
    pub(super) write_only: Option<Box<WriteOnly>>,
    pub(super) allocation: Option<Allocation>,
    /// Where it goes when it is dropped.
    pub(super) home: Mutex<Option<Arc<Spares>>>,
}

impl Buffer {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether it starts at a multiple of 16 bytes, as kernels with aligned loads assume.
    pub fn is_aligned(&self) -> bool {
        self.aligned
    }
}

impl Queue {
    /// Allocates a buffer with unspecified contents.
    pub fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let flags = CL_MEM_READ_WRITE | self.allocation_flags();
        self.backlog.make_room();
        // SAFETY: no host pointer is passed.
        let mut buffer = unsafe { self.create_buffer(flags, bytes, ptr::null_mut()) }?;
        buffer.allocation = Some(self.backlog.allocation(bytes));
        Ok(buffer)
    }

    /// # Safety
    /// `host` is null, or `bytes` bytes that outlive every command that uses the buffer.
    pub(super) unsafe fn create_buffer(
        &self,
        flags: cl_mem_flags,
        bytes: usize,
        host: *mut c_void,
    ) -> Result<Buffer> {
        let device = self.device();
        if bytes as u64 > device.max_allocation {
            return Err(Error::too_large(format!(
                "an array of {bytes} bytes exceeds the largest allocation of {}, {} bytes; split it",
                device.name, device.max_allocation
            )));
        }
        // OpenCL has no empty buffers.
        let size = bytes.max(1);
        // SAFETY: the context is live, and the caller answers for `host`.
        let create = || unsafe { create_buffer(self.context.0, flags, size, host) };
        // Rusticl has this code for a lack of memory.
        let as_memory = |code| {
            if code == CL_OUT_OF_RESOURCES { CL_MEM_OBJECT_ALLOCATION_FAILURE } else { code }
        };
        let attempt = || create().map_err(as_memory).map_err(failed("clCreateBuffer"));
        let raw = RawBuffer(self.backlog.retrying(attempt)?);
        let aligned = host.addr().is_multiple_of(16);
        Ok(Buffer {
            raw,
            bytes,
            aligned,
            write_only: None,
            allocation: None,
            home: Mutex::default(),
        })
    }

    /// Waits for all earlier work, and maps a whole buffer into the host's memory.
    pub(super) fn map(&self, buffer: &Buffer, flags: cl_map_flags) -> Result<*mut c_void> {
        let mut start = ptr::null_mut();
        // SAFETY: the queue and the buffer are live, and the wait list is empty.
        unsafe {
            let (queue, memory, none) = (self.in_order()?, buffer.raw.0, ptr::null());
            let bytes = buffer.bytes.max(1);
            cl::enqueue_map_buffer(queue, memory, CL_BLOCKING, flags, 0, bytes, &mut start, 0, none)
        }
        .map(Event)
        .map_err(failed("clEnqueueMapBuffer"))?
        .wait()?;
        Ok(start)
    }

    /// Queues setting every byte to zero.
    pub fn clear(&self, buffer: &Buffer) -> Result<()> {
        for start in (0..buffer.bytes).step_by(PIECE_BYTES) {
            let bytes = PIECE_BYTES.min(buffer.bytes - start);
            // Drivers copy the pattern once for each repeat, so only a short tail has a narrow one.
            let tail = bytes % PATTERN.len();
            if start >= FILLABLE_BYTES {
                self.copy((buffer, 0), (buffer, start), bytes)?;
            } else if tail == 0 || bytes <= SMALL_FILL_BYTES {
                self.fill(buffer, start, bytes)?;
            } else {
                self.fill(buffer, start, bytes - tail)?;
                self.fill(buffer, start + bytes - tail, tail)?;
            }
        }
        Ok(())
    }

    /// Queues copying some bytes to the same place in another buffer.
    pub fn mirror(&self, from: &Buffer, to: &Buffer, bytes: Range<usize>) -> Result<()> {
        if bytes.is_empty() {
            Ok(())
        } else {
            self.copy((from, bytes.start), (to, bytes.start), bytes.len())
        }
    }

    /// Queues a copy between two buffers, each with its byte offset.
    pub(super) fn copy(
        &self,
        from: (&Buffer, usize),
        to: (&Buffer, usize),
        bytes: usize,
    ) -> Result<()> {
        let (queue, none) = (self.in_order()?, ptr::null());
        // SAFETY: the queue and the buffers are live, and the driver checks the ranges.
        unsafe {
            cl::enqueue_copy_buffer(queue, from.0.raw.0, to.0.raw.0, from.1, to.1, bytes, 0, none)
        }
        .map(|event| drop(Event(event)))
        .map_err(failed("clEnqueueCopyBuffer"))
    }

    /// `start` is a multiple of the pattern's length.
    fn fill(&self, buffer: &Buffer, start: usize, bytes: usize) -> Result<()> {
        let width = 1 << (bytes | PATTERN.len()).trailing_zeros();
        let (queue, memory, pattern) = (self.in_order()?, buffer.raw.0, PATTERN.as_ptr().cast());
        // SAFETY: the driver copies the pattern before it returns, and checks the range.
        let fill = || unsafe {
            cl::enqueue_fill_buffer(queue, memory, pattern, width, start, bytes, 0, ptr::null())
        };
        self.backlog.retrying(|| fill().map(Event).map_err(failed("clEnqueueFillBuffer")))?;
        self.backlog.count_command();
        Ok(())
    }

    /// Copies `data` to a byte offset, after all earlier work, and waits for it.
    pub fn write(&self, buffer: &Buffer, offset: usize, data: &[u8]) -> Result<()> {
        if data.is_empty() {
            return Ok(());
        }
        let (queue, memory, from) = (self.in_order()?, buffer.raw.0, data.as_ptr().cast());
        let (bytes, none) = (data.len(), ptr::null());
        // SAFETY: the call blocks, so `data` outlives it. The driver checks the range.
        let write = || unsafe {
            cl::enqueue_write_buffer(queue, memory, CL_BLOCKING, offset, bytes, from, 0, none)
        };
        self.backlog.retrying(|| write().map(Event).map_err(failed("clEnqueueWriteBuffer")))?.wait()
    }

    /// Fills `data` from a byte offset, after all earlier work, and waits for it.
    pub fn read(&self, buffer: &Buffer, offset: usize, data: &mut [u8]) -> Result<()> {
        if data.is_empty() {
            return self.marker()?.wait();
        }
        // SAFETY: the call blocks, so `data` outlives it. The driver checks the range.
        unsafe {
            let (queue, memory, to) = (self.in_order()?, buffer.raw.0, data.as_mut_ptr().cast());
            let bytes = data.len();
            cl::enqueue_read_buffer(queue, memory, CL_BLOCKING, offset, bytes, to, 0, ptr::null())
        }
        .map(Event)
        .map_err(failed("clEnqueueReadBuffer"))?
        .wait()
    }
}

impl RawQueue {
    /// Ends a mapping that nothing refers to any more.
    pub(super) fn unmap(&self, buffer: &Buffer, start: *mut c_void) -> Result<Event> {
        // SAFETY: the queue and the buffer are live, and the driver checks the address.
        unsafe { cl::enqueue_unmap_mem_object(self.0, buffer.raw.0, start, 0, ptr::null()) }
            .map(Event)
            .map_err(failed("clEnqueueUnmapMemObject"))
    }
}
