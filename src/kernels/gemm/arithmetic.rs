//! The kinds of arithmetic that a family may offer.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::capabilities::Device;
use crate::element::ElementType;
use crate::problem::{GemmProblem, Precision};

/// What is multiplied: an input type, and for f32 how precisely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Arithmetic {
    pub element: ElementType,
    pub precision: Precision,
}

impl Arithmetic {
    pub fn of(problem: &GemmProblem) -> Self {
        Self { element: problem.input, precision: problem.precision }
    }

    pub fn ieee(element: ElementType) -> Self {
        Self { element, precision: Precision::Ieee }
    }

    /// Every kind that a device can be asked for.
    pub fn all_on(device: &Device) -> impl Iterator<Item = Self> {
        let lowered = [Precision::Tf32, Precision::Split]
            .map(|precision| Self { element: ElementType::F32, precision });
        let all = ElementType::ALL.iter().copied().map(Self::ieee).chain(lowered);
        all.filter(|arithmetic| device.supports(arithmetic.element))
    }
}

impl Display for Arithmetic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.precision {
            Precision::Ieee => self.element.fmt(formatter),
            precision => precision.fmt(formatter),
        }
    }
}

impl From<Arithmetic> for String {
    fn from(arithmetic: Arithmetic) -> Self {
        arithmetic.to_string()
    }
}

impl TryFrom<String> for Arithmetic {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match (ElementType::from_str(&text), Precision::from_str(&text)) {
            (Ok(element), _) => Ok(Self::ieee(element)),
            (_, Ok(precision)) if precision != Precision::Emulated => {
                Ok(Self { element: ElementType::F32, precision })
            }
            _ => Err(format!(
                "unknown type {text:?}: use f16, bf16, f32, tf32, split, f64, c32 or c64"
            )),
        }
    }
}
