//! trmm in few, large launches. Halving a triangle leaves many small steps, each of which must wait
//! for the last to be done with B. With a copy of B, all the steps of one size are one batch.

use num_complex::Complex64;

use super::half_matrix::HalfMatrix;
use super::triangle::{TriangleKernel, TriangleProblem};
use crate::kernels::Planner;
use crate::kernels::level1::Map;
use crate::problem::{Operand, Triangle};

/// Up to this many blocks on the diagonal, halving takes no more launches.
const FEWEST_BLOCKS: usize = 4;

/// `count` parts of `rows` rows each, which start `step` apart from `start` on.
#[derive(Clone, Copy)]
struct Parts {
    start: usize,
    rows: usize,
    step: usize,
    count: usize,
}

impl Parts {
    /// The whole parts of `step` rows in `order`, and the shorter one after them.
    fn covering(order: usize, step: usize) -> impl Iterator<Item = Self> {
        let whole = Self { start: 0, rows: step, step, count: order / step };
        let last = Self { start: order / step * step, rows: order % step, step, count: 1 };
        [whole, last].into_iter().filter(|parts| parts.rows * parts.count > 0)
    }

    /// Those parts of one matrix as a batch, cut along each of `axes`.
    fn of(self, mut matrix: Operand, axes: &[usize]) -> Operand {
        (matrix.layout.shape[0], matrix.layout.strides[0]) = (self.count, 0);
        for &axis in axes {
            matrix.layout.strides[0] += matrix.layout.strides[axis] * self.step as isize;
            matrix = matrix.narrow(axis, self.start..self.start + self.rows);
        }
        matrix
    }

    fn on_diagonal(self, a: HalfMatrix) -> HalfMatrix {
        HalfMatrix { square: self.of(a.square, &[1, 2]), ..a }
    }
}

impl Planner<'_> {
    /// Returns false, having appended nothing, where halving is as fast or the copy does not fit.
    pub(super) fn multiply_by_levels(
        &mut self,
        problem: &TriangleProblem,
        kernel: &TriangleKernel,
    ) -> bool {
        let TriangleProblem { element, alpha, a, b, .. } = *problem;
        let (order, leaf) = (a.order(), kernel.order());
        // The products need scratch too.
        let fits = b.layout.len() <= self.scratch_left() / 2 / element.size();
        if self.device.is_cpu() || b.layout.shape[0] > 1 || order <= FEWEST_BLOCKS * leaf || !fits {
            return false;
        }
        let (free, dependent) = if a.triangle == Triangle::Lower { (0, 1) } else { (1, 0) };
        self.scoped(|planner| {
            let before = planner.workspace_like(element, b);
            planner.map(&Map::copy(element, b, before));
            for parts in Parts::covering(order, leaf) {
                let leaves =
                    TriangleProblem { a: parts.on_diagonal(a), b: parts.of(b, &[1]), ..*problem };
                planner.push(kernel.launch(planner.device, &leaves));
            }
            for half in (0..).map(|level| leaf << level).take_while(|&half| half < order) {
                for parts in Parts::covering(order, 2 * half).filter(|parts| parts.rows > half) {
                    let (_, between) = parts.on_diagonal(a).split(half);
                    let [from, to] = [before, b].map(|it| parts.of(it, &[1]).split_rows(half));
                    planner.multiply(
                        element,
                        (alpha, between, from[free]),
                        (Complex64::ONE, to[dependent]),
                        None,
                    );
                }
            }
        });
        true
    }
}
