//! A routine with its data.

use std::rc::Rc;
use std::sync::OnceLock;

use kilnblas::{BlasElement, Context, Vector};

use super::array::Array;
use super::problem::Problem;
use super::{ours, peer_calls, samples};
use crate::bench::case::{Case, Op};
use crate::bench::check::{Coverage, Sample};
use crate::bench::data::{Operand, Pool, in_parallel};
use crate::bench::number::Number;
use crate::bench::peers::Peer;
use crate::bench::routine::{PeerCall, Routine, Work};
use crate::bench::table::Kind;
use crate::bench::{product, solvers};
use crate::memory::zeros;
use crate::outcome::Outcome;

struct Call<T> {
    problem: Problem,
    operands: Vec<Operand<T>>,
    /// The right answer of iamax.
    largest: OnceLock<usize>,
}

/// Makes the routine of any case in one of the four precisions of BLAS.
pub fn build<T: Number + BlasElement>(
    case: &Case,
    pool: &mut Pool<T>,
) -> Outcome<Option<Box<dyn Routine<T>>>> {
    // An output that came back as an input would no longer hold what the pool does.
    const OUTPUT_SLOT: usize = 3;
    let named = match case.op {
        Op::Routine(named) => named,
        Op::Solver(solver) => return solvers::build(solver, case, pool).map(Some),
        _ => return product::build(case, pool),
    };
    let problem = Problem::new(named, case.shape, case.transpose);
    let batch = (problem.count > 1).then_some(problem.count);
    let shape = |array: &Array| [batch.as_slice(), &array.stored_shape()].concat();
    problem.arrays().try_for_each(|array| pool.length(&shape(array)).map(drop))?;
    let mut operands = Vec::new();
    for (slot, input) in problem.inputs.iter().enumerate() {
        operands.push(pool.random(slot, &shape(input), case.data)?);
    }
    if problem.kind.is_triangular() {
        operands[0] = Rc::new(nearly_unitary(&problem.inputs[0], &operands[0])?);
    }
    operands.push(match problem.kind.is_reduction() {
        true => Rc::new(zeros(1)?),
        false => pool.random(OUTPUT_SLOT, &shape(&problem.output), case.data)?,
    });
    Ok(Some(Box::new(Call { problem, operands, largest: OnceLock::new() })))
}

/// Triangles with a diagonal of modulus 1 and little beside it. They are well conditioned, and
/// applying one again and again in place does not reach the slow subnormal numbers.
fn nearly_unitary<T: Number>(triangle: &Array, random: &[T]) -> Outcome<Vec<T>> {
    const CHUNK: usize = 1 << 18;
    let head = &random[..random.len().min(CHUNK)];
    let largest = head.iter().map(|x| x.to_wide().norm()).fold(0.0, f64::max);
    let factor = T::from_wide((0.25 / largest / (triangle.below as f64 + 1.0).sqrt()).into());
    let mut values = zeros(random.len())?;
    in_parallel(&mut values, CHUNK, |number, chunk| {
        chunk.iter_mut().zip(&random[number * CHUNK..]).for_each(|(to, &from)| *to = from * factor);
    });
    let diagonal = || (0..triangle.rows).filter_map(|row| triangle.position(row, row));
    let starts = (0..random.len()).step_by(triangle.stored_length());
    for at in starts.flat_map(|start| diagonal().map(move |at| start + at)) {
        let value = random[at].to_wide();
        values[at] = T::from_wide(value / value.norm());
    }
    Ok(values)
}

impl<T: Number> Call<T> {
    /// An index is no element of an output, so each library's is checked as it is returned.
    fn check_index(&self, found: Option<usize>) -> Outcome {
        let x = &self.operands[0];
        let right = *self.largest.get_or_init(|| samples::largest(x));
        // Rounding can make two complex sizes equal.
        let size = |at: usize| x.get(at).map(|x| T::from_wide(x.to_wide().l1_norm().into()));
        match found.and_then(size) == size(right) {
            true => Ok(()),
            false => Err(format!("iamax gave {found:?}, not {right}").into()),
        }
    }
}

impl<T: Number + BlasElement> Routine<T> for Call<T> {
    fn operands(&self) -> &[Operand<T>] {
        &self.operands
    }

    fn reads_output(&self) -> bool {
        true
    }

    fn work(&self) -> Work {
        self.problem.work(T::TYPE)
    }

    fn samples(&self, coverage: Coverage) -> Vec<Sample> {
        let operands: Vec<&[T]> = self.operands.iter().map(|values| values.as_slice()).collect();
        samples::of(&self.problem, &operands, coverage)
    }

    fn enqueue(&self, context: &Context, inputs: &[Vector<T>], output: &mut Vector<T>) -> Outcome {
        match self.problem.kind {
            Kind::Iamax => self.check_index(context.iamax(&inputs[0])?),
            _ => Ok(ours::enqueue(&self.problem, context, inputs, output)?),
        }
    }

    fn peer_call<'a>(&'a self, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>> {
        peer_calls::prepare::<T>(&self.problem, peer, |index| self.check_index(index))
    }
}
