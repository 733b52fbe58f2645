//! Products with a triangular matrix, and with its inverse.

use super::Side;
use crate::array::ViewMut;
use crate::array::structure::TriangularView;
use crate::array::structured_batch::TriangularBatch;
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::Result;
use crate::kernels::level3::{Action, TriangleProblem};
use crate::ops::call::Call;

/// Level 3, triangular matrices.
impl Context {
    /// `B = alpha A B` or, with A on the right, `B = alpha B A`, for a triangular A.
    ///
    /// With `alpha = 0`, neither A nor B is read. The zero half of A takes no part, so an infinity
    /// in B reaches only the results that depend on it.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, 2.0, f32::NAN, 3.0])?;
    /// let mut b = Matrix::from_slice(&ctx, [1, 2], &[1.0, 10.0])?;
    /// ctx.trmm(Side::Right, 1.0, a.view().triangular(Triangle::Upper)?, &mut b)?;
    /// assert_eq!(b.to_vec()?, [1.0, 32.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trmm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: TriangularView<'a, T>,
        b: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        self.trmm_batched(side, alpha, a, b.into().into_batch())
    }

    /// [`trmm`](Self::trmm) for each matrix of `b`. A single matrix `a` is used for all of them.
    pub fn trmm_batched<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: impl Into<TriangularBatch<'a, T>>,
        b: impl Into<ViewMut<'a, T, 3>>,
    ) -> Result<()> {
        self.apply_triangle(Action::Multiply, side, alpha, a.into(), b.into())
    }

    /// Solves `A X = alpha B` or, with A on the right, `X A = alpha B`, for a triangular A, and
    /// replaces B with X.
    ///
    /// This is substitution in blocks: no inverse is formed, so the residual is small however
    /// ill-conditioned A is. A zero on the diagonal is not reported, and gives infinities or NaN.
    /// With `alpha = 0`, neither A nor B is read.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let factor = Matrix::from_slice(&ctx, [2, 2], &[2.0_f32, 0.0, 1.0, 4.0])?;
    /// let l = factor.view().triangular(Triangle::Lower)?;
    /// let mut b = Matrix::from_slice(&ctx, [2, 1], &[8.0, 36.0])?;
    /// // L Lᵀ x = b
    /// ctx.trsm(Side::Left, 1.0, l, &mut b)?;
    /// ctx.trsm(Side::Left, 1.0, l.t(), &mut b)?;
    /// assert_eq!(b.to_vec()?, [1.0, 2.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trsm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: TriangularView<'a, T>,
        b: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        self.trsm_batched(side, alpha, a, b.into().into_batch())
    }

    /// [`trsm`](Self::trsm) for each matrix of `b`. A single matrix `a` is used for all of them.
    ///
    /// ```
    /// use kilnblas::{Batch, Context, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Batch::from_slice(&ctx, [2, 2, 2], &[2.0_f32, 0.0, 3.0, 4.0, 1.0, 0.0, 1.0, 1.0])?;
    /// let mut b = Batch::from_slice(&ctx, [2, 2, 1], &[2.0, 11.0, 3.0, 7.0])?;
    /// ctx.trsm_batched(Side::Left, 1.0, a.view().triangular_batched(Triangle::Lower)?, &mut b)?;
    /// assert_eq!(b.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trsm_batched<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: impl Into<TriangularBatch<'a, T>>,
        b: impl Into<ViewMut<'a, T, 3>>,
    ) -> Result<()> {
        self.apply_triangle(Action::Solve, side, alpha, a.into(), b.into())
    }

    fn apply_triangle<T: BlasElement>(
        &self,
        action: Action,
        side: Side,
        alpha: T,
        a: TriangularBatch<'_, T>,
        b: ViewMut<'_, T, 3>,
    ) -> Result<()> {
        let (mut call, unit_diagonal) = (Call::new(self), a.stored.first.unit_diagonal);
        let a = call.half_matrix("a", a.stored, b.shape()[0])?;
        let (a, [b]) = side.on_left(a, [call.operand("b", b)?])?;
        let problem =
            TriangleProblem { element: T::TYPE, action, alpha: alpha.widen(), a, unit_diagonal, b };
        call.run_lowered(|planner| planner.apply_triangle(&problem))
    }
}
