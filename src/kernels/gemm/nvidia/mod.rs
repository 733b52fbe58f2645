//! NVIDIA's matrix units, reached through inline PTX.
//!
//! These kernels use more local memory than the device reports, and `wgmma` needs its PTX
//! rewritten. Neither is documented, so each kernel must pass [`KnownProduct`] before it is used.

mod known_product;
mod mma;
mod ptx;
mod wgmma;

pub use known_product::KnownProduct;
pub use mma::MmaParameters;
pub use wgmma::WgmmaParameters;

use super::epilogue::Epilogue;
use super::family::{Arithmetic, Job, demand};
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{GemmProblem, Operand, Precision};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unit {
    Mma(MmaParameters),
    Wgmma(WgmmaParameters),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    precision: Precision,
    unit: Unit,
    /// For each factor, whether k is its dense axis.
    k_major: [bool; 2],
    /// Whether the device has the 16 x 8 x 8 instruction for f64.
    wide_double_mma: bool,
}

/// What the two families have in common.
#[derive(Clone, Copy)]
struct Geometry {
    tile_m: usize,
    tile_n: usize,
    stages: usize,
    work_items: usize,
    /// Room for aligning the ring.
    slack: usize,
}

impl Geometry {
    /// The ring of stages, which later holds the tile's sums.
    fn local_bytes(&self, element: ElementType) -> usize {
        let ring = self.stages * (self.tile_m + self.tile_n) * 128 + self.slack;
        ring.max(self.tile_m * (self.tile_n + 8) * element.scalar().size())
    }

    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        let is_double = arithmetic.element.real() == ElementType::F64;
        let capability = device.compute_capability.filter(|&(major, _)| major >= 8);
        let capability =
            capability.ok_or("it needs an NVIDIA device of compute capability 8.0 or later")?;
        // The data-centre chips have more local memory, and full-rate f64 units.
        let (kib, fast_double) = match capability {
            (8, 0) => (163, true),
            (9 | 10, 0) => (227, true),
            _ => (99, false),
        };
        let single = matches!(arithmetic.element, ElementType::F32 | ElementType::C32);
        demand(
            !single || arithmetic.precision != Precision::Ieee,
            "matrix units have no IEEE single precision",
        )?;
        demand(!is_double || fast_double, "this device's f64 matrix units are slow")?;
        let least = (128 / arithmetic.element.size()).max(self.work_items / 8);
        let sides = self.tile_m % least == 0 && self.tile_n % least == 0;
        demand(sides, format_args!("tile_m and tile_n must be multiples of {least} here"))?;
        let vectors = self.tile_n * arithmetic.element.scalar().size() / 16;
        demand(self.work_items % vectors == 0, "tile_n is too wide for the work-group")?;
        let bytes = self.local_bytes(arithmetic.element);
        demand(
            bytes <= kib << 10,
            format_args!("it needs {bytes} bytes of local memory; the device has {kib} KiB"),
        )
    }
}

impl Unit {
    fn geometry(&self) -> Geometry {
        match self {
            Self::Mma(parameters) => parameters.geometry(),
            Self::Wgmma(parameters) => parameters.geometry(),
        }
    }

    fn launch(self, job: &Job<'_>) -> Option<Launch> {
        let (problem, geometry) = (job.problem, self.geometry());
        let [a, b] = problem.factors().map(|factor| dense_axis(problem, &factor));
        let spec = Spec {
            epilogue: Epilogue::of(problem),
            precision: problem.precision,
            unit: self,
            k_major: [a?, b?],
            wide_double_mma: job.device.compute_capability >= Some((9, 0)),
        };
        let groups = job.tiles(geometry.tile_m, geometry.tile_n)?;
        Some(job.launch(super::Spec::Nvidia(spec), groups, geometry.work_items))
    }
}

/// Whether k is the axis along which a factor can be copied 16 bytes at a time, if there is one.
fn dense_axis(problem: &GemmProblem, factor: &Operand) -> Option<bool> {
    let chunk = 16 / problem.input.size();
    let along_k = problem.is_aligned(factor, chunk);
    (along_k || problem.is_aligned(&factor.transposed(), chunk)).then_some(along_k)
}

fn repacking(problem: &GemmProblem) -> [Option<Repack>; 2] {
    problem.factors().map(|factor| match problem.precision {
        // The units would truncate f32, and take it only with k dense.
        Precision::Tf32 => Some(Repack::Round),
        Precision::Split => Some(Repack::Split),
        Precision::Ieee => dense_axis(problem, &factor).is_none().then_some(Repack::Align),
    })
}

impl Spec {
    pub fn generate(&self) -> Source {
        let (element, geometry) = (self.epilogue.input, self.unit.geometry());
        let family = match self.unit {
            Unit::Mma(_) => "gemm_mma",
            Unit::Wgmma(_) => "gemm_wgmma",
        };
        let mut source =
            self.epilogue.source_with_lanes(family, 16 / element.scalar().size(), true);
        let pair = match element {
            ElementType::C64 => "double4",
            ElementType::F64 => "double2",
            _ => "float2",
        };
        source
            .line(format_args!("typedef {pair} Pair;"))
            .define("TILE_M", geometry.tile_m)
            .define("TILE_N", geometry.tile_n)
            .define("STAGES", geometry.stages)
            .define("WORK_ITEMS", geometry.work_items)
            .define("LOCAL_BYTES", geometry.local_bytes(element))
            .flag("SPLIT", self.precision == Precision::Split)
            .piece(pieces::GEMM_TILE_ORDER)
            .piece(pieces::NVIDIA_COMMON);
        for (name, extent, k_major) in [
            ("name##_a", geometry.tile_m, self.k_major[0]),
            ("name##_b", geometry.tile_n, self.k_major[1]),
        ] {
            let k_major = u8::from(k_major);
            source.instance(
                pieces::NVIDIA_LOADER,
                &[("NAME(name)", &name), ("EXTENT", &extent), ("K_MAJOR", &k_major)],
            );
        }
        source.piece(pieces::NVIDIA_PIPELINE);
        match self.unit {
            Unit::Mma(parameters) => parameters.append(&mut source, self),
            Unit::Wgmma(parameters) => parameters.append(&mut source, self),
        }
        source
    }

    /// The PTX name of the operands' type, and the k of one instruction, for all but f64.
    fn narrow_operands(&self) -> (&'static str, usize) {
        match self.epilogue.input {
            ElementType::F16 => ("f16", 16),
            ElementType::Bf16 => ("bf16", 16),
            _ => ("tf32", 8),
        }
    }
}
