//! Host memory that a device copies to and from at full speed, and what is kept between copies.

use std::ffi::c_void;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::{ptr, slice};

use opencl3::command_queue as cl;
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::CL_NON_BLOCKING;

use super::backlog::Backlog;
use super::{Buffer, Event, Queue, failed, lock};
use crate::error::Result;

/// A shorter read gains nothing from pinned memory, and a longer one would keep too much of it.
const STAGED_BYTES: RangeInclusive<usize> = 256 << 10..=4 << 20;

/// Page-locked host memory. NVIDIA copies it about five times as fast as ordinary memory, and
/// while kernels run.
#[derive(Debug)]
pub struct Pinned {
    /// It is mapped for its whole life, and no command names it.
    buffer: Buffer,
    start: *mut c_void,
    backlog: Arc<Backlog>,
    /// The copy that is using the memory.
    transfer: Option<Event>,
}

// SAFETY: the mapping belongs to this value alone, and any thread may use it.
unsafe impl Send for Pinned {}

/// What one call that copies to or from the host works with. Making these costs more than most calls.
#[derive(Debug, Default)]
pub struct Workspace {
    /// For copies that run beside the kernels of the main queue.
    pub copy_queue: Option<Queue>,
    pub pinned: Vec<Pinned>,
    /// For [`Queue::read_staged`].
    staging: Option<Pinned>,
    /// Device memory for tiles of A, B and C.
    pub tiles: [Vec<Buffer>; 3],
}

impl Workspace {
    fn bytes(&self) -> u64 {
        let tiles = self.tiles.iter().flatten().map(Buffer::bytes);
        tiles.chain(self.pinned.iter().chain(&self.staging).map(Pinned::bytes)).sum::<usize>()
            as u64
    }
}

impl Queue {
    pub fn allocate_pinned(&self, bytes: usize) -> Result<Pinned> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        // SAFETY: no host pointer is passed.
        let buffer = unsafe { self.create_buffer(flags, bytes, ptr::null_mut()) }?;
        let start = self.map(&buffer, CL_MAP_READ | CL_MAP_WRITE)?;
        Ok(Pinned { buffer, start, backlog: self.backlog.clone(), transfer: None })
    }

    /// Calls `work` with a workspace that no other thread is using. It is kept for a later call
    /// unless `work` fails or the idle ones would take more than a sixteenth of the device.
    pub fn with_workspace<R>(&self, work: impl FnOnce(&mut Workspace) -> Result<R>) -> Result<R> {
        let idle = || lock(&self.workspaces);
        let mut workspace = idle().pop().unwrap_or_default();
        let result = work(&mut workspace)?;
        let mut idle = idle();
        let held: u64 = idle.iter().map(Workspace::bytes).sum();
        let room = (self.device().memory / 16).saturating_sub(held);
        if workspace.bytes() > room {
            workspace.tiles = Default::default();
        }
        if workspace.bytes() <= room {
            idle.push(workspace);
        }
        Ok(result)
    }

    /// [`read`](Self::read), in one command too, by way of pinned memory where that is faster.
    pub fn read_staged(&self, from: &Buffer, offset: usize, to: &mut [u8]) -> Result<()> {
        if self.device().shares_host_memory || !STAGED_BYTES.contains(&to.len()) {
            return self.read(from, offset, to);
        }
        self.with_workspace(|workspace| {
            if workspace.staging.is_none() {
                workspace.staging = self.allocate_pinned(*STAGED_BYTES.end()).ok();
            }
            let Some(staging) = &mut workspace.staging else { return self.read(from, offset, to) };
            staging.fetch(self, to.len(), from, offset)?;
            to.copy_from_slice(staging.contents(to.len())?);
            Ok(())
        })
    }
}

impl Pinned {
    pub fn bytes(&self) -> usize {
        self.buffer.bytes
    }

    /// Waits for the last copy.
    pub fn wait(&mut self) -> Result<()> {
        self.transfer.as_ref().map_or(Ok(()), Event::wait)?;
        self.transfer = None;
        Ok(())
    }

    /// Waits for the last copy, and gives the first `bytes` bytes.
    pub fn contents(&mut self, bytes: usize) -> Result<&mut [u8]> {
        self.wait()?;
        // SAFETY: the mapping has this length, and no command is using it.
        let whole = unsafe { slice::from_raw_parts_mut(self.start.cast(), self.bytes()) };
        Ok(&mut whole[..bytes])
    }

    /// Starts to copy the first `bytes` bytes to a byte offset in `to`.
    pub fn send(&mut self, queue: &Queue, bytes: usize, to: &Buffer, offset: usize) -> Result<()> {
        let from = self.contents(bytes)?.as_ptr().cast();
        // SAFETY: the memory is neither touched nor freed until the event completes.
        let event = unsafe {
            let (queue, to, none) = (queue.in_order()?, to.raw.0, ptr::null());
            cl::enqueue_write_buffer(queue, to, CL_NON_BLOCKING, offset, bytes, from, 0, none)
        };
        self.transfer = Some(Event(event.map_err(failed("clEnqueueWriteBuffer"))?));
        queue.flush()
    }

    /// Starts to copy `bytes` bytes from a byte offset in `from`.
    pub fn fetch(
        &mut self,
        queue: &Queue,
        bytes: usize,
        from: &Buffer,
        offset: usize,
    ) -> Result<()> {
        let to = self.contents(bytes)?.as_mut_ptr().cast();
        // SAFETY: the memory is neither touched nor freed until the event completes.
        let event = unsafe {
            let (queue, from, none) = (queue.in_order()?, from.raw.0, ptr::null());
            cl::enqueue_read_buffer(queue, from, CL_NON_BLOCKING, offset, bytes, to, 0, none)
        };
        self.transfer = Some(Event(event.map_err(failed("clEnqueueReadBuffer"))?));
        queue.flush()
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // A copy that failed has stopped too.
        let _ = self.wait();
        let _ = self.backlog.queue.unmap(&self.buffer, self.start);
        // Waiting frees the memory now, before whatever replaces it is allocated.
        self.backlog.drain();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;

    #[test]
    fn a_staged_read_gives_its_range_on_either_side_of_its_limits() -> Result<()> {
        let (context, (least, most)) = (Context::new()?, STAGED_BYTES.into_inner());
        let (queue, data) =
            (context.queue(), Vec::from_iter((0..most + 8).map(|it| (it % 251) as u8)));
        let buffer = queue.allocate(data.len())?;
        queue.write(&buffer, 0, &data)?;
        for length in [least - 1, most, least, most + 1] {
            let mut found = vec![0; length];
            queue.read_staged(&buffer, 7, &mut found)?;
            assert!(found == data[7..][..length]);
        }
        Ok(())
    }
}
