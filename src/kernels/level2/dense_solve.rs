//! A GPU's solve with a dense triangle and one right-hand side: `cl/level2/solve_step.cl`, or
//! where work-groups may wait for each other, `solve_chain.cl`.

use num_complex::Complex64;

use super::Spec;
use crate::element::ElementType;
use crate::kernels::level1::{Shape, flags};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Triangle};

/// Up to this order, other kernels are as fast.
const SMALL_ORDER: usize = 32;
/// Up to this many right-hand sides are faster as a batch, each reading the triangle for itself.
const MOST_SIDES: usize = 4;
/// A panel's rows are one cache line each.
const PANEL_BYTES: usize = 128;

/// `x = alpha A⁻¹ x`, where x has one column for each triangle A.
#[derive(Clone, Copy, Debug)]
pub struct DenseSolve {
    pub element: ElementType,
    pub alpha: Complex64,
    pub a: Operand,
    pub triangle: Triangle,
    pub unit_diagonal: bool,
    pub x: Operand,
}

pub(super) fn step_source(shape: Shape) -> Source {
    let mut source = shape.source("solve_step");
    let panel = shape.work_items.min(PANEL_BYTES / shape.input.size());
    source.define("PANEL", panel).piece(pieces::RECIPROCAL).piece(pieces::LEVEL2_SOLVE_STEP);
    source
}

pub(super) fn chain_source(shape: Shape) -> Source {
    let mut source = shape.source("solve_chain");
    source
        .piece(pieces::RECIPROCAL)
        .piece(pieces::LOCAL_VECTORS)
        .mail(shape.input)
        .piece(pieces::LEVEL2_SOLVE_CHAIN);
    source
}

impl Planner<'_> {
    /// Appends the solve, and says so, if it suits this kernel.
    pub fn try_dense_solve(&mut self, solve: &DenseSolve) -> bool {
        let DenseSolve { element, alpha, a, triangle, unit_diagonal, x } = *solve;
        let [matrices, order, columns] = x.layout.shape;
        let is_serial = self.device.is_cpu() && !self.cooperates();
        if is_serial || order <= SMALL_ORDER || x.layout.len() >= 1 << 30 {
            return false;
        }
        // Read backwards, an upper triangle is a lower one.
        let (a, x) = match triangle {
            Triangle::Lower => (a, x),
            Triangle::Upper => (a.reversed(1).reversed(2), x.reversed(1)),
        };
        if self.try_chain(&DenseSolve { a, x, triangle: Triangle::Lower, ..*solve }) {
            return true;
        }
        if self.device.is_cpu() || columns != 1 {
            return false;
        }
        // Each row also has a value, its diagonal element, the reciprocal of that, and padding.
        let row_bytes = PANEL_BYTES + 5 * element.size();
        let most = (self.device.local_memory.saturating_sub(64) / row_bytes).min(256);
        let shape = self.shape(Spec::SolveStep, [element; 2], most);
        let block = shape.work_items;
        for first in (0..order).step_by(block) {
            let blocks = if first == 0 { 1 } else { (order - first).div_ceil(block) };
            // The first two steps between them read every row for the first time.
            let alpha = if first <= block { alpha } else { Complex64::ONE };
            self.push(
                Launch::new(Spec::SolveStep(shape), matrices * blocks, block)
                    .value(flags([a.layout.conjugate, unit_diagonal, a.runs_along_rows()]))
                    .operand(&a)
                    .operand(&x)
                    .value([matrices, order, first, blocks].map(|size| size as i64))
                    .number(element, alpha),
            );
        }
        true
    }

    /// The same in one launch, for lower triangles.
    fn try_chain(&mut self, solve: &DenseSolve) -> bool {
        let DenseSolve { element, alpha, mut a, unit_diagonal, mut x, .. } = *solve;
        let [matrices, order, columns] = x.layout.shape;
        // A block of the diagonal must fit local memory.
        let work_items =
            self.blocking.work_items.unwrap_or(if element.size() > 8 { 128 } else { 256 });
        let spec =
            Spec::SolveChain(Shape { input: element, output: element, width: 1, work_items });
        let has_few_sides = columns == 1 || (matrices == 1 && columns <= MOST_SIDES);
        let most = self.blocking.waiting.map_or(usize::MAX, |it| it.most_groups);
        let is_long = (2..=most).contains(&order.div_ceil(work_items / 4));
        if !(self.cooperates() && has_few_sides && is_long && self.allows(spec)) {
            return false;
        }
        if columns > 1 {
            (a, x) = (a.repeated(columns), Operand { layout: x.layout.swap_axes(0, 2), ..x });
        }
        self.in_batches(matrices * columns, 2 * order * element.size() + 256, |planner, range| {
            let (systems, [a, x]) = (range.len(), [a, x].map(|it| it.narrow(0, range.clone())));
            planner.with_mailbox(element, [systems, order], |planner| {
                let launch =
                    Launch::new(spec, systems * order.div_ceil(work_items / 4), work_items)
                        .value(flags([a.layout.conjugate, unit_diagonal]))
                        .operand(&a)
                        .operand(&x)
                        .value(systems as i32)
                        .value(order as i32)
                        .number(element, alpha);
                let launch = planner.with_mail(launch, None);
                planner.push(launch);
            });
        });
        true
    }
}
