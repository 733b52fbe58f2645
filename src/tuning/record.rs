//! One tuning result.

use std::fmt::{self, Display};

use serde::Deserialize;
use toml::Spanned;

use super::ShapeClass;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, Family};
use crate::problem::GemmProblem;

pub const MOST_SPLITS: usize = 4096;

/// The fastest known way to compute one class of products on one device.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub device: String,
    #[serde(rename = "type")]
    pub arithmetic: Arithmetic,
    #[serde(default = "one")]
    pub batch: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    #[serde(default)]
    pub transpose_a: bool,
    #[serde(default)]
    pub transpose_b: bool,
    /// With its place in the file, since most mistakes are made here.
    pub kernel: Spanned<Family>,
    #[serde(default = "one")]
    pub splits: usize,
    #[serde(default)]
    pub repack: bool,
}

fn one() -> usize {
    1
}

impl Record {
    pub fn choice(&self) -> Choice {
        Choice { family: *self.kernel.get_ref(), splits: self.splits, repack: self.repack }
    }

    pub fn class(&self) -> Result<ShapeClass> {
        let (sizes, transposed) =
            ([self.batch, self.m, self.n, self.k], [self.transpose_a, self.transpose_b]);
        let dense = GemmProblem::dense(self.arithmetic.element, sizes, transposed)?;
        let problem = GemmProblem { precision: self.arithmetic.precision, ..dense };
        Ok(ShapeClass::of(&problem.normalised()?))
    }

    /// Whether the first release knows its type, its family and that family's parameters.
    pub(super) fn suits_first_release(&self) -> bool {
        const TYPES: [&str; 8] = ["f16", "bf16", "f32", "tf32", "split", "f64", "c32", "c64"];
        let family = self.kernel.get_ref();
        let known: &[&str] = match family {
            Family::Plain(_) | Family::Gemv(_) => &[],
            Family::Packed(_) => &["rows", "vectors", "block_k", "block_kib"],
            Family::Tiled(_) => &["tile_m", "tile_n", "tile_k", "item_m", "item_n", "registers"],
            Family::Mma(_) if self.arithmetic == Arithmetic::ieee(ElementType::F32) => {
                return false;
            }
            Family::Mma(_) => &["tile_m", "tile_n", "warp_m", "warp_n", "stages"],
            Family::Wgmma(it) if !it.tile_n.is_power_of_two() => return false,
            Family::Wgmma(_) => &["tile_m", "tile_n", "stages", "persistent"],
            _ => return false,
        };
        let written = toml::Table::try_from(family).unwrap_or_default();
        TYPES.contains(&self.arithmetic.to_string().as_str())
            && written.keys().all(|key| key == "family" || known.contains(&key.as_str()))
    }

    /// `start` is the record's offset in the file.
    pub(super) fn check(&self, device: &Device, start: usize) -> Result<(), Fault> {
        let at_start =
            |reason: &str| Err((start, format!("in the product that starts here, {reason}")));
        if [self.batch, self.m, self.n, self.k].contains(&0) || self.class().is_err() {
            return at_start(
                "batch, m, n and k must be at least 1, and their products must fit in 63 bits",
            );
        }
        if !(1..=MOST_SPLITS).contains(&self.splits) {
            return at_start(&format!(
                "splits is {}; it must be from 1 to {MOST_SPLITS}",
                self.splits
            ));
        }
        // A kernel can only be checked against the device that it is for.
        if self.device != device.name {
            return Ok(());
        }
        let unfit =
            |reason| (self.kernel.span().start, format!("this kernel cannot run: {reason}"));
        self.kernel.get_ref().check(device, self.arithmetic).map_err(unfit)
    }
}

/// The byte offset of a mistake, and what it is.
pub(super) type Fault = (usize, String);

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            arithmetic,
            batch,
            m,
            n,
            k,
            transpose_a,
            transpose_b,
            kernel,
            splits,
            repack,
            ..
        } = self;
        let (device, kernel) = (toml::Value::from(self.device.as_str()), kernel.get_ref());
        writeln!(
            formatter,
            "[[product]]\ndevice = {device}\ntype = \"{arithmetic}\"\nbatch = {batch}\nm = {m}\nn = {n}\nk = {k}\n\
             transpose_a = {transpose_a}\ntranspose_b = {transpose_b}\nkernel = {kernel}\nsplits = {splits}\n\
             repack = {repack}"
        )
    }
}
