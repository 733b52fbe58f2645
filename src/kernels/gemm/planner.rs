//! Turns a product and a choice into launches: repacking, the main loop, and adding the splits,
//! in blocks small enough for the scratch bound.

use std::ops::Range;

use super::family::{Choice, Job};
use super::reduce;
use super::repack::Repack;
use crate::capabilities::Device;
use crate::kernels::Plan;
use crate::problem::{GemmProblem, Operand};

/// Runs of k are multiples of this, which keeps every family's tiles whole and aligned.
const DEPTH_STEP: usize = 64;
/// No side of a block is cut below this: smaller blocks would spend their time on launches.
const SMALLEST_SIDE: usize = 128;
/// Past this many blocks, the launches cost more than a family that copies nothing.
const MOST_BLOCKS: usize = 4096;

/// The launches for a normalised problem, or `None` if the family or the bound rules the choice
/// out. The plain family is never ruled out.
pub fn plan_product(
    device: &Device,
    problem: &GemmProblem,
    choice: Choice,
    scratch_limit: usize,
) -> Option<Plan> {
    let mut plan = Plan::new(scratch_limit);
    if problem.c.layout.is_empty() {
        return Some(plan);
    }
    let repacking = choice.family.main_loop().repacking(problem, choice.repack);
    let planner = Planner { device, choice, repacking };
    if repacking == [None; 2] || problem.k() == 0 {
        planner.split(&mut plan, problem)?;
    } else {
        planner.in_blocks(&mut plan, problem)?;
    }
    Some(plan)
}

struct Planner<'a> {
    device: &'a Device,
    choice: Choice,
    repacking: [Option<Repack>; 2],
}

fn runs(length: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(step).map(move |start| start..length.min(start + step))
}

/// The same sums, written as they are to `sums`.
fn into_sums(problem: &GemmProblem, sums: Operand) -> GemmProblem {
    GemmProblem {
        c: sums,
        output: problem.accumulator(),
        alpha: 1.0.into(),
        beta: 0.0.into(),
        bias: None,
        activation: None,
        band: None,
        ..*problem
    }
}

/// Whether C can hold the sum between runs of k without losing anything.
fn carries_its_sums(problem: &GemmProblem) -> bool {
    problem.output == problem.accumulator() && !problem.is_fused()
}

fn sum_bytes(problem: &GemmProblem) -> usize {
    problem.c.layout.len().saturating_mul(problem.accumulator().size())
}

impl Planner<'_> {
    fn in_blocks(&self, plan: &mut Plan, problem: &GemmProblem) -> Option<()> {
        let [matrices, rows, columns, depth] = self.block_shape(problem, plan.scratch_left())?;
        for matrices in runs(problem.batch(), matrices) {
            for rows in runs(problem.m(), rows) {
                for columns in runs(problem.n(), columns) {
                    let block = problem.block(matrices.clone(), rows.clone(), columns);
                    plan.scoped(|plan| self.in_runs(plan, &block, depth))?;
                }
            }
        }
        Some(())
    }

    /// Halves the batch, then the longest side, until a block's scratch fits.
    fn block_shape(&self, problem: &GemmProblem, limit: usize) -> Option<[usize; 4]> {
        let whole = [problem.batch(), problem.m(), problem.n(), problem.k()];
        let mut shape = whole;
        loop {
            let [matrices, rows, columns, depth] = shape;
            let block = problem.block(0..matrices, 0..rows, 0..columns).over_depth(0..depth);
            let copies = self.repacking.iter().zip(block.factors());
            let copies =
                copies.filter_map(|(repack, factor)| Some((*repack)?.bytes(block.input, &factor)));
            let carried = usize::from(depth < problem.k() && !carries_its_sums(problem));
            let partials = if self.choice.splits > 1 { self.choice.splits } else { 0 };
            let sums = [carried, partials].map(|count| sum_bytes(&block).saturating_mul(count));
            let padded =
                |bytes: usize| bytes.min(usize::MAX / 8).next_multiple_of(Plan::SCRATCH_ALIGNMENT);
            if copies.chain([sums[0], sums[1].min(limit / 4)]).map(padded).sum::<usize>() <= limit {
                return Some(shape);
            }
            let counts = whole.iter().zip(shape).map(|(size, step)| size.div_ceil(step));
            if counts.fold(2, usize::saturating_mul) > MOST_BLOCKS {
                return None;
            }
            if matrices > 1 {
                shape[0] = matrices.div_ceil(2);
                continue;
            }
            // Cutting k repacks nothing twice, but is only free where C carries the sums.
            let weights = [0, 2, 2, if carries_its_sums(problem) { 4 } else { 1 }];
            let cuttable = (1..4).filter(|&axis| shape[axis] > SMALLEST_SIDE);
            let axis = cuttable.max_by_key(|&axis| shape[axis].saturating_mul(weights[axis]))?;
            shape[axis] = shape[axis].div_ceil(2).next_multiple_of(SMALLEST_SIDE);
        }
    }

    /// One block, with its factors repacked `depth` of k at a time.
    fn in_runs(&self, plan: &mut Plan, block: &GemmProblem, depth: usize) -> Option<()> {
        if depth < block.k() && !carries_its_sums(block) {
            let sums = plan.scratch(block.accumulator(), block.c.layout.shape)?;
            self.in_runs(plan, &into_sums(block, sums), depth)?;
            plan.push(reduce::launch(self.device, block, &sums));
            return Some(());
        }
        for run in runs(block.k(), depth) {
            let beta = if run.start == 0 { block.beta } else { 1.0.into() };
            let part = GemmProblem { beta, ..block.over_depth(run) };
            plan.scoped(|plan| {
                let mut factors = part.factors();
                for (factor, repack) in factors.iter_mut().zip(self.repacking) {
                    if let Some(repack) = repack {
                        *factor = repack.plan(plan, self.device, part.input, factor)?;
                    }
                }
                self.split(plan, &GemmProblem { a: factors[0], b: factors[1].transposed(), ..part })
            })?;
        }
        Some(())
    }

    /// The main loop, over as many of the wanted splits as the scratch has room for.
    fn split(&self, plan: &mut Plan, problem: &GemmProblem) -> Option<()> {
        let main_loop = self.choice.family.main_loop();
        let k = problem.k();
        let wanted = self.choice.splits.min(plan.scratch_left() / sum_bytes(problem)).max(1);
        let split_depth = k.div_ceil(wanted).next_multiple_of(DEPTH_STEP);
        if split_depth >= k {
            let job = Job { device: self.device, problem, splits: 1, split_depth: k };
            let launch = main_loop.launch(plan, &job)?;
            plan.push(launch);
            return Some(());
        }
        let splits = k.div_ceil(split_depth);
        let shape = [problem.batch() * splits, problem.m(), problem.n()];
        let partials = plan.scratch(problem.accumulator(), shape)?;
        let job = Job {
            device: self.device,
            problem: &into_sums(problem, partials),
            splits,
            split_depth,
        };
        let launch = main_loop.launch(plan, &job)?;
        plan.push(launch);
        plan.push(reduce::launch(self.device, problem, &partials));
        Some(())
    }
}
