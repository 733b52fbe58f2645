//! Launches that add up the parts of a split k themselves: `cl/nvidia/partial_sums.cl`.

use crate::kernels::gemm::main_loop::Job;
use crate::kernels::{Launch, Planner};
use crate::problem::{GemmProblem, Operand, Slot};

/// Whether there is a ticket for each tile of C.
pub fn has_tickets(problem: &GemmProblem, [m, n]: [usize; 2]) -> bool {
    problem.batch() * problem.m().div_ceil(m) * problem.n().div_ceil(n) <= Slot::TICKETS
}

/// Scratch for a tile of sums from each work-group.
pub fn parts(planner: &mut Planner, job: &Job<'_>, [m, n]: [usize; 2]) -> Option<Operand> {
    planner.scratch(job.problem.accumulator(), [job.tiles(m, n)? * job.splits, m, n])
}

/// Appends `JOIN_PARAMETERS`, which without `parts` tell the kernel to join nothing.
pub fn with_parts(launch: Launch, job: &Job<'_>, parts: Option<Operand>) -> Launch {
    // A buffer that the launch has anyway costs the driver least.
    let (unused, first_ticket) = (job.problem.c.slot, Slot::first_ticket(job.device.compute_units));
    launch
        .buffer(parts.map_or(unused, |it| it.slot))
        .value(parts.map_or(0, |it| it.layout.offset as i64))
        .buffer(parts.map_or(unused, |_| Slot::Counter))
        .value(parts.map_or(-1, |_| first_ticket as i32))
}
