//! The product as a routine: repacking, the main loop, and adding the splits, in blocks small
//! enough for the scratch bound.

use num_complex::Complex64;

use super::family::{Choice, Family};
use super::main_loop::{Job, runs};
use super::reduce;
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Plan, Planner, RuledOut, SCRATCH_ALIGNMENT, Selection};
use crate::problem::{Band, GemmProblem, Operand, Precision};

/// Runs of k are multiples of this, which keeps every family's tiles whole and aligned.
const DEPTH_STEP: usize = 64;
/// No side of a block is cut below this: smaller blocks would spend their time on launches.
const SMALLEST_SIDE: usize = 128;
/// Past this many blocks, the launches cost more than a family that copies nothing.
const MOST_BLOCKS: usize = 4096;

impl Planner<'_> {
    /// A product whose operands fit together, by the fastest family that takes it.
    pub fn product(&mut self, problem: &GemmProblem) {
        let may_emulate = problem.precision == Precision::Emulated;
        let problem = GemmProblem { aligned_buffers: self.aligned, ..*problem }.rearranged();
        if problem.c.layout.is_empty() {
            return;
        }
        if !(may_emulate && self.emulate(&problem, Self::ordinary_product)) {
            self.ordinary_product(&problem);
        }
    }

    /// A normalised product that is not empty.
    fn ordinary_product(&mut self, problem: &GemmProblem) {
        let selection = self.selection;
        if !selection.offer(problem, &mut |choice| self.product_by(problem, choice)) {
            let plain = Steps { choice: Family::PLAIN.into(), repacking: [None; 2] };
            plain.split(self, problem).expect("the plain family accepts everything");
            self.note_product(problem, plain.choice);
            if self.banned.contains(&(Family::PLAIN, problem.input)) {
                self.plan.needs_banned = Some(problem.input);
            }
        }
    }

    /// `C = alpha A B + beta C` inside another routine, within `band` if there is one.
    pub fn multiply(
        &mut self,
        element: ElementType,
        (alpha, a, b): (Complex64, Operand, Operand),
        (beta, c): (Complex64, Operand),
        band: Option<Band>,
    ) {
        let plain = GemmProblem::new(element, a.layout, b.layout, c.layout);
        let precision = match self.precision {
            Precision::Ieee if self.emulates => Precision::Emulated,
            other => other,
        };
        self.product(&GemmProblem { precision, alpha, beta, a, b, c, band, ..plain });
    }

    /// A normalised product in one way. Returns false, having appended nothing, if the family, the
    /// scratch bound, a ban or the device rules that way out.
    pub fn product_by(&mut self, problem: &GemmProblem, choice: Choice) -> bool {
        if self.banned.contains(&(choice.family, problem.input)) {
            return false;
        }
        let repacking = choice.family.main_loop().repacking(problem, choice.repack);
        let steps = Steps { choice, repacking };
        let is_planned = problem.c.layout.is_empty()
            || self.attempt(|planner| match repacking == [None; 2] || problem.k() == 0 {
                true => steps.split(planner, problem),
                false => steps.in_blocks(planner, problem),
            });
        if is_planned {
            self.note_product(problem, choice);
        }
        is_planned
    }

    fn note_product(&mut self, problem: &GemmProblem, choice: Choice) {
        let main = &mut self.plan.main_product;
        if main.as_ref().is_none_or(|(main, _)| main.multiply_adds() < problem.multiply_adds()) {
            *main = Some((*problem, choice));
        }
    }
}

impl Selection for Choice {
    fn offer(&self, _: &GemmProblem, accept: &mut dyn FnMut(Choice) -> bool) -> bool {
        accept(*self)
    }
}

/// [`Planner::product_by`] as a plan of its own, for a device that has refused nothing.
pub fn plan_product(
    device: &Device,
    problem: &GemmProblem,
    choice: Choice,
    scratch_limit: usize,
) -> Option<Plan> {
    let mut is_planned = false;
    let plan = Planner::new(device, &choice, &RuledOut::new(), scratch_limit)
        .plan(|planner| is_planned = planner.product_by(problem, choice));
    is_planned.then_some(plan)
}

/// What a choice does to each block of a product.
struct Steps {
    choice: Choice,
    repacking: [Option<Repack>; 2],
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

impl Steps {
    fn in_blocks(&self, planner: &mut Planner, problem: &GemmProblem) -> Option<()> {
        let [matrices, rows, columns, depth] = self.block_shape(problem, planner.scratch_left())?;
        for matrices in runs(problem.batch(), matrices) {
            for rows in runs(problem.m(), rows) {
                for columns in runs(problem.n(), columns) {
                    let block = problem.block(matrices.clone(), rows.clone(), columns);
                    planner.scoped(|planner| self.in_runs(planner, &block, depth))?;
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
            let copies = self.repacking.iter().zip(block.factors()).zip(block.stored());
            let copies = copies
                .filter_map(|((repack, factor), stored)| Some((*repack)?.bytes(stored, &factor)));
            let carried = usize::from(depth < problem.k() && !carries_its_sums(problem));
            let partials = if self.choice.splits > 1 { self.choice.splits } else { 0 };
            let sums = [carried, partials].map(|count| sum_bytes(&block).saturating_mul(count));
            let padded =
                |bytes: usize| bytes.min(usize::MAX / 8).next_multiple_of(SCRATCH_ALIGNMENT);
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
    fn in_runs(&self, planner: &mut Planner, block: &GemmProblem, depth: usize) -> Option<()> {
        if depth < block.k() && !carries_its_sums(block) {
            let sums = planner.scratch(block.accumulator(), block.c.layout.shape)?;
            self.in_runs(planner, &into_sums(block, sums), depth)?;
            reduce::append(planner, block, &sums);
            return Some(());
        }
        for run in runs(block.k(), depth) {
            let beta = if run.start == 0 { block.beta } else { 1.0.into() };
            let part = GemmProblem { beta, ..block.over_depth(run) };
            planner.scoped(|planner| {
                let mut factors = part.factors();
                for ((factor, repack), stored) in
                    factors.iter_mut().zip(self.repacking).zip(part.stored())
                {
                    if let Some(repack) = repack {
                        *factor = repack.append(planner, stored, factor)?;
                    }
                }
                self.split(
                    planner,
                    &GemmProblem { a: factors[0], b: factors[1].transposed(), ..part },
                )
            })?;
        }
        Some(())
    }

    /// The main loop, over as many of the wanted splits as the scratch has room for.
    fn split(&self, planner: &mut Planner, problem: &GemmProblem) -> Option<()> {
        let main_loop = self.choice.family.main_loop();
        let k = problem.k();
        let wanted = self.choice.splits.min(planner.scratch_left() / sum_bytes(problem)).max(1);
        let split_depth = k.div_ceil(wanted).next_multiple_of(DEPTH_STEP);
        if split_depth >= k {
            let job = Job::whole(planner.device, problem);
            let launch = main_loop.launch(planner, &job)?;
            planner.push(launch);
            return Some(());
        }
        let splits = k.div_ceil(split_depth);
        let whole = Job { device: planner.device, problem, splits, split_depth };
        if main_loop.joins(problem, splits)
            && let Some(launch) = main_loop.launch_joining(planner, &whole)
        {
            planner.push(launch);
            return Some(());
        }
        let shape = [problem.batch() * splits, problem.m(), problem.n()];
        let partials = planner.scratch(problem.accumulator(), shape)?;
        let job = Job { problem: &into_sums(problem, partials), ..whole };
        let launch = main_loop.launch(planner, &job)?;
        planner.push(launch);
        reduce::append(planner, problem, &partials);
        Some(())
    }
}
