//! A product on the device whose exact answer is known, by which kernels are checked.

use num_complex::{Complex, Complex64};

use crate::capabilities::Device;
use crate::driver::{Buffer, Queue};
use crate::element::sealed::Widen;
use crate::element::{ElementType, with_element, zeroed_vec};
use crate::error::Result;
use crate::problem::GemmProblem;

/// A's rows and B's columns repeat after these counts, so that few sums need computing. They are
/// primes, so that no mix-up of lanes, warps, tiles or matrices goes unseen.
const PERIODS: [usize; 2] = [11, 13];
/// Up to this k the operands are sixty-fourths from -1 to 1, and past it whole numbers. Every type
/// and precision holds those exactly, and f32 holds their sums, in any order.
const LONGEST_WITH_FRACTIONS: usize = 1 << 18;

pub struct KnownProduct<'a> {
    queue: &'a Queue,
    problem: GemmProblem,
    buffers: [Buffer; 3],
    /// By the place of a row of A, and of a column of B, in its period.
    sums: Vec<Vec<Complex64>>,
    /// How far from its exact value a real sum may be, before it is rounded to the output's type.
    slack: f64,
}

/// The distinct rows of A or columns of B, as whole numbers from `-largest` to `largest`.
fn distinct_lines(problem: &GemmProblem, factor: usize, largest: i8) -> Vec<Vec<Complex<i8>>> {
    let mut state = factor as u64;
    let mut draw = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 33) % (2 * largest as u64 + 1)) as i8 - largest
    };
    let mut number = || Complex::new(draw(), if problem.input.is_complex() { draw() } else { 0 });
    let [batch, lines, k] = problem.factors()[factor].layout.shape;
    (0..PERIODS[factor].min(batch * lines)).map(|_| (0..k).map(|_| number()).collect()).collect()
}

fn widen(z: Complex<i8>) -> Complex64 {
    Complex64::new(z.re.into(), z.im.into())
}

fn upload(
    queue: &Queue,
    buffer: &Buffer,
    element: ElementType,
    values: impl Iterator<Item = (usize, Complex64)>,
) -> Result<()> {
    with_element!(element, T => {
        let mut stored = zeroed_vec::<T>(buffer.bytes() / element.size())?;
        values.for_each(|(position, value)| stored[position] = T::narrow(value));
        queue.write(buffer, 0, bytemuck::cast_slice(&stored))
    })
}

impl<'a> KnownProduct<'a> {
    /// `problem` is `C = A B`, dense and not empty. With `is_split`, every 128 bytes of k are taken as
    /// high parts and then their low parts, and low parts are not multiplied together.
    pub fn new(
        device: &Device,
        queue: &'a Queue,
        problem: &GemmProblem,
        is_split: bool,
    ) -> Result<Self> {
        // The device's limits are checked before the host fills anything.
        let allocate = |length: usize, element: ElementType| {
            queue.allocate(length.saturating_mul(element.size()))
        };
        let buffers = [
            allocate(problem.a.layout.len(), problem.input)?,
            allocate(problem.b.layout.len(), problem.input)?,
            allocate(problem.c.layout.len(), problem.output)?,
        ];
        let k = problem.k();
        let (largest, unit) = if k <= LONGEST_WITH_FRACTIONS { (63, 1.0 / 64.0) } else { (1, 1.0) };
        let lines = [0, 1].map(|factor| distinct_lines(problem, factor, largest));
        for ((factor, lines), buffer) in problem.factors().iter().zip(&lines).zip(&buffers) {
            let values = lines.iter().cycle().flatten().map(|&value| widen(value) * unit);
            upload(queue, buffer, problem.input, factor.layout.positions().zip(values))?;
        }
        let half = 64 / problem.input.size();
        let sum = |row: &[Complex<i8>], column: &[Complex<i8>]| {
            let product = |i: usize, j: usize| widen(row[i]) * widen(column[j]);
            let term = |l: usize| match is_split && l % (2 * half) >= half {
                true => product(l, l - half) + product(l - half, l),
                false => product(l, l),
            };
            (0..k).map(term).sum::<Complex64>() * unit * unit
        };
        let sums = lines[0]
            .iter()
            .map(|row| lines[1].iter().map(|column| sum(row, column)).collect())
            .collect();
        // Each term may cost the last place of a partial sum, and those stay under the root of k.
        let drift = k as f64 * f64::from(f32::EPSILON) * (k as f64).sqrt();
        let slack = if device.sums_inexactly(problem.input) { drift } else { 0.0 };
        let known = Self { queue, problem: *problem, buffers, sums, slack };
        known.erase_result()?;
        Ok(known)
    }

    /// A, B and C, as the problem numbers them.
    pub fn buffers(&self) -> [&Buffer; 3] {
        self.buffers.each_ref()
    }

    /// Fills C with NaN, so that an element that is not written is seen.
    pub fn erase_result(&self) -> Result<()> {
        let values = (0..self.problem.c.layout.len()).map(|position| (position, f64::NAN.into()));
        upload(self.queue, &self.buffers[2], self.problem.output, values)
    }

    /// Waits for the queue, and compares every element of C with its exact value, rounded once.
    pub fn is_right(&self) -> Result<bool> {
        let [_, m, n] = self.problem.c.layout.shape;
        with_element!(self.problem.output, C => {
            let mut c = zeroed_vec::<C>(self.problem.c.layout.len())?;
            self.queue.read(&self.buffers[2], 0, bytemuck::cast_slice_mut(&mut c))?;
            let rounded = |sum: Complex64| C::narrow(sum).widen().re;
            let is_near = |value: C, sum: Complex64| {
                (rounded(sum - self.slack)..=rounded(sum + self.slack)).contains(&value.widen().re)
            };
            let agree = |value, sum| value == C::narrow(sum) || self.slack > 0.0 && is_near(value, sum);
            Ok(c.chunks(n).enumerate().all(|(row, values)| {
                let sums = self.sums[row % PERIODS[0]].iter().cycle().skip(row / m * n % PERIODS[1]);
                values.iter().zip(sums).all(|(&value, &sum)| agree(value, sum))
            }))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::Context;
    use crate::kernels::gemm::Family;

    #[test]
    fn only_units_that_sum_inexactly_are_forgiven_their_last_bits() -> Result<()> {
        let context = Context::new()?;
        let whole = GemmProblem::dense(ElementType::F16, [2, 20, 30, 136], [false, true])?;
        let nudged = GemmProblem { alpha: (1.0 + 4.0 * f64::from(f32::EPSILON)).into(), ..whole };
        let [whole, nudged] =
            [whole, nudged].map(|it| GemmProblem { output: ElementType::F32, ..it });
        for (target, computed, is_right) in [
            ("gfx942", whole, true),
            ("gfx942", nudged, false),
            ("gfx1100", nudged, true),
            ("gfx1100", whole.over_depth(0..135), false),
            ("gfx1100", whole.block(0..2, 0..20, 0..29), false),
        ] {
            let device = Device::simulated_amd(target);
            let known = KnownProduct::new(&device, context.queue(), &whole, false)?;
            context.run(&known.buffers(), |planner| {
                planner.product_by(&computed, Family::PLAIN.into());
            })?;
            assert_eq!(known.is_right()?, is_right, "{target}");
        }
        Ok(())
    }
}
