//! From a dense matrix to two real diagonals, and the way back for its vectors.
//!
//! Products take it to a band, and the reflectors stay in the parts that they cleared. The rest takes
//! quadratic time, and is in `chase`.

use num_complex::Complex64;

use super::chase::Chase;
use super::panel::{Method, Panel};
use super::qr::Reflectors;
use crate::divide_and_conquer::LEFT;
use crate::kernels::level1::Map;
use crate::kernels::level3::{HalfMatrix, SymmetricProduct, Symmetry};
use crate::kernels::{Item, Planner};
use crate::problem::{Operand, Triangle};

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

/// `A = Q T Qᴴ` with a tridiagonal T, from both triangles. Or else `A = U B Wᵀ` with an upper
/// bidiagonal B, for one matrix with no more columns than rows.
#[derive(Clone, Copy, Debug)]
pub struct Condensation {
    pub chase: Chase,
    pub a: Operand,
    /// A row of scalar factors for each side.
    pub taus: Operand,
    /// It has the shape that `chase` gives, if vectors are wanted.
    pub blocks: Option<Operand>,
}

impl Condensation {
    /// The matrix whose lower band is chased.
    fn with_lower_band(&self) -> Operand {
        let square = self.a.split_rows(self.chase.order)[0];
        if self.chase.is_hermitian { square } else { square.transposed() }
    }

    /// One side's reflectors, and the number of rows above them.
    fn reflectors(&self, side: usize) -> (Reflectors, usize) {
        let Chase { element, order, band, .. } = self.chase;
        let (whole, skipped) =
            if side == LEFT { (self.a, 0) } else { (self.with_lower_band(), band.min(order)) };
        let vectors = whole.split_rows(skipped)[1].narrow(2, 0..order - skipped);
        let taus = self.taus.narrow(1, side..side + 1).narrow(2, 0..order - skipped);
        (Reflectors { element, vectors, taus }, skipped)
    }
}

impl Planner<'_> {
    /// Sets the two rows of `diagonals` to the main diagonal and the one beside it.
    pub fn condense(&mut self, problem: &Condensation, diagonals: Operand) {
        // One mailbox serves all the panels.
        let a = problem.a.narrow(2, 0..problem.chase.band.min(problem.chase.order));
        let first = Panel { element: problem.chase.element, a, record: a, status: a, first: 0 };
        match self.held(Method::Qr, &first) {
            Some(held) => {
                self.with_mail_for(&held, &first, |planner| planner.reduce_to_band(problem))
            }
            None => self.reduce_to_band(problem),
        }
        self.chase(&problem.chase, problem.with_lower_band(), problem.blocks, diagonals);
    }

    fn reduce_to_band(&mut self, problem: &Condensation) {
        let (Chase { order, band, is_hermitian, .. }, lower) =
            (problem.chase, problem.with_lower_band());
        for start in (0..order).step_by(band) {
            let end = order.min(start + band);
            let taus = |side: usize| problem.taus.narrow(1, side..side + 1).narrow(2, start..order);
            if !is_hermitian {
                let rows = problem.a.split_rows(start)[1];
                let q = self.factor_panel(problem, rows.narrow(2, start..end), taus(LEFT));
                self.reflect_block(&q, true, rows.narrow(2, end..order));
            }
            if end == order {
                break;
            }
            let q =
                self.factor_panel(problem, lower.split_rows(end)[1].narrow(2, start..end), taus(0));
            let rest = problem.a.split_rows(end)[1].narrow(2, end..order);
            match is_hermitian {
                true => self.scoped(|planner| planner.reflect_both_sides(&q, rest)),
                false => self.reflect_block(&q, true, rest.transposed()),
            }
        }
    }

    /// Turns one side's vectors of the two diagonals, in the top of `c`, into A's.
    pub fn undo_condensation(&mut self, problem: &Condensation, side: usize, c: Operand) {
        let Chase { element, order, .. } = problem.chase;
        if let Some(blocks) = problem.blocks.map(|it| it.narrow(0, side..side + 1)) {
            // The band that was chased is the transpose, so its right side is the conjugate of our left.
            let blocks = if side == LEFT { blocks.conjugated(element) } else { blocks };
            let top = c.split_rows(order)[0];
            self.undo_chase(
                &problem.chase,
                blocks,
                top.narrow(2, 0..order.min(top.layout.shape[2])),
            );
        }
        let (q, skipped) = problem.reflectors(side);
        self.reflect(&q, false, c.split_rows(skipped)[1]);
    }

    fn factor_panel(&mut self, problem: &Condensation, a: Operand, taus: Operand) -> Reflectors {
        let (element, [_, rows, columns]) = (problem.chase.element, a.layout.shape);
        let record = taus.narrow(2, 0..rows.min(columns));
        self.scoped(|planner| {
            let status = planner.workspace(Item::I32, [1, 1, 1]);
            planner.qr(&Panel { element, a, record, status, first: 0 });
        });
        Reflectors { element, vectors: a.narrow(2, 0..rows.min(columns)), taus: record }
    }

    /// `A = Qᴴ A Q = A - V Wᴴ - W Vᴴ`. With `Q = I - Y Vᴴ`, W is `A Y - V Yᴴ A Y / 2`.
    ///
    /// A CPU keeps to the lower triangle. On a GPU, that would cost more in launches than it saves.
    fn reflect_both_sides(&mut self, q: &Reflectors, a: Operand) {
        let (element, [_, rows, count]) = (q.element, q.vectors.layout.shape);
        let all = self.workspace(element, [1, 3 * count, rows.next_multiple_of(8)]);
        let all = all.narrow(2, 0..rows).transposed();
        // Y takes the place of the second V until W is known.
        let [v, w, y] = [0, 1, 2].map(|index| all.narrow(2, index * count..(index + 1) * count));
        let s = self.expand(q, v);
        self.map(&Map::copy(element, v, y));
        self.solve_triangle(
            element,
            HalfMatrix { square: s.transposed(), triangle: Triangle::Lower },
            false,
            y.transposed(),
        );
        let triangle = self.solves_serially().then_some(Triangle::Lower);
        if let Some(triangle) = triangle {
            let (symmetry, a) =
                (Symmetry::new(element.is_complex()), HalfMatrix { square: a, triangle });
            self.symm(&SymmetricProduct {
                element,
                symmetry,
                alpha: ONE,
                a,
                b: y,
                beta: ZERO,
                c: w,
            });
        } else {
            self.multiply(element, (ONE, a, y), (ZERO, w), None);
        }
        self.multiply(element, (ONE, y.adjoint(element), w), (ZERO, s), None);
        self.multiply(element, (-ONE / 2.0, v, s), (ONE, w), None);
        self.map(&Map::copy(element, v, y));
        let [left, right] = [0, count].map(|start| all.narrow(2, start..start + 2 * count));
        self.multiply(
            element,
            (-ONE, left, right.adjoint(element)),
            (ONE, a),
            triangle.map(Into::into),
        );
    }
}
