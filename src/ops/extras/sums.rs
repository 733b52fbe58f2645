//! Sums and extremes.

use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, RealElement};
use crate::error::{Error, Result};
use crate::kernels::level1::Reduction;
use crate::ops::call::Call;

/// Beyond BLAS, reductions. They give the same bits on every run. Those that return a number wait
/// for it, and take arrays with up to three axes.
impl Context {
    /// `sums[i] = Σⱼ A[i, j]`.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, -4.0])?;
    /// let mut sums = Vector::zeros(&ctx, [2])?;
    /// ctx.row_sums(&a, &mut sums)?;
    /// assert_eq!(sums.to_vec()?, [3.0, -1.0]);
    /// assert_eq!([ctx.sum(&a)?, ctx.min(&a)?, ctx.max(&a)?], [2.0, -4.0, 3.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn row_sums<'a, T: BlasElement>(
        &self,
        a: impl Into<View<'a, T, 2>>,
        sums: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        self.sums_along(0, a.into(), sums.into())
    }

    /// `sums[j] = Σᵢ A[i, j]`.
    pub fn column_sums<'a, T: BlasElement>(
        &self,
        a: impl Into<View<'a, T, 2>>,
        sums: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        self.sums_along(1, a.into(), sums.into())
    }

    /// `Σ x[i]`.
    pub fn sum<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
    ) -> Result<T> {
        self.fetched(|result| self.reduce(Reduction::Sum, x.into(), result))
    }

    /// `result = Σ x[i]`: [`sum`](Self::sum) without waiting.
    pub fn sum_into<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        result: impl Into<ViewMut<'a, T, 0>>,
    ) -> Result<()> {
        self.reduce(Reduction::Sum, x.into(), result.into())
    }

    /// The smallest `x[i]`, or NaN if there is one. An empty x is an error.
    pub fn min<'a, T: RealElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
    ) -> Result<T> {
        self.fetched(|result| self.extreme(Reduction::Minimum, x.into(), result))
    }

    /// `result = min x[i]`: [`min`](Self::min) without waiting.
    pub fn min_into<'a, T: RealElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        result: impl Into<ViewMut<'a, T, 0>>,
    ) -> Result<()> {
        self.extreme(Reduction::Minimum, x.into(), result.into())
    }

    /// The largest `x[i]`, or NaN if there is one. An empty x is an error.
    ///
    /// Complex numbers have no order:
    ///
    /// ```compile_fail
    /// # use kilnblas::{Complex32, Context, Vector};
    /// # let ctx = Context::new()?;
    /// ctx.max(&Vector::<Complex32>::zeros(&ctx, [2])?)?;
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn max<'a, T: RealElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
    ) -> Result<T> {
        self.fetched(|result| self.extreme(Reduction::Maximum, x.into(), result))
    }

    /// `result = max x[i]`: [`max`](Self::max) without waiting.
    pub fn max_into<'a, T: RealElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        result: impl Into<ViewMut<'a, T, 0>>,
    ) -> Result<()> {
        self.extreme(Reduction::Maximum, x.into(), result.into())
    }

    fn extreme<T: RealElement, const N: usize>(
        &self,
        reduction: Reduction,
        x: View<T, N>,
        result: ViewMut<T, 0>,
    ) -> Result<()> {
        if x.layout.is_empty() {
            let reason =
                format!("its shape is {:?}, so it has no least or greatest element", x.shape());
            return Err(Error::invalid("x", reason));
        }
        self.reduce(reduction, x, result)
    }

    /// One sum for each index along `axis`.
    fn sums_along<T: BlasElement>(
        &self,
        axis: usize,
        a: View<T, 2>,
        sums: ViewMut<T, 1>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let sums = call.along("sums", sums, a.shape(), axis)?;
        let rows = call.operand("a", if axis == 0 { a } else { a.t() })?;
        call.run(|planner| planner.row_sums(T::TYPE, rows, sums))
    }
}
