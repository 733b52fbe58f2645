//! The number types that arrays hold.

use std::fmt::{self, Debug, Display};
use std::ops::Neg;
use std::str::FromStr;

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use crate::error::{Error, Result};

/// An [`Element`] type as a value. It prints and parses as `f16`, `bf16`, `f32`, `f64`, `c32`, `c64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ElementType {
    /// IEEE half precision, accumulated in f32.
    F16,
    /// bfloat16, accumulated in f32.
    Bf16,
    /// Single precision.
    F32,
    /// Double precision.
    F64,
    /// A pair of f32: [`Complex32`].
    C32,
    /// A pair of f64: [`Complex64`].
    C64,
}

impl ElementType {
    /// Every element type.
    pub const ALL: &[Self] = &[Self::F16, Self::Bf16, Self::F32, Self::F64, Self::C32, Self::C64];

    /// The size of one element in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    /// Whether an element has an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }

    /// The type that sums are kept in: [`Element::Scalar`].
    pub(crate) const fn scalar(self) -> Self {
        match self {
            Self::F16 | Self::Bf16 => Self::F32,
            other => other,
        }
    }

    /// [`Element::Real`].
    pub(crate) const fn real(self) -> Self {
        match self {
            Self::F64 | Self::C64 => Self::F64,
            _ => Self::F32,
        }
    }

    /// Real numbers in one element.
    pub(crate) const fn parts(self) -> usize {
        if self.is_complex() { 2 } else { 1 }
    }

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::F16 => "f16",
            Self::Bf16 => "bf16",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::C32 => "c32",
            Self::C64 => "c64",
        }
    }
}

impl Display for ElementType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for ElementType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = |element: &&Self| element.name().eq_ignore_ascii_case(text.trim());
        let found = Self::ALL.iter().find(named).copied();
        found.ok_or_else(|| Error::setting("type", text, "f16, bf16, f32, f64, c32 or c64"))
    }
}

pub(crate) mod sealed {
    use num_complex::Complex64;

    use crate::element::ElementType;

    /// Conversion to and from the widest type, which is how scalars cross type-erased layers.
    pub trait Widen: Sized {
        fn widen(self) -> Complex64;
        /// Rounds to nearest; a real type drops the imaginary part.
        fn narrow(value: Complex64) -> Self;
    }

    /// What storing a type needs to know of it.
    pub trait Stored: Widen {
        /// Its type, unless it is an integer.
        const NUMBER: Option<ElementType>;

        fn conjugated(self) -> Self {
            Self::narrow(self.widen().conj())
        }
    }
}

/// A type that arrays can hold: `f32`, `f64`, [`Complex32`], [`Complex64`], [`struct@f16`] or [`bf16`].
pub trait Element:
    sealed::Widen + bytemuck::Pod + num_traits::Num + Neg<Output = Self> + Debug + Send + Sync
{
    /// The type of alpha, beta and sums: `f32` for the half types, otherwise the type itself.
    type Scalar: BlasElement<Real = Self::Real>;
    /// The type of norms and absolute values.
    type Real: RealElement;
    /// This type as a value.
    const TYPE: ElementType;
}

/// A type that arrays can store and hand back: every [`Element`], `i32` for pivots, statuses and
/// an [`Expr`](crate::Expr)'s indices, and `i8` for [products](crate::Context::gemm_i8).
pub trait Storable: sealed::Stored + bytemuck::Pod + Debug + Send + Sync {}

impl<T: Element> Storable for T {}

impl<T: Element> sealed::Stored for T {
    const NUMBER: Option<ElementType> = Some(T::TYPE);
}

macro_rules! integer {
    ($($type:ty)*) => {$(
        impl Storable for $type {}

        impl sealed::Stored for $type {
            const NUMBER: Option<ElementType> = None;
        }

        impl sealed::Widen for $type {
            fn widen(self) -> Complex64 {
                f64::from(self).into()
            }

            fn narrow(value: Complex64) -> Self {
                value.re.round() as Self
            }
        }
    )*};
}

integer!(i32 i8);

/// One of the four precisions of BLAS: `f32`, `f64`, [`Complex32`] or [`Complex64`].
pub trait BlasElement: Element<Scalar = Self> {}

/// `f32` or `f64`.
pub trait RealElement: BlasElement<Real = Self> + PartialOrd {}

/// A type that a product of `T` can be written as: `T` itself, or `f32` for the half types.
pub trait OutputOf<T: Element>: Element {}

impl<T: Element> OutputOf<T> for T {}
impl OutputOf<f16> for f32 {}
impl OutputOf<bf16> for f32 {}

macro_rules! element {
    ($type:ty, $tag:ident, $scalar:ty, $real:ty, $widen:expr, $narrow:expr) => {
        impl Element for $type {
            type Scalar = $scalar;
            type Real = $real;
            const TYPE: ElementType = ElementType::$tag;
        }

        impl sealed::Widen for $type {
            #[inline]
            fn widen(self) -> Complex64 {
                $widen(self)
            }

            #[inline]
            fn narrow(value: Complex64) -> Self {
                $narrow(value)
            }
        }
    };
}

element!(f16, F16, f32, f32, |x: f16| x.to_f64().into(), |z: Complex64| f16::from_f64(z.re));
element!(bf16, Bf16, f32, f32, |x: bf16| x.to_f64().into(), |z: Complex64| bf16::from_f64(z.re));
element!(f32, F32, f32, f32, |x: f32| f64::from(x).into(), |z: Complex64| z.re as f32);
element!(f64, F64, f64, f64, Complex64::from, |z: Complex64| z.re);
element!(Complex32, C32, Complex32, f32, widen_complex, narrow_complex);
element!(Complex64, C64, Complex64, f64, |z| z, |z| z);

#[inline]
fn widen_complex(z: Complex32) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

#[inline]
fn narrow_complex(z: Complex64) -> Complex32 {
    Complex32::new(z.re as f32, z.im as f32)
}

impl BlasElement for f32 {}
impl BlasElement for f64 {}
impl BlasElement for Complex32 {}
impl BlasElement for Complex64 {}
impl RealElement for f32 {}
impl RealElement for f64 {}

/// Host memory, or an error where `vec!` would end the process.
pub(crate) fn zeroed_vec<T: Storable>(length: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| {
        let element = T::NUMBER.map_or(std::any::type_name::<T>(), ElementType::name);
        Error::too_large(format!(
            "{length} {element} elements do not fit in host memory; split them"
        ))
    })
}

/// Evaluates `$body` with `$T` standing for the Rust type of an [`ElementType`].
macro_rules! with_element {
    ($element:expr, $T:ident => $body:expr) => {
        match $element {
            $crate::element::ElementType::F16 => {
                type $T = half::f16;
                $body
            }
            $crate::element::ElementType::Bf16 => {
                type $T = half::bf16;
                $body
            }
            $crate::element::ElementType::F32 => {
                type $T = f32;
                $body
            }
            $crate::element::ElementType::F64 => {
                type $T = f64;
                $body
            }
            $crate::element::ElementType::C32 => {
                type $T = num_complex::Complex32;
                $body
            }
            $crate::element::ElementType::C64 => {
                type $T = num_complex::Complex64;
                $body
            }
        }
    };
}
pub(crate) use with_element;
