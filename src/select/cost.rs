//! Predicts a candidate's time on a product, in cycles, from the figures in its table.
//!
//! Arithmetic, the wait of a lone tile and memory overlap, but not wholly: the root of the sum of
//! their squares fits timings better than the largest of them does.

use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::nvidia::{STAGE_LINE_BYTES, has_whole_grains};
use crate::kernels::gemm::{Choice, Family};
use crate::problem::{GemmProblem, Precision};
use crate::tuning::Candidate;

/// What one more launch adds on a GPU.
const LAUNCH_CYCLES: f64 = 5000.0;
/// What the host takes to queue a call's first launch, and each further one.
const QUEUEING_MICROSECONDS: [f64; 2] = [6.6, 5.3];
/// The two buffers of a launch that joins its splits cost the host this share of a further launch.
const JOINING_BUFFERS: f64 = 0.115;
/// What it takes a work-group to learn that it is the last of its tile, and the bytes of the
/// others' sums that it then adds in a cycle.
const JOINING: (f64, f64) = (2800.0, 22.0);
/// What a launch that repacks a factor adds, and the bytes that a multiprocessor moves in a cycle of it.
const REPACKING: (f64, f64) = (3600.0, 15.0);
const LONGEST_UNSLICED_K: usize = 1024;
/// A GPU's memory bandwidth, for each multiprocessor.
const BYTES_PER_CYCLE: f64 = 10.0;
/// A portable family's speed when it loads one element at a time, relative to its best.
const UNALIGNED_SPEED: f64 = 0.85;

/// The time, and the splits and repacking that give it.
pub fn estimate(device: &Device, problem: &GemmProblem, candidate: &Candidate) -> (f64, Choice) {
    let [tile_m, tile_n] = candidate.kernel.tile(device, problem.input);
    let tiles = problem.batch() * problem.m().div_ceil(tile_m) * problem.n().div_ceil(tile_n);
    let area = (tile_m * tile_n) as f64;
    let depth = problem.k() as f64 + candidate.overhead;
    let total = tiles as f64 * area * depth / (candidate.speed * device.multiprocessors() as f64);
    match candidate.kernel {
        Family::Packed(_) => {
            (total, Choice { splits: cpu_splits(device, problem), ..candidate.kernel.into() })
        }
        Family::Plain(_) => {
            // A single work-item's loop is the least that it can take.
            let busy = total.max(depth / candidate.lone_speed.unwrap_or(candidate.speed));
            let on_gpu = || {
                let memory = streaming(device, bandwidth(candidate), bytes(problem, 1));
                queued(device, LAUNCH_CYCLES + busy.hypot(memory), 1.0)
            };
            (if device.is_cpu() { busy } else { on_gpu() }, candidate.kernel.into())
        }
        // One warp's few loads at a time would read long lines from memory in small pieces.
        Family::MmaDirect(it) if it.slices == 1 => match problem.k() > LONGEST_UNSLICED_K {
            true => (f64::INFINITY, candidate.kernel.into()),
            false => Tiling { device, problem, candidate, tiles, area }.fastest(1),
        },
        _ => Tiling { device, problem, candidate, tiles, area }.fastest(problem.k() / 64),
    }
}

/// Cutting k shares a product out with no operand read twice, which pays when C is small.
fn cpu_splits(device: &Device, problem: &GemmProblem) -> usize {
    let side = problem.m().max(problem.n());
    let tasks = problem.batch() * (problem.m() / 128).max(1) * (problem.n() / 128).max(1);
    if tasks >= device.compute_units || problem.multiply_adds() < 8e6 {
        return 1;
    }
    (4 * device.compute_units / tasks).min(problem.k() / (8 * side).max(1024)).max(1)
}

/// A launch on a GPU that reads and writes so much.
pub fn moving(device: &Device, bytes: f64) -> f64 {
    LAUNCH_CYCLES + streaming(device, BYTES_PER_CYCLE, bytes)
}

/// What a launch of one of a GPU's candidates takes with nothing to do.
fn start(candidate: &Candidate) -> f64 {
    candidate.start.unwrap_or(LAUNCH_CYCLES)
}

/// A GPU's main loop over a batch, m, n and k, with factors of `element` that are dense along k and aligned.
pub fn multiplying(
    device: &Device,
    candidate: &Candidate,
    element: ElementType,
    [batch, m, n, k]: [usize; 4],
) -> f64 {
    let tile @ [rows, columns] = candidate.kernel.tile(device, element);
    let tiles = batch * m.div_ceil(rows) * n.div_ceil(columns);
    let depth = k as f64 * thinness(candidate, tile, lines_in(tile, [m, n])) + candidate.overhead;
    let bytes = (batch * element.size()) as f64 * ((m + n) as f64 * k as f64 + m as f64 * n as f64);
    let memory = streaming(device, bandwidth(candidate), bytes);
    start(candidate) + in_waves(device, candidate, tiles, (rows * columns) as f64 * depth, memory)
}

/// The rows and the columns of C that the average tile has.
fn lines_in(tile: [usize; 2], sides: [usize; 2]) -> [f64; 2] {
    [0, 1].map(|axis| sides[axis].max(1) as f64 / sides[axis].div_ceil(tile[axis]).max(1) as f64)
}

/// The share of a whole tile's time over k that one with so many `lines` takes.
fn thinness(candidate: &Candidate, [rows, columns]: [usize; 2], lines: [f64; 2]) -> f64 {
    1.0 - candidate.loading_share * (1.0 - (lines[0] + lines[1]) / (rows + columns) as f64)
}

/// Tiles of so many multiply-adds each, in waves that share the `memory`'s time.
fn in_waves(device: &Device, candidate: &Candidate, tiles: usize, work: f64, memory: f64) -> f64 {
    let each = tiles.div_ceil(device.multiprocessors()).max(1);
    let lone_speed = candidate.lone_speed.unwrap_or(candidate.speed);
    let wave = |count: usize| {
        let count = count as f64;
        let slowness = (count * count - 1.0) / candidate.speed.powi(2) + lone_speed.powi(-2);
        (work * slowness.sqrt()).hypot(memory * count / each as f64)
    };
    let resident = candidate.resident.unwrap_or(each);
    let earlier = (each - 1) / resident;
    earlier as f64 * wave(resident) + wave(each - earlier * resident)
}

fn bandwidth(candidate: &Candidate) -> f64 {
    candidate.bandwidth.unwrap_or(BYTES_PER_CYCLE)
}

fn streaming(device: &Device, bandwidth: f64, bytes: f64) -> f64 {
    bytes / (bandwidth * device.multiprocessors() as f64)
}

/// What a main loop reads and writes, at the least.
fn bytes(problem: &GemmProblem, splits: usize) -> f64 {
    let read = (problem.a.layout.len() as f64 + problem.b.layout.len() as f64)
        * problem.input.size() as f64;
    let each =
        if splits > 1 { splits * problem.accumulator().size() } else { problem.input.size() };
    let share = if problem.band.is_some() { 0.5 } else { 1.0 };
    read + share * problem.c.layout.len() as f64 * each as f64
}

/// A call takes the longer of the host's time and the device's, and the device's settles a tie.
fn queued(device: &Device, on_device: f64, launches: f64) -> f64 {
    // Some drivers of mobile GPUs report a clock of next to nothing.
    let clock_mhz = f64::from(device.clock_mhz.max(1000));
    let [first, further] = QUEUEING_MICROSECONDS.map(|time| time * clock_mhz);
    0.95 * on_device.max(first + further * (launches - 1.0)) + 0.05 * on_device
}

/// A product in the tiles of one of a GPU's candidates.
struct Tiling<'a> {
    device: &'a Device,
    problem: &'a GemmProblem,
    candidate: &'a Candidate,
    tiles: usize,
    area: f64,
}

impl Tiling<'_> {
    fn fastest(&self, most_splits: usize) -> (f64, Choice) {
        let (family, problem) = (self.candidate.kernel, self.problem);
        let [needed, possible] = [false, true].map(|wanted| family.repacks(problem, wanted));
        let must_repack = family.is_vendor_specific() && self.candidate.unaligned_speed.is_none();
        // Only the most splits that give each multiprocessor a certain number of tiles are worth
        // trying, and fewer where one work-group has to add them up.
        let filling = [1, 2, 3, 4, 6, 8]
            .map(|each| each * self.device.multiprocessors() / self.working_tiles());
        let few = [2, 4, 8, 16]
            .into_iter()
            .filter(|&splits| splits < filling[0] && family.joins(problem, splits));
        let options = filling.into_iter().chain(few).map(|splits| splits.min(most_splits));
        let mut best = (f64::INFINITY, family.into());
        for (repack, copied) in [(false, needed), (true, possible)] {
            if repack && needed == possible || !repack && needed != possible && must_repack {
                continue;
            }
            let rates = self.rates(copied == possible);
            let (repacking, copies) = self.repacking(copied);
            for splits in std::iter::once(1).chain(options.clone().filter(|&splits| splits > 1)) {
                let (computing, launches) = self.computing(splits, rates);
                let time = queued(self.device, repacking + computing, copies as f64 + launches);
                if time < best.0 {
                    best = (time, Choice { family, splits, repack });
                }
            }
        }
        best
    }

    fn working_tiles(&self) -> usize {
        if self.problem.band.is_some() { self.tiles.div_ceil(2) } else { self.tiles }
    }

    /// The time and the launches that copy those factors.
    fn repacking(&self, copied: [bool; 2]) -> (f64, usize) {
        let problem = self.problem;
        let doubles =
            problem.precision == Precision::Split && self.candidate.kernel.is_vendor_specific();
        let each = (2 + usize::from(doubles)) * problem.input.size();
        let factors = problem.factors().into_iter().zip(copied).filter(|(_, copied)| *copied);
        let rate = REPACKING.1 * self.device.multiprocessors() as f64;
        let times = factors
            .map(|(factor, _)| REPACKING.0 + factor.layout.len() as f64 * each as f64 / rate);
        (times.clone().sum(), times.count())
    }

    /// The share of its speed that the main loop has on these factors, and its bandwidth.
    fn rates(&self, are_aligned: bool) -> (f64, f64) {
        let Self { device, problem, candidate, .. } = *self;
        let gain = |gain: Option<f64>, applies: bool| gain.filter(|_| applies).unwrap_or(1.0);
        let (speed, bandwidth) = if are_aligned {
            (1.0, bandwidth(candidate))
        } else {
            let speed = candidate.unaligned_speed.unwrap_or(UNALIGNED_SPEED);
            let bandwidth = candidate.unaligned_bandwidth.unwrap_or(speed * bandwidth(candidate));
            (speed * gain(candidate.pair_gain, has_whole_grains(problem)), bandwidth)
        };
        let in_chunks =
            matches!(candidate.kernel, Family::MmaDirect(it) if it.reads_chunks(problem));

        let tile = candidate.kernel.tile(device, problem.input);
        let lines = lines_in(tile, [problem.m(), problem.n()]);
        let across_k =
            problem.factors().into_iter().zip(lines).filter(|it| !it.0.runs_along_rows());
        let share_across = across_k.map(|it| it.1).sum::<f64>() / (lines[0] + lines[1]);
        let layout = 1.0 + share_across * (candidate.across_k_time.unwrap_or(1.0) - 1.0);
        let time = thinness(candidate, tile, lines) * layout;
        (speed * gain(candidate.chunk_gain, in_chunks) / time, bandwidth)
    }

    /// The time and the launches of the main loop at those rates, and of adding its splits.
    fn computing(&self, splits: usize, (speed, bandwidth): (f64, f64)) -> (f64, f64) {
        let Self { device, problem, candidate, area, .. } = *self;
        let overhead = match problem.is_aligned(&problem.c, (16 / problem.input.size()).max(1)) {
            true => candidate.overhead,
            false => candidate.unaligned_overhead.unwrap_or(2.0 * candidate.overhead),
        };
        let k = problem.k().div_ceil(splits).next_multiple_of(64).min(problem.k());
        let k = k.next_multiple_of(match candidate.kernel {
            Family::Tiled(it) => it.tile_k,
            Family::Mma(_) | Family::Wgmma(_) => STAGE_LINE_BYTES / problem.input.size(),
            _ => 1,
        });
        let tiles = self.working_tiles().saturating_mul(splits);
        let work = area * (k as f64 / speed + overhead);
        let memory = streaming(device, bandwidth, bytes(problem, splits));
        let main = start(candidate) + in_waves(device, candidate, tiles, work, memory);
        let part_bytes = (splits * problem.accumulator().size()) as f64;
        match splits {
            1 => (main, 1.0),
            _ if candidate.kernel.joins(problem, splits) => {
                let [rows, columns] = candidate.kernel.tile(device, problem.input);
                let sums = (rows.min(problem.m()) * columns.min(problem.n())) as f64;
                (main + JOINING.0 + sums * part_bytes / JOINING.1, 1.0 + JOINING_BUFFERS)
            }
            _ => (main + moving(device, problem.c.layout.len() as f64 * part_bytes), 2.0),
        }
    }
}
