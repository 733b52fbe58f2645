//! The kernel that adds partial results and applies the epilogue.

use super::epilogue::Epilogue;
use super::main_loop::{looping_groups, plain_group_size};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{GemmProblem, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    work_items: usize,
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = self.epilogue.source("gemm_reduce");
        source.define("WORK_ITEMS", self.work_items).piece(pieces::GEMM_REDUCE);
        source
    }
}

/// Finishes `problem` from `partials`, which is dense and has some matrices for each of C's.
pub fn append(planner: &mut Planner, problem: &GemmProblem, partials: &Operand) {
    let (device, elements) = (planner.device, problem.c.layout.len());
    let epilogue = Epilogue { narrowed: [None; 2], ..Epilogue::of(problem) };
    let spec = |work_items| Spec { epilogue, work_items };
    let work_items = planner.widest_group(plain_group_size(device), spec);
    let splits = partials.layout.shape[0] / problem.batch();
    // Few elements with many partials would leave most of a GPU waiting on memory.
    let wanted = (device.compute_units * 1024 / elements).min(splits / 4).min(work_items / 8);
    let team = 1_usize << wanted.max(1).ilog2();
    let groups = looping_groups(device, elements.div_ceil((work_items / team).max(8)));
    planner.push(
        Launch::new(spec(work_items), groups, work_items)
            .buffer(partials.slot)
            .value(partials.layout.offset as i64)
            .value(splits as i32)
            .value(team as i32)
            .output(problem),
    );
}
