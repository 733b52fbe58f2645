//! A device's identity, limits and quirks, as data.

mod architecture;
#[cfg(test)]
mod simulated;

pub(crate) use architecture::{Architecture, MatrixInstructions};

use std::fmt::{self, Display};

use crate::element::ElementType;
use crate::error::{Error, Result};

/// Whether a platform's version is PoCL's, which spells its name `pocl` up to 1.8.
pub(crate) fn is_pocl_version(platform_version: &str) -> bool {
    platform_version.split_whitespace().any(|word| word.eq_ignore_ascii_case("pocl"))
}

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's processor.
    Cpu,
    /// Anything else, such as an accelerator or a simulator.
    Other,
}

impl Display for DeviceKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Other => "other",
        })
    }
}

/// An OpenCL device's identity and limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// Its position in [`devices`](crate::devices), which `KILNBLAS_DEVICE` accepts.
    pub index: usize,
    /// The device's name.
    pub name: String,
    /// Who made it.
    pub vendor: String,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// The OpenCL version it implements, as the driver words it.
    pub version: String,
    /// The driver's version.
    pub driver_version: String,
    /// The name of its OpenCL platform.
    pub platform: String,
    /// The platform's version.
    pub platform_version: String,
    /// Cores or multiprocessors.
    pub compute_units: usize,
    /// Global memory in bytes.
    pub memory: u64,
    /// The largest single buffer in bytes.
    pub max_allocation: u64,
    /// Local memory for one work-group in bytes.
    pub local_memory: usize,
    /// The most work-items in a work-group.
    pub max_work_group: usize,
    /// Whether device memory is the host's memory, so that host arrays need no copy.
    pub shares_host_memory: bool,
    /// The sizes that a sub-group (a warp or wavefront) may have, smallest first. Empty if the
    /// driver does not say.
    pub sub_group_sizes: Vec<usize>,
    /// Whether kernels can compute in f16 (`cl_khr_fp16`). Products of f16 arrays do not need it.
    pub has_f16_arithmetic: bool,
    /// Whether local memory is a store of its own, rather than emulated in global memory.
    pub has_dedicated_local_memory: bool,
    pub(crate) architecture: Architecture,
    /// The matrix units that the driver's compiler offers, other than NVIDIA's.
    pub(crate) matrix_instructions: Option<MatrixInstructions>,
    /// Whether it has `cl_intel_subgroup_2d_block_io`.
    pub(crate) has_2d_block_reads: bool,
    pub(crate) has_compiler: bool,
    /// They are optional in the embedded profile.
    pub(crate) has_64_bit_integers: bool,
    pub(crate) has_f64: bool,
    pub(crate) clock_mhz: u32,
    /// The width of a native vector register.
    pub(crate) vector_bytes: usize,
    /// NVIDIA's compute capability, major and minor.
    pub(crate) compute_capability: Option<(u32, u32)>,
}

impl Device {
    /// Whether the device can compute with a type. Only f64 and its complex form are optional.
    pub fn supports(&self, element: ElementType) -> bool {
        self.has_f64 || element.real() != ElementType::F64
    }

    pub(crate) fn require(&self, element: ElementType) -> Result<()> {
        if self.supports(element) {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "{} has no f64 (cl_khr_fp64), which {element} needs; convert the data to single \
             precision, or choose another device with KILNBLAS_DEVICE",
            self.name
        )))
    }

    /// Whether products of a type may be off in their last bits even where nothing needs rounding.
    /// AMD's WMMA units are reported to be, when terms differ in sign.
    pub(crate) fn sums_inexactly(&self, element: ElementType) -> bool {
        self.matrix_instructions == Some(MatrixInstructions::Wmma) && element.size() == 2
    }

    pub(crate) fn is_cpu(&self) -> bool {
        self.kind == DeviceKind::Cpu
    }

    pub(crate) fn is_pocl(&self) -> bool {
        is_pocl_version(&self.platform_version)
    }

    /// Whether it has OpenCL 1.2 or later. Its version reads `OpenCL 1.2 <anything>`.
    pub(crate) fn has_opencl_1_2(&self) -> bool {
        // A version that cannot be read is no reason to pass a device over.
        self.version.strip_prefix("OpenCL ").and_then(major_and_minor).is_none_or(|it| it >= (1, 2))
    }

    /// The parts of the device that each take whole work-groups. Intel's driver counts vector
    /// engines as compute units, and a work-group is spread over the 8 or 16 of one core.
    pub(crate) fn multiprocessors(&self) -> usize {
        let units_in_each = match self.architecture {
            Architecture::IntelXe if !self.sub_group_sizes.is_empty() => 16,
            Architecture::IntelXe2 => 8,
            _ => 1,
        };
        self.compute_units.div_ceil(units_in_each)
    }

    /// The CUDA release of NVIDIA's driver, whose platform version reads `OpenCL 3.0 CUDA 12.4.89`.
    pub(crate) fn cuda_version(&self) -> Option<(u32, u32)> {
        major_and_minor(self.platform_version.split_once("CUDA ")?.1)
    }
}

/// The two numbers that a version such as `12.4.89` starts with.
pub(crate) fn major_and_minor(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(|it: char| !it.is_ascii_digit()).map(|it| it.parse().ok());
    Some((numbers.next()??, numbers.next()??))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pocl_is_recognised_in_either_spelling() {
        assert!(is_pocl_version("OpenCL 2.0 pocl 1.8  Linux, None+Asserts, RELOC, LLVM 11.1.0"));
        assert!(is_pocl_version("OpenCL 3.0 PoCL 3.1+debian  Linux, None+Asserts, RELOC"));
        assert!(!is_pocl_version("OpenCL 3.0 CUDA 12.4.89"));
    }

    #[test]
    fn opencl_1_2_is_told_from_earlier_versions() {
        let has = |text: &str| Device { version: text.into(), ..Device::simulated_gpu() };
        let versions = ["OpenCL 1.1 Mesa 22.3.6", "OpenCL 1.2", "OpenCL 3.0 NEO", ""];
        assert_eq!(versions.map(|it| has(it).has_opencl_1_2()), [false, true, true, true]);
    }
}
