//! Which of the tables in `tuning/` serve each architecture. The tables list its families.

use crate::capabilities::Architecture::*;
use crate::capabilities::Device;

mod tables {
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub struct Entry {
    /// As `kilnblas devices` shows it.
    pub name: &'static str,
    serves: fn(&Device) -> bool,
    pub tables: &'static [&'static str],
    /// Whether the tables' speeds were measured on this architecture, rather than estimated.
    pub is_measured: bool,
}

/// A device gets the first entry that serves it.
const REGISTRY: &[Entry] = &[
    Entry {
        name: "CPU with AVX-512",
        serves: |device| device.is_cpu() && device.vector_bytes >= 64,
        tables: &[tables::CPU_AVX512],
        is_measured: true,
    },
    Entry {
        name: "CPU with AVX2",
        serves: |device| device.is_cpu() && device.vector_bytes == 32,
        tables: &[tables::CPU],
        is_measured: true,
    },
    Entry { name: "other CPU", serves: Device::is_cpu, tables: &[tables::CPU], is_measured: false },
    Entry {
        name: "NVIDIA Hopper",
        // The H800 and the H20 differ from these in nothing that they report, but their f64 is slow.
        serves: |device| {
            device.compute_capability == Some((9, 0))
                && ["H100", "H200"].iter().any(|model| device.name.contains(model))
        },
        tables: &[
            tables::HOPPER,
            tables::HOPPER_UNITS,
            tables::HOPPER_FAST_F64,
            tables::NVIDIA_MMA_SMALL,
        ],
        is_measured: true,
    },
    Entry {
        name: "NVIDIA Hopper",
        serves: |device| device.compute_capability == Some((9, 0)),
        tables: &[tables::HOPPER, tables::HOPPER_UNITS, tables::NVIDIA_MMA_SMALL],
        is_measured: true,
    },
    Entry {
        name: "other NVIDIA",
        serves: |device| device.architecture == Nvidia,
        tables: &[tables::GPU, tables::NVIDIA_MMA, tables::NVIDIA_MMA_SMALL],
        is_measured: false,
    },
    Entry {
        name: "AMD CDNA",
        serves: |device| matches!(device.architecture, AmdCdna(_)),
        tables: &[tables::AMD_CDNA, tables::AMD_MFMA],
        is_measured: false,
    },
    Entry {
        name: "AMD RDNA",
        serves: |device| matches!(device.architecture, AmdRdna(_)),
        tables: &[tables::AMD_RDNA, tables::AMD_WMMA],
        is_measured: false,
    },
    Entry {
        name: "other AMD",
        serves: |device| device.architecture == AmdGcn,
        tables: &[tables::AMD_CDNA],
        is_measured: false,
    },
    Entry {
        name: "Intel Xe2 or Xe-HPC",
        serves: |device| device.architecture == IntelXe2,
        tables: &[tables::INTEL_XE, tables::INTEL_XMX16],
        is_measured: false,
    },
    Entry {
        name: "Intel Xe",
        serves: |device| device.architecture == IntelXe,
        tables: &[tables::INTEL_XE, tables::INTEL_XMX8],
        is_measured: false,
    },
    Entry {
        name: "Apple",
        serves: |device| device.architecture == Apple,
        tables: &[tables::APPLE],
        is_measured: false,
    },
    Entry {
        name: "Arm Mali",
        serves: |device| device.architecture == Mali,
        tables: &[tables::MALI],
        is_measured: false,
    },
    Entry {
        name: "Qualcomm Adreno",
        serves: |device| device.architecture == Adreno,
        tables: &[tables::ADRENO],
        is_measured: false,
    },
    Entry {
        name: "other GPU with emulated local memory",
        serves: |device| !device.has_dedicated_local_memory,
        tables: &[tables::MALI],
        is_measured: false,
    },
    Entry { name: "other GPU", serves: |_| true, tables: &[tables::GPU], is_measured: false },
];

impl Entry {
    pub fn for_device(device: &Device) -> &'static Self {
        REGISTRY.iter().find(|entry| (entry.serves)(device)).expect("the last entry serves all")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_device_is_told_its_architecture_and_whether_its_table_was_measured() {
        let neon = Device { vector_bytes: 16, ..Device::simulated_cpu() };
        let emulated = Device { has_dedicated_local_memory: false, ..Device::simulated_gpu() };
        let turing = Device { compute_capability: Some((7, 5)), ..Device::simulated_hopper() };
        for (device, architecture, family, is_measured) in [
            (Device::simulated_cpu(), "CPU with AVX2", "packed", true),
            (neon, "other CPU", "packed", false),
            (Device::simulated_hopper(), "NVIDIA Hopper", "wgmma", true),
            (turing.clone(), "other NVIDIA", "tiled", false),
            (Device::simulated_amd("gfx942"), "AMD CDNA", "tiled", false),
            (Device::simulated_amd("gfx1100"), "AMD RDNA", "tiled", false),
            (Device::simulated_amd("gfx906"), "other AMD", "tiled", false),
            (Device::simulated_intel_xe(), "Intel Xe", "tiled", false),
            (Device::simulated_intel_xe2(), "Intel Xe2 or Xe-HPC", "tiled", false),
            (Device::simulated_apple(), "Apple", "tiled", false),
            (Device::simulated_mali(), "Arm Mali", "direct", false),
            (Device::simulated_adreno(), "Qualcomm Adreno", "direct", false),
            (emulated, "other GPU with emulated local memory", "direct", false),
            (Device::simulated_gpu(), "other GPU", "tiled", false),
        ] {
            let table = device.kernel_table();
            assert_eq!((table.architecture, table.is_measured), (architecture, is_measured));
            assert!(table.families.contains(&family.into()), "{table:?}");
        }
        assert_eq!(turing.kernel_table().families, ["gemv", "plain", "tiled"]);
    }
}
