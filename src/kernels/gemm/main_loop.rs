//! The contract that every product family meets.

use std::fmt::Display;
use std::ops::Range;

use super::arithmetic::Arithmetic;
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{KernelSpec, Launch, Planner};
use crate::problem::{GemmProblem, Int8Problem};

/// One launch's worth of a product: what `PRODUCT_PARAMETERS` describes.
pub(super) struct Job<'a> {
    pub device: &'a Device,
    /// Its C has `splits` matrices for each matrix of A and B, unless the launch joins them.
    pub problem: &'a GemmProblem,
    pub splits: usize,
    pub split_depth: usize,
}

impl<'a> Job<'a> {
    /// All of k in one run.
    pub fn whole(device: &'a Device, problem: &'a GemmProblem) -> Self {
        Self { device, problem, splits: 1, split_depth: problem.k() }
    }

    /// A launch with `PRODUCT_PARAMETERS` set.
    pub fn launch(&self, spec: impl Into<KernelSpec>, groups: usize, group_size: usize) -> Launch {
        Launch::new(spec, groups, group_size)
            .operand(&self.problem.a)
            .operand(&self.problem.b)
            .value(self.splits as i32)
            .value(self.split_depth as i64)
            .output(self.problem)
    }

    /// The work-groups of a kernel that uses `cl/gemm/tile_order.cl`, if it can count them.
    pub fn tiles(&self, tile_m: usize, tile_n: usize) -> Option<usize> {
        let problem = self.problem;
        let (m, n, k) = (problem.m(), problem.n(), problem.k());
        let tiles = problem.batch() * m.div_ceil(tile_m) * n.div_ceil(tile_n);
        (k > 0 && m.max(n).max(k).max(tiles) < 1 << 30).then_some(tiles)
    }
}

/// A main loop. It uses only the elements of A and B, writes only those of C, gives the same bits
/// on every run, and leaves everything after the sum to `cl/gemm/epilogue.cl`.
pub(super) trait MainLoop {
    /// Why these parameters cannot run on a device, if they cannot.
    fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String>;

    /// The rows and columns of C that are computed as one unit.
    fn tile(&self, device: &Device, element: ElementType) -> [usize; 2];

    /// How each of [`GemmProblem::factors`] is to be copied first. `wanted` is [`Choice::repack`].
    fn repacking(&self, _problem: &GemmProblem, _wanted: bool) -> [Option<Repack>; 2] {
        [None; 2]
    }

    /// The launch for a job whose operands are repacked, or `None` if the family refuses it.
    fn launch(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch>;

    /// Whether it can add up so many parts of a split k itself.
    fn joins(&self, _problem: &GemmProblem, _splits: usize) -> bool {
        false
    }

    /// The launch that does so, and writes the finished C.
    fn launch_joining(&self, _planner: &mut Planner, _job: &Job<'_>) -> Option<Launch> {
        None
    }

    /// The launch for a product of `i8` whose factors' rows are dense, aligned to 16 bytes and in
    /// order, if the family's units take that type.
    fn launch_int8(&self, _device: &Device, _problem: &Int8Problem) -> Option<Launch> {
        None
    }
}

pub(super) fn runs(length: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(step).map(move |start| start..length.min(start + step))
}

pub(super) fn demand(holds: bool, complaint: impl Display) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint.to_string()) }
}

pub(super) fn demand_power_of_two(
    name: &str,
    value: usize,
    least: usize,
    most: usize,
) -> Result<(), String> {
    let holds = value.is_power_of_two() && (least..=most).contains(&value);
    demand(
        holds,
        format_args!("{name} is {value}; it must be a power of two from {least} to {most}"),
    )
}

/// The work-group size that suits kernels with no tile: a power of two, and 1 on a CPU.
pub(super) fn plain_group_size(device: &Device) -> usize {
    if device.is_cpu() { 1 } else { 1 << device.max_work_group.min(256).ilog2() }
}

/// Work-groups for a kernel that loops over `units` of work. PoCL compiles a kernel again for a
/// grid wider than 65535.
pub(super) fn looping_groups(device: &Device, units: usize) -> usize {
    units.min((device.compute_units * 32).min(1 << 15))
}
