//! The CPU family: a register tile of vectors over packed, cache-sized blocks.

use serde::{Deserialize, Serialize};

use super::arithmetic::Arithmetic;
use super::epilogue::Epilogue;
use super::main_loop::{Job, MainLoop, demand};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, SCRATCH_ALIGNMENT, Source, pieces};
use crate::problem::Slot;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The register tile: rows of C, and native vectors in each.
    pub rows: usize,
    pub vectors: usize,
    /// The block of B that stays in the second-level cache: its k, and its size in KiB.
    pub block_k: usize,
    pub block_kib: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    rows: usize,
    vectors: usize,
    width: usize,
}

/// Numbers in one of a CPU's vector registers, which have at least 16 bytes.
pub(super) fn vector_width(device: &Device, element: ElementType) -> usize {
    (1 << device.vector_bytes.clamp(16, 64).ilog2()) / element.scalar().size()
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Epilogue { input, narrowed, output, .. } = self.epilogue;
        let mut source = self.epilogue.source_with_lanes("gemm_packed", self.width, false);
        source
            .define("ROWS", self.rows)
            .define("VECTORS", self.vectors)
            .flag("NARROW_OUTPUT", output != input.scalar())
            .transposition()
            .piece(pieces::PREFETCH)
            .instance(pieces::GEMM_PACK, &[("NAME(name)", &"name##_a")]);
        match narrowed[0] == narrowed[1] {
            true => source.define("pack_b", "pack_a"),
            false => source.instance(pieces::GEMM_PACK, &[("NAME(name)", &"name##_b")]),
        };
        source.piece(pieces::GEMM_PACKED);
        source
    }
}

/// How a job is cut up.
struct Blocking {
    /// A task's rows and columns of C.
    task: [usize; 2],
    /// The k and the columns of a block of B.
    block: [usize; 2],
    packs: [bool; 2],
}

impl Parameters {
    fn blocking(&self, job: &Job<'_>) -> Blocking {
        let (problem, size) = (job.problem, job.problem.accumulator().size());
        let [rows, panel] = self.tile(job.device, problem.input);
        let (m, n, k) = (problem.m(), problem.n(), job.split_depth.max(1));
        let [a_is_wide, b_is_wide] = problem.stored().map(|stored| stored == problem.accumulator());
        let [_, b_pitch, b_step] = problem.b.layout.strides;
        // Rows of B this close together stream as well as a packed panel does.
        let b_in_place =
            b_is_wide && b_step == 1 && n % panel == 0 && b_pitch.unsigned_abs() * size <= 512;
        let packs = [!a_is_wide || problem.a.layout.strides[2] != 1 && k > 1, !b_in_place];

        // With few rows, reading B is most of the work, so its blocks follow its dense axis. With
        // few columns, the same goes for A, and a longer k still fits.
        let room = (self.block_kib << 10) / size;
        let longest = match (m <= 4 * rows, problem.b.runs_along_rows()) {
            (true, true) => self.block_k / 4,
            _ if packs[0] && !problem.a.runs_along_rows() => self.block_k,
            _ => (room / 2 / n.next_multiple_of(panel)).clamp(self.block_k, 8 * self.block_k),
        };
        let depth = k.div_ceil(k.div_ceil(longest + longest / 8)).next_multiple_of(16).min(k);
        let columns = (room / depth / panel).clamp(1, 256) * panel;
        let task = self.task_shape(job, packs, columns);
        let columns = task[1].div_ceil(task[1].div_ceil(columns)).next_multiple_of(panel);
        Blocking { task, block: [depth, columns], packs }
    }

    /// Cuts C into the tasks that the workers would finish soonest. Each task packs its own
    /// operands, so more tasks balance better but copy more.
    fn task_shape(&self, job: &Job<'_>, packs: [bool; 2], block_columns: usize) -> [usize; 2] {
        const CUTS: [usize; 12] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
        let (problem, workers) = (job.problem, job.device.compute_units);
        let [rows, panel] = self.tile(job.device, problem.input);
        let (m, n) = (problem.m(), problem.n());
        let narrow = problem.output != problem.accumulator();
        let (tallest, widest) = if narrow { (768, 768) } else { (2112, 1 << 20) };
        let (least_down, least_across) = (m.div_ceil(tallest), n.div_ceil(widest));
        let cut = |length: usize, parts: usize, unit: usize| {
            length.div_ceil(parts).next_multiple_of(unit)
        };
        let whole = [cut(m, least_down, rows), cut(n, least_across, panel)];
        // Waking a second worker takes longer than this much arithmetic.
        if problem.multiply_adds() < 200_000.0 {
            return whole;
        }
        // In the time of one multiply-add: copying an element, and reading one in place.
        let lanes =
            vector_width(job.device, problem.input) as f64 / problem.input.parts().pow(2) as f64;
        let [a_cost, b_cost] = packs.map(|packs| if packs { 2.0 * lanes } else { 0.5 * lanes });
        // Workers run at different speeds, and under a band, tasks differ in size.
        let straggle = if problem.band.is_some() { 1.0 } else { 0.125 };
        let mut best = (f64::INFINITY, whole);
        for down in CUTS.map(|cuts| cuts * least_down) {
            let height = cut(m, down, rows);
            for across in CUTS.map(|cuts| cuts * least_across) {
                let width = cut(n, across, panel);
                let tasks = problem.batch() * m.div_ceil(height) * n.div_ceil(width);
                let sweeps = width.div_ceil(block_columns) as f64;
                let reading_a = height as f64 * (a_cost + (sweeps - 1.0) * 0.5 * lanes);
                let task = (height * width) as f64 + reading_a + width as f64 * b_cost;
                let time = (tasks.div_ceil(workers) as f64 + straggle) * task;
                if time < best.0 {
                    best = (time, [height, width]);
                }
                if tasks >= 8 * workers || width == panel {
                    break;
                }
            }
            if problem.batch() * down >= 8 * workers || height == rows {
                break;
            }
        }
        best.1
    }
}

impl MainLoop for Parameters {
    fn check(&self, _: &Device, _: Arithmetic) -> Result<(), String> {
        for (name, value, least, most) in [
            ("rows", self.rows, 1, 16),
            ("vectors", self.vectors, 1, 8),
            ("block_k", self.block_k, 16, 4096),
            ("block_kib", self.block_kib, 1, 16384),
        ] {
            let holds = (least..=most).contains(&value);
            demand(holds, format_args!("{name} is {value}; it must be from {least} to {most}"))?;
        }
        Ok(())
    }

    fn tile(&self, device: &Device, element: ElementType) -> [usize; 2] {
        [self.rows, self.vectors * vector_width(device, element)]
    }

    fn launch(&self, planner: &mut Planner, job: &Job<'_>) -> Option<Launch> {
        let Job { device, problem, .. } = *job;
        let (sum, width) = (problem.accumulator(), vector_width(device, problem.input));
        let [rows, panel] = self.tile(device, problem.input);
        let Blocking { mut task, mut block, packs } = self.blocking(job);
        let line = SCRATCH_ALIGNMENT / sum.size();
        loop {
            // An odd number of half lines spreads the rows of A over the cache's sets.
            let a_pitch = block[0].next_multiple_of(panel).next_multiple_of(line) + line / 2;
            let [b_length, a_length, carried] = [
                (packs[1], (block[0] + 1) * block[1]),
                (packs[0], task[0] * a_pitch),
                (problem.output != sum, task[0] * task[1]),
            ]
            .map(|(needed, length)| if needed { length.next_multiple_of(line) } else { 0 });
            let length = b_length + a_length + carried;
            let tasks =
                problem.batch() * problem.m().div_ceil(task[0]) * problem.n().div_ceil(task[1]);
            let workers = device.compute_units.min(tasks);
            let Some(scratch) = planner.scratch(sum, [1, workers, length]) else {
                // Smaller pieces copy more, but are far better than the plain family.
                if task == [rows, panel] {
                    return None;
                }
                task = [
                    (task[0] / 2).next_multiple_of(rows).max(rows),
                    (task[1] / 2).next_multiple_of(panel).max(panel),
                ];
                block[1] = block[1].min(task[1]);
                continue;
            };
            let spec = Spec { epilogue: Epilogue::of(problem), rows, vectors: self.vectors, width };
            let launch = job
                .launch(spec, workers, 1)
                .value([task[0], task[1], block[0], block[1]].map(|size| size as i32))
                .buffer(Slot::Scratch)
                .value(
                    [scratch.layout.offset, length, b_length, b_length + a_length]
                        .map(|at| at as i64),
                )
                .value([if packs[0] { a_pitch as i32 } else { 0 }, i32::from(packs[1])])
                .buffer(Slot::Counter)
                .value(tasks.div_ceil(32 * workers) as i64);
            return Some(launch);
        }
    }
}
