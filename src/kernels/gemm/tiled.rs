//! The portable GPU family: tiles in local memory, from 16 x 16 to 256 x 128.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::main_loop::{Job, MainLoop, demand, demand_power_of_two};
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{GemmProblem, Operand, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// A work-group's rows and columns of C, and the k that it holds at a time.
    pub tile_m: usize,
    pub tile_n: usize,
    pub tile_k: usize,
    /// A work-item's rows and columns of C.
    pub item_m: usize,
    pub item_n: usize,
    /// Caps a work-item's registers, so that more work-groups run at once. Only NVIDIA's
    /// compiler takes this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub registers: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    parameters: Parameters,
    /// For each factor, whether neighbouring work-items load along k.
    k_major: [bool; 2],
    /// Whether both factors are loaded a vector at a time.
    vectorised: bool,
}

impl Parameters {
    pub fn work_items(&self) -> usize {
        self.tile_m / self.item_m * (self.tile_n / self.item_n)
    }

    /// Numbers in a vector.
    fn width(&self, element: ElementType) -> usize {
        (16 / element.scalar().size()).min(self.item_m).min(self.item_n)
    }

    /// Whether k is the axis along which a factor can be loaded in vectors, if there is one.
    fn vector_axis(&self, problem: &GemmProblem, factor: &Operand) -> Option<bool> {
        let width = self.width(problem.input);
        // What lies in scratch is padded to whole vectors.
        let whole = factor.layout.shape[1].is_multiple_of(width) || factor.slot == Slot::Scratch;
        if problem.is_aligned(factor, width) {
            Some(true)
        } else {
            (whole && problem.is_aligned(&factor.transposed(), width)).then_some(false)
        }
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Parameters { tile_m, tile_n, tile_k, item_m, item_n, registers } = self.parameters;
        let (element, work_items) = (self.epilogue.input, self.parameters.work_items());
        let width = self.parameters.width(element);
        let chunk = if self.vectorised { width } else { 1 };
        let mut source = self.epilogue.source_with_lanes("gemm_tiled", width, true);
        source
            .define("TILE_M", tile_m)
            .define("TILE_N", tile_n)
            .define("TILE_K", tile_k)
            .define("ITEM_M", item_m)
            .define("ITEM_N", item_n)
            .define("WORK_ITEMS", work_items)
            .define("CHUNK", chunk)
            .piece(pieces::GEMM_TILE_ORDER);
        for (name, extent, k_major) in
            [("name##_a", tile_m, self.k_major[0]), ("name##_b", tile_n, self.k_major[1])]
        {
            let (line_items, k_items) = if k_major {
                // At least one 32-byte sector of each line at a time.
                let sector = (32 / element.scalar().size() / chunk).max(1);
                let k_items = sector.max(work_items / extent).min(tile_k / chunk).min(work_items);
                (extent.min(work_items / k_items), k_items)
            } else {
                let line_items = (extent / chunk).min(work_items);
                (line_items, tile_k.min(work_items / line_items))
            };
            source.instance(
                pieces::GEMM_TILED_LOADER,
                &[
                    ("NAME(name)", &name),
                    ("EXTENT", &extent),
                    ("K_MAJOR", &u8::from(k_major)),
                    ("LINE_ITEMS", &line_items),
                    ("K_ITEMS", &k_items),
                ],
            );
        }
        source.piece(pieces::GEMM_TILED);
        if let Some(registers) = registers {
            source.options += &format!(" -cl-nv-maxrregcount={registers}");
        }
        source
    }
}

impl MainLoop for Parameters {
    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        demand_power_of_two("tile_m", self.tile_m, 4, 256)?;
        demand_power_of_two("tile_n", self.tile_n, 4, 256)?;
        demand_power_of_two("tile_k", self.tile_k, 4, 64)?;
        demand_power_of_two("item_m", self.item_m, 1, self.tile_m.min(16))?;
        demand_power_of_two("item_n", self.item_n, 1, self.tile_n.min(16))?;
        let (items, most) = (self.work_items(), device.max_work_group);
        demand(
            items <= most,
            format_args!("it needs {items} work-items; the device allows {most}"),
        )?;
        let lines = self.tile_m + self.tile_n + 2 * self.width(arithmetic.element);
        let (bytes, most) =
            (2 * self.tile_k * lines * arithmetic.element.scalar().size(), device.local_memory);
        demand(
            bytes <= most,
            format_args!("it needs {bytes} bytes of local memory; the device has {most}"),
        )?;
        let allowed = |count| count >= 32 && device.compute_capability.is_some();
        demand(
            self.registers.is_none_or(allowed),
            "registers must be 32 or more, and needs an NVIDIA device",
        )
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        [self.tile_m, self.tile_n]
    }

    fn repacking(&self, problem: &GemmProblem, wanted: bool) -> [Option<Repack>; 2] {
        let repack = |factor| {
            (wanted && self.vector_axis(problem, &factor).is_none()).then_some(Repack::Align)
        };
        problem.factors().map(repack)
    }

    fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let (problem, factors) = (job.problem, job.problem.factors());
        let (k_major, vectorised) = match factors.map(|factor| self.vector_axis(problem, &factor)) {
            [Some(a), Some(b)] => ([a, b], self.width(problem.input) > 1),
            _ => (factors.map(|factor| factor.runs_along_rows()), false),
        };
        let spec = Spec { epilogue: Epilogue::of(problem), parameters: *self, k_major, vectorised };
        let groups = job.tiles(self.tile_m, self.tile_n)?;
        Some(job.launch(spec, groups, self.work_items()))
    }
}
