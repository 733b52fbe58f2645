//! The list of product families, and the choice of one for a product.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::main_loop::{MainLoop, demand};
use super::{direct, gemv, nvidia, packed, plain, tiled, units};
use crate::capabilities::{Device, MatrixInstructions};
use crate::element::ElementType;
use crate::problem::GemmProblem;

/// A family with its parameters. The names are those of the tuning file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "snake_case")]
pub enum Family {
    Plain(plain::Parameters),
    Packed(packed::Parameters),
    Tiled(tiled::Parameters),
    Direct(direct::Parameters),
    Gemv(gemv::Parameters),
    Mma(nvidia::MmaParameters),
    MmaDirect(nvidia::mma_direct::Parameters),
    Wgmma(nvidia::WgmmaParameters),
    Xmx(units::Parameters),
    Wmma(units::Parameters),
    Mfma(units::Parameters),
}

/// How to compute one product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub family: Family,
    /// Into how many runs k is cut, at most, for separate work-groups.
    pub splits: usize,
    /// Whether to align the operands in scratch even if the family can do without.
    pub repack: bool,
}

impl From<Family> for Choice {
    fn from(family: Family) -> Self {
        Self { family, splits: 1, repack: false }
    }
}

impl Family {
    pub const PLAIN: Self = Self::Plain(plain::Parameters {});
    pub const GEMV: Self = Self::Gemv(gemv::Parameters {});

    pub(super) fn main_loop(&self) -> &dyn MainLoop {
        match self {
            Self::Plain(parameters) => parameters,
            Self::Packed(parameters) => parameters,
            Self::Tiled(parameters) => parameters,
            Self::Direct(parameters) => parameters,
            Self::Gemv(parameters) => parameters,
            Self::Mma(parameters) => parameters,
            Self::MmaDirect(parameters) => parameters,
            Self::Wgmma(parameters) => parameters,
            Self::Xmx(parameters) | Self::Wmma(parameters) | Self::Mfma(parameters) => parameters,
        }
    }

    /// The family's name in the tuning file.
    pub fn name(&self) -> String {
        let table = toml::Table::try_from(self).unwrap_or_default();
        table.get("family").and_then(toml::Value::as_str).unwrap_or_default().to_owned()
    }

    /// Why these parameters cannot run on a device, if they cannot.
    pub fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        demand(device.supports(arithmetic.element), "the device has no f64")?;
        demand(
            self.instructions().is_none_or(|needed| device.matrix_instructions == Some(needed)),
            "the device or its driver does not offer those matrix units",
        )?;
        self.main_loop().check(device, arithmetic)
    }

    /// The rows and columns of C that are computed as one unit.
    pub fn tile(&self, device: &Device, element: ElementType) -> [usize; 2] {
        self.main_loop().tile(device, element)
    }

    /// Which of [`GemmProblem::factors`] are copied first. `wanted` is [`Choice::repack`].
    pub fn repacks(&self, problem: &GemmProblem, wanted: bool) -> [bool; 2] {
        self.main_loop().repacking(problem, wanted).map(|repack| repack.is_some())
    }

    /// Whether so many parts of a split k need no second launch.
    pub fn joins(&self, problem: &GemmProblem, splits: usize) -> bool {
        self.main_loop().joins(problem, splits)
    }

    /// Whether it is written for one vendor's hardware.
    pub fn is_vendor_specific(&self) -> bool {
        matches!(self, Self::Mma(_) | Self::MmaDirect(_) | Self::Wgmma(_))
            || self.instructions().is_some()
    }

    /// Whether it runs on matrix units in whatever precision a product permits.
    pub fn follows_precision(&self) -> bool {
        self.is_vendor_specific() && !matches!(self, Self::MmaDirect(_))
    }

    fn instructions(&self) -> Option<MatrixInstructions> {
        match self {
            Self::Xmx(_) => Some(MatrixInstructions::Xmx),
            Self::Wmma(_) => Some(MatrixInstructions::Wmma),
            Self::Mfma(_) => Some(MatrixInstructions::Mfma),
            _ => None,
        }
    }
}

/// As an inline table of the tuning file.
impl Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.serialize(toml::ser::ValueSerializer::new(&mut text)).map_err(|_| fmt::Error)?;
        formatter.pad(&text)
    }
}
