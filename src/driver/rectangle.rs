//! Reading evenly spaced rows of a buffer.

use std::ptr;

use opencl3::command_queue as cl;
use opencl3::types::CL_NON_BLOCKING;

use super::{Buffer, Event, Queue, failed};
use crate::error::{Error, Result};

/// The reads that are queued before they are waited for.
const MOST_QUEUED: usize = 1024;
/// NVIDIA's copies take no greater pitch.
const LARGEST_PITCH: usize = i32::MAX as usize;

/// Rows of `width` bytes, and the bytes from the start of one to the next on each side.
#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    pub width: usize,
    pub rows: usize,
    pub device_pitch: usize,
    pub host_pitch: usize,
}

impl Queue {
    /// Copies a rectangle from each pair of byte offsets, in `buffer` and in `data`, after all
    /// earlier work, and waits for them.
    pub fn read_rectangles(
        &self,
        buffer: &Buffer,
        rectangle: Rectangle,
        corners: impl Iterator<Item = [usize; 2]>,
        data: &mut [u8],
    ) -> Result<()> {
        let Rectangle { width, rows, device_pitch, host_pitch } = rectangle;
        let (start, length) = (data.as_mut_ptr(), data.len());
        let enqueue = || {
            let mut reads = Vec::new();
            for [from, to] in corners {
                if to + (rows - 1) * host_pitch + width > length {
                    return Err(Error::invalid("data", "a rectangle leaves it"));
                }
                // Some drivers count the gap after the last row, and refuse one that leaves the buffer.
                let fitting = match device_pitch.max(host_pitch) {
                    ..=LARGEST_PITCH => rows.min(buffer.bytes.saturating_sub(from) / device_pitch),
                    _ => 0,
                };
                let whole = (fitting > 0).then_some((0, fitting));
                for (row, rows) in whole.into_iter().chain((fitting..rows).map(|row| (row, 1))) {
                    let (from, to) = (from + row * device_pitch, to + row * host_pitch);
                    // SAFETY: the rows lie in `data`, which is borrowed until the reads have ended.
                    reads.push(unsafe {
                        self.start_read(
                            buffer,
                            from,
                            Rectangle { rows, ..rectangle },
                            start.add(to),
                        )
                    }?);
                    if reads.len() == MOST_QUEUED {
                        reads.pop().iter().try_for_each(Event::wait)?;
                        reads.clear();
                    }
                }
            }
            reads.last().map_or(Ok(()), Event::wait)
        };
        enqueue().inspect_err(|_| _ = cl::finish(self.queue.0))
    }

    /// # Safety
    /// The rows at `to` may be written until the read has ended.
    unsafe fn start_read(
        &self,
        buffer: &Buffer,
        from: usize,
        Rectangle { width, rows, device_pitch, host_pitch }: Rectangle,
        to: *mut u8,
    ) -> Result<Event> {
        let (queue, memory, to, none) = (self.in_order()?, buffer.raw.0, to.cast(), ptr::null());
        // SAFETY: the caller answers for `to`, and the driver checks the range in the buffer.
        let event = unsafe {
            match rows {
                1 => cl::enqueue_read_buffer(
                    queue,
                    memory,
                    CL_NON_BLOCKING,
                    from,
                    width,
                    to,
                    0,
                    none,
                )
                .map_err(failed("clEnqueueReadBuffer")),
                _ => cl::enqueue_read_buffer_rect(
                    queue,
                    memory,
                    CL_NON_BLOCKING,
                    [from % device_pitch, from / device_pitch, 0].as_ptr(),
                    [0; 3].as_ptr(),
                    [width, rows, 1].as_ptr(),
                    device_pitch,
                    0,
                    host_pitch,
                    0,
                    to,
                    0,
                    none,
                )
                .map_err(failed("clEnqueueReadBufferRect")),
            }
        };
        event.map(Event)
    }
}
