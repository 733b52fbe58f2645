//! What a solver's case computes, and where its matrices lie.

use kilnblas::{Device, DeviceKind, ElementType};

use crate::arguments::Shape;
use crate::outcome::Outcome;
use crate::terminal::word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Solver {
    Lu,
    Cholesky,
    Qr,
    Inverse,
    Solve,
    Eigh,
    Svd,
}

impl Solver {
    /// `MxN` is a rectangular matrix, or for `solve` the order and the right-hand sides.
    pub fn sizes(self, shape: Shape) -> Outcome<Shape> {
        let n = match (self, shape) {
            (Self::Solve, Shape { k: Some(_), .. }) if shape.m == shape.n => 1,
            (Self::Svd, Shape { m, n, .. }) if m < n => {
                return Err(
                    format!("svd is timed with no more columns than rows, not {shape}").into()
                );
            }
            (Self::Cholesky | Self::Inverse | Self::Eigh, Shape { m, n, .. }) if m != n => {
                return Err(format!("{} needs a square matrix, not {shape}", word(&self)).into());
            }
            _ => shape.n,
        };
        Ok(Shape { n, k: None, ..shape })
    }

    pub fn default_shape(device: &Device) -> Shape {
        Shape::cube(if device.kind == DeviceKind::Gpu { 4096 } else { 1024 })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub solver: Solver,
    pub count: usize,
    pub rows: usize,
    pub columns: usize,
    /// The columns of the second matrix, if there is one.
    pub sides: usize,
    pub is_row_major: bool,
    /// Whether an SVD's result has V in the place of `Vᴴ`.
    pub gives_v: bool,
}

impl Problem {
    pub fn new(solver: Solver, Shape { count, m, n, .. }: Shape, is_row_major: bool) -> Self {
        let (columns, sides) = match solver {
            Solver::Solve | Solver::Inverse => (m, n),
            Solver::Eigh => (n, 1),
            Solver::Svd => (n, 1 + 2 * n),
            _ => (n, 0),
        };
        Self { solver, count, rows: m, columns, sides, is_row_major, gives_v: false }
    }

    /// The shape and strides of the array, in which each matrix has its second one beside it.
    pub fn layout(&self) -> ([usize; 3], [usize; 3]) {
        let width = self.columns + self.sides;
        let [down, across] = if self.is_row_major { [width, 1] } else { [1, self.rows] };
        ([self.count, self.rows, width], [self.rows * width, down, across])
    }

    pub fn has_values(&self) -> bool {
        matches!(self.solver, Solver::Eigh | Solver::Svd)
    }

    pub fn position(&self, [matrix, row, column]: [usize; 3]) -> usize {
        let (_, [each, down, across]) = self.layout();
        matrix * each + row * down + column * across
    }

    /// The leading terms of the usual counts.
    pub fn flops(&self, element: ElementType) -> f64 {
        let (long, short) =
            (self.rows.max(self.columns) as f64, self.rows.min(self.columns) as f64);
        let lu = short * short * (long - short / 3.0);
        let flops = match self.solver {
            Solver::Lu => lu,
            Solver::Cholesky => lu / 2.0,
            Solver::Qr => 2.0 * lu,
            Solver::Inverse => 3.0 * lu,
            Solver::Solve => lu + 2.0 * short * short * self.sides as f64,
            // Reducing to two diagonals, divide and conquer, and the way back.
            Solver::Eigh => 7.0 * lu,
            Solver::Svd => 4.0 * lu + short * short * (4.0 * long + 8.0 / 3.0 * short),
        };
        flops * self.count as f64 * if element.is_complex() { 4.0 } else { 1.0 }
    }
}
