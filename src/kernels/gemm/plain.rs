//! The family that accepts everything: one work-item for each element of C.

use serde::{Deserialize, Serialize};

use super::epilogue::Epilogue;
use super::family::{Arithmetic, Job, MainLoop, looping_groups, plain_group_size};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Plan, Source, pieces};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    work_items: usize,
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = self.epilogue.source("gemm_plain");
        source.define("WORK_ITEMS", self.work_items).piece(pieces::GEMM_PLAIN);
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

    fn launch(&self, _: &mut Plan, job: &Job<'_>) -> Option<Launch> {
        // A small work-group, so that no device can refuse the last resort.
        let work_items = plain_group_size(job.device).min(64);
        let spec = Spec { epilogue: Epilogue::of(job.problem), work_items };
        let groups = looping_groups(job.device, job.problem.c.layout.len().div_ceil(work_items));
        (job.splits == 1).then(|| job.launch(super::Spec::Plain(spec), groups, work_items))
    }
}
