//! A device's identity, limits and quirks, as data.

use std::fmt::{self, Display};

use crate::element::ElementType;
use crate::error::{Error, Result};

/// Part of the version of PoCL's platform.
pub(crate) const POCL: &str = "PoCL";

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

    pub(crate) fn is_cpu(&self) -> bool {
        self.kind == DeviceKind::Cpu
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.platform_version.contains(POCL)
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

/// Devices for tests that need no driver.
#[cfg(test)]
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
            compute_capability: Some((9, 0)),
            ..Self::simulated_gpu()
        }
    }
}
