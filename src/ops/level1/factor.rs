//! Scalars that may still be on the device.

use std::ops::{Mul, Neg};

use num_complex::{Complex32, Complex64};

use crate::array::{DeviceArray, Storage, View};
use crate::element::{BlasElement, ElementType};
use crate::error::Result;
use crate::kernels::level1::{DeviceNumber, Multiplier};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::problem::Operand;

/// The scalar of an element-wise routine: a number, one that an earlier call left on the device, or
/// a quotient of two such. It is worked out inside the routine's kernel, so nothing waits for it.
///
/// Routines take `impl Into<Factor>`, so a plain number, `&DeviceArray<T, 0>` and `View<T, 0>`
/// serve as well. A real one can scale complex elements. A factor can be negated, and multiplied
/// by a number.
///
/// ```
/// use kilnblas::{Context, DeviceArray, Factor, Vector};
///
/// let ctx = Context::new()?;
/// let u = Vector::from_slice(&ctx, [2], &[2.0_f32, 0.0])?;
/// let mut v = Vector::from_slice(&ctx, [2], &[3.0, 4.0])?;
/// let (mut uv, mut uu) = (DeviceArray::zeros(&ctx, [])?, DeviceArray::zeros(&ctx, [])?);
///
/// // Takes from v its part along u.
/// ctx.dot_into(&u, &v, &mut uv)?;
/// ctx.dot_into(&u, &u, &mut uu)?;
/// ctx.axpy(-Factor::quotient(&uv, &uu), &u, &mut v)?;
/// assert_eq!(v.to_vec()?, [0.0, 4.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Factor<'a, T> {
    constant: T,
    numerator: Option<Stored<'a>>,
    denominator: Option<Stored<'a>>,
}

/// A type whose numbers on the device can scale elements of `T`: `T` itself, or its real type.
pub trait FactorOf<T: BlasElement>: BlasElement {}

impl<T: BlasElement> FactorOf<T> for T {}
impl FactorOf<Complex32> for f32 {}
impl FactorOf<Complex64> for f64 {}

#[derive(Clone, Copy, Debug)]
struct Stored<'a> {
    storage: &'a Storage,
    layout: Layout<0>,
    element: ElementType,
}

fn stored<U: BlasElement>(view: View<'_, U, 0>) -> Option<Stored<'_>> {
    Some(Stored { storage: view.storage, layout: view.layout, element: U::TYPE })
}

impl<'a, T: BlasElement> Factor<'a, T> {
    /// `numerator / denominator`. Dividing by zero gives an infinity or NaN, as on the host.
    pub fn quotient<U: FactorOf<T>, V: FactorOf<T>>(
        numerator: impl Into<View<'a, U, 0>>,
        denominator: impl Into<View<'a, V, 0>>,
    ) -> Self {
        Self { numerator: stored(numerator.into()), ..Self::reciprocal(denominator) }
    }

    /// `1 / denominator`.
    pub fn reciprocal<U: FactorOf<T>>(denominator: impl Into<View<'a, U, 0>>) -> Self {
        Self { denominator: stored(denominator.into()), ..T::one().into() }
    }
}

impl<T: BlasElement> From<T> for Factor<'_, T> {
    fn from(constant: T) -> Self {
        Self { constant, numerator: None, denominator: None }
    }
}

impl From<f32> for Factor<'_, Complex32> {
    fn from(constant: f32) -> Self {
        Complex32::from(constant).into()
    }
}

impl From<f64> for Factor<'_, Complex64> {
    fn from(constant: f64) -> Self {
        Complex64::from(constant).into()
    }
}

impl<'a, T: BlasElement, U: FactorOf<T>> From<View<'a, U, 0>> for Factor<'a, T> {
    fn from(number: View<'a, U, 0>) -> Self {
        Self { numerator: stored(number), ..T::one().into() }
    }
}

impl<'a, T: BlasElement, U: FactorOf<T>> From<&'a DeviceArray<U, 0>> for Factor<'a, T> {
    fn from(number: &'a DeviceArray<U, 0>) -> Self {
        number.view().into()
    }
}

impl<T: BlasElement> Neg for Factor<'_, T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { constant: -self.constant, ..self }
    }
}

impl<T: BlasElement> Mul<T> for Factor<'_, T> {
    type Output = Self;

    fn mul(self, constant: T) -> Self {
        Self { constant: self.constant * constant, ..self }
    }
}

impl<'a> Call<'a> {
    pub fn factor<T: BlasElement>(
        &mut self,
        name: &'static str,
        factor: Factor<'a, T>,
    ) -> Result<Multiplier> {
        let mut place = |Stored { storage, layout, element }| {
            let slot = self.slot(name, storage)?;
            Ok(DeviceNumber { operand: Operand { slot, layout: layout.lift() }, element })
        };
        let mut placed =
            |number: Option<Stored<'a>>| -> Result<_> { number.map(&mut place).transpose() };
        Ok(Multiplier {
            constant: factor.constant.widen(),
            numerator: placed(factor.numerator)?,
            denominator: placed(factor.denominator)?,
        })
    }
}
