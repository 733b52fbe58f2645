//! Triangular solves and products in place: `cl/level2/substitute.cl`, and blocking around it.

use std::ops::Range;

use super::{DenseSolve, Form, MatrixVector, Spec, StoredMatrix, source_with_stored_matrix};
use crate::element::ElementType;
use crate::kernels::level1::{Map, Shape, flags};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Triangle};

/// The most rows of a narrow band in one launch, which keeps it short of any GPU's watchdog.
const LONGEST_BAND: usize = 1 << 16;

/// A triangular matrix, and the vector that it acts on in place.
#[derive(Clone, Copy, Debug)]
pub struct Triangular {
    pub element: ElementType,
    pub a: StoredMatrix,
    pub triangle: Triangle,
    pub unit_diagonal: bool,
    /// One row.
    pub x: Operand,
}

pub(super) fn source(shape: Shape) -> Source {
    // The block and the teams' sums must fit in 16 KB of local memory.
    let block = if shape.input == ElementType::C64 { 16 } else { 32 };
    let mut source = source_with_stored_matrix(shape, "substitute");
    source
        .define("BLOCK", shape.work_items.min(block))
        .piece(pieces::PREFETCH)
        .piece(pieces::LEVEL2_SUBSTITUTE);
    source
}

impl Triangular {
    fn diagonal_block(&self, range: Range<usize>) -> Self {
        let a = self.a.block(range.clone(), range.clone());
        Self { a, x: self.x.narrow(2, range), ..*self }
    }

    /// `x = A from`.
    fn product(&self, from: Operand) -> MatrixVector {
        let Self { element, a, x, .. } = *self;
        let form = if self.unit_diagonal { Form::UnitTriangle } else { Form::General };
        MatrixVector { element, form, alpha: 1.0.into(), a, x: from, beta: 0.0.into(), y: x }
    }
}

impl Planner<'_> {
    /// `x = A⁻¹ x`.
    pub fn triangular_solve(&mut self, problem: &Triangular) {
        let Triangular { element, a, triangle, unit_diagonal, x } = *problem;
        let (alpha, x) = (1.0.into(), x.transposed());
        let dense = a.whole_triangle().map(|a| DenseSolve {
            element,
            alpha,
            a,
            triangle,
            unit_diagonal,
            x,
        });
        if !dense.is_some_and(|solve| self.try_dense_solve(&solve)) {
            self.in_place(problem, false);
        }
    }

    /// `x = A x`.
    pub fn triangular_product(&mut self, problem: &Triangular) {
        let order = problem.a.count;
        if self.matrix_vector_by_tiles(&problem.product(problem.x)) {
            return;
        }
        self.scoped(|planner| match planner.scratch(problem.element, [1, 1, order]) {
            Some(copy) if order > 64 => {
                planner.map(&Map::copy(problem.element, problem.x, copy));
                planner.matrix_vector(&problem.product(copy));
            }
            _ => planner.in_place(problem, true),
        });
    }

    /// Halves the triangle until one group can do each part. What couples two halves is an ordinary
    /// product, and nothing is inverted, so a solve stays substitution in another order.
    fn in_place(&mut self, problem: &Triangular, multiplies: bool) {
        let shape = self.shape(Spec::Substitute, [problem.element; 2], 256);
        let (order, width) = (problem.a.count, problem.a.diagonals().saturating_sub(1));
        // Up to this width, products between the blocks of a band would be too small to share out.
        let (leaf, narrow) = if shape.is_serial() { (512, 2048) } else { (256, 128) };
        let is_narrow_band = width < narrow && 2 * width < order && order <= LONGEST_BAND;
        if order <= leaf || is_narrow_band {
            return self.substitute(shape, problem, multiplies);
        }
        let middle = (order / 2).next_multiple_of(leaf / 2);
        let (before, after) =
            (middle.saturating_sub(width)..middle, middle..order.min(middle + width));
        let ([leading, trailing], [columns, rows]) = match problem.triangle {
            Triangle::Lower => ([0..middle, middle..order], [before, after]),
            Triangle::Upper => ([middle..order, 0..middle], [after, before]),
        };
        let coupling = MatrixVector {
            element: problem.element,
            form: Form::General,
            alpha: if multiplies { 1.0 } else { -1.0 }.into(),
            a: problem.a.block(rows.clone(), columns.clone()),
            x: problem.x.narrow(2, columns),
            beta: 1.0.into(),
            y: problem.x.narrow(2, rows),
        };
        // A solve needs the leading part of x solved, and a product needs it unchanged.
        let [first, last] = if multiplies { [trailing, leading] } else { [leading, trailing] };
        self.in_place(&problem.diagonal_block(first), multiplies);
        self.matrix_vector(&coupling);
        self.in_place(&problem.diagonal_block(last), multiplies);
    }

    fn substitute(&mut self, shape: Shape, problem: &Triangular, multiplies: bool) {
        let Triangular { a, triangle, unit_diagonal, x, .. } = *problem;
        let lower = triangle == Triangle::Lower;
        self.push(
            Launch::new(Spec::Substitute(shape), a.count.min(1), shape.work_items)
                .value(flags([lower, a.transposed, a.conjugate, unit_diagonal, multiplies]))
                .lines(&a.without_diagonal())
                .operand(&x),
        );
    }
}
