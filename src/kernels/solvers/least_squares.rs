//! Least squares, and solutions of least norm, by QR.

use num_complex::Complex64;

use super::estimate::ColumnNorm;
use super::factors::Form;
use super::panel::Panel;
use super::parts::Parts;
use crate::element::ElementType;
use crate::kernels::level1::Map;
use crate::kernels::level3::HalfMatrix;
use crate::kernels::{Item, Planner};
use crate::layout::Layout;
use crate::problem::{Operand, Triangle};

/// A block of a tall matrix should stay in a CPU's second-level cache.
const BLOCK_BYTES: usize = 256 << 10;
/// A block has at least this many times as many rows as columns, so that the next round is small.
const SLENDERNESS: usize = 16;

/// Minimises `‖A X - B‖`, or for a wide A, `‖X‖` among the solutions.
#[derive(Clone, Copy, Debug)]
pub struct LeastSquaresProblem {
    pub element: ElementType,
    /// It is overwritten, unless `taus` says that it is factored already, and so not wide.
    pub a: Operand,
    pub taus: Option<Operand>,
    pub b: Operand,
    /// Room for B, with as many rows as A's longer side. If one A serves a batch, this is one matrix
    /// that has them all side by side.
    pub work: Operand,
    pub x: Operand,
    /// A row for each matrix: the norm of each column of `A X - B`.
    pub residuals: Operand,
}

impl LeastSquaresProblem {
    /// The triangle that factoring leaves: that of A, or of the transpose of a wide A.
    pub fn r(&self) -> Operand {
        let [_, rows, columns] = self.a.layout.shape;
        if rows < columns { self.a.transposed() } else { self.a }.split_rows(rows.min(columns))[0]
    }
}

impl Planner<'_> {
    pub fn least_squares(&mut self, problem: &LeastSquaresProblem) {
        let LeastSquaresProblem { element, a, taus, b, work, x, residuals } = *problem;
        let ([_, rows, columns], r) = (a.layout.shape, problem.r());
        let r = HalfMatrix { square: r, triangle: Triangle::Upper };
        let ([given, padding], [top, rest]) = (work.split_rows(rows), work.split_rows(r.order()));
        let as_batch = |part: Operand| match b.layout.shape {
            [systems, _, sides] if systems != a.layout.shape[0] => {
                let Layout { shape: [_, rows, _], strides: [_, down, across], .. } = part.layout;
                let (shape, strides) =
                    ([systems, rows, sides], [across * sides as isize, down, across]);
                Operand { layout: Layout { shape, strides, ..part.layout }, ..part }
            }
            _ => part,
        };
        self.map(&Map::copy(element, b, as_batch(given)));
        if rows < columns {
            // Aᵀ = Q R, so X = conj(Q) [R⁻ᵀ B; 0].
            self.map(&Map {
                alpha: Complex64::ZERO.into(),
                ..Map::copy(element, padding, padding)
            });
            self.with_qr(element, a.transposed(), work, |planner, panel, work| {
                let square = panel.a.split_rows(rows)[0].transposed();
                let l = HalfMatrix { square, triangle: Triangle::Lower };
                planner.solve_triangle(element, l, false, work.split_rows(rows)[0]);
                planner.apply_q(panel, Form { conjugated: true, ..Form::PLAIN }, work);
            });
        } else {
            match taus {
                Some(record) => self.apply_q(
                    &Panel { element, a, record, status: record, first: 0 },
                    Form::INVERSE,
                    work,
                ),
                None => self.triangularise(element, a, work),
            }
            self.solve_triangle(element, r, false, top);
        }
        let unexplained = if rows < columns { rest.narrow(1, 0..0) } else { rest };
        self.column_norms(element, ColumnNorm::Euclidean, unexplained, residuals);
        self.map(&Map::copy(element, as_batch(work.split_rows(columns)[0]), x));
    }

    /// Factors A, whose Q only `step` needs. It is given the matching matrices of `b`.
    fn with_qr(
        &mut self,
        element: ElementType,
        a: Operand,
        b: Operand,
        step: impl Fn(&mut Self, &Panel, Operand),
    ) {
        let [matrices, _, columns] = a.layout.shape;
        self.in_batches(matrices, (columns + 1) * element.size(), |planner, range| {
            let record = planner.workspace(element, [range.len(), 1, columns]);
            let status = planner.workspace(Item::I32, [range.len(), 1, 1]);
            let panel = Panel { element, a: a.narrow(0, range.clone()), record, status, first: 0 };
            planner.qr(&panel);
            step(planner, &panel, b.narrow(0, range));
        });
    }

    /// Leaves R in the top of A, and `Qᴴ B` in B, for some unitary Q.
    ///
    /// A CPU factors a panel on one core. So it takes a tall matrix as a batch of blocks of rows,
    /// and then their triangles, stacked, as the next matrix.
    fn triangularise(&mut self, element: ElementType, a: Operand, b: Operand) {
        let ([matrices, rows, order], columns) = (a.layout.shape, b.layout.shape[2]);
        let height = match self.blocking.leaf {
            Some(_) => 2 * order,
            None => (BLOCK_BYTES / element.size() / order.max(1)).max(SLENDERNESS * order),
        };
        if matrices != 1 || order == 0 || rows < 2 * height || !self.solves_serially() {
            return self.with_qr(element, a, b, |planner, panel, b| {
                planner.apply_q(panel, Form::INVERSE, b)
            });
        }
        let (count, left_over) = (rows / height, rows % height);
        // The blocks as a batch, and the rows after them.
        let cut = |x: Operand, height: usize| {
            let Layout { shape: [.., columns], strides: [_, down, across], .. } = x.layout;
            let (shape, strides) =
                ([count, height, columns], [down * height as isize, down, across]);
            (
                Operand { layout: Layout { shape, strides, ..x.layout }, ..x },
                x.split_rows(count * height)[1],
            )
        };
        let ((a_blocks, a_rest), (b_blocks, b_rest)) = (cut(a, height), cut(b, height));
        self.triangularise(element, a_blocks, b_blocks);
        self.scoped(|planner| {
            let [next_a, next_b] = [order, columns]
                .map(|it| planner.workspace(element, [1, count * order + left_over, it]));
            let ((a_tops, next_a_rest), (b_tops, next_b_rest)) =
                (cut(next_a, order), cut(next_b, order));
            let upper = Parts::triangle(Triangle::Upper);
            planner.copy_parts(element, upper, a_blocks.split_rows(order)[0], a_tops);
            planner.map(&Map::copy(element, a_rest, next_a_rest));
            let moves = [(b_blocks.split_rows(order)[0], b_tops), (b_rest, next_b_rest)];
            moves.iter().for_each(|&(from, to)| planner.map(&Map::copy(element, from, to)));
            planner.triangularise(element, next_a, next_b);
            moves.iter().for_each(|&(to, from)| planner.map(&Map::copy(element, from, to)));
            planner.copy_parts(element, upper, next_a.split_rows(order)[0], a.split_rows(order)[0]);
        });
    }
}
