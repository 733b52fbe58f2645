//! The buffers of dropped arrays, kept for the next arrays of their sizes.
//!
//! NVIDIA takes longer to allocate and free a large buffer than to fill it, and so does the system to
//! supply a CPU's pages. The queue is in order, so a buffer may be handed on while its last commands
//! are still queued.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use opencl3::memory::retain_mem_object;

use super::buffer::RawBuffer;
use super::{Buffer, Queue, lock};
use crate::capabilities::Device;
use crate::error::Result;

const MOST_BUFFERS: usize = 64;
/// The rest of the program needs the host's memory too.
const MOST_HOST_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub struct Spares {
    /// Oldest first.
    buffers: Mutex<VecDeque<Buffer>>,
    most_bytes: usize,
}

impl Spares {
    /// An application that brings its own queue manages the device's memory itself.
    pub fn new(device: &Device, is_shared: bool) -> Self {
        let most = match (is_shared, device.shares_host_memory) {
            (true, _) => 0,
            (_, true) => MOST_HOST_BYTES.min(device.memory / 16),
            _ => device.memory / 16,
        };
        Self { buffers: Mutex::default(), most_bytes: most.try_into().unwrap_or(usize::MAX) }
    }

    fn take(&self, bytes: usize) -> Option<Buffer> {
        let mut buffers = lock(&self.buffers);
        let newest = buffers.iter().rposition(|it| it.bytes == bytes)?;
        buffers.remove(newest)
    }

    fn keep(&self, buffer: Buffer) {
        let mut buffers = lock(&self.buffers);
        buffers.push_back(buffer);
        while buffers.len() > MOST_BUFFERS
            || buffers.iter().map(Buffer::bytes).sum::<usize>() > self.most_bytes
        {
            buffers.pop_front();
        }
    }

    pub fn release(&self) {
        lock(&self.buffers).clear();
    }
}

impl Queue {
    /// [`allocate`](Self::allocate), for a buffer that no other queue will use.
    pub fn allocate_or_reuse(&self, bytes: usize) -> Result<Buffer> {
        let spares = &self.backlog.spares;
        let buffer = spares.take(bytes).map_or_else(|| self.allocate(bytes), Ok)?;
        *lock(&buffer.home) = (bytes < spares.most_bytes).then(|| Arc::clone(spares));
        Ok(buffer)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Some(home) = lock(&self.home).take() else { return };
        // SAFETY: the buffer is live, and the spare releases this reference.
        if unsafe { retain_mem_object(self.raw.0) }.is_ok() {
            let (raw, allocation) = (RawBuffer(self.raw.0), self.allocation.take());
            home.keep(Self { raw, allocation, write_only: None, home: Mutex::default(), ..*self });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;

    #[test]
    fn a_dropped_buffer_serves_again_until_newer_ones_pass_the_bound() -> Result<()> {
        let context = Context::new()?;
        let spares = Arc::new(Spares { buffers: Mutex::default(), most_bytes: 1000 });
        let mut handles = Vec::new();
        for bytes in [400, 300, 200, 300] {
            let buffer = context.queue().allocate(bytes)?;
            context.queue().write(&buffer, 0, &[handles.len() as u8])?;
            *lock(&buffer.home) = Some(spares.clone());
            handles.push(buffer.raw.0);
        }
        assert!(spares.take(400).is_none() && spares.take(250).is_none());
        let (again, mut first_byte) = (spares.take(300).unwrap(), [0]);
        context.queue().read(&again, 0, &mut first_byte)?;
        assert_eq!((again.raw.0, first_byte), (handles[3], [3]));
        *lock(&again.home) = Some(spares.clone());
        assert_eq!(again.raw(), handles[3]);
        drop(again);
        assert_eq!(spares.take(300).map(|it| it.raw.0), Some(handles[1]), "it was shown");
        spares.release();
        assert!(spares.take(200).is_none());
        Ok(())
    }
}
