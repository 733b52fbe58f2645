//! A product with its data: its call in kilnblas, and its right answer.

use kilnblas::{Context, Gemm, GemmCl, HostGemm, Precision, Vector};
use ndarray::{ArrayView3, ArrayViewMut3, Axis, ShapeBuilder};
use num_traits::{One, Zero};

use super::peer_calls;
use super::problem::Problem;
use crate::bench::case::{Case, Op};
use crate::bench::check::{Coverage, Sample};
use crate::bench::data::{Operand, Pool, in_parallel};
use crate::bench::number::Number;
use crate::bench::peers::Peer;
use crate::bench::routine::{PeerCall, Routine, Work};
use crate::memory::new_result;
use crate::outcome::Outcome;

struct Product<T> {
    problem: Problem,
    operands: [Operand<T>; 3],
}

pub fn build<T: Number>(case: &Case, pool: &mut Pool<T>) -> Outcome<Option<Box<dyn Routine<T>>>> {
    let Case { op, shape, transpose, precision, data, .. } = *case;
    let (n, k) = match (op, shape.k) {
        (Op::Gemm, Some(k)) => (shape.n, k),
        (Op::Gemv, _) => (1, shape.n),
        _ => return Ok(None),
    };
    let (count, m, is_gemv) = (shape.count, shape.m, op == Op::Gemv);
    let problem = Problem { count, m, n, k, transpose, precision, is_gemv };
    let [a, b, c] = problem.shapes();
    // Refuse an oversized operand before spending time on the others.
    [a, b, c].iter().try_for_each(|shape| pool.length(shape).map(drop))?;
    let operands = [pool.random(0, &a, data)?, pool.random(1, &b, data)?, pool.poison(2, &c)?];
    Ok(Some(Box::new(Product { problem, operands })))
}

impl<T: Number> Routine<T> for Product<T> {
    fn operands(&self) -> &[Operand<T>] {
        &self.operands
    }

    fn reads_output(&self) -> bool {
        false
    }

    fn work(&self) -> Work {
        let Problem { count, m, n, k, is_gemv, .. } = self.problem;
        if is_gemv {
            let bytes = self.operands.iter().map(|operand| size_of_val(operand.as_slice()));
            return Work::Bytes(bytes.sum::<usize>() as f64);
        }
        let per_term = if T::TYPE.is_complex() { 8.0 } else { 2.0 };
        Work::Flops(per_term * (count * m * n) as f64 * k as f64)
    }

    fn samples(&self, coverage: Coverage) -> Vec<Sample> {
        let (problem, positions) = (self.problem, self.problem.sample_positions(coverage));
        let (a, b) = (self.operands[0].as_slice(), self.operands[1].as_slice());
        let [a_strides, b_strides, c_strides] = problem.strides();
        let at = |strides: [usize; 3], [matrix, row, column]: [usize; 3]| {
            matrix * strides[0] + row * strides[1] + column * strides[2]
        };
        let operand_error = if problem.precision == Precision::Tf32 { 1.0 / 256.0 } else { 0.0 };
        let mut samples = vec![Sample::default(); positions.len()];
        in_parallel(&mut samples, 1, |number, sample| {
            let [matrix, row, column] = positions[number];
            let terms = (0..problem.k).map(|step| {
                a[at(a_strides, [matrix, row, step])].to_wide()
                    * b[at(b_strides, [matrix, step, column])].to_wide()
            });
            sample[0] = Sample::sum::<T>(at(c_strides, positions[number]), terms, operand_error);
        });
        samples
    }

    fn enqueue(&self, context: &Context, inputs: &[Vector<T>], output: &mut Vector<T>) -> Outcome {
        let Problem { count, m, k, precision, is_gemv, .. } = self.problem;
        let shapes = self.problem.shapes();
        let strides = self.problem.strides().map(|strides| strides.map(|stride| stride as isize));
        let a = inputs[0].strided(0, shapes[0], strides[0])?;
        if is_gemv {
            let x = inputs[1].strided(0, [count, k], [k as isize, 1])?;
            let y = output.strided_mut(0, [count, m], [m as isize, 1])?;
            return Ok(context.gemv_batched(T::Scalar::one(), a, x, T::Scalar::zero(), y)?);
        }
        let b = inputs[1].strided(0, shapes[1], strides[1])?;
        let c = output.strided_mut(0, shapes[2], strides[2])?;
        Ok(Gemm::new(a, b).precision(precision).run(context, c)?)
    }

    fn peer_call<'a>(&'a self, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>> {
        peer_calls::product::<T>(self.problem, peer)
    }

    fn on_host(&self, context: &Context) -> Outcome<Vec<T>> {
        let (shapes, strides) = (self.problem.shapes(), self.problem.strides());
        let view = |slot: usize| {
            ArrayView3::from_shape(shapes[slot].strides(strides[slot]), &self.operands[slot])
        };
        let (a, b, precision) = (view(0)?, view(1)?, self.problem.precision);
        if self.problem.is_gemv {
            let y = a.gemv_cl_on(context, &b.remove_axis(Axis(2)))?;
            return Ok(y.into_raw_vec_and_offset().0);
        }
        if precision == Precision::Ieee {
            return Ok(a.gemm_cl_on(context, &b)?.into_raw_vec_and_offset().0);
        }
        let mut c = new_result::<T>(self.operands[2].len())?;
        let mut output = ArrayViewMut3::from_shape(shapes[2], &mut c)?;
        HostGemm::new(&a, &b).precision(precision).run(context, &mut output)?;
        Ok(c)
    }
}
