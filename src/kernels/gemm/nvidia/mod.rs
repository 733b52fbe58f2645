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
use crate::problem::{GemmProblem, Operand, Precision, Slot};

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
    /// Local memory beside the ring.
    slack: usize,
    /// Whether work-groups loop over the tiles, fed by the tensor copy engine.
    persistent: bool,
}

impl Geometry {
    /// The ring of stages later holds the tile's sums, unless the next tile is already in it.
    fn local_bytes(&self, element: ElementType) -> usize {
        let ring = self.stages * (self.tile_m + self.tile_n) * 128 + self.slack;
        if self.persistent {
            ring
        } else {
            ring.max(self.tile_m * (self.tile_n + 8) * element.scalar().size())
        }
    }

    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        let is_double = arithmetic.element.real() == ElementType::F64;
        let capability = device.compute_capability.filter(|&(major, _)| major >= 8);
        let capability =
            capability.ok_or("it needs an NVIDIA device of compute capability 8.0 or later")?;
        // The data-centre chips have more local memory, and far faster f64 and TF32 units.
        let (kib, is_data_centre) = match capability {
            (8, 0) => (163, true),
            (9 | 10, 0) => (227, true),
            _ => (99, false),
        };
        let single = matches!(arithmetic.element, ElementType::F32 | ElementType::C32);
        demand(
            !single || arithmetic.precision != Precision::Ieee,
            "matrix units have no IEEE single precision",
        )?;
        let demanding = is_double || arithmetic.precision == Precision::Split;
        demand(
            !demanding || is_data_centre,
            "this device's matrix units are too slow for that type",
        )?;
        let least = (128 / arithmetic.element.size()).max(self.work_items / 8);
        let sides = self.tile_m.is_multiple_of(least) && self.tile_n.is_multiple_of(least);
        demand(sides, format_args!("tile_m and tile_n must be multiples of {least} here"))?;
        let vectors = self.tile_n * arithmetic.element.scalar().size() / 16;
        demand(self.work_items.is_multiple_of(vectors), "tile_n is too wide for the work-group")?;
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
        let [a, b] =
            problem.factors().map(|factor| dense_axis(problem, &factor, geometry.persistent));
        let spec = Spec {
            epilogue: Epilogue::of(problem),
            precision: problem.precision,
            unit: self,
            k_major: [a?, b?],
            wide_double_mma: job.device.compute_capability >= Some((9, 0)),
        };
        let (spec, tiles) =
            (super::Spec::Nvidia(spec), job.tiles(geometry.tile_m, geometry.tile_n)?);
        if !geometry.persistent {
            return Some(job.launch(spec, tiles, geometry.work_items));
        }
        let launch =
            job.launch(spec, tiles.min(job.device.compute_units), geometry.work_items + 32);
        Some(launch.buffer(Slot::Counter).value(tiles as u32))
    }
}

/// Whether k is the axis along which a factor can be copied 16 bytes at a time, if there is one.
/// The tensor copy engine of the `persistent` kernel also wants rows that follow each other.
fn dense_axis(problem: &GemmProblem, factor: &Operand, persistent: bool) -> Option<bool> {
    let fits = |rows: &Operand| {
        let [batch_stride, row_stride, _] = rows.layout.strides.map(|stride| stride as i64);
        let least = i64::from(rows.layout.shape[1] > 1);
        let forwards =
            (0..1 << 36).contains(&batch_stride) && (least..1 << 36).contains(&row_stride);
        problem.is_aligned(rows, 16 / problem.input.size()) && (forwards || !persistent)
    };
    (fits(factor) || fits(&factor.transposed())).then(|| fits(factor))
}

fn repacking(problem: &GemmProblem, persistent: bool) -> [Option<Repack>; 2] {
    problem.factors().map(|factor| match problem.precision {
        // The units would truncate f32, and take it only with k dense.
        Precision::Tf32 => Some(Repack::Round),
        Precision::Split => Some(Repack::Split),
        Precision::Ieee => {
            dense_axis(problem, &factor, persistent).is_none().then_some(Repack::Align)
        }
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
        source.flag("IS_K_MAJOR_a", self.k_major[0]).flag("IS_K_MAJOR_b", self.k_major[1]);
        if !geometry.persistent {
            for (factor, extent) in [("a", "TILE_M"), ("b", "TILE_N")] {
                let (name, k_major) = (format!("name##_{factor}"), format!("IS_K_MAJOR_{factor}"));
                source.instance(
                    pieces::NVIDIA_LOADER,
                    &[("NAME(name)", &name), ("EXTENT", &extent), ("K_MAJOR", &k_major)],
                );
            }
            source.piece(pieces::NVIDIA_PIPELINE);
        }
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
