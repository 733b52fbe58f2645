//! Kernels for `i8` and for emulation. NVIDIA's units take the same time over 32 bytes of k in any
//! type, so the tables' tiles and figures for f16 and for split f32 serve these too.

use super::cost::{moving, multiplying};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::{Arithmetic, Family, Int8Kernel};
use crate::problem::{GemmProblem, Precision};
use crate::tuning::Candidate;

/// Under this k, the ordinary product's rounding errors have not grown to those of the halves.
const SHORTEST_EMULATED_K: usize = 512;
/// Emulation must be predicted to take no more than this share of the ordinary time.
const WORTHWHILE: f64 = 0.9;
/// The launches around an emulated block's main loop, and the moduli that most data needs.
const LAUNCHES: f64 = 12.0;
const USUAL_MODULI: usize = 15;
/// Queueing them all takes the host this long, in the device's cycles.
const QUEUEING_CYCLES: f64 = 280_000.0;
/// Outside data centres, the multiply-adds of f64 in a cycle of one of NVIDIA's multiprocessors.
const CONSUMER_F64_SPEED: f64 = 2.0;

type Candidates = [(Arithmetic, Candidate)];

const F16: Arithmetic = Arithmetic { element: ElementType::F16, precision: Precision::Ieee };
const SPLIT: Arithmetic = Arithmetic { element: ElementType::F32, precision: Precision::Split };

/// The shipped kernels with their times, fastest first, for a batch, m, n and k in the type of `like`.
fn ranked(
    device: &Device,
    candidates: &Candidates,
    like: Arithmetic,
    sizes: [usize; 4],
) -> Vec<(f64, Family)> {
    let units = candidates.iter().filter(|(arithmetic, candidate)| {
        *arithmetic == like && matches!(candidate.kernel, Family::Mma(_) | Family::Wgmma(_))
    });
    let timed = units.map(|(_, it)| (multiplying(device, it, like.element, sizes), it.kernel));
    let mut ranked = Vec::from_iter(timed);
    ranked.sort_by(|first, second| first.0.total_cmp(&second.0));
    ranked
}

/// For a GPU that may use vendors' kernels.
pub fn int8_kernels(
    device: &Device,
    candidates: &Candidates,
    product: &GemmProblem,
) -> Vec<Int8Kernel> {
    let sizes = [product.batch(), product.m(), product.n(), product.k() / 2];
    let units = ranked(device, candidates, F16, sizes).into_iter();
    let mut kernels = Vec::from_iter(units.map(|(_, family)| Int8Kernel::Units(family)));
    let place = if Int8Kernel::suits_dots(product) { 0 } else { kernels.len() };
    kernels.insert(place, Int8Kernel::Dots { is_native: true });
    kernels
}

/// The families that can multiply the pieces of a block of this m, n and k, each with the block's
/// whole time, fastest first.
pub fn emulators(
    device: &Device,
    candidates: &Candidates,
    element: ElementType,
    [m, n, k]: [usize; 3],
) -> Vec<(f64, Family)> {
    let is_double = element.real() == ElementType::F64;
    let (like, planes, piece_bytes) =
        if is_double { (F16, USUAL_MODULI, USUAL_MODULI) } else { (SPLIT, 1, 4) };
    let (parts, real) = (element.parts(), element.real().size());
    // A factor is read twice and its pieces are written; the sums are read, and C is written.
    let bytes = ((m + parts * n) as f64 * k as f64 * (2 * real + piece_bytes) as f64
        + m as f64 * n as f64 * (real + piece_bytes) as f64)
        * parts as f64;
    let around = LAUNCHES * moving(device, bytes / LAUNCHES);
    let mut ranked = ranked(device, candidates, like, [planes, m, n, k * parts / 2]);
    ranked
        .iter_mut()
        .for_each(|(time, _)| *time = QUEUEING_CYCLES.max(*time * parts as f64 + around));
    ranked
}

/// Those that beat the `ordinary` time of the whole problem.
pub fn faster_emulators(
    device: &Device,
    candidates: &Candidates,
    problem: &GemmProblem,
    block: [usize; 3],
    ordinary: impl FnOnce() -> f64,
) -> Vec<Family> {
    let emulators = emulators(device, candidates, problem.input, block);
    if emulators.is_empty() || block[2] < SHORTEST_EMULATED_K || problem.n() == 1 {
        return Vec::new();
    }
    let share = if problem.band.is_some() { 0.5 } else { 1.0 };
    let mut ordinary = ordinary();
    // The shared table for GPUs cannot know how slow f64 is on those with no units for it.
    let double = Arithmetic::ieee(ElementType::F64);
    let has_fast_f64 =
        candidates.iter().any(|(it, by)| *it == double && by.kernel.is_vendor_specific());
    if problem.input.real() == ElementType::F64 && !has_fast_f64 {
        let reals = share * problem.multiply_adds() * problem.input.parts().pow(2) as f64;
        ordinary = ordinary.max(reals / (CONSUMER_F64_SPEED * device.multiprocessors() as f64));
    }
    let whole = [problem.m(), problem.n(), problem.k()];
    let counts = whole.iter().zip(block).map(|(size, step)| size.div_ceil(step));
    // A band halves the main loop, and saves less of the rest.
    let blocks = (problem.batch() * counts.product::<usize>()) as f64 * f64::min(1.3 * share, 1.0);
    let faster = emulators.into_iter().filter(|(time, _)| time * blocks <= WORTHWHILE * ordinary);
    faster.map(|(_, family)| family).collect()
}
