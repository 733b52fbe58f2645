//! The `mma.sync` family that loads straight into registers, for small and thin products.

use serde::{Deserialize, Serialize};

use super::geometry::{demand_room, local_kib};
use super::joining;
use super::variant::{Loading, Operands, Variant};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::main_loop::{Job, MainLoop, demand, demand_power_of_two};
use crate::kernels::gemm::vendor::{Sample, VendorKernel};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{GemmProblem, Operand, Precision, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// A work-group's rows and columns of C.
    pub tile_m: usize,
    pub tile_n: usize,
    /// A warp's rows and columns of C.
    pub warp_m: usize,
    pub warp_n: usize,
    /// The warps that share the sum over k of the same elements.
    pub slices: usize,
    /// The instructions along k whose operands a warp loads at once.
    pub steps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    parameters: Parameters,
    variant: Variant,
    /// [`Parameters::reads_chunks`].
    in_chunks: bool,
}

impl Parameters {
    fn work_items(&self) -> usize {
        32 * self.slices * (self.tile_m / self.warp_m) * (self.tile_n / self.warp_n)
    }

    /// Whether its programs can add up the parts of a split k. An unsliced kernel is for a short k.
    fn can_join(&self) -> bool {
        self.slices > 1
    }

    /// The loads of 16 bytes that would take a work-item's share of a line over all the steps. An
    /// unsliced kernel has none.
    fn chunks(&self, element: ElementType) -> usize {
        if self.slices == 1 { 0 } else { self.steps * element.size().max(4) / 8 }
    }

    /// The k whose operands a warp loads at once.
    fn run_k(&self, operands: Operands) -> usize {
        self.steps * operands.instruction().1
    }

    /// Whether it reads a product's factors 16 bytes at a time.
    pub fn reads_chunks(&self, problem: &GemmProblem) -> bool {
        let chunk = 16 / problem.input.size();
        let has_chunks = |it: &Operand| it.layout.strides[2] == 1 && problem.is_aligned(it, chunk);
        self.chunks(problem.input) > 0
            && Operands::of(Arithmetic::ieee(problem.input))
                .is_ok_and(|it| problem.k() >= self.run_k(it))
            && problem.factors().iter().all(has_chunks)
    }

    /// With `parts`, the launch is that of [`MainLoop::launch_joining`].
    fn launch_job(&self, job: &Job<'_>, parts: Option<Operand>) -> Option<Launch> {
        let problem = job.problem;
        let mut strides = [problem.a, problem.b]
            .into_iter()
            .flat_map(|it| [1, 2].map(|axis| it.layout.strides[axis]));
        if strides.any(|stride| i32::try_from(stride).is_err()) {
            return None;
        }
        // The strides are arguments, so one program serves every layout.
        let variant = Variant::of(job, Precision::Ieee, [true; 2], Loading::Grains)?;
        let tiles = job.tiles(self.tile_m, self.tile_n)?;
        let spec = Spec { parameters: *self, variant, in_chunks: self.reads_chunks(problem) };
        let groups = if parts.is_some() { tiles * job.splits } else { tiles };
        let launch = job.launch(spec, groups, self.work_items());
        Some(if self.can_join() { joining::with_parts(launch, job, parts) } else { launch })
    }
}

impl MainLoop for Parameters {
    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        demand(!arithmetic.element.is_complex(), "mma_direct has no complex types")?;
        let kib = local_kib(device, Arithmetic::ieee(arithmetic.element))?;
        demand_power_of_two("tile_m", self.tile_m, 16, 256)?;
        demand_power_of_two("tile_n", self.tile_n, 8, 256)?;
        demand_power_of_two("warp_m", self.warp_m, 16, self.tile_m.min(64))?;
        demand_power_of_two("warp_n", self.warp_n, 8, self.tile_n.min(64))?;
        demand_power_of_two("slices", self.slices, 1, 32)?;
        demand_power_of_two("steps", self.steps, 1, 8)?;
        let sum_bytes = arithmetic.element.scalar().size();
        demand(self.work_items() <= 1024, "a tile may have at most 32 warps")?;
        demand(
            self.tile_n * sum_bytes / 16 <= self.work_items(),
            "tile_n is too wide for the work-group",
        )?;
        let bytes = self.slices * self.tile_m * (self.tile_n + 8) * sum_bytes;
        demand_room(bytes, kib)
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        [self.tile_m, self.tile_n]
    }

    fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        self.launch_job(job, None)
    }

    fn joins(&self, problem: &GemmProblem, _: usize) -> bool {
        self.can_join() && joining::has_tickets(problem, [self.tile_m, self.tile_n])
    }

    fn launch_joining(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        self.launch_job(job, Some(joining::parts(planner, job, [self.tile_m, self.tile_n])?))
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Parameters { tile_m, tile_n, warp_m, warp_n, slices, steps } = self.parameters;
        let work_items = self.parameters.work_items();
        let mut source = self.variant.source("gemm_mma_direct", [tile_m, tile_n], work_items);
        self.variant.append_blocks(&mut source, [warp_m, warp_n]);
        let element = self.variant.epilogue.input;
        let (held, input, register) = match element.size() {
            2 => ("uint", "u16", 'r'),
            4 => ("float", "f32", 'f'),
            _ => ("double", "f64", 'd'),
        };
        source
            .line(format_args!("typedef {held} Held;"))
            .define("SLICES", slices)
            .define("STEPS", steps)
            .define("INPUT_BYTES", element.size())
            .define("CHUNKS", if self.in_chunks { self.parameters.chunks(element) } else { 0 })
            .flag("JOINS", self.parameters.can_join())
            .define("INPUT_TYPE", format_args!("\"{input}\""))
            .define("INPUT_REGISTER", format_args!("\"+{register}\""))
            .piece(pieces::NVIDIA_PARTIAL_SUMS)
            .piece(pieces::NVIDIA_MMA_DIRECT);
        source
    }
}

impl VendorKernel for Spec {
    fn exceeds_reported_limits(&self) -> bool {
        true
    }

    /// A dense product that crosses every edge of the tile, and gives each slice a whole run of k.
    fn sample(&self, device: &Device) -> Option<Sample> {
        let Parameters { tile_m, tile_n, slices, .. } = self.parameters;
        let split_depth = slices * self.parameters.run_k(self.variant.operands) + 8;
        let joins = self.parameters.can_join();
        let splits = 1 + usize::from(joins);
        let sizes = [1, tile_m + 9, tile_n + 8, splits * split_depth];
        let problem = self.variant.epilogue.sample(sizes, [false, self.in_chunks])?;
        let parts = joins.then_some(Operand { slot: Slot::Scratch, ..problem.c });
        let job = Job { device, problem: &problem, splits, split_depth };
        let launch = self.parameters.launch_job(&job, parts)?;
        Some(Sample::Product(Box::new(problem), launch))
    }
}
