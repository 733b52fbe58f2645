//! Cholesky's factorization.

use super::common::common_methods;
use super::factored::Factored;
use super::in_place::InPlace;
use crate::array::{DeviceArray, View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::Result;
use crate::kernels::solvers::{Form, Method};
use crate::problem::{Precision, Triangle};

/// `A = L Lᴴ` or `A = Uᴴ U`, for a matrix or with three axes a batch. Made by
/// [`Context::cholesky`].
///
/// The factor takes the place of its triangle of A.
#[derive(Debug)]
pub struct Cholesky<'a, T, const N: usize = 2>(Factored<'a, T, N>);

/// Solvers, Cholesky.
impl Context {
    /// Factors a Hermitian positive definite matrix in place, and waits for the status. Only one
    /// `triangle` is read or written, and imaginary parts on the diagonal are taken as zero.
    ///
    /// A pivot that is not positive is
    /// [`Error::NotPositiveDefinite`](crate::Error::NotPositiveDefinite), and the triangle is then
    /// partly factored.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[4.0_f32, 2.0, 2.0, 10.0])?;
    /// let cholesky = ctx.cholesky(a, Triangle::Lower)?;
    /// assert_eq!(cholesky.factor()?.to_vec()?, [2.0, 0.0, 1.0, 3.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "potrf", alias = "posv", alias = "potrs", alias = "potri", alias = "pocon")]
    pub fn cholesky<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
        triangle: Triangle,
    ) -> Result<Cholesky<'a, T, N>> {
        let cholesky = self.cholesky_unchecked(a, triangle)?;
        cholesky.check().map(|()| cholesky)
    }

    /// [`cholesky`](Self::cholesky) without waiting. Results for a matrix whose status is not 0
    /// mean nothing, and the other matrices of a batch are not affected.
    pub fn cholesky_unchecked<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
        triangle: Triangle,
    ) -> Result<Cholesky<'a, T, N>> {
        Factored::new(self, Method::Cholesky, a.into(), triangle, Precision::Ieee).map(Cholesky)
    }
}

common_methods!(Cholesky);

impl<'a, T: BlasElement, const N: usize> Cholesky<'a, T, N> {
    /// A factor that was computed elsewhere, unchecked. Its status tells of a zero on its diagonal.
    pub fn from_parts(factor: impl Into<InPlace<'a, T, N>>, triangle: Triangle) -> Result<Self> {
        Factored::from_parts::<T>(Method::Cholesky, factor.into(), triangle, ("factor", &[]))
            .map(Self)
    }

    /// L or U as a new array, with zeros in the other triangle.
    pub fn factor(&self) -> Result<DeviceArray<T, N>> {
        self.0.part(self.0.triangle, false)
    }
}

impl<T: BlasElement> Cholesky<'_, T, 2> {
    /// [`rcond`](Self::rcond), given `‖A‖₁`. It takes half the time.
    pub fn rcond_from_norm(&self, norm: T::Real) -> Result<T::Real> {
        Ok(self.0.rconds(Form::PLAIN, Some(norm))?[0])
    }
}
