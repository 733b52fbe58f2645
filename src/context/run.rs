//! Running plans on a context's queue.

use std::sync::{MutexGuard, PoisonError};

use super::Context;
use crate::driver::Buffer;
use crate::error::Result;
use crate::kernels::{Argument, Plan};
use crate::problem::Slot;

impl Context {
    /// An empty plan that may use this context's scratch.
    pub(crate) fn plan(&self) -> Plan {
        Plan::new(self.scratch_limit())
    }

    pub(crate) fn scratch_limit(&self) -> usize {
        let device = self.device();
        let limit = self.settings().scratch_limit.min(device.max_allocation).min(device.memory / 4);
        usize::try_from(limit).unwrap_or(usize::MAX)
    }

    /// Queues a plan. `Slot::Operand(i)` stands for `operands[i]`.
    pub(crate) fn run(&self, plan: &Plan, operands: &[&Buffer]) -> Result<()> {
        // Whatever can be refused comes before the first launch, so the outputs stay untouched.
        let programs = plan.launches.iter().map(|launch| self.cache().get(&launch.spec));
        let programs = programs.collect::<Result<Vec<_>>>()?;
        // The queue is in order, so one buffer serves all plans whose launches do not interleave.
        let guard = (plan.scratch_bytes > 0).then(|| self.lock_scratch(plan));
        let guard = guard.transpose()?;
        // A kernel that leaves its scratch argument unused still needs some buffer for it.
        let scratch = guard.as_deref().and_then(Option::as_ref).unwrap_or(&self.0.counter);

        for (launch, program) in plan.launches.iter().zip(&programs) {
            self.cache().launch(program, |kernel| {
                for (index, argument) in launch.arguments.iter().enumerate() {
                    let buffer = match *argument {
                        Argument::Value { ref bytes, size } => {
                            kernel.set_value(index, &bytes[..size])?;
                            continue;
                        }
                        Argument::Buffer(Slot::Operand(at)) => operands[at],
                        Argument::Buffer(Slot::Scratch) => scratch,
                        Argument::Buffer(Slot::Counter) => &self.0.counter,
                    };
                    kernel.set_buffer(index, buffer)?;
                }
                let work_items = launch.groups * launch.group_size;
                self.queue().launch(kernel, &[work_items], Some(&[launch.group_size]))
            })?;
        }
        Ok(())
    }

    fn lock_scratch(&self, plan: &Plan) -> Result<MutexGuard<'_, Option<Buffer>>> {
        let bytes = plan.scratch_bytes;
        let mut scratch = self.0.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        // A plan with a lower limit also gets a smaller buffer: the device may be short of memory.
        if scratch
            .as_ref()
            .is_none_or(|buffer| !(bytes..=plan.scratch_limit).contains(&buffer.bytes()))
        {
            *scratch = None;
            // Doubling keeps a run of growing problems from allocating at every call.
            let size = bytes.next_power_of_two().min(plan.scratch_limit);
            *scratch = Some(self.queue().allocate(size)?);
        }
        Ok(scratch)
    }
}
