//! The family for products with one column, which are bound by reading A once.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::main_loop::{Job, MainLoop, looping_groups, plain_group_size};
use super::packed::vector_width;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::GemmProblem;

/// The most rows that a CPU worker keeps sums for.
const MOST_ROWS: usize = 4096;
/// With fewer for each of a GPU's work-items, a second launch costs more than it saves.
const LEAST_LOADS_TO_SPLIT: usize = 80;

/// Everything follows from the device and the shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Cpu { epilogue: Epilogue, width: usize },
    Gpu { epilogue: Epilogue, width: usize, along_k: bool, peels: bool, work_items: usize },
}

impl Spec {
    pub fn generate(&self) -> Source {
        match *self {
            Self::Cpu { epilogue, width } => {
                let mut source = epilogue.source_with_lanes("gemv_cpu", width, false);
                source.define("MOST_ROWS", MOST_ROWS).piece(pieces::GEMM_GEMV_CPU);
                source
            }
            Self::Gpu { epilogue, width, along_k, peels, work_items } => {
                let mut source = epilogue.source_with_lanes("gemv_gpu", width, width > 1);
                source
                    .flag("ALONG_K", along_k)
                    .flag("PEELS", peels)
                    .define("WORK_ITEMS", work_items);
                source.piece(pieces::GEMM_GEMV_GPU);
                source
            }
        }
    }
}

/// How a GPU's work-items share a product.
struct Teams {
    along_k: bool,
    /// Whether rows of a half type that start anywhere are read in pairs.
    peels: bool,
    width: usize,
    /// One for each row, or for each vector of rows.
    count: usize,
    /// The k that a work-item loads at once.
    k_per_load: usize,
    /// The teams that must be neighbours in a work-group for their loads to coalesce.
    side_by_side: usize,
}

impl Teams {
    fn new(problem: &GemmProblem) -> Self {
        let [a, x] = problem.factors();
        let (along_k, [of_a, of_x]) =
            (a.runs_along_rows(), problem.stored().map(ElementType::size));
        let full = 16 / of_a.max(of_x);
        let vectorised = match along_k {
            true => {
                problem.k().is_multiple_of(full)
                    && problem.is_aligned(&a, full)
                    && problem.is_aligned(&x, full)
            }
            false => problem.m().is_multiple_of(full) && problem.is_aligned(&a.transposed(), full),
        };
        let peels = !vectorised && along_k && of_a == 2 && problem.is_aligned(&a, 1);
        let width = if vectorised { full } else { 1 + usize::from(peels) };
        let (rows_per_team, k_per_load) = if along_k { (1, width) } else { (width, 1) };
        let count = problem.batch() * (problem.m() / rows_per_team);
        let side_by_side =
            if along_k { 1 } else { (problem.m() / width).next_power_of_two().min(32) };
        Self { along_k, peels, width, count, k_per_load, side_by_side }
    }

    fn largest(&self, work_items: usize) -> usize {
        (work_items / self.side_by_side).max(1)
    }
}

/// The work-items that keep a GPU's memory busy. It takes more to read a half type down its columns
/// in less than whole vectors.
fn saturating_work_items(device: &Device, problem: &GemmProblem) -> usize {
    let (Teams { along_k, width, .. }, size) = (Teams::new(problem), problem.stored()[0].size());
    let is_narrow = !along_k && size == 2 && width * size < 16;
    device.compute_units * if is_narrow { 4096 } else { 1024 }
}

/// Whether a family that joins a split k in one launch would be faster on a GPU. Down A's columns,
/// few work-items share a long sum, which takes a second launch that only a large A makes up for.
pub fn yields_to_joining(device: &Device, problem: &GemmProblem) -> bool {
    let is_large = problem.multiply_adds() * problem.stored()[0].size() as f64 > 2.5e7;
    !problem.a.runs_along_rows() && !is_large && splits(device, problem) > 1
}

/// Into how many runs k should be cut to occupy the device.
pub fn splits(device: &Device, problem: &GemmProblem) -> usize {
    let splits = if device.is_cpu() {
        // Rows shared between workers should stay long enough to stream.
        let rows_per_task =
            if problem.a.runs_along_rows() { 8 } else { 8192 / problem.stored()[0].size() };
        let tasks = problem.batch() * (problem.m() / rows_per_task).max(1);
        let worthwhile = (problem.multiply_adds() / 500_000.0) as usize;
        device.compute_units.div_ceil(tasks).min(worthwhile).min(problem.k() / 256)
    } else {
        let teams = Teams::new(problem);
        let largest = teams.largest(plain_group_size(device));
        let loads = problem.k() / (largest * teams.k_per_load);
        let worthwhile = if loads >= LEAST_LOADS_TO_SPLIT { loads / 8 } else { 1 };
        (saturating_work_items(device, problem) / teams.count.saturating_mul(largest))
            .min(worthwhile)
    };
    splits.max(1)
}

fn cpu_launch(job: &Job<'_>) -> Option<Launch> {
    let Job { device, problem, .. } = *job;
    let [_, row_stride, column_stride] = problem.a.layout.strides;
    let along_k = column_stride == 1;
    if !along_k && row_stride != 1 && problem.m() > 1 {
        return None;
    }
    // Dotted rows can be dealt out finely; added columns want the longest runs there are.
    let workers = device.compute_units * if along_k { 8 } else { 1 };
    let blocks = workers.div_ceil(problem.batch()).max(problem.m().div_ceil(MOST_ROWS));
    let task_rows = problem.m().div_ceil(blocks).next_multiple_of(if along_k { 8 } else { 16 });
    let tasks = problem.batch() * problem.m().div_ceil(task_rows);
    let spec =
        Spec::Cpu { epilogue: Epilogue::of(problem), width: vector_width(device, problem.input) };
    let launch = job.launch(spec, looping_groups(device, tasks), 1);
    Some(launch.value(task_rows as i32).value(i32::from(along_k)))
}

fn gpu_launch(planner: &Planner, job: &Job<'_>) -> Option<Launch> {
    let teams @ Teams { along_k, peels, width, count, k_per_load, .. } = Teams::new(job.problem);
    if count.max(job.split_depth) >= 1 << 30 {
        return None;
    }
    let loads = job.split_depth.div_ceil(k_per_load);
    // Along k, eight work-items fill a cache line, and a long row is best read by one large team.
    // Very short rows share their cache lines anyway.
    let for_length = (loads / 48).max((loads / 16).min(32));
    let least = if along_k { for_length.max((loads / 4).clamp(1, 8)) } else { 1 };
    let wanted = (saturating_work_items(job.device, job.problem) / count).max(least);
    let epilogue = Epilogue::of(job.problem);
    let spec = |work_items| Spec::Gpu { epilogue, width, along_k, peels, work_items };
    let work_items = planner.widest_group(plain_group_size(job.device), spec);
    let largest = loads.next_power_of_two().min(teams.largest(work_items));
    let team = (1_usize << wanted.ilog2()).min(largest);
    let launch = job.launch(spec(work_items), count.div_ceil(work_items / team), work_items);
    Some(launch.value(team as i32))
}

impl MainLoop for Parameters {
    fn check(&self, _: &Device, _: Arithmetic) -> Result<(), String> {
        Ok(())
    }

    fn tile(&self, _: &Device, _: ElementType) -> [usize; 2] {
        [1, 1]
    }

    fn launch(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        if job.problem.n() != 1 || job.problem.k() == 0 {
            return None;
        }
        if job.device.is_cpu() { cpu_launch(job) } else { gpu_launch(planner, job) }
    }
}
