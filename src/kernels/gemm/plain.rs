//! The family that accepts everything: one work-item for each element of C.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::main_loop::{Job, MainLoop, looping_groups, plain_group_size};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    halves: bool,
    work_items: usize,
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = self.epilogue.source("gemm_plain");
        source
            .flag("HALVES", self.halves)
            .define("WORK_ITEMS", self.work_items)
            .piece(pieces::GEMM_PLAIN);
        source
    }
}

impl MainLoop for Parameters {
    fn check(&self, _: &Device, _: Arithmetic) -> Result<(), String> {
        Ok(())
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        [1, 1]
    }

    fn launch(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let (epilogue, halves) = (Epilogue::of(job.problem), job.problem.has_halves());
        let spec = |work_items| Spec { epilogue, halves, work_items };
        // Few devices refuse so small a work-group, which spares the last resort a second compile.
        let work_items = planner.widest_group(plain_group_size(job.device).min(64), spec);
        let groups = looping_groups(job.device, job.problem.c.layout.len().div_ceil(work_items));
        (job.splits == 1).then(|| job.launch(spec(work_items), groups, work_items))
    }
}
