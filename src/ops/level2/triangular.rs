//! Triangular products and solves.

use crate::array::ViewMut;
use crate::array::structure::TriangularView;
use crate::array::structured_batch::TriangularBatch;
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level2::Triangular;
use crate::kernels::level3::{Action, TriangleProblem};
use crate::ops::call::Call;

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

    /// `x[i] = A[i]⁻¹ x[i]`, where row `i` of `x` is the `i`-th vector. A single matrix `a` is used
    /// for every system.
    ///
    /// ```
    /// use kilnblas::{Batch, Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Batch::from_slice(&ctx, [2, 2, 2], &[2.0_f32, 0.0, 3.0, 4.0, 1.0, 0.0, 1.0, 1.0])?;
    /// let mut x = Matrix::from_slice(&ctx, [2, 2], &[2.0, 11.0, 3.0, 7.0])?;
    /// ctx.trsv_batched(a.view().triangular_batched(Triangle::Lower)?, &mut x)?;
    /// assert_eq!(x.to_vec()?, [1.0, 2.0, 3.0, 4.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trsv_batched<'a, T: BlasElement>(
        &self,
        a: impl Into<TriangularBatch<'a, T>>,
        x: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        let (mut call, a, x) = (Call::new(self), a.into(), x.into());
        let ([count, given], [_, order, _]) = (x.shape(), a.shape());
        if given != order {
            let reason = format!("a is {order}x{order}, so it needs {order} elements, not {given}");
            return Err(Error::invalid("x", reason));
        }
        let problem = TriangleProblem {
            element: T::TYPE,
            action: Action::Solve,
            alpha: 1.0.into(),
            a: call.half_matrix("a", a.stored, count)?,
            unit_diagonal: a.stored.first.unit_diagonal,
            b: call.operand("x", ViewMut::<T, 3>::new(x.storage, x.layout.as_columns()))?,
        };
        call.run(|planner| planner.apply_triangle(&problem))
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
        a: call.stored_matrix(a.stored)?,
        triangle: a.stored.triangle,
        unit_diagonal: a.stored.unit_diagonal,
    })
}
