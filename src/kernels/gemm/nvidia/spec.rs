//! One kernel of either family: its source and its launch.

use super::geometry::{Geometry, STAGE_LINE_BYTES};
use super::joining;
use super::mma::MmaParameters;
use super::variant::{Loading, Operands, Variant};
use super::wgmma::WgmmaParameters;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::int8_sample::int8_sample;
use crate::kernels::gemm::main_loop::{Job, MainLoop};
use crate::kernels::gemm::repack::Repack;
use crate::kernels::gemm::vendor::{Sample, VendorKernel};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{GemmProblem, Int8Problem, Operand, Precision, Slot};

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

    /// With `parts`, the launch is that of [`MainLoop::launch_joining`].
    fn launch(self, job: &Job<'_>, parts: Option<Operand>) -> Option<Launch> {
        let (problem, geometry) = (job.problem, self.geometry());
        let factors = problem.factors();
        let aligned = factors.map(|factor| aligned_axis(problem, &factor, geometry.persistent));
        let ragged = aligned.contains(&None) && geometry.takes_ragged(problem);
        let [a, b] = if ragged { factors.map(|factor| dense_axis(&factor)) } else { aligned };
        let loading = match ragged {
            false => Loading::Chunks,
            true if has_whole_grains(problem) => Loading::Grains,
            true => Loading::Shifts,
        };
        let variant = Variant::of(job, problem.precision, [a?, b?], loading)?;
        let mut launch = self.launch_as(variant, job, |launch| launch)?;
        if parts.is_some() {
            launch.groups *= job.splits;
        }
        let can_join = Spec { unit: self, variant }.can_join();
        Some(if can_join { joining::with_parts(launch, job, parts) } else { launch })
    }

    /// The factors' rows are dense, aligned to 16 bytes and in order.
    fn launch_int8(self, device: &Device, problem: &Int8Problem) -> Option<Launch> {
        let variant = Variant {
            epilogue: Epilogue::of_int8(problem),
            precision: Precision::Ieee,
            operands: Operands::I8,
            k_major: [true; 2],
            loading: Loading::Chunks,
            wide_double_mma: false,
        };
        let job = Job::whole(device, &problem.product);
        self.launch_as(variant, &job, |launch| launch.scales(problem.finish))
    }

    /// `complete` appends the last of `PRODUCT_PARAMETERS`.
    fn launch_as(
        self,
        variant: Variant,
        job: &Job<'_>,
        complete: impl Fn(Launch) -> Launch,
    ) -> Option<Launch> {
        let (spec, geometry) = (Spec { unit: self, variant }, self.geometry());
        let tiles = job.tiles(geometry.tile_m, geometry.tile_n)?;
        if !geometry.persistent {
            return Some(complete(job.launch(spec, tiles, geometry.work_items)));
        }
        if job.device.cuda_version().is_some_and(|version| version < TENSOR_MAP_CUDA) {
            return None;
        }
        let launch =
            job.launch(spec, tiles.min(job.device.compute_units), geometry.work_items + 32);
        Some(complete(launch).buffer(Slot::Counter).value(tiles as u32))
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

            fn repacking(&self, problem: &GemmProblem, wanted: bool) -> [Option<Repack>; 2] {
                repacking(problem, self.geometry(), wanted)
            }

            fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
                $unit(*self).launch(job, None)
            }

            fn joins(&self, problem: &GemmProblem, splits: usize) -> bool {
                self.geometry().joins(problem, splits)
            }

            fn launch_joining(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
                let parts = joining::parts(planner, job, [self.tile_m, self.tile_n])?;
                $unit(*self).launch(job, Some(parts))
            }

            fn launch_int8(&self, device: &Device, problem: &Int8Problem) -> Option<Launch> {
                $unit(*self).launch_int8(device, problem)
            }
        }
    };
}

main_loop!(MmaParameters, Unit::Mma);
main_loop!(WgmmaParameters, Unit::Wgmma);

/// Whether k is the axis along which a factor can be copied 16 bytes at a time, if there is one.
/// The tensor copy engine of the `persistent` kernel also wants rows that follow each other.
fn aligned_axis(problem: &GemmProblem, factor: &Operand, persistent: bool) -> Option<bool> {
    let fits = |rows: &Operand| {
        let [batch_stride, row_stride, _] = rows.layout.strides.map(|stride| stride as i64);
        let least = i64::from(rows.layout.shape[1] > 1);
        let forwards =
            (0..1 << 36).contains(&batch_stride) && (least..1 << 36).contains(&row_stride);
        problem.is_aligned(rows, 16 / problem.input.size()) && (forwards || !persistent)
    };
    (fits(factor) || fits(&factor.transposed())).then(|| fits(factor))
}

/// Whether k is the axis along which a factor has no gaps, if there is one.
fn dense_axis(factor: &Operand) -> Option<bool> {
    let is_dense = |axis: usize| factor.layout.strides[axis] == 1;
    let is_single = |axis: usize| factor.layout.shape[axis] == 1;
    let axis = [2, 1].into_iter().find(|&axis| is_dense(axis));
    axis.or([2, 1].into_iter().find(|&axis| is_single(axis))).map(|axis| axis == 2)
}

/// Whether dense factors can be read as [`Loading::Grains`].
pub fn has_whole_grains(problem: &GemmProblem) -> bool {
    let has_pairs = |factor: &Operand| {
        let is_k_major = dense_axis(factor) == Some(true);
        let rows = if is_k_major { *factor } else { factor.transposed() };
        // A single row needs an even stride too, since the zeros after it are copied from addresses.
        problem.is_aligned(&rows, 2) && rows.layout.strides[1] % 2 == 0
    };
    problem.input.size() > 2 || problem.factors().iter().all(has_pairs)
}

fn repacking(problem: &GemmProblem, geometry: Geometry, wanted: bool) -> [Option<Repack>; 2] {
    let stays_ragged = !wanted && geometry.takes_ragged(problem);
    problem.factors().map(|factor| match problem.precision {
        // The units would truncate f32, and take it only with k dense.
        Precision::Tf32 => Some(Repack::Round),
        Precision::Split if !problem.has_halves() => Some(Repack::Split),
        _ if stays_ragged => dense_axis(&factor).is_none().then_some(Repack::Align),
        _ => aligned_axis(problem, &factor, geometry.persistent).is_none().then_some(Repack::Align),
    })
}

impl Spec {
    fn can_join(&self) -> bool {
        let Variant { epilogue, precision, .. } = self.variant;
        epilogue.int8.is_none() && self.unit.geometry().can_join(epilogue.input, precision)
    }

    pub fn generate(&self) -> Source {
        let Variant { epilogue, precision, operands, k_major, loading, .. } = self.variant;
        let (element, geometry) = (epilogue.input, self.unit.geometry());
        let is_int8 = operands == Operands::I8;
        let family = match self.unit {
            Unit::Mma(_) if is_int8 => "gemm_i8_mma",
            Unit::Wgmma(_) if is_int8 => "gemm_i8_wgmma",
            Unit::Mma(_) => "gemm_mma",
            Unit::Wgmma(_) => "gemm_wgmma",
        };
        let mut source =
            self.variant.source(family, [geometry.tile_m, geometry.tile_n], geometry.work_items);
        let shifts = loading == Loading::Shifts;
        source
            .define("STAGES", geometry.stages)
            .define("LOCAL_BYTES", geometry.local_bytes(element))
            .flag("SPLIT", precision == Precision::Split)
            .flag("RAGGED", loading != Loading::Chunks)
            .flag("SHIFTS", shifts)
            .piece(pieces::NVIDIA_COMMON);
        if shifts {
            source.piece(pieces::NVIDIA_SHIFTS);
        }
        source.flag("IS_K_MAJOR_a", k_major[0]).flag("IS_K_MAJOR_b", k_major[1]);
        if !geometry.persistent {
            for (factor, extent) in [("a", "TILE_M"), ("b", "TILE_N")] {
                let (name, k_major) = (format!("name##_{factor}"), format!("IS_K_MAJOR_{factor}"));
                source.instance(
                    pieces::NVIDIA_LOADER,
                    &[("NAME(name)", &name), ("EXTENT", &extent), ("K_MAJOR", &k_major)],
                );
            }
            source
                .piece(pieces::NVIDIA_PIPELINE)
                .define("SLICES", 1)
                .flag("JOINS", self.can_join())
                .piece(pieces::NVIDIA_PARTIAL_SUMS);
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
    fn sample(&self, device: &Device) -> Option<Sample> {
        let Variant { epilogue, precision, k_major, loading, .. } = self.variant;
        let (element, geometry) = (epilogue.input, self.unit.geometry());
        if epilogue.int8.is_some() {
            let sizes = [
                geometry.tile_m + 8,
                geometry.tile_n + 16,
                (geometry.stages + 2) * STAGE_LINE_BYTES + 48,
            ];
            return int8_sample(epilogue, sizes, |problem| self.unit.launch_int8(device, problem));
        }
        let (m, n) = (geometry.tile_m + 8, geometry.tile_n + 8);
        let step =
            if precision == Precision::Split { STAGE_LINE_BYTES / element.size() } else { 32 };
        let ring =
            ((geometry.stages + 2) * STAGE_LINE_BYTES / element.size()).next_multiple_of(step);
        let excess = match loading {
            Loading::Chunks => 0,
            Loading::Grains => 4_usize.div_ceil(element.size()),
            Loading::Shifts => 1,
        };
        let [m, n, k] = [m, n, ring + step].map(|size| size + excess);
        let (splits, split_depth) = if self.can_join() { (2, ring + 24) } else { (1, k) };
        let dense = epilogue.sample([1, m, n, k], [!k_major[0], k_major[1]])?;
        let problem = GemmProblem { precision, ..dense };
        let parts = self.can_join().then_some(Operand { slot: Slot::Scratch, ..problem.c });
        let job = Job { device, problem: &problem, splits, split_depth };
        let launch = self.unit.launch(&job, parts)?;
        Some(Sample::Product(Box::new(problem), launch))
    }
}
