//! A batch of products of `i8`, summed exactly in `i32`.

use std::ops::Range;

use super::{GemmProblem, Operand};
use crate::error::{Error, Result};

/// What becomes of the sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// They are stored as `i32`.
    Sums,
    /// They are multiplied by an `f32` for their row and one for their column, both broadcast to
    /// C's shape, and go through the usual epilogue.
    Scaled([Operand; 2]),
    /// Those of matrix `i` are stored modulo the emulation's `i`-th modulus, a byte each. C's
    /// offset and its strides between rows and matrices count words of four.
    Residues,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Int8Problem {
    /// A and B hold bytes. `input` is the type of a bias, and `f32` stands for `i32` as `output`.
    pub product: GemmProblem,
    pub finish: Finish,
}

impl Int8Problem {
    /// One more product of -128 by -128 would overflow the sum.
    pub const LONGEST_K: usize = i32::MAX as usize / (128 * 128);

    /// Checks that the operands fit together, and that no sum can overflow.
    pub fn check(&self) -> Result<()> {
        self.product.check()?;
        match self.product.k() {
            0..=Self::LONGEST_K => Ok(()),
            k => {
                let reason = format!(
                    "it has {k} columns, and a sum of more than {} products could overflow i32; \
                     cut k into runs",
                    Self::LONGEST_K
                );
                Err(Error::invalid("a", reason))
            }
        }
    }

    /// A checked problem with equal batch counts, C running along its rows, and `k = 0` where A
    /// and B must not be read.
    pub fn rearranged(self) -> Self {
        let Self { mut product, finish } = self;
        [product.a, product.b] = [product.a, product.b].map(|it| it.repeated(product.batch()));
        if product.alpha == 0.0.into() || product.k() == 0 {
            product = GemmProblem { alpha: 0.0.into(), ..product.over_depth(0..0) };
        }
        if product.n() == 1 || product.c.runs_along_rows() {
            return Self { product, finish };
        }
        let finish = match finish {
            Finish::Scaled([rows, columns]) => {
                Finish::Scaled([columns.transposed(), rows.transposed()])
            }
            other => other,
        };
        Self { product: product.transposed(), finish }
    }

    /// The part that computes one block of C.
    pub fn block(self, matrices: Range<usize>, rows: Range<usize>, columns: Range<usize>) -> Self {
        let cut = |scales: Operand| scales.narrow(1, rows.clone()).narrow(2, columns.clone());
        let finish = match self.finish {
            Finish::Scaled(scales) => Finish::Scaled(scales.map(cut)),
            other => other,
        };
        Self { product: self.product.block(matrices, rows, columns), finish }
    }
}
