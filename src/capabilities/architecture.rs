//! Tells a device's architecture from what its driver reports.
//!
//! Vendor ids are of no use: Mali's differ from model to model, and Adreno's from driver to driver.

use super::{Device, DeviceKind};

pub(super) const XMX_EXTENSION: &str = "cl_intel_subgroup_matrix_multiply_accumulate";

/// Devices that are alike in what suits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    Cpu,
    /// Under NVIDIA's own driver. [`Device::compute_capability`] gives the generation.
    Nvidia,
    /// Also any AMD GPU whose driver does not name the chip, as on macOS.
    AmdGcn,
    /// With its generation, from 1.
    AmdRdna(u8),
    /// With its generation, from 1.
    AmdCdna(u8),
    /// Intel's GPUs up to Alchemist, whose registers hold 8 floats.
    IntelXe,
    /// Ponte Vecchio, and Xe2 and later, whose registers hold 16 floats.
    IntelXe2,
    Apple,
    Mali,
    Adreno,
    Unknown,
}

/// Matrix units that OpenCL C can reach through built-in functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixInstructions {
    /// Intel's, in sub-groups of the device's smallest size.
    Xmx,
    /// AMD's, on RDNA 3 and 4.
    Wmma,
    /// AMD's, on CDNA.
    Mfma,
}

impl Device {
    /// Fills in the architecture, and what follows from it.
    pub(crate) fn recognised(self, extensions: &str) -> Self {
        let architecture = self.recognise_architecture();
        // Only AMD's own drivers have AMD's built-in functions. They name a device after its target.
        let has_amd_compiler = self.name.starts_with("gfx");
        let has_xmx = extensions.split_whitespace().any(|listed| listed == XMX_EXTENSION);
        let matrix_instructions = match architecture {
            Architecture::IntelXe | Architecture::IntelXe2 if has_xmx => {
                Some(MatrixInstructions::Xmx)
            }
            Architecture::AmdRdna(3 | 4) if has_amd_compiler => Some(MatrixInstructions::Wmma),
            Architecture::AmdCdna(_) if has_amd_compiler => Some(MatrixInstructions::Mfma),
            _ => None,
        };
        // Rusticl says of every device that its local memory is emulated.
        let has_dedicated_local_memory = match self.platform.as_str() {
            "rusticl" => architecture != Architecture::Mali && !self.name.starts_with("llvmpipe"),
            _ => self.has_dedicated_local_memory,
        };
        Self { architecture, matrix_instructions, has_dedicated_local_memory, ..self }
    }

    fn recognise_architecture(&self) -> Architecture {
        // Layers over Vulkan and Direct3D give the GPU's maker only in its name.
        let text = format!("{} {}", self.name, self.vendor).to_lowercase();
        let words: Vec<&str> = text.split(|it: char| !it.is_ascii_alphanumeric()).collect();
        let says = |any: &[&str]| words.iter().any(|word| any.contains(word));
        match self.kind {
            DeviceKind::Cpu => Architecture::Cpu,
            DeviceKind::Other => Architecture::Unknown,
            _ if self.compute_capability.is_some() => Architecture::Nvidia,
            _ if says(&["amd", "radeon"]) || text.contains("advanced micro devices") => {
                words.iter().find_map(|word| amd_chip(word)).unwrap_or(Architecture::AmdGcn)
            }
            _ if says(&["intel"]) => match self.sub_group_sizes.first() {
                Some(16..) => Architecture::IntelXe2,
                _ => Architecture::IntelXe,
            },
            _ if says(&["apple"]) => Architecture::Apple,
            _ if says(&["mali", "immortalis"]) => Architecture::Mali,
            _ if says(&["adreno", "qualcomm"]) => Architecture::Adreno,
            _ => Architecture::Unknown,
        }
    }
}

/// The architecture of a compiler's target, such as `gfx90a`, or of one of Mesa's names for a chip.
fn amd_chip(word: &str) -> Option<Architecture> {
    use Architecture::{AmdCdna, AmdRdna};
    if let Some(target) = word.strip_prefix("gfx") {
        return match u32::from_str_radix(target, 16).ok()? {
            0x908 => Some(AmdCdna(1)),
            0x90a => Some(AmdCdna(2)),
            0x940..=0x94f => Some(AmdCdna(3)),
            0x950..=0x95f => Some(AmdCdna(4)),
            0x1010..=0x101f => Some(AmdRdna(1)),
            0x1030..=0x103f => Some(AmdRdna(2)),
            0x1100..=0x115f => Some(AmdRdna(3)),
            0x1200..=0x120f => Some(AmdRdna(4)),
            _ => None,
        };
    }
    match word {
        "arcturus" | "mi100" => Some(AmdCdna(1)),
        "aldebaran" | "mi200" => Some(AmdCdna(2)),
        "navi10" | "navi12" | "navi14" => Some(AmdRdna(1)),
        "navi21" | "navi22" | "navi23" | "navi24" | "vangogh" | "rembrandt" | "raphael" => {
            Some(AmdRdna(2))
        }
        "navi31" | "navi32" | "navi33" | "phoenix" | "phoenix2" | "strix" | "strix1" => {
            Some(AmdRdna(3))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Architecture::*;
    use super::MatrixInstructions::*;
    use super::*;

    fn gpu(name: &str, vendor: &str) -> Device {
        Device { name: name.into(), vendor: vendor.into(), ..Device::simulated_gpu() }
    }

    #[test]
    fn gpus_are_recognised_as_their_drivers_name_them() {
        const AMD: &str = "Advanced Micro Devices, Inc.";
        for (name, vendor, architecture, instructions) in [
            ("gfx908:sramecc+:xnack-", AMD, AmdCdna(1), Some(Mfma)),
            ("gfx90a:sramecc+:xnack-", AMD, AmdCdna(2), Some(Mfma)),
            ("gfx942:sramecc+:xnack-", AMD, AmdCdna(3), Some(Mfma)),
            ("gfx90c", AMD, AmdGcn, None),
            ("Ellesmere", AMD, AmdGcn, None),
            ("gfx1010:xnack-", AMD, AmdRdna(1), None),
            ("gfx1030", AMD, AmdRdna(2), None),
            ("gfx1151", AMD, AmdRdna(3), Some(Wmma)),
            ("gfx1201", AMD, AmdRdna(4), Some(Wmma)),
            ("AMD Radeon RX 7900 XTX (gfx1100, LLVM 15.0.7, DRM 3.52)", "AMD", AmdRdna(3), None),
            ("AMD Radeon Graphics (radeonsi, raphael_mendocino, LLVM 19)", "AMD", AmdRdna(2), None),
            ("AMD Radeon Pro 560 Compute Engine", "AMD", AmdGcn, None),
            ("Intel(R) Iris(TM) Plus Graphics 655", "Intel Inc.", IntelXe, None),
            ("Apple M2 Max", "Apple", Apple, None),
            ("Mali-T628", "ARM", Mali, None),
            ("Mali-G715-Immortalis MC11 r1p2", "ARM", Mali, None),
            ("QUALCOMM Adreno(TM)", "QUALCOMM", Adreno, None),
            ("FD630", "Qualcomm", Adreno, None),
            ("Qualcomm(R) Adreno(TM) X1-85 GPU", "Microsoft", Adreno, None),
            ("llvmpipe (LLVM 21.1.8, 256 bits)", "Mesa", Unknown, None),
        ] {
            let device = gpu(name, vendor).recognised("");
            let found = (device.architecture, device.matrix_instructions);
            assert_eq!(found, (architecture, instructions), "{name}");
        }
    }

    #[test]
    fn rusticl_is_not_believed_about_local_memory() {
        let is_dedicated = |name| {
            let platform = "rusticl".into();
            let reported = Device { platform, has_dedicated_local_memory: false, ..gpu(name, "") };
            reported.recognised("").has_dedicated_local_memory
        };
        let names = ["AMD Radeon Graphics", "Mali-G610 (Panfrost)", "llvmpipe (LLVM 21.1.8)"];
        assert_eq!(names.map(is_dedicated), [true, false, false]);
    }

    #[test]
    fn intels_generations_differ_in_their_sub_groups_and_its_cpus_are_cpus() {
        let found = |device: Device| {
            (device.architecture, device.matrix_instructions, device.multiprocessors())
        };
        let (xe, xe2) = (Device::simulated_intel_xe, Device::simulated_intel_xe2);
        assert_eq!(found(xe()), (IntelXe, Some(Xmx), 32));
        assert_eq!(found(xe2()), (IntelXe2, Some(Xmx), 56));
        assert_eq!(found(xe().recognised("cl_intel_subgroups")), (IntelXe, None, 32));
        let cpu = Device { kind: DeviceKind::Cpu, ..xe() };
        assert_eq!(found(cpu.recognised(XMX_EXTENSION)), (Cpu, None, 512));
    }
}
