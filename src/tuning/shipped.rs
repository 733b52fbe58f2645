//! The tables in `tuning/`: for each sort of device, the kernels worth having and their speeds.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::registry::Entry;
use crate::capabilities::Device;
use crate::kernels::gemm::{Arithmetic, Family};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(rename = "candidate")]
    pub candidates: Vec<Candidate>,
}

/// A kernel and the figures that predict its time, in cycles of one multiprocessor.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub types: Vec<Arithmetic>,
    pub kernel: Family,
    /// Multiply-adds in a cycle, when the multiprocessor has all the tiles it can take.
    pub speed: f64,
    /// The same, when it has one tile.
    pub lone_speed: Option<f64>,
    /// The tiles that a multiprocessor takes at once, where a last wave of fewer is noticeably slow.
    pub resident: Option<usize>,
    /// What starting a tile and writing it out cost, as extra k.
    #[serde(default)]
    pub overhead: f64,
    /// The same, if C's rows do not start at multiples of 16 bytes. The default is twice as much.
    pub unaligned_overhead: Option<f64>,
    /// The share of its speed that is left if it loads factors that are not aligned. Without
    /// it, a vendor's kernel has them repacked.
    pub unaligned_speed: Option<f64>,
    /// Multiplies `unaligned_speed` where 16-bit elements are aligned in pairs.
    pub pair_gain: Option<f64>,
    /// How many times as fast `mma_direct` multiplies where it reads 16 bytes at a time.
    pub chunk_gain: Option<f64>,
    /// The share of the main loop's time that goes with the lines of A and B that a tile really has.
    #[serde(default)]
    pub loading_share: f64,
    /// How many times as long the main loop takes if k is not the factors' dense axis.
    pub across_k_time: Option<f64>,
    /// What a launch takes however little it has to do.
    pub start: Option<f64>,
    /// Bytes of A, B and C in a cycle. It is fitted, so it has the cache's help in it.
    pub bandwidth: Option<f64>,
    /// The same, if it loads factors that are not aligned. The default follows `unaligned_speed`.
    pub unaligned_bandwidth: Option<f64>,
}

impl Table {
    /// The table for a device. Some of its candidates may exceed the device's limits.
    pub fn for_device(device: &Device) -> Self {
        let parse =
            |text: &&str| toml::from_str::<Self>(text).expect("the shipped tables are valid");
        let texts = Entry::for_device(device).tables.iter();
        Self { candidates: texts.flat_map(|text| parse(text).candidates).collect() }
    }
}

/// The matrix products that kilnblas ships for a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelTable {
    /// The architecture that the device was recognised as, such as `AMD RDNA`.
    pub architecture: &'static str,
    /// The families that have a kernel that fits the device, as the tuning file names them.
    pub families: Vec<String>,
    /// Whether the speeds that choose between them were measured on this architecture. Otherwise
    /// they are estimates, and [tuning](crate::Context::tune) is likelier to help.
    pub is_measured: bool,
}

impl Device {
    /// What kilnblas ships for this device, whatever the settings and the tuning results.
    pub fn kernel_table(&self) -> KernelTable {
        let fitting = Table::for_device(self).candidates.into_iter().filter(|candidate| {
            candidate.types.iter().any(|&it| candidate.kernel.check(self, it).is_ok())
        });
        let families =
            fitting.map(|candidate| candidate.kernel).chain([Family::GEMV, Family::PLAIN]);
        let names: BTreeSet<String> = families.map(|family| family.name()).collect();
        let Entry { name, is_measured, .. } = *Entry::for_device(self);
        KernelTable { architecture: name, families: names.into_iter().collect(), is_measured }
    }
}
