//! A GPU's solve with a dense triangle and one right-hand side: `cl/level2/solve_step.cl`.

use num_complex::Complex64;

use super::Spec;
use crate::element::ElementType;
use crate::kernels::level1::{Shape, flags};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Triangle};

/// Up to this order, other kernels are as fast.
const SMALL_ORDER: usize = 32;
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

pub(super) fn source(shape: Shape) -> Source {
    let mut source = shape.source("solve_step");
    let panel = shape.work_items.min(PANEL_BYTES / shape.input.size());
    source.define("PANEL", panel).piece(pieces::LEVEL2_SOLVE_STEP);
    source
}

impl Planner<'_> {
    /// Appends the solve, and says so, if it suits this kernel.
    pub fn try_dense_solve(&mut self, solve: &DenseSolve) -> bool {
        let DenseSolve { element, alpha, a, triangle, unit_diagonal, x } = *solve;
        let [matrices, order, columns] = x.layout.shape;
        if self.device.is_cpu() || columns != 1 || order <= SMALL_ORDER || x.layout.len() >= 1 << 30
        {
            return false;
        }
        // Each row also has a value, its diagonal element, the reciprocal of that, and padding.
        let row_bytes = PANEL_BYTES + 4 * element.size();
        let most = (self.device.local_memory.saturating_sub(64) / row_bytes).min(256);
        let shape = self.shape(Spec::SolveStep, [element; 2], most);
        // Read backwards, an upper triangle is a lower one.
        let (a, x) = match triangle {
            Triangle::Lower => (a, x),
            Triangle::Upper => (a.reversed(1).reversed(2), x.reversed(1)),
        };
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
}
