//! The `mma.sync` family that loads straight into registers, for small and thin products.

use serde::{Deserialize, Serialize};

use super::geometry::{demand_room, local_kib};
use super::variant::Variant;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::main_loop::{Job, MainLoop, demand, demand_power_of_two};
use crate::kernels::gemm::vendor::{Sample, VendorKernel};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Precision, Slot};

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
    /// Whether it adds up the parts of a split k itself.
    joins: bool,
}

impl Parameters {
    fn work_items(&self) -> usize {
        32 * self.slices * (self.tile_m / self.warp_m) * (self.tile_n / self.warp_n)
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
        let variant = Variant::of(job, Precision::Ieee, [true; 2], true)?;
        let tiles = job.tiles(self.tile_m, self.tile_n)?;
        let spec = Spec { parameters: *self, variant, joins: parts.is_some() };
        let Some(parts) = parts else { return Some(job.launch(spec, tiles, self.work_items())) };
        let launch = job.launch(spec, tiles * job.splits, self.work_items());
        let first_ticket = Slot::first_ticket(job.device.compute_units) as i32;
        Some(
            launch
                .buffer(parts.slot)
                .value(parts.layout.offset as i64)
                .buffer(Slot::Counter)
                .value(first_ticket),
        )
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

    fn joins(&self, tiles: usize) -> bool {
        self.slices > 1 && tiles <= Slot::TICKETS
    }

    fn launch_joining(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let tiles = job.tiles(self.tile_m, self.tile_n).filter(|&tiles| self.joins(tiles))?;
        let shape = [tiles * job.splits, self.tile_m, self.tile_n];
        self.launch_job(job, Some(planner.scratch(job.problem.accumulator(), shape)?))
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Parameters { tile_m, tile_n, warp_m, warp_n, slices, steps } = self.parameters;
        let work_items = self.parameters.work_items();
        let mut source = self.variant.source("gemm_mma_direct", [tile_m, tile_n], work_items);
        self.variant.append_blocks(&mut source, [warp_m, warp_n]);
        let (held, input, register) = match self.variant.epilogue.input.size() {
            2 => ("uint", "u16", 'r'),
            4 => ("float", "f32", 'f'),
            _ => ("double", "f64", 'd'),
        };
        source
            .line(format_args!("typedef {held} Held;"))
            .define("SLICES", slices)
            .define("STEPS", steps)
            .flag("JOINS", self.joins)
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
        let Parameters { tile_m, tile_n, slices, steps, .. } = self.parameters;
        let split_depth = slices * steps * self.variant.operands.instruction().1 + 5;
        let splits = 1 + usize::from(self.joins);
        let sizes = [1, tile_m + 9, tile_n + 8, splits * split_depth];
        let problem = self.variant.epilogue.sample(sizes, [false; 2])?;
        let parts = self.joins.then_some(Operand { slot: Slot::Scratch, ..problem.c });
        let job = Job { device, problem: &problem, splits, split_depth };
        let launch = self.parameters.launch_job(&job, parts)?;
        Some(Sample::Product(Box::new(problem), launch))
    }
}
