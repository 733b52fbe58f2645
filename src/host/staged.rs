//! A product of host arrays through tiles in device memory.
//!
//! One thread drives it all. It sends the tiles that a step lacks on a second queue, queues the
//! step, and goes on to the next while the device computes. A tile of C is fetched only when its
//! slot is needed or nothing is left to send, so the device is never short of work.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;
use std::thread;

use ndarray::ArrayViewMut3;

use super::product::HostProduct;
use super::tiling::{Budget, Tiling};
use super::transfer::{Block, Ring, cut};
use crate::context::Context;
use crate::driver::pages::{self, HUGE_PAGE};
use crate::driver::{Buffer, Event, Queue, Workspace, host_layout};
use crate::element::Element;
use crate::error::Result;

impl<T: Element> HostProduct<'_, T> {
    pub(super) fn run_staged<C: Element>(
        &self,
        context: &Context,
        c: ArrayViewMut3<'_, C>,
        budget: Budget,
    ) -> Result<()> {
        let [a, b] = &self.inputs;
        let layouts = [host_layout(a)?, host_layout(b)?, host_layout(&c)?];
        let sizes = [size_of::<T>(), size_of::<C>(), size_of::<T::Scalar>()];
        let tiling = Tiling::new(layouts, sizes, budget);
        let overwritten = c.as_slice_memory_order().filter(|_| self.options.beta == 0.0.into());
        let overwritten = overwritten.map_or(0..0, pages::addresses);

        context.queue().with_workspace(|workspace| {
            let mut pipeline = Pipeline::new(context, workspace, tiling, budget)?;
            let result = while_populating(overwritten, || match tiling.splits_depth() {
                true => self.run_steps::<C, T::Scalar>(&mut pipeline, c),
                false => self.run_steps::<C, C>(&mut pipeline, c),
            });
            pipeline.ring.outcome(result)
        })
    }

    /// `S` is the type of C's tiles on the device.
    fn run_steps<C: Element, S: Element>(
        &self,
        pipeline: &mut Pipeline<'_>,
        mut c: ArrayViewMut3<'_, C>,
    ) -> Result<()> {
        let Pipeline { context, tiling, ring, slots, scratch } = pipeline;
        let fetch = |ring: &mut Ring<'_>, slot: &Slot<'_>, c: &mut ArrayViewMut3<'_, C>| {
            let Some(block) = &slot.block else { return Ok(()) };
            slot.wait()?;
            let (layout, to) = (tiling.stored(2, block), cut(c.view_mut(), block));
            ring.download::<S, C>(slot.buffer, layout, to)
        };

        for step in tiling.steps() {
            let mut options = self.options;
            if step[3].start > 0 {
                options.beta = 1.0.into();
            }
            let mut chosen = [0; 3];
            for (operand, slots) in slots.iter_mut().enumerate() {
                let block = tiling.block(operand, &step);
                if let Some(held) = slots.iter().position(|slot| slot.holds(&block)) {
                    chosen[operand] = held;
                    continue;
                }
                slots.rotate_left(1);
                chosen[operand] = slots.len() - 1;
                let (slot, layout) = (&mut slots[chosen[operand]], tiling.stored(operand, &block));
                if let Some(&input) = self.inputs.get(operand) {
                    slot.wait()?;
                    ring.upload::<T, T>(cut(input, &block), slot.buffer, layout)?;
                } else {
                    fetch(ring, slot, &mut c)?;
                    if options.beta != 0.0.into() {
                        ring.upload::<C, S>(cut(c.view(), &block), slot.buffer, layout)?;
                    }
                }
                slot.block = Some(block);
            }

            let layouts = [0, 1, 2].map(|operand| tiling.used(operand, &step));
            let problem = options.problem(context, [T::TYPE, S::TYPE], layouts);
            let buffers = [0, 1, 2].map(|operand| slots[operand][chosen[operand]].buffer);
            // A single step has its copies on the main queue, which keeps them in order unaided.
            if tiling.is_single() {
                context.product_within(problem, &buffers, *scratch)?;
                return context.blocking(|_| fetch(ring, &slots[2][0], &mut c));
            }
            ring.drain()?;
            context.product_within(problem, &buffers, *scratch)?;
            let done = Rc::new(context.queue().marker()?);
            context.queue().flush()?;
            for (slots, index) in slots.iter_mut().zip(chosen) {
                slots[index].last_use = Some(done.clone());
            }
        }
        slots[2].iter().try_for_each(|slot| fetch(ring, slot, &mut c))?;
        context.finish()
    }
}

struct Pipeline<'a> {
    context: &'a Context,
    tiling: Tiling,
    ring: Ring<'a>,
    /// For A, B and C, from the one filled longest ago.
    slots: [VecDeque<Slot<'a>>; 3],
    scratch: usize,
}

impl<'a> Pipeline<'a> {
    fn new(
        context: &'a Context,
        workspace: &'a mut Workspace,
        tiling: Tiling,
        budget: Budget,
    ) -> Result<Self> {
        let Workspace { copy_queue, pinned, tiles, .. } = workspace;
        let queue = match copy_queue {
            _ if tiling.is_single() => context.queue(),
            Some(queue) => queue,
            none => none.insert(context.queue().sibling()?),
        };
        let ring = Ring::new(queue, pinned, budget.pinned);
        reserve(context.queue(), tiles, &tiling, budget)?;
        let tiles = &*tiles;
        let slots = [0, 1, 2].map(|operand| {
            let buffers = tiles[operand].iter().take(tiling.slots[operand]);
            buffers.map(|buffer| Slot { buffer, block: None, last_use: None }).collect()
        });
        Ok(Self { context, tiling, ring, slots, scratch: budget.scratch })
    }
}

/// Device memory for one tile.
struct Slot<'a> {
    buffer: &'a Buffer,
    block: Option<Block>,
    last_use: Option<Rc<Event>>,
}

impl Slot<'_> {
    fn holds(&self, block: &Block) -> bool {
        self.block.as_ref() == Some(block)
    }

    fn wait(&self) -> Result<()> {
        self.last_use.as_deref().map_or(Ok(()), Event::wait)
    }
}

/// Gives every slot a buffer, keeping those of earlier calls as far as the budget allows.
fn reserve(
    queue: &Queue,
    kept: &mut [Vec<Buffer>; 3],
    tiling: &Tiling,
    budget: Budget,
) -> Result<()> {
    // Rounding up keeps a run of growing products from allocating at every call.
    let rounded = |operand| {
        let bytes = tiling.bytes(operand);
        bytes.next_multiple_of((bytes.next_power_of_two() / 4).max(1)).min(budget.allocation)
    };
    let mut total = 0;
    for (operand, buffers) in kept.iter_mut().enumerate() {
        buffers.retain(|buffer| buffer.bytes() >= tiling.bytes(operand));
        total += buffers.iter().map(Buffer::bytes).sum::<usize>();
        total += tiling.slots[operand].saturating_sub(buffers.len()) * rounded(operand);
    }
    let tight = total > budget.tiles;
    if tight {
        for (operand, buffers) in kept.iter_mut().enumerate() {
            buffers.retain(|buffer| buffer.bytes() == tiling.bytes(operand));
            buffers.truncate(tiling.slots[operand]);
        }
    }
    for (operand, buffers) in kept.iter_mut().enumerate() {
        while buffers.len() < tiling.slots[operand] {
            buffers.push(queue.allocate(if tight {
                tiling.bytes(operand)
            } else {
                rounded(operand)
            })?);
        }
    }
    Ok(())
}

/// Runs `work` while other threads take the page faults of a large output, in the order in which
/// it will be written.
fn while_populating<R>(output: Range<usize>, work: impl FnOnce() -> R) -> R {
    const THREADS: usize = 4;
    const STRETCH: usize = 2 * HUGE_PAGE;
    // Allocators reuse smaller blocks, whose pages are then there already.
    if output.len() < 32 << 20 {
        return work();
    }
    let (start, end) = (output.start.next_multiple_of(HUGE_PAGE), output.end);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let starts = (start + thread * STRETCH..end).step_by(THREADS * STRETCH);
            let populate = move || starts.for_each(|at| pages::populate(at..end.min(at + STRETCH)));
            // Without the thread, the copies take the faults.
            let _ = thread::Builder::new().spawn_scoped(scope, populate);
        }
        work()
    })
}
