//! The GPU family with no local memory: work-items read the factors straight into registers.
//!
//! Mali's local memory is global memory, and on Adreno staging through it costs more than it saves.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::item_tiles::{ItemTiles, Loads};
use super::main_loop::{Job, MainLoop};
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::GemmProblem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// A work-group's rows and columns of C.
    pub tile_m: usize,
    pub tile_n: usize,
    /// A work-item's.
    pub item_m: usize,
    pub item_n: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    parameters: Parameters,
    loads: Loads,
}

impl Parameters {
    fn tiles(&self) -> ItemTiles {
        ItemTiles { tile: [self.tile_m, self.tile_n], item: [self.item_m, self.item_n] }
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = self.parameters.tiles().source("gemm_direct", self.epilogue, self.loads);
        let [a, b] = self.loads.k_major.map(u8::from);
        for (name, extent, k_major) in [("name##_a", "ITEM_M", a), ("name##_b", "ITEM_N", b)] {
            source.instance(
                pieces::GEMM_DIRECT_READER,
                &[("NAME(name)", &name), ("EXTENT", &extent), ("K_MAJOR", &k_major)],
            );
        }
        source.piece(pieces::GEMM_DIRECT);
        source
    }
}

impl MainLoop for Parameters {
    fn check(&self, device: &Device, _: Arithmetic) -> Result<(), String> {
        self.tiles().check(device)
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        self.tiles().tile
    }

    fn repacking(&self, problem: &GemmProblem, wanted: bool) -> [Option<Repack>; 2] {
        self.tiles().repacking(problem, wanted)
    }

    fn launch(&self, _: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let mut loads = self.tiles().loads(job.problem);
        // One element at a time is read alike in every layout, so one program serves them all.
        if loads.chunk == 1 {
            loads.k_major = [true; 2];
        }
        let spec = Spec { epilogue: Epilogue::of(job.problem), parameters: *self, loads };
        Some(job.launch(spec, job.tiles(self.tile_m, self.tile_n)?, self.tiles().work_items()))
    }
}
