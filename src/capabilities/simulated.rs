//! Devices for tests that need no driver.

use super::architecture::XMX_EXTENSION;
use super::{Architecture, Device, DeviceKind};

impl Device {
    /// A GPU of no known vendor, with the least that kilnblas asks for.
    pub(crate) fn simulated_gpu() -> Self {
        Self {
            index: 0,
            name: "Simulated GPU".into(),
            vendor: "Nobody".into(),
            kind: DeviceKind::Gpu,
            version: "OpenCL 1.2".into(),
            driver_version: "1.0".into(),
            platform: "Simulation".into(),
            platform_version: "OpenCL 1.2".into(),
            compute_units: 8,
            memory: 1 << 30,
            max_allocation: 1 << 28,
            local_memory: 16 << 10,
            max_work_group: 64,
            shares_host_memory: false,
            sub_group_sizes: Vec::new(),
            has_f16_arithmetic: false,
            has_dedicated_local_memory: true,
            architecture: Architecture::Unknown,
            matrix_instructions: None,
            has_2d_block_reads: false,
            has_compiler: true,
            has_64_bit_integers: true,
            has_f64: false,
            clock_mhz: 1000,
            vector_bytes: 4,
            compute_capability: None,
        }
    }

    pub(crate) fn simulated_cpu() -> Self {
        Self {
            name: "Simulated CPU".into(),
            kind: DeviceKind::Cpu,
            local_memory: 32 << 10,
            max_work_group: 4096,
            shares_host_memory: true,
            has_f64: true,
            vector_bytes: 32,
            has_dedicated_local_memory: false,
            architecture: Architecture::Cpu,
            ..Self::simulated_gpu()
        }
    }

    pub(crate) fn simulated_hopper() -> Self {
        Self {
            name: "NVIDIA H100 80GB HBM3".into(),
            vendor: "NVIDIA Corporation".into(),
            compute_units: 132,
            memory: 80 << 30,
            max_allocation: 20 << 30,
            local_memory: 48 << 10,
            max_work_group: 1024,
            has_f64: true,
            clock_mhz: 1980,
            sub_group_sizes: vec![32],
            architecture: Architecture::Nvidia,
            compute_capability: Some((9, 0)),
            ..Self::simulated_gpu()
        }
    }

    /// A GPU as AMD's own driver reports it. `target` is its name, such as `gfx1100`.
    pub(crate) fn simulated_amd(target: &str) -> Self {
        let named = Self {
            name: target.into(),
            vendor: "Advanced Micro Devices, Inc.".into(),
            compute_units: 48,
            local_memory: 64 << 10,
            max_work_group: 256,
            has_f64: true,
            has_f16_arithmetic: true,
            ..Self::simulated_gpu()
        }
        .recognised("");
        let wave = if matches!(named.architecture, Architecture::AmdRdna(_)) { 32 } else { 64 };
        Self { sub_group_sizes: vec![wave], ..named }
    }

    /// Alchemist, whose matrix units take sub-groups of 8.
    pub(crate) fn simulated_intel_xe() -> Self {
        Self {
            name: "Intel(R) Arc(TM) A770 Graphics".into(),
            vendor: "Intel(R) Corporation".into(),
            compute_units: 512,
            local_memory: 64 << 10,
            max_work_group: 1024,
            clock_mhz: 2400,
            sub_group_sizes: vec![8, 16, 32],
            has_f16_arithmetic: true,
            ..Self::simulated_gpu()
        }
        .recognised(XMX_EXTENSION)
    }

    /// Ponte Vecchio, whose matrix units take sub-groups of 16, as Battlemage's do.
    pub(crate) fn simulated_intel_xe2() -> Self {
        Self {
            name: "Intel(R) Data Center GPU Max 1100".into(),
            compute_units: 448,
            local_memory: 128 << 10,
            clock_mhz: 1550,
            sub_group_sizes: vec![16, 32],
            has_2d_block_reads: true,
            has_f64: true,
            ..Self::simulated_intel_xe()
        }
        .recognised(XMX_EXTENSION)
    }

    pub(crate) fn simulated_apple() -> Self {
        Self {
            name: "Apple M1".into(),
            vendor: "Apple".into(),
            local_memory: 32 << 10,
            max_work_group: 256,
            shares_host_memory: true,
            ..Self::simulated_gpu()
        }
        .recognised("")
    }

    pub(crate) fn simulated_mali() -> Self {
        Self {
            name: "Mali-G610 MC6 r0p0".into(),
            vendor: "ARM".into(),
            compute_units: 6,
            has_f16_arithmetic: true,
            has_dedicated_local_memory: false,
            ..Self::simulated_apple()
        }
        .recognised("")
    }

    pub(crate) fn simulated_adreno() -> Self {
        Self {
            name: "QUALCOMM Adreno(TM) 750".into(),
            vendor: "QUALCOMM".into(),
            has_dedicated_local_memory: true,
            ..Self::simulated_mali()
        }
        .recognised("")
    }
}
