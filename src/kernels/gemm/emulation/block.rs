//! The launches of one emulated block: the guard, cutting, multiplying and combining.

use super::spec::{self, MAGNITUDES_GATE, ORDINARY_GATE, PIECES_GATE, SHARES, Spec, Step, planes};
use crate::element::ElementType;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::family::Family;
use crate::kernels::gemm::int8::Int8Kernel;
use crate::kernels::gemm::main_loop::{Job, looping_groups};
use crate::kernels::{Item, Launch, Planner, SCRATCH_ALIGNMENT};
use crate::layout::Layout;
use crate::problem::{Band, Finish, Gate, GemmProblem, Int8Problem, Operand, Precision, Slot};

/// The reals of a line that `cl/emulation/cut.cl` takes together.
const SPAN: usize = 128;
/// Its forms of a complex number.
const CONJUGATED: i32 = 1;
const SWAPPED: i32 = 2;
/// A magnitude of a line's root mean square has this level, so those up to four times it fit.
const LEVELS_OF_MEAN: f32 = 32.0;

/// One product of single matrices.
pub struct Block {
    problem: GemmProblem,
    verdict: Operand,
}

/// The reals in a line of pieces.
fn depth(element: ElementType, k: usize) -> usize {
    (k * element.parts()).next_multiple_of(SPAN)
}

/// The bytes that hold a real in each plane of pieces, and in each plane of sums.
fn cell_bytes(element: ElementType) -> usize {
    if element.real() == ElementType::F64 { 1 } else { 4 }
}

/// The words in a row of `n` sums of that size.
fn sum_words(n: usize, cell_bytes: usize) -> usize {
    (n * cell_bytes).next_multiple_of(SCRATCH_ALIGNMENT) / 4
}

impl Block {
    /// No less than [`new`](Self::new) and [`append`](Self::append) take for this m, n and k.
    pub fn scratch_bytes(element: ElementType, [m, n, k]: [usize; 3]) -> u64 {
        let (cell, real) = (cell_bytes(element), element.real().size());
        let line = planes(element) * depth(element, k) * cell + (2 * SHARES + 1) * real;
        let row = element.parts() * planes(element) * sum_words(n, cell) * 4;
        (m + n) as u64 * line as u64 + m as u64 * row as u64 + 8 * SCRATCH_ALIGNMENT as u64
    }

    pub fn new(planner: &mut Planner, problem: GemmProblem) -> Option<Self> {
        Some(Self { problem, verdict: planner.scratch(Item::I32, [1, 1, spec::VERDICT_LENGTH])? })
    }

    /// The same product, for the case that the guard declines it.
    pub fn if_declined(&self) -> GemmProblem {
        GemmProblem { gate: self.gate(ORDINARY_GATE), ..self.problem }
    }

    pub fn append(&self, planner: &mut Planner, family: Family) -> Option<()> {
        let (problem, element) = (&self.problem, self.problem.input);
        let (m, n, [a, b]) = (problem.m(), problem.n(), problem.factors());
        let norms = planner.scratch(element.real(), [1, 1, m + n])?;
        planner.scoped(|planner| self.measure(planner, norms))?;
        self.decide(planner, false);
        planner.scoped(|planner| self.multiply_magnitudes(planner, norms, family))?;
        self.decide(planner, true);

        let (planes, cell) = (planes(element), cell_bytes(element));
        let shape = |lines| [planes, lines, depth(element, problem.k()) * cell];
        let of_a = planner.scratch(Item::Integer(1), shape(m))?;
        let of_b = planner.scratch(Item::Integer(1), shape(n))?;
        let sums = planner.scratch(Item::I32, [element.parts() * planes, m, sum_words(n, cell)])?;
        let [a_form, b_form] = [a, b].map(|factor| i32::from(factor.layout.conjugate) * CONJUGATED);
        self.cut(planner, 0, norms, of_a, Some(a_form));
        for (part, form) in (0..element.parts()).zip([b_form ^ CONJUGATED, b_form | SWAPPED]) {
            self.cut(planner, 1, norms, of_b, Some(form));
            let sums = sums.narrow(0, part * planes..(part + 1) * planes);
            let product = self.product([of_a, of_b], sums, PIECES_GATE);
            match element.real() {
                ElementType::F64 => multiply_bytes(planner, product, Finish::Residues, family)?,
                _ => multiply_halves(planner, product, family)?,
            }
        }
        let combine = self.launch(planner, Step::Combine(Epilogue::of(problem)), m * n.div_ceil(4));
        planner.push(combine.operand(&sums).operand(&norms).output(problem));
        Some(())
    }

    fn gate(&self, place: usize) -> Option<Gate> {
        Some(Gate { slot: self.verdict.slot, index: self.verdict.layout.offset + place })
    }

    /// A launch of at least so many work-items, with the verdict as its first argument.
    fn launch(&self, planner: &Planner, step: Step, count: usize) -> Launch {
        let element = match step {
            Step::Summarise | Step::Decide | Step::Least => self.problem.input.real(),
            _ => self.problem.input,
        };
        let spec = |work_items| Spec { element, step, work_items };
        let work_items = planner.widest_group(if step == Step::Decide { 1 } else { 256 }, spec);
        let launch = Launch::new(spec(work_items), count.div_ceil(work_items), work_items);
        launch.operand(&self.verdict).writing(Slot::Scratch)
    }

    /// The part of an array over all the lines that belongs to one factor.
    fn lines_of(&self, factor: usize, all: Operand) -> Operand {
        let (m, n) = (self.problem.m(), self.problem.n());
        all.narrow(2, if factor == 0 { 0..m } else { m..m + n })
    }

    fn measure(&self, planner: &mut Planner, norms: Operand) -> Option<()> {
        let (m, n, k) = (self.problem.m(), self.problem.n(), self.problem.k());
        let sums = planner.scratch(self.problem.input.real(), [2, SHARES, m + n])?;
        for (index, factor) in self.problem.factors().iter().enumerate() {
            let lines = factor.layout.shape[1];
            let launch = self
                .launch(planner, Step::Measure, lines * SHARES)
                .operand(factor)
                .operand(&self.lines_of(index, sums))
                .value([lines as i32, k as i32])
                .value(i32::from(factor.runs_along_rows()));
            planner.push(launch);
        }
        let launch = self.launch(planner, Step::Summarise, m + n).operand(&sums).operand(&norms);
        planner.push(launch.value([m, n, k, 0].map(|size| size as i32)));
        Some(())
    }

    /// The levels of magnitude in a line's norm.
    fn levels(&self) -> f32 {
        LEVELS_OF_MEAN * (self.problem.k() as f32).sqrt()
    }

    fn decide(&self, planner: &mut Planner, is_last: bool) {
        let least_overlaps = spec::least_overlaps(self.problem.input, self.problem.k());
        let launch = self.launch(planner, Step::Decide, 1).value(least_overlaps);
        planner.push(launch.value(self.levels()).value(i32::from(is_last)));
    }

    /// Cuts a factor into pieces in some form, or with none into magnitudes.
    fn cut(
        &self,
        planner: &mut Planner,
        factor: usize,
        norms: Operand,
        to: Operand,
        form: Option<i32>,
    ) {
        let from = self.problem.factors()[factor];
        let [_, lines, k] = from.layout.shape;
        let count = lines.next_multiple_of(32) * (depth(self.problem.input, k) / 16);
        let launch = self
            .launch(planner, Step::Cut { magnitudes: form.is_none() }, count)
            .operand(&from)
            .operand(&self.lines_of(factor, norms))
            .operand(&to)
            .value([lines as i32, k as i32])
            .value(form.unwrap_or(0))
            .value(self.levels());
        planner.push(launch);
    }

    fn multiply_magnitudes(
        &self,
        planner: &mut Planner,
        norms: Operand,
        family: Family,
    ) -> Option<()> {
        let (problem, m, n) = (&self.problem, self.problem.m(), self.problem.n());
        let shape = |lines| [1, lines, depth(problem.input, problem.k())];
        let of_a = planner.scratch(Item::Integer(1), shape(m))?;
        let of_b = planner.scratch(Item::Integer(1), shape(n))?;
        let sums = planner.scratch(Item::I32, [1, m, sum_words(n, 4)])?;
        self.cut(planner, 0, norms, of_a, None);
        self.cut(planner, 1, norms, of_b, None);
        let product = self.product([of_a, of_b], sums, MAGNITUDES_GATE);
        multiply_bytes(planner, product, Finish::Sums, family)?;
        let Band { lowest, highest } = problem.band.unwrap_or(Band::EVERYTHING);
        let least = Launch {
            groups: looping_groups(planner.device, m),
            ..self.launch(planner, Step::Least, 1)
        };
        let least = least.operand(&sums).operand(&norms).value([m as i32, n as i32]);
        planner.push(least.value([lowest, highest]));
        Some(())
    }

    /// The product of two factors' pieces, as bytes, behind one of the verdict's gates.
    fn product(&self, [a, b]: [Operand; 2], mut c: Operand, gate: usize) -> GemmProblem {
        c.layout.shape[2] = self.problem.n();
        let b = b.transposed();
        GemmProblem {
            a,
            b,
            c,
            band: self.problem.band,
            gate: self.gate(gate),
            ..GemmProblem::new(ElementType::F32, a.layout, b.layout, c.layout)
        }
    }
}

fn multiply_bytes(
    planner: &mut Planner,
    product: GemmProblem,
    finish: Finish,
    family: Family,
) -> Option<()> {
    let kernel =
        if family == Family::PLAIN { Int8Kernel::PORTABLE } else { Int8Kernel::Units(family) };
    planner.int8_product_by(&Int8Problem { product, finish }, kernel).then_some(())
}

fn multiply_halves(planner: &mut Planner, bytes: GemmProblem, family: Family) -> Option<()> {
    let [a, b] = bytes.factors().map(|Operand { slot, layout }| {
        let [_, lines, length] = layout.shape;
        let (shape, strides) = ([1, lines, length / 2], [0, length as isize / 2, 1]);
        Operand { slot, layout: Layout { offset: layout.offset / 2, shape, strides, ..layout } }
    });
    let (input, precision) = (ElementType::F16, Precision::Split);
    let product = GemmProblem { input, precision, a, b: b.transposed(), ..bytes };
    let launch = family.main_loop().launch(planner, &Job::whole(planner.device, &product))?;
    planner.push(launch);
    Some(())
}
