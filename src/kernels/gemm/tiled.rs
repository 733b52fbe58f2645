//! The portable GPU family: tiles in local memory, from 16 x 16 to 256 x 128.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::item_tiles::{ItemTiles, Loads};
use super::main_loop::{Job, MainLoop, demand, demand_power_of_two};
use super::repack::Repack;
use crate::capabilities::{Architecture, Device};
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::GemmProblem;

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
    loads: Loads,
    /// Intel's compiler may pick sub-groups of 32, which leave a work-item too few registers.
    intel_sub_group: Option<usize>,
    /// Whether the general epilogue reads the sums from an array in private memory, which costs
    /// NVIDIA's GPUs nothing elsewhere. AMD's and Intel's would set scratch aside at every launch.
    indexes_sums: bool,
}

impl Parameters {
    fn tiles(&self) -> ItemTiles {
        ItemTiles { tile: [self.tile_m, self.tile_n], item: [self.item_m, self.item_n] }
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Parameters { tile_m, tile_n, tile_k, registers, .. } = self.parameters;
        let (element, tiles) = (self.epilogue.input, self.parameters.tiles());
        let (Loads { k_major, chunk }, work_items) = (self.loads, tiles.work_items());
        let mut source = tiles.source("gemm_tiled", self.epilogue, self.loads);
        source
            .define("TILE_K", tile_k)
            .define("INTEL_SUB_GROUP", self.intel_sub_group.unwrap_or(0))
            .flag("INDEXES_SUMS", self.indexes_sums);
        for (name, extent, k_major) in
            [("name##_a", tile_m, k_major[0]), ("name##_b", tile_n, k_major[1])]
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
        self.tiles().check(device)?;
        demand_power_of_two("tile_k", self.tile_k, 4, 64)?;
        let lines = self.tile_m + self.tile_n + 2 * self.tiles().width(arithmetic.element);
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
        self.tiles().repacking(problem, wanted)
    }

    fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let Device { architecture, sub_group_sizes, .. } = job.device;
        let is_intel = matches!(architecture, Architecture::IntelXe | Architecture::IntelXe2);
        let spec = Spec {
            epilogue: Epilogue::of(job.problem),
            parameters: *self,
            loads: self.tiles().loads(job.problem),
            intel_sub_group: sub_group_sizes.first().copied().filter(|_| is_intel),
            indexes_sums: *architecture == Architecture::Nvidia,
        };
        Some(job.launch(spec, job.tiles(self.tile_m, self.tile_n)?, self.tiles().work_items()))
    }
}
