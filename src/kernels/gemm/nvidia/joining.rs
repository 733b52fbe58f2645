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
    let Some(parts) = parts else {
        return launch.buffer(Slot::Unused).buffer(Slot::Unused).value([0_i64, -1]);
    };
    let starts = [parts.layout.offset, Slot::first_ticket(job.device.compute_units)];
    launch.buffer(parts.slot).buffer(Slot::Counter).value(starts.map(|start| start as i64))
}
