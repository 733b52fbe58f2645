//! Plane rotations: constructing them, and applying them.

use super::Factor;
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, RealElement};
use crate::error::{Error, Result};
use crate::kernels::level1::{Map, MapOperation};
use crate::ops::call::{Call, Placed};
use crate::problem::Operand;

/// Level 1, rotations. They are constructed on the device, so a sequence of them never waits.
impl Context {
    /// Finds the rotation with `c a + s b = r` and `c b - conj(s) a = 0`, and sets `a = r`.
    ///
    /// For real types r has the sign of the larger of a and b, and b becomes the number from which
    /// BLAS can recover c and s: s if `|a| > |b|`, else `1 / c`, or 1 if c is 0. For complex
    /// types r has the phase of a, and b is unchanged.
    ///
    /// ```
    /// use kilnblas::{Context, DeviceArray, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let mut a = Matrix::from_slice(&ctx, [2, 2], &[3.0_f32, 5.0, 4.0, 0.0])?;
    /// let (mut c, mut s) = (DeviceArray::zeros(&ctx, [])?, DeviceArray::zeros(&ctx, [])?);
    /// let (top, bottom) = a.view_mut().split_at(0, 1)?;
    /// let (pivot, x) = top.row(0)?.split_at(0, 1)?;
    /// let (below, y) = bottom.row(0)?.split_at(0, 1)?;
    /// ctx.rotg(pivot.element(0)?, below.element(0)?, &mut c, &mut s)?;
    /// ctx.rot(x, y, &c, &s)?;
    /// let rotated = a.to_vec()?;
    /// for (index, expected) in [(0, 5.0), (1, 3.0), (3, -4.0)] {
    ///     assert!((rotated[index] - expected).abs() < 1e-5);
    /// }
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn rotg<'a, T: BlasElement>(
        &self,
        a: impl Into<ViewMut<'a, T, 0>>,
        b: impl Into<ViewMut<'a, T, 0>>,
        c: impl Into<ViewMut<'a, T::Real, 0>>,
        s: impl Into<ViewMut<'a, T, 0>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let numbers = [
            call.operand("a", a.into())?,
            call.operand("b", b.into())?,
            call.operand("c", c.into())?,
            call.operand("s", s.into())?,
        ];
        call.run(|planner| planner.rotation(T::TYPE, numbers, None))
    }

    /// `(x, y) = (c x + s y, c y - conj(s) x)`.
    #[doc(alias = "csrot", alias = "zdrot")]
    pub fn rot<'a, T: BlasElement>(
        &self,
        x: impl Into<ViewMut<'a, T, 1>>,
        y: impl Into<ViewMut<'a, T, 1>>,
        c: impl Into<Factor<'a, T::Real>>,
        s: impl Into<Factor<'a, T>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (x, y) = (call.alike("x", x.into())?, call.alike("y", y.into())?);
        let (alpha, beta) = (call.factor("c", c.into())?, call.factor("s", s.into())?);
        let operation = MapOperation::Rotate;
        let map = Map { operation, alpha, beta, y, ..Map::copy(T::TYPE, x, x) };
        call.run(|planner| planner.map(&map))
    }

    /// Finds the modified rotation with `H (x1, y1) = (x1', 0)` and
    /// `Hᵀ diag(d1', d2') H = diag(d1, d2)`, and replaces d1, d2 and x1 with the new values.
    ///
    /// H goes to `param` in the form that [`rotm`](Self::rotm) reads; entries that the form implies
    /// are not written. If there is no such H, as for `d1 < 0`, then H, d1, d2 and x1 become zero.
    pub fn rotmg<'a, T: RealElement>(
        &self,
        d1: impl Into<ViewMut<'a, T, 0>>,
        d2: impl Into<ViewMut<'a, T, 0>>,
        x1: impl Into<ViewMut<'a, T, 0>>,
        y1: impl Into<View<'a, T, 0>>,
        param: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let numbers = [
            call.operand("d1", d1.into())?,
            call.operand("d2", d2.into())?,
            call.operand("x1", x1.into())?,
            call.operand("y1", y1.into())?,
        ];
        let param = parameters(&mut call, param.into())?;
        call.run(|planner| planner.rotation(T::TYPE, numbers, Some(param)))
    }

    /// `(x, y) = (h11 x + h12 y, h21 x + h22 y)`, where `param` is `[form, h11, h21, h12, h22]`.
    ///
    /// | form | entries implied, and not read |
    /// | --- | --- |
    /// | -1 | none |
    /// | 0 | `h11 = h22 = 1` |
    /// | 1 | `h21 = -1`, `h12 = 1` |
    /// | -2 | all: H is the identity |
    pub fn rotm<'a, T: RealElement>(
        &self,
        x: impl Into<ViewMut<'a, T, 1>>,
        y: impl Into<ViewMut<'a, T, 1>>,
        param: impl Into<View<'a, T, 1>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (x, y) = (call.alike("x", x.into())?, call.alike("y", y.into())?);
        let param = parameters(&mut call, param.into())?;
        let map =
            Map { operation: MapOperation::RotateModified, y, ..Map::copy(T::TYPE, x, param) };
        call.run(|planner| planner.map(&map))
    }
}

fn parameters<'a>(call: &mut Call<'a>, param: impl Placed<'a, 1>) -> Result<Operand> {
    let param = call.operand("param", param)?;
    match param.layout.len() {
        5 => Ok(param),
        given => Err(Error::invalid("param", format!("it needs 5 elements, not {given}"))),
    }
}
