//! swap, scal, copy and axpy.

use num_traits::One;

use super::Factor;
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::Element;
use crate::error::Result;
use crate::kernels::level1::{Map, MapOperation};
use crate::ops::call::Call;

/// Level 1, element by element. These take arrays of one shape with up to three axes.
impl Context {
    /// `(x, y) = (y, x)`.
    pub fn swap<'a, T: Element, const N: usize>(
        &self,
        x: impl Into<ViewMut<'a, T, N>>,
        y: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (x, y) = (call.alike("x", x.into())?, call.alike("y", y.into())?);
        let map = Map { operation: MapOperation::Swap, y, ..Map::copy(T::TYPE, x, x) };
        call.run(|planner| planner.map(&map))
    }

    /// `x = alpha x`. As in reference BLAS it always multiplies, so NaN survives `alpha = 0`.
    ///
    /// ```
    /// use kilnblas::{Complex32, Context, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let mut x = Vector::from_slice(&ctx, [1], &[Complex32::new(1.0, 2.0)])?;
    /// ctx.scal(2.0, &mut x)?;
    /// ctx.scal(Complex32::I, &mut x)?;
    /// assert_eq!(x.to_vec()?, [Complex32::new(-4.0, 2.0)]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "csscal", alias = "zdscal")]
    pub fn scal<'a, T: Element, const N: usize>(
        &self,
        alpha: impl Into<Factor<'a, T::Scalar>>,
        x: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (alpha, x) = (call.factor("alpha", alpha.into())?, call.operand("x", x.into())?);
        let map = Map { operation: MapOperation::Scale, alpha, ..Map::copy(T::TYPE, x, x) };
        call.run(|planner| planner.map(&map))
    }

    /// `y = x`.
    pub fn copy<'a, T: Element, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        y: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let map = Map::copy(T::TYPE, call.alike("x", x.into())?, call.alike("y", y.into())?);
        call.run(|planner| planner.map(&map))
    }

    /// `y = alpha x + y`. With `alpha = 0`, x is not read.
    ///
    /// ```
    /// use kilnblas::{Context, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let x = Vector::from_slice(&ctx, [3], &[1.0_f32, 2.0, 3.0])?;
    /// let mut y = Vector::from_slice(&ctx, [3], &[10.0, 20.0, 30.0])?;
    /// ctx.axpy(1.0, x.view().step(0, -1)?, &mut y)?;
    /// assert_eq!(y.to_vec()?, [13.0, 22.0, 31.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    ///
    /// Types never mix silently; see [`convert`](Self::convert).
    ///
    /// ```compile_fail
    /// # use kilnblas::{Context, Vector};
    /// # let ctx = Context::new()?;
    /// let x = Vector::<f32>::zeros(&ctx, [3])?;
    /// let mut y = Vector::<f64>::zeros(&ctx, [3])?;
    /// ctx.axpy(1.0, &x, &mut y)?;
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn axpy<'a, T: Element, const N: usize>(
        &self,
        alpha: impl Into<Factor<'a, T::Scalar>>,
        x: impl Into<View<'a, T, N>>,
        y: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        self.axpby(alpha, x, T::Scalar::one(), y)
    }
}
