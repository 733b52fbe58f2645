//! The contract that every product family meets.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::repack::Repack;
use super::{Spec, gemv, nvidia, packed, plain, tiled};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Plan};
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
            (_, Ok(precision)) => Ok(Self { element: ElementType::F32, precision }),
            _ => Err(format!(
                "unknown type {text:?}: use f16, bf16, f32, tf32, split, f64, c32 or c64"
            )),
        }
    }
}

/// A family with its parameters. The names are those of the tuning file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "family", rename_all = "snake_case")]
pub enum Family {
    Plain(plain::Parameters),
    Packed(packed::Parameters),
    Tiled(tiled::Parameters),
    Gemv(gemv::Parameters),
    Mma(nvidia::MmaParameters),
    Wgmma(nvidia::WgmmaParameters),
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

/// One launch's worth of a product: what `PRODUCT_PARAMETERS` describes.
pub(super) struct Job<'a> {
    pub device: &'a Device,
    /// Its C has `splits` matrices for each matrix of A and B.
    pub problem: &'a GemmProblem,
    pub splits: usize,
    pub split_depth: usize,
}

impl Job<'_> {
    /// A launch with `PRODUCT_PARAMETERS` set.
    pub fn launch(&self, spec: Spec, groups: usize, group_size: usize) -> Launch {
        Launch::new(spec, groups, group_size)
            .operand(&self.problem.a)
            .operand(&self.problem.b)
            .value(self.splits as i32)
            .value(self.split_depth as i64)
            .output(self.problem)
    }

    /// The work-groups of a kernel that uses `cl/gemm/tile_order.cl`, if it can count them.
    pub fn tiles(&self, tile_m: usize, tile_n: usize) -> Option<usize> {
        let problem = self.problem;
        let (m, n, k) = (problem.m(), problem.n(), problem.k());
        let tiles = problem.batch() * m.div_ceil(tile_m) * n.div_ceil(tile_n);
        (k > 0 && m.max(n).max(k).max(tiles) < 1 << 30).then_some(tiles)
    }
}

/// A main loop. It reads only the elements of A and B, writes only those of C, gives the same bits
/// on every run, and leaves everything after the sum to `cl/gemm/epilogue.cl`.
pub(super) trait MainLoop {
    /// Why these parameters cannot run on a device, if they cannot.
    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String>;

    /// The rows and columns of C that are computed as one unit.
    fn tile(&self, device: &Device, element: ElementType) -> [usize; 2];

    /// How each of [`GemmProblem::factors`] is to be copied first. `wanted` is [`Choice::repack`].
    fn repacking(&self, _problem: &GemmProblem, _wanted: bool) -> [Option<Repack>; 2] {
        [None; 2]
    }

    /// The launch for a job whose operands are repacked, or `None` if the family refuses it.
    fn launch(&self, plan: &mut Plan, job: &Job<'_>) -> Option<Launch>;
}

impl Family {
    pub const PLAIN: Self = Self::Plain(plain::Parameters {});
    pub const GEMV: Self = Self::Gemv(gemv::Parameters {});

    pub(super) fn main_loop(&self) -> &dyn MainLoop {
        match self {
            Self::Plain(parameters) => parameters,
            Self::Packed(parameters) => parameters,
            Self::Tiled(parameters) => parameters,
            Self::Gemv(parameters) => parameters,
            Self::Mma(parameters) => parameters,
            Self::Wgmma(parameters) => parameters,
        }
    }

    /// Why these parameters cannot run on a device, if they cannot.
    pub fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        demand(device.supports(arithmetic.element), "the device has no f64")?;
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

    /// Whether it is written for one vendor's hardware.
    pub fn is_vendor_specific(&self) -> bool {
        matches!(self, Self::Mma(_) | Self::Wgmma(_))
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

pub(super) fn demand(holds: bool, complaint: impl Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.to_string()) }
}

pub(super) fn demand_power_of_two(
    name: &str,
    value: usize,
    least: usize,
    most: usize,
) -> Result<(), String> {
    let holds = value.is_power_of_two() && (least..=most).contains(&value);
    demand(
        holds,
        format_args!("{name} is {value}; it must be a power of two from {least} to {most}"),
    )
}

/// The work-group size of kernels that leave it to the device: a power of two, and 1 on a CPU.
pub(super) fn plain_group_size(device: &Device) -> usize {
    if device.is_cpu() { 1 } else { 1 << device.max_work_group.min(256).ilog2() }
}

/// Work-groups for a kernel that loops over `units` of work. PoCL compiles a kernel again for a
/// grid wider than 65535.
pub(super) fn looping_groups(device: &Device, units: usize) -> usize {
    units.min((device.compute_units * 32).min(1 << 15))
}
