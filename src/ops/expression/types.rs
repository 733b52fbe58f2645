//! Which types expressions have. Users reach these traits through `Element` and its subtraits.

use num_complex::Complex64;

use crate::element::sealed::Widen;
use crate::element::{BlasElement, Element, RealElement, Storable};
use crate::kernels::expression::Kind;

/// `f32`, `f64`, their complex types, `i32` or `bool`.
pub trait Value: Copy {
    const KIND: Kind;
}

/// A value that has arithmetic.
#[diagnostic::on_unimplemented(
    message = "expressions have no arithmetic in `{Self}`",
    note = "they compute in f32, f64, Complex32, Complex64 and i32, and read half types as f32"
)]
pub trait Numeric: Value {
    /// Exactly.
    fn to_complex(self) -> Complex64;
}

/// A number that can be compared.
#[diagnostic::on_unimplemented(message = "`{Self}` has no order; f32, f64 and i32 have")]
pub trait Ordered: Numeric {}

/// What an array holds.
pub trait Held: Storable {
    /// What it is computed with as.
    type Value: Numeric;
    const KIND: Kind;
    fn to_value(self) -> Self::Value;
}

impl<T: BlasElement> Value for T {
    const KIND: Kind = Kind::Number(T::TYPE);
}

impl Value for i32 {
    const KIND: Kind = Kind::Integer;
}

impl Value for bool {
    const KIND: Kind = Kind::Truth;
}

impl<T: BlasElement> Numeric for T {
    fn to_complex(self) -> Complex64 {
        self.widen()
    }
}

impl Numeric for i32 {
    fn to_complex(self) -> Complex64 {
        f64::from(self).into()
    }
}

impl<T: RealElement> Ordered for T {}
impl Ordered for i32 {}

impl<T: Element> Held for T {
    type Value = T::Scalar;
    const KIND: Kind = Kind::Number(T::TYPE);

    fn to_value(self) -> T::Scalar {
        T::Scalar::narrow(self.widen())
    }
}

impl Held for i32 {
    type Value = Self;
    const KIND: Kind = Kind::Integer;

    fn to_value(self) -> Self {
        self
    }
}
