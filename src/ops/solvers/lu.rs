//! LU with partial pivoting.

use super::common::common_methods;
use super::factored::Factored;
use super::in_place::InPlace;
use crate::array::{DeviceArray, View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::solvers::{Form, Method};
use crate::problem::{Precision, Triangle};

/// `P A = L U`, for a matrix or with three axes a batch. Made by [`Context::lu`].
///
/// The storage is LAPACK's: L lies below the diagonal, without its ones, and U on and above it.
#[derive(Debug)]
pub struct Lu<'a, T, const N: usize = 2>(Factored<'a, T, N>);

/// A norm of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The largest sum of the absolute values in a column.
    One,
    /// The largest such sum in a row.
    Infinity,
}

/// Solvers, LU.
impl Context {
    /// Factors a matrix of any shape in place, and waits for the status. A zero pivot is
    /// [`Error::Singular`], and the matrix then holds the factors all the same.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let lu = ctx.lu(Matrix::from_slice(&ctx, [2, 2], &[0.0_f32, 2.0, 4.0, 1.0])?)?;
    /// let mut b = Vector::from_slice(&ctx, [2], &[4.0, 6.0])?;
    /// lu.solve(&mut b)?;
    /// assert_eq!((b.to_vec()?, lu.det()?), (vec![1.0, 2.0], -8.0));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "getrf", alias = "gesv", alias = "getrs", alias = "getri", alias = "gecon")]
    pub fn lu<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
    ) -> Result<Lu<'a, T, N>> {
        let lu = self.lu_unchecked(a)?;
        lu.check().map(|()| lu)
    }

    /// [`lu`](Self::lu) without waiting. Solving with a singular matrix then gives infinities or
    /// NaN, and the other matrices of a batch are not affected.
    pub fn lu_unchecked<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
    ) -> Result<Lu<'a, T, N>> {
        Factored::new(self, Method::Lu, a.into(), Triangle::Lower, Precision::Ieee).map(Lu)
    }
}

common_methods!(Lu);

impl<'a, T: BlasElement, const N: usize> Lu<'a, T, N> {
    /// Factors that were computed elsewhere, unchecked, with each matrix's pivots in turn.
    pub fn from_parts(factors: impl Into<InPlace<'a, T, N>>, pivots: &[i32]) -> Result<Self> {
        let factors = factors.into();
        let rows = factors.sizes()[1];
        if let Some(pivot) = pivots.iter().find(|&&pivot| pivot < 1 || pivot as usize > rows) {
            let reason = format!("{pivot} is not a row: there are {rows}, counted from 1");
            return Err(Error::invalid("pivots", reason));
        }
        Factored::from_parts(Method::Lu, factors, Triangle::Lower, ("pivots", pivots)).map(Self)
    }

    /// L as a new array, with as many columns as A's shorter side.
    pub fn l(&self) -> Result<DeviceArray<T, N>> {
        self.0.part(Triangle::Lower, true)
    }

    /// U as a new array, with as many rows as A's shorter side.
    pub fn u(&self) -> Result<DeviceArray<T, N>> {
        self.0.part(Triangle::Upper, false)
    }
}

impl<T: BlasElement> Lu<'_, T, 2> {
    /// LAPACK's `ipiv`: P swaps each row `i` in turn with row `pivots[i] - 1`.
    pub fn pivots(&self) -> View<'_, i32, 1> {
        self.0.record()
    }

    /// [`rcond`](Self::rcond) in either norm, given that norm of A. It takes half the time.
    pub fn rcond_from_norm(&self, kind: Norm, norm: T::Real) -> Result<T::Real> {
        let form = if kind == Norm::One { Form::PLAIN } else { Form::PLAIN.adjoint() };
        Ok(self.0.rconds(form, Some(norm))?[0])
    }
}

impl<T: BlasElement> Lu<'_, T, 3> {
    /// LAPACK's `ipiv` for each matrix, in a row of its own.
    pub fn pivots(&self) -> View<'_, i32, 2> {
        self.0.record()
    }
}
