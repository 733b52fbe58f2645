//! The routines of level 3. One matrix is a batch of one.

mod symmetric;
mod triangular;
mod update;
mod warm;

use super::call::Call;
use crate::array::structured_batch::StoredBatch;
use crate::error::{Error, Result};
use crate::kernels::level3::HalfMatrix;
use crate::problem::Operand;

/// Where the symmetric or triangular matrix A stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `A B`.
    Left,
    /// `B A`.
    Right,
}

impl Side {
    /// Checks that A fits B, and puts A on the left: `B A` is the transpose of `Aᵀ Bᵀ`.
    fn on_left<const N: usize>(
        self,
        a: HalfMatrix,
        b_and_others: [Operand; N],
    ) -> Result<(HalfMatrix, [Operand; N])> {
        let (order, [_, rows, columns]) = (a.order(), b_and_others[0].layout.shape);
        let (given, side, axis) = match self {
            Self::Left => (rows, "left", "rows"),
            Self::Right => (columns, "right", "columns"),
        };
        if given != order {
            let reason = format!(
                "a is {order}x{order} and on the {side}, so b needs {order} {axis}, \
                 but it is {rows}x{columns}"
            );
            return Err(Error::invalid("b", reason));
        }
        Ok(match self {
            Self::Left => (a, b_and_others),
            Self::Right => (a.transposed(), b_and_others.map(Operand::transposed)),
        })
    }
}

impl<'a> Call<'a> {
    /// A structured argument of one matrix or of `batch`, as `batch` matrices.
    pub fn half_matrix(
        &mut self,
        name: &'static str,
        stored: StoredBatch<'a>,
        batch: usize,
    ) -> Result<HalfMatrix> {
        Ok(HalfMatrix { square: self.batch(name, stored, batch)?, triangle: stored.first.triangle })
    }
}
