//! Products of banded, symmetric and Hermitian matrices with a vector.

use crate::array::structure::{BandedView, Stored, SymmetricView};
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::Result;
use crate::kernels::level2::{Form, MatrixVector};
use crate::ops::call::Call;

/// Level 2, products with a structured matrix. With `beta = 0`, y is not read; with `alpha = 0`,
/// A and x are not.
impl Context {
    /// `y = alpha A x + beta y` for a band matrix.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// // The diagonals of [[2, 1, 0], [-1, 2, 1], [0, -1, 2]], the highest first.
    /// let diagonals = [f32::NAN, 1.0, 1.0, 2.0, 2.0, 2.0, -1.0, -1.0, f32::NAN];
    /// let diagonals = Matrix::from_slice(&ctx, [3, 3], &diagonals)?;
    /// let x = Vector::from_slice(&ctx, [3], &[1.0, 2.0, 3.0])?;
    /// let mut y = Vector::zeros(&ctx, [3])?;
    /// ctx.gbmv(1.0, diagonals.view().banded(3, 1, 1)?, &x, 0.0, &mut y)?;
    /// assert_eq!(y.to_vec()?, [4.0, 6.0, 4.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn gbmv<'a, T: BlasElement>(
        &self,
        alpha: T,
        a: BandedView<'a, T>,
        x: impl Into<View<'a, T, 1>>,
        beta: T,
        y: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        self.structured_product(Form::General, alpha, a.stored, x.into(), beta, y.into())
    }

    /// `y = alpha A x + beta y` for a symmetric or Hermitian matrix in any storage.
    ///
    /// ```
    /// use kilnblas::{Context, Triangle, Vector};
    ///
    /// let ctx = Context::new()?;
    /// // [[1, 2], [2, 3]]
    /// let packed = Vector::from_slice(&ctx, [3], &[1.0_f32, 2.0, 3.0])?;
    /// let x = Vector::from_slice(&ctx, [2], &[1.0, 10.0])?;
    /// let mut y = Vector::zeros(&ctx, [2])?;
    /// ctx.symv(1.0, packed.view().symmetric_packed(Triangle::Upper)?, &x, 0.0, &mut y)?;
    /// assert_eq!(y.to_vec()?, [21.0, 32.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    ///
    /// The view must say which triangle counts:
    ///
    /// ```compile_fail
    /// # use kilnblas::{Context, Matrix, Vector};
    /// # let ctx = Context::new()?;
    /// # let (x, mut y) = (Vector::zeros(&ctx, [2])?, Vector::zeros(&ctx, [2])?);
    /// let a = Matrix::<f32>::zeros(&ctx, [2, 2])?;
    /// ctx.symv(1.0, a.view(), &x, 0.0, &mut y)?;
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "hemv", alias = "sbmv", alias = "hbmv", alias = "spmv", alias = "hpmv")]
    pub fn symv<'a, T: BlasElement, S>(
        &self,
        alpha: T,
        a: SymmetricView<'a, T, S>,
        x: impl Into<View<'a, T, 1>>,
        beta: T,
        y: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        let form = if a.is_hermitian() { Form::Hermitian } else { Form::Symmetric };
        self.structured_product(form, alpha, a.stored, x.into(), beta, y.into())
    }

    fn structured_product<T: BlasElement>(
        &self,
        form: Form,
        alpha: T,
        a: Stored,
        x: View<T, 1>,
        beta: T,
        y: ViewMut<T, 1>,
    ) -> Result<()> {
        let (mut call, shape) = (Call::new(self), a.structure.shape);
        let (x, y) = (call.along("x", x, shape, 1)?, call.along("y", y, shape, 0)?);
        let (alpha, a, beta) = (alpha.widen(), call.stored_matrix(a)?, beta.widen());
        let product = MatrixVector { element: T::TYPE, form, alpha, a, x, beta, y };
        call.run(|planner| planner.matrix_vector(&product))
    }
}
