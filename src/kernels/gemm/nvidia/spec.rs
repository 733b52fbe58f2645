//! One kernel of either family: its source and its launch.

use super::geometry::Geometry;
use super::mma::MmaParameters;
use super::variant::{Operands, Variant};
use super::wgmma::WgmmaParameters;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::main_loop::{Job, MainLoop};
use crate::kernels::gemm::repack::Repack;
use crate::kernels::gemm::vendor::VendorKernel;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Band, GemmProblem, Operand, Precision, Slot};

/// NVIDIA's drivers before this CUDA version count a tensor map's strides in other units.
const TENSOR_MAP_CUDA: (u32, u32) = (12, 5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unit {
    Mma(MmaParameters),
    Wgmma(WgmmaParameters),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    unit: Unit,
    variant: Variant,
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
        let variant = Variant {
            epilogue: Epilogue::of(problem),
            precision: problem.precision,
            operands: Operands::of(Arithmetic::of(problem)).ok()?,
            k_major: [a?, b?],
            wide_double_mma: job.device.compute_capability >= Some((9, 0)),
        };
        let spec = Spec { unit: self, variant };
        let tiles = job.tiles(geometry.tile_m, geometry.tile_n)?;
        if !geometry.persistent {
            return Some(job.launch(spec, tiles, geometry.work_items));
        }
        if job.device.cuda_version().is_some_and(|version| version < TENSOR_MAP_CUDA) {
            return None;
        }
        let launch =
            job.launch(spec, tiles.min(job.device.compute_units), geometry.work_items + 32);
        Some(launch.buffer(Slot::Counter).value(tiles as u32))
    }
}

macro_rules! main_loop {
    ($parameters:ty, $unit:path) => {
        impl MainLoop for $parameters {
            fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
                self.check_own(device, arithmetic)?;
                self.geometry().check(device, arithmetic)
            }

            fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
                [self.tile_m, self.tile_n]
            }

            fn repacking(&self, problem: &GemmProblem, _: bool) -> [Option<Repack>; 2] {
                repacking(problem, self.geometry().persistent)
            }

            fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
                $unit(*self).launch(job)
            }
        }
    };
}

main_loop!(MmaParameters, Unit::Mma);
main_loop!(WgmmaParameters, Unit::Wgmma);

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
        let Variant { epilogue, precision, k_major, .. } = self.variant;
        let (element, geometry) = (epilogue.input, self.unit.geometry());
        let family = match self.unit {
            Unit::Mma(_) => "gemm_mma",
            Unit::Wgmma(_) => "gemm_wgmma",
        };
        let mut source = epilogue.source_with_lanes(family, 16 / element.scalar().size(), true);
        let pair = match element {
            ElementType::C64 => "double4",
            ElementType::F64 => "double2",
            ElementType::F16 | ElementType::Bf16 | ElementType::F32 | ElementType::C32 => "float2",
        };
        source
            .line(format_args!("typedef {pair} Pair;"))
            .define("TILE_M", geometry.tile_m)
            .define("TILE_N", geometry.tile_n)
            .define("STAGES", geometry.stages)
            .define("WORK_ITEMS", geometry.work_items)
            .define("LOCAL_BYTES", geometry.local_bytes(element))
            .flag("SPLIT", precision == Precision::Split)
            .piece(pieces::GEMM_TILE_ORDER)
            .piece(pieces::NVIDIA_COMMON);
        source.flag("IS_K_MAJOR_a", k_major[0]).flag("IS_K_MAJOR_b", k_major[1]);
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
            Unit::Mma(parameters) => parameters.append(&mut source, &self.variant),
            Unit::Wgmma(parameters) => parameters.append(&mut source, &self.variant),
        }
        source
    }
}

impl VendorKernel for Spec {
    fn exceeds_reported_limits(&self) -> bool {
        true
    }

    /// A dense product that crosses every edge of the kernel's tile and goes round its ring of
    /// stages, and its one launch. In split precision the operands are taken as already split.
    fn sample(&self, device: &Device) -> Option<(GemmProblem, Launch)> {
        let Variant { epilogue, precision, k_major, .. } = self.variant;
        let (element, geometry) = (epilogue.input, self.unit.geometry());
        let (m, n) = (geometry.tile_m + 8, geometry.tile_n + 8);
        let k = ((geometry.stages + 2) * 128 / element.size()).next_multiple_of(32) + 32;
        let problem = GemmProblem {
            output: epilogue.output,
            precision,
            band: epilogue.fused.then_some(Band::EVERYTHING),
            ..GemmProblem::dense(element, [1, m, n, k], [!k_major[0], k_major[1]]).ok()?
        };
        let job = Job { device, problem: &problem, splits: 1, split_depth: k };
        Some((problem, self.unit.launch(&job)?))
    }
}
