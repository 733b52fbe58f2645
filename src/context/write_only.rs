//! Buffers that kernels may not read. Routines read back what they have written, so they work in a
//! stand-in, which has the viewed elements at the same offsets.

use std::ptr;
use std::sync::PoisonError;

use super::Context;
use crate::driver::Buffer;
use crate::error::{Error, Result};
use crate::kernels::level1::Map;
use crate::problem::{Operand, Slot};

impl Context {
    /// Calls `work` with a stand-in for each write-only buffer, and then copies the outputs back.
    #[inline]
    pub(crate) fn with_readable(
        &self,
        buffers: &[&Buffer],
        work: impl FnOnce(&[&Buffer]) -> Result<()>,
    ) -> Result<()> {
        if !buffers.iter().any(|buffer| buffer.is_write_only()) {
            return work(buffers);
        }
        let mut originals: Vec<&Buffer> = Vec::new();
        for &buffer in buffers {
            if buffer.is_write_only() && !originals.iter().any(|&it| ptr::eq(it, buffer)) {
                originals.push(buffer);
            }
        }
        // They are kept, since nothing bounds the dropped buffers that an application's queue holds.
        let mut stand_ins = self.0.stand_ins.lock().unwrap_or_else(PoisonError::into_inner);
        self.fill_stand_ins(&originals, &mut stand_ins)?;
        let readable = buffers.iter().map(|&buffer| {
            originals.iter().position(|&it| ptr::eq(it, buffer)).map_or(buffer, |at| &stand_ins[at])
        });
        work(&Vec::from_iter(readable))?;
        let mut pairs = stand_ins.iter().zip(originals);
        let copied =
            pairs.try_for_each(|(stand_in, original)| self.copy_output(stand_in, original));
        copied.map_err(|error| Error::Incomplete { source: Box::new(error) })
    }

    fn fill_stand_ins(&self, originals: &[&Buffer], stand_ins: &mut Vec<Buffer>) -> Result<()> {
        for (index, original) in originals.iter().enumerate() {
            let bytes = original.viewed().bytes;
            if stand_ins.get(index).is_none_or(|kept| kept.bytes() < bytes.end) {
                stand_ins.truncate(index);
                stand_ins.push(
                    self.queue().allocate(bytes.end.next_power_of_two().min(original.bytes()))?,
                );
            }
            self.queue().mirror(original, &stand_ins[index], bytes)?;
        }
        Ok(())
    }

    /// Only the output's own elements, since another queue may be writing those around them.
    fn copy_output(&self, stand_in: &Buffer, original: &Buffer) -> Result<()> {
        let Some((element, batches)) = original.viewed().output else { return Ok(()) };
        self.run_on_readable(0, &[stand_in, original], &mut |planner| {
            planner.plan(|planner| {
                for &layout in &batches {
                    let [from, to] = [0, 1].map(|at| Operand { slot: Slot::Operand(at), layout });
                    planner.map(&Map::copy(element, from, to));
                }
            })
        })
    }
}
