//! Products with a symmetric or Hermitian matrix.

use super::Side;
use crate::array::structure::SymmetricView;
use crate::array::structured_batch::SymmetricBatch;
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level3::{SymmetricProduct, Symmetry};
use crate::ops::call::Call;

/// Level 3, symmetric and Hermitian matrices.
impl Context {
    /// `C = alpha A B + beta C` or, with A on the right, `C = alpha B A + beta C`, for a
    /// symmetric or Hermitian A.
    ///
    /// With `beta = 0`, C is not read; with `alpha = 0`, A and B are not read.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, f32::NAN, 2.0, 3.0])?;
    /// let b = Matrix::from_slice(&ctx, [2, 1], &[1.0, 10.0])?;
    /// let mut c = Matrix::zeros(&ctx, [2, 1])?;
    /// ctx.symm(Side::Left, 1.0, a.view().symmetric(Triangle::Lower)?, &b, 0.0, &mut c)?;
    /// assert_eq!(c.to_vec()?, [21.0, 32.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "hemm")]
    pub fn symm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: SymmetricView<'a, T>,
        b: impl Into<View<'a, T, 2>>,
        beta: T,
        c: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        self.symm_batched::<T, 2>(side, alpha, a, b, beta, c.into().into_batch())
    }

    /// [`symm`](Self::symm) for each matrix of `c`. An input of one matrix is used for all of them.
    #[doc(alias = "hemm_batched")]
    pub fn symm_batched<'a, T: BlasElement, const B: usize>(
        &self,
        side: Side,
        alpha: T,
        a: impl Into<SymmetricBatch<'a, T>>,
        b: impl Into<View<'a, T, B>>,
        beta: T,
        c: impl Into<ViewMut<'a, T, 3>>,
    ) -> Result<()> {
        let (mut call, a, c) = (Call::new(self), a.into().stored, c.into());
        let ([batch, rows, columns], symmetry) = (c.shape(), Symmetry::new(a.first.hermitian));
        let (a, b) = (call.half_matrix("a", a, batch)?, call.batch("b", b.into(), batch)?);
        let [_, m, n] = b.layout.shape;
        let (a, [b, c]) = side.on_left(a, [b, call.operand("c", c)?])?;
        if (rows, columns) != (m, n) {
            let reason = format!("the product is {m}x{n}, but c is {rows}x{columns}");
            return Err(Error::invalid("c", reason));
        }
        let (element, alpha, beta) = (T::TYPE, alpha.widen(), beta.widen());
        call.run_lowered(|planner| {
            planner.symm(&SymmetricProduct { element, symmetry, alpha, a, b, beta, c })
        })
    }
}
