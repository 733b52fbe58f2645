//! Triangular products and solves.

use crate::array::ViewMut;
use crate::array::structure::TriangularView;
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::Result;
use crate::kernels::level2::Triangular;
use crate::ops::level1::Call;

/// Level 2, triangular matrices in any storage.
impl Context {
    /// `x = A x`.
    #[doc(alias = "tbmv", alias = "tpmv")]
    pub fn trmv<'a, T: BlasElement, S>(
        &self,
        a: TriangularView<'a, T, S>,
        x: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let problem = triangular(&mut call, a, x.into())?;
        call.run(|planner| planner.triangular_product(&problem))
    }

    /// `x = A⁻¹ x`, by substitution. As in BLAS, a zero on the diagonal is not an error: it gives
    /// infinities or NaN.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[2.0_f32, f32::NAN, 3.0, 4.0])?;
    /// let lower = a.view().triangular(Triangle::Lower)?;
    /// let mut x = Vector::from_slice(&ctx, [2], &[1.0, 2.0])?;
    /// ctx.trmv(lower.t(), &mut x)?;
    /// assert_eq!(x.to_vec()?, [8.0, 8.0]);
    /// ctx.trsv(lower.t(), &mut x)?;
    /// assert_eq!(x.to_vec()?, [1.0, 2.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "tbsv", alias = "tpsv")]
    pub fn trsv<'a, T: BlasElement, S>(
        &self,
        a: TriangularView<'a, T, S>,
        x: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let problem = triangular(&mut call, a, x.into())?;
        call.run(|planner| planner.triangular_solve(&problem))
    }
}

fn triangular<'a, T: BlasElement, S>(
    call: &mut Call<'a>,
    a: TriangularView<'a, T, S>,
    x: ViewMut<'a, T, 1>,
) -> Result<Triangular> {
    Ok(Triangular {
        element: T::TYPE,
        x: call.along("x", x, a.shape(), 1)?,
        a: call.lines(a.stored)?,
        triangle: a.triangle(),
        unit_diagonal: a.has_unit_diagonal(),
    })
}
