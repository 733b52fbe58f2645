//! Buffers that kernels may not read. Routines read back what they have written, so they get a copy.

use super::{Buffer, Queue};
use crate::error::{Error, Result};

impl Queue {
    /// Calls `work` with a copy in the place of each write-only buffer, and then copies them back.
    #[inline]
    pub fn with_readable(
        &self,
        buffers: &[&Buffer],
        work: impl FnOnce(&[&Buffer]) -> Result<()>,
    ) -> Result<()> {
        if !buffers.iter().any(|buffer| buffer.is_write_only) {
            return work(buffers);
        }
        let copies = self.readable_copies(buffers)?;
        let readable = buffers.iter().map(|&buffer| copy_of(buffer, &copies).unwrap_or(buffer));
        work(&Vec::from_iter(readable))?;
        copies
            .iter()
            .try_for_each(|(original, copy)| self.copy(copy, original, 0, original.bytes))
            .map_err(|error| Error::Incomplete { source: Box::new(error) })
    }

    /// One for each `cl_mem`, however often it is named.
    fn readable_copies<'a>(&self, buffers: &[&'a Buffer]) -> Result<Vec<(&'a Buffer, Buffer)>> {
        let mut copies = Vec::new();
        for &buffer in buffers {
            if buffer.is_write_only && copy_of(buffer, &copies).is_none() {
                let copy = self.allocate(buffer.bytes)?;
                self.copy(buffer, &copy, 0, buffer.bytes)?;
                copies.push((buffer, copy));
            }
        }
        Ok(copies)
    }
}

fn copy_of<'a>(buffer: &Buffer, copies: &'a [(&Buffer, Buffer)]) -> Option<&'a Buffer> {
    copies.iter().find(|(original, _)| original.raw.0 == buffer.raw.0).map(|(_, copy)| copy)
}
