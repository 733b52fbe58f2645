//! Products with a triangular matrix, and with its inverse.

use num_complex::Complex64;

use super::triangle::{Action, TriangleKernel, TriangleProblem};
use crate::kernels::Planner;
use crate::kernels::level2::DenseSolve;
use crate::problem::Triangle;

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

impl Planner<'_> {
    /// trmm or trsm.
    pub fn apply_triangle(&mut self, problem: &TriangleProblem) {
        let TriangleProblem { element, alpha, a, b, .. } = *problem;
        if alpha == ZERO || b.layout.is_empty() {
            return self.multiply(element, (ZERO, a.square, b), (ZERO, b), None);
        }
        let (triangle, unit_diagonal) = (a.triangle, problem.unit_diagonal);
        let solve = DenseSolve { element, alpha, a: a.square, triangle, unit_diagonal, x: b };
        if problem.action == Action::Solve && self.try_dense_solve(&solve) {
            return;
        }
        self.apply_in_blocks(problem, &TriangleKernel::choose(self, element, a.order()));
    }

    fn apply_in_blocks(&mut self, problem: &TriangleProblem, kernel: &TriangleKernel) {
        let TriangleProblem { element, action, alpha, a, b, .. } = *problem;
        if a.order() <= kernel.order() {
            return self.push(kernel.launch(self.device, problem));
        }
        let middle = a.middle(kernel.order());
        let ((diagonal, between), b) = (a.split(middle), b.split_rows(middle));
        let half = |half: usize, alpha| TriangleProblem {
            alpha,
            a: diagonal[half],
            b: b[half],
            ..*problem
        };
        // One half of the result depends on its own rows of B alone, and the other on both halves.
        let (free, dependent) = if a.triangle == Triangle::Lower { (0, 1) } else { (1, 0) };
        match action {
            Action::Multiply => {
                self.apply_in_blocks(&half(dependent, alpha), kernel);
                self.multiply(element, (alpha, between, b[free]), (ONE, b[dependent]), None);
                self.apply_in_blocks(&half(free, alpha), kernel);
            }
            Action::Solve => {
                self.apply_in_blocks(&half(free, alpha), kernel);
                self.multiply(element, (-ONE, between, b[free]), (alpha, b[dependent]), None);
                self.apply_in_blocks(&half(dependent, ONE), kernel);
            }
        }
    }
}
