//! One product on the device, on which plans are checked and timed.

use std::time::{Duration, Instant};

use num_complex::Complex64;

use crate::array::{Vector, zeroed_vec};
use crate::context::Context;
use crate::element::{Element, ElementType};
use crate::error::Result;
use crate::kernels::Plan;
use crate::problem::GemmProblem;

/// Long enough that the clock and the wait at the end do not matter.
const TIMED_SPAN: Duration = Duration::from_millis(4);
const CHECKED_ELEMENTS: usize = 61;

pub struct Trial<'a, T> {
    context: &'a Context,
    a: Vector<T>,
    b: Vector<T>,
    c: Vector<T>,
    poison: Vec<T>,
    /// Positions in C, with their exact values.
    known: Vec<(usize, Complex64)>,
    /// The error allowed in each, which is far below any element's typical size.
    tolerance: f64,
}

/// Sixty-fourths from -1 to 1, which every type and precision holds exactly.
fn operand<T: Element>(length: usize, mut state: u64) -> Result<Vec<T>> {
    let mut draw = || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        f64::from((state >> 57) as u8) / 64.0 - 1.0
    };
    let mut values = zeroed_vec(length)?;
    values.fill_with(|| T::narrow(Complex64::new(draw(), draw())));
    Ok(values)
}

impl<'a, T: Element> Trial<'a, T> {
    /// `problem` is dense, and not empty.
    pub fn new(context: &'a Context, problem: &GemmProblem) -> Result<Self> {
        let [a_layout, b_layout, c_layout] = [problem.a.layout, problem.b.layout, problem.c.layout];
        // The device's limits are checked before the host fills anything.
        let unfilled = |length| Vector::unfilled(context, [length]);
        let (mut a, mut b, c) =
            (unfilled(a_layout.len())?, unfilled(b_layout.len())?, unfilled(c_layout.len())?);
        let (a_values, b_values) =
            (operand::<T>(a_layout.len(), 1)?, operand::<T>(b_layout.len(), 2)?);
        a.copy_from_slice(&a_values)?;
        b.copy_from_slice(&b_values)?;

        let (m, n, k) = (problem.m(), problem.n(), problem.k());
        let known = (0..CHECKED_ELEMENTS).map(|sample| {
            // From the first corner to the last, with the columns out of step with the rows.
            let spread = |step: usize, length: usize| step * (length - 1) / (CHECKED_ELEMENTS - 1);
            let (matrix, row) = (spread(sample, problem.batch()), spread(sample, m));
            let column = spread(
                CHECKED_ELEMENTS - 1 - (CHECKED_ELEMENTS - 1 - sample) * 7 % CHECKED_ELEMENTS,
                n,
            );
            let term = |l| {
                a_values[a_layout.position([matrix, row, l])].widen()
                    * b_values[b_layout.position([matrix, l, column])].widen()
            };
            (c_layout.position([matrix, row, column]), (0..k).map(term).sum())
        });
        let mut poison = zeroed_vec(c_layout.len())?;
        poison.fill(T::narrow(f64::NAN.into()));
        let relative =
            if matches!(T::TYPE, ElementType::F16 | ElementType::Bf16) { 1e-2 } else { 1e-3 };
        Ok(Self {
            context,
            a,
            b,
            c,
            poison,
            known: known.collect(),
            tolerance: relative * (k as f64).sqrt(),
        })
    }

    fn queue(&self, plan: &Plan) -> Result<()> {
        self.context.run_product(
            plan,
            &[&self.a.storage.buffer, &self.b.storage.buffer, &self.c.storage.buffer],
        )
    }

    /// Whether a plan writes every element, and gets the known ones right.
    pub fn is_right(&mut self, plan: &Plan) -> Result<bool> {
        self.c.copy_from_slice(&self.poison)?;
        self.queue(plan)?;
        let c = self.c.to_vec()?;
        let close = |&(position, exact): &(usize, Complex64)| {
            (c[position].widen() - exact).norm() <= self.tolerance
        };
        Ok(self.known.iter().all(close) && c.iter().all(|value| value.widen().is_finite()))
    }

    /// The time of one call among several queued together.
    pub fn time(&self, plan: &Plan) -> Result<Duration> {
        let mut calls = 1;
        loop {
            let start = Instant::now();
            (0..calls).try_for_each(|_| self.queue(plan))?;
            self.context.finish()?;
            let elapsed = start.elapsed();
            if elapsed >= TIMED_SPAN || calls >= 1024 {
                return Ok(elapsed / calls);
            }
            calls *= 4;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plans_that_compute_something_else_fail_the_check() -> Result<()> {
        let context = Context::new()?;
        let problem = GemmProblem::dense(ElementType::F32, [2, 20, 30, 40], [false, true])?;
        let mut trial = Trial::<f32>::new(&context, &problem)?;
        let mut passes =
            |problem: GemmProblem| trial.is_right(&context.selector().plan(&problem, 1 << 20).1);
        assert!(passes(problem)?);
        assert!(!passes(problem.over_depth(0..39))?);
        assert!(!passes(problem.block(0..2, 0..20, 0..29))?);
        Ok(())
    }
}
