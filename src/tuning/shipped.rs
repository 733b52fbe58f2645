//! The tables in `tuning/`: for each sort of device, the kernels worth having and their speeds.

use serde::Deserialize;

use crate::capabilities::Device;
use crate::kernels::gemm::{Arithmetic, Family};

mod tables {
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(rename = "candidate")]
    pub candidates: Vec<Candidate>,
}

/// A kernel and the figures that predict its time, in cycles of one compute unit.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    pub types: Vec<Arithmetic>,
    pub kernel: Family,
    /// Multiply-adds in a cycle, when the compute unit has all the tiles it can take.
    pub speed: f64,
    /// The same, when it has one tile.
    pub lone_speed: Option<f64>,
    /// What starting a tile and writing it out cost, as extra k.
    #[serde(default)]
    pub overhead: f64,
}

impl Table {
    /// The table for a device. Some of its candidates may exceed the device's limits.
    pub fn for_device(device: &Device) -> Self {
        let texts: &[&str] = match device.compute_capability {
            _ if device.is_cpu() && device.vector_bytes >= 64 => &[tables::CPU_AVX512],
            _ if device.is_cpu() => &[tables::CPU],
            Some((9, 0)) => &[tables::HOPPER],
            Some(_) => &[tables::GPU, tables::NVIDIA_MMA],
            None => &[tables::GPU],
        };
        let parse =
            |text: &&str| toml::from_str::<Self>(text).expect("the shipped tables are valid");
        Self { candidates: texts.iter().flat_map(|text| parse(text).candidates).collect() }
    }
}
