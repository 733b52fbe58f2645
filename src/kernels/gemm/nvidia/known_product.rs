//! A small product with an exact answer, which one kernel must reproduce before it is trusted.

use num_complex::Complex64;

use super::Spec;
use crate::capabilities::Device;
use crate::kernels::Plan;
use crate::kernels::gemm::family::Job;
use crate::problem::{Band, GemmProblem, Precision};

/// A's rows and B's columns repeat after these counts, so that few sums need computing. They are
/// primes, so that no mix-up of lanes, warps or tiles goes unseen.
const PERIODS: [usize; 2] = [11, 13];

/// One launch, with the contents of its operands in storage order.
pub struct KnownProduct {
    pub problem: GemmProblem,
    pub plan: Plan,
    pub a: Vec<Complex64>,
    pub b: Vec<Complex64>,
    pub expected: Vec<Complex64>,
}

impl KnownProduct {
    /// A product that crosses every edge of the kernel's tile and goes round its ring of stages.
    pub fn new(device: &Device, spec: &Spec) -> Option<Self> {
        let (element, geometry) = (spec.epilogue.input, spec.unit.geometry());
        let (m, n) = (geometry.tile_m + 8, geometry.tile_n + 8);
        let k = ((geometry.stages + 2) * 128 / element.size()).next_multiple_of(32) + 32;
        let dense =
            GemmProblem::dense(element, [1, m, n, k], [!spec.k_major[0], spec.k_major[1]]).ok()?;
        let problem = GemmProblem {
            output: spec.epilogue.output,
            precision: spec.precision,
            band: spec.epilogue.fused.then_some(Band::EVERYTHING),
            ..dense
        };
        let mut plan = Plan::new(0);
        plan.push(spec.unit.launch(&Job {
            device,
            problem: &problem,
            splits: 1,
            split_depth: k,
        })?);

        let value = |factor: usize, line: usize, l: usize| {
            let hash = ((line % PERIODS[factor] * k + l) * 2 + factor) as u32;
            let bits =
                hash.wrapping_mul(0x9e37_79b1).rotate_left(15).wrapping_mul(0x85eb_ca6b) >> 16;
            let small = |bits: u32| f64::from(bits % 3) - 1.0;
            Complex64::new(small(bits), if element.is_complex() { small(bits / 3) } else { 0.0 })
        };
        let [a, b] = [0, 1].map(|factor| {
            let layout = problem.factors()[factor].layout;
            let mut values = vec![Complex64::ZERO; layout.len()];
            for (index, position) in layout.positions().enumerate() {
                values[position] = value(factor, index / k, index % k);
            }
            values
        });
        let term = |row, column, l: usize| {
            let (x, y) = (|l| value(0, row, l), |l| value(1, column, l));
            match spec.precision {
                // The operands are taken as already split: 16 high parts, then 16 low ones.
                Precision::Split if l % 32 >= 16 => x(l) * y(l - 16) + x(l - 16) * y(l),
                _ => x(l) * y(l),
            }
        };
        let sums: [[Complex64; PERIODS[1]]; PERIODS[0]] = std::array::from_fn(|row| {
            std::array::from_fn(|column| (0..k).map(|l| term(row, column, l)).sum())
        });
        let expected =
            (0..m * n).map(|at| sums[at / n % PERIODS[0]][at % n % PERIODS[1]]).collect();
        Some(Self { problem, plan, a, b, expected })
    }
}
