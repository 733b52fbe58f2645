//! Products of f32 from f16 halves, and of f64 from `i8` residues, behind a guard on the device.
//!
//! `cl/emulation/verdict.cl` says what the guard looks for. A complex product is two real ones of
//! twice the k: A's parts against B's conjugate, and against B's parts swapped.

mod block;
mod spec;

pub use spec::Spec;

use super::family::Family;
use super::main_loop::runs;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::problem::GemmProblem;
use block::Block;

/// Up to this, work-items are counted in 32 bits, and no sum of residues overflows.
const LONGEST_SIDE: usize = 1 << 15;
const SMALLEST_SIDE: usize = 32;
/// Past this many blocks, planning them would take longer than emulation saves.
const MOST_BLOCKS: usize = 1024;

impl Planner<'_> {
    /// A normalised product in blocks. Each is emulated if its data allows, and otherwise left to
    /// what `ordinary` appends. Returns false, having appended nothing, if that would be no faster.
    pub(super) fn emulate(
        &mut self,
        problem: &GemmProblem,
        ordinary: impl Fn(&mut Self, &GemmProblem),
    ) -> bool {
        if problem.input != problem.accumulator() || problem.is_mixed() || problem.k() == 0 {
            return false;
        }
        let room = self.with_spare_scratch(|planner| planner.scratch_left());
        let Some(shape) = block_shape(problem, room) else { return false };
        let families = self.selection.emulators(problem, shape);
        families.into_iter().any(|family| self.emulate_by(problem, shape, family, &ordinary))
    }

    /// The same in blocks of this m, n and k, whose pieces one family multiplies.
    pub fn emulate_by(
        &mut self,
        problem: &GemmProblem,
        shape: [usize; 3],
        family: Family,
        ordinary: impl Fn(&mut Self, &GemmProblem),
    ) -> bool {
        // A kernel for halves is the one for split f32, with another instruction.
        if problem.input.real() == ElementType::F32
            && self.banned.contains(&(family, ElementType::F32))
        {
            return false;
        }
        let main_product = self.plan.main_product;
        let is_planned = self.attempt(|planner| {
            for part in blocks(problem, shape) {
                planner.scoped(|planner| {
                    let block = Block::new(planner, part)?;
                    planner.with_spare_scratch(|planner| block.append(planner, family))?;
                    ordinary(planner, &block.if_declined());
                    Some(())
                })?;
            }
            Some(())
        });
        if !is_planned {
            self.plan.main_product = main_product;
        }
        is_planned
    }
}

/// Halves the longest side until a block's scratch fits. Only a C with no bias and no activation
/// can carry its sums from one run of k to the next.
fn block_shape(problem: &GemmProblem, room: usize) -> Option<[usize; 3]> {
    let whole = [problem.m(), problem.n(), problem.k()];
    let cuttable = 0..if problem.is_fused() { 2 } else { 3 };
    let mut shape = whole;
    loop {
        let counts = whole.iter().zip(shape).map(|(size, step)| size.div_ceil(step));
        if counts.fold(problem.batch(), usize::saturating_mul) > MOST_BLOCKS {
            return None;
        }
        let too_long = (0..3).find(|&axis| shape[axis] > LONGEST_SIDE);
        if too_long.is_none() && Block::scratch_bytes(problem.input, shape) <= room as u64 {
            return Some(shape);
        }
        let axis = too_long.or(cuttable.clone().max_by_key(|&axis| shape[axis]))?;
        if shape[axis] <= SMALLEST_SIDE || !cuttable.contains(&axis) {
            return None;
        }
        shape[axis] = shape[axis].div_ceil(2).next_multiple_of(SMALLEST_SIDE);
    }
}

/// The blocks that have something to write, in an order in which they may be computed.
fn blocks(problem: &GemmProblem, [rows, columns, depth]: [usize; 3]) -> Vec<GemmProblem> {
    let mut blocks = Vec::new();
    for matrix in runs(problem.batch(), 1) {
        for rows in runs(problem.m(), rows) {
            for columns in runs(problem.n(), columns) {
                let block = problem.block(matrix.clone(), rows.clone(), columns);
                let [m, n] = [block.m(), block.n()].map(|size| size as i64);
                if block.band.is_some_and(|band| band.lowest >= n || band.highest <= -m) {
                    continue;
                }
                blocks.extend(runs(problem.k(), depth).map(|run| GemmProblem {
                    beta: if run.start == 0 { block.beta } else { 1.0.into() },
                    ..block.over_depth(run)
                }));
            }
        }
    }
    blocks
}
