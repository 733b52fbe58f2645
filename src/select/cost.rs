//! Predicts a candidate's time on a product, in cycles, from the figures in its table.

use crate::capabilities::Device;
use crate::kernels::gemm::{Choice, Family};
use crate::problem::{GemmProblem, Precision};
use crate::tuning::Candidate;

/// What one more launch adds on a GPU.
const LAUNCH_CYCLES: f64 = 5000.0;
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
        // A single work-item's loop is the least that it can take.
        Family::Plain(_) => (
            total.max(depth / candidate.lone_speed.unwrap_or(candidate.speed)),
            candidate.kernel.into(),
        ),
        _ => estimate_tiles(device, problem, candidate, tiles, area),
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
    LAUNCH_CYCLES + bytes / (BYTES_PER_CYCLE * device.multiprocessors() as f64)
}

/// A GPU's main loop over so many tiles of that area and k.
pub fn multiplying(
    device: &Device,
    candidate: &Candidate,
    tiles: usize,
    area: f64,
    k: usize,
) -> f64 {
    let tiles_per_unit = tiles.div_ceil(device.multiprocessors()) as f64;
    let speed =
        candidate.speed.min(candidate.lone_speed.unwrap_or(candidate.speed) * tiles_per_unit);
    tiles_per_unit * area * (k as f64 + candidate.overhead) / speed
}

fn estimate_tiles(
    device: &Device,
    problem: &GemmProblem,
    candidate: &Candidate,
    tiles: usize,
    area: f64,
) -> (f64, Choice) {
    let (family, units) = (candidate.kernel, device.multiprocessors());
    let moving = |bytes: f64| moving(device, bytes);
    let tiles = if problem.band.is_some() { tiles.div_ceil(2) } else { tiles };
    let sum_bytes = problem.c.layout.len() as f64 * problem.accumulator().size() as f64;
    let time = |splits: usize| {
        let (tiles, depth) = (tiles.saturating_mul(splits), problem.k().div_ceil(splits));
        let adding = if splits > 1 { moving(sum_bytes * splits as f64) } else { 0.0 };
        multiplying(device, candidate, tiles, area, depth) + adding
    };
    // Only the most splits that give each multiprocessor a certain number of tiles are worth trying.
    let options = [1, 2, 3, 4, 6, 8].map(|each| (each * units / tiles).min(problem.k() / 64));
    let (time, splits) =
        options.into_iter().filter(|&splits| splits > 1).fold((time(1), 1), |best, splits| {
            let time = time(splits);
            if time < best.0 { (time, splits) } else { best }
        });

    let passes = if problem.precision == Precision::Split && family.is_vendor_specific() {
        3.0
    } else {
        2.0
    };
    let copied = family
        .repacks(problem, true)
        .into_iter()
        .zip(problem.factors())
        .filter(|(copied, _)| *copied);
    let repacking: f64 = copied
        .map(|(_, factor)| {
            moving(passes * factor.layout.len() as f64 * problem.input.size() as f64)
        })
        .sum();
    let repack = repacking > 0.0
        && (family.is_vendor_specific() || time + repacking < time / UNALIGNED_SPEED);
    let time = if repack || repacking == 0.0 { time + repacking } else { time / UNALIGNED_SPEED };
    (time, Choice { family, splits, repack })
}
