//! The choices that callers make about a product.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::error::Error;

/// How a matrix product may be computed. Only [`Emulated`](Self::Emulated) affects other types
/// than `f32`.
///
/// A mode is a permission: where the device has no matrix units for it, or they would be
/// slower, the product is computed as with [`Ieee`](Self::Ieee).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Precision {
    /// IEEE arithmetic, in the type itself or a wider one.
    #[default]
    Ieee,
    /// Operands are rounded to 11 significant bits. The relative error is about 3e-4.
    Tf32,
    /// Each operand is split into two TF32 parts, which keeps single-precision accuracy.
    Split,
    /// The accuracy of `f32`, `f64` or their complex forms, from products of narrower numbers.
    /// Data that this would serve worse than IEEE arithmetic is found on the device, and gets that.
    Emulated,
}

impl Display for Precision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Ieee => "ieee",
            Self::Tf32 => "tf32",
            Self::Split => "split",
            Self::Emulated => "emulated",
        })
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "ieee" => Ok(Self::Ieee),
            "tf32" => Ok(Self::Tf32),
            "split" => Ok(Self::Split),
            "emulated" => Ok(Self::Emulated),
            _ => Err(Error::setting("precision", text, "ieee, tf32, split or emulated")),
        }
    }
}

/// A function applied to each element of a real product before it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activation {
    /// `max(x, 0)`. NaN stays NaN.
    Relu,
    /// `x Φ(x)`, with the exact normal distribution Φ rather than the tanh approximation.
    Gelu,
    /// `x / (1 + exp(-x))`, also called swish.
    Silu,
    /// GELU's approximation `x (1 + tanh(√(2/π) (x + 0.044715 x³))) / 2`.
    GeluTanh,
}

/// One half of a matrix, with its diagonal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// On and below the diagonal.
    Lower,
    /// On and above the diagonal.
    Upper,
}

impl Triangle {
    /// The same elements, seen in the transposed matrix.
    pub(crate) fn transposed(self) -> Self {
        match self {
            Self::Lower => Self::Upper,
            Self::Upper => Self::Lower,
        }
    }
}
