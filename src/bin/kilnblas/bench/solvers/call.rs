//! A solver with its data.

use std::cell::RefCell;
use std::rc::Rc;

use kilnblas::{BlasElement, Context, Triangle, Vector};

use super::problem::{Problem, Solver};
use super::{cuda, cuda_spectra, lapack, residual, spectra};
use crate::bench::case::Case;
use crate::bench::check::{Coverage, Sample, Verdict};
use crate::bench::data::{Operand, Pool};
use crate::bench::number::Number;
use crate::bench::peers::{Library, Peer};
use crate::bench::routine::{PeerCall, Routine, Work};
use crate::memory::zeros;
use crate::outcome::Outcome;

struct Call<T: BlasElement> {
    problem: Problem,
    array: [Operand<T>; 1],
    /// The eigenvalues or singular values of the last call to kilnblas.
    values: RefCell<Vec<T::Real>>,
}

pub fn build<T: Number + BlasElement>(
    solver: Solver,
    case: &Case,
    pool: &mut Pool<T>,
) -> Outcome<Box<dyn Routine<T>>> {
    let problem = Problem::new(solver, case.shape, case.transpose.a);
    let Problem { count, rows, columns, sides, .. } = problem;
    let mut array = pool.random(0, &[count, rows, columns + sides], case.data)?;
    if matches!(solver, Solver::Cholesky | Solver::Inverse) {
        let mut values = zeros::<T>(array.len())?;
        values.copy_from_slice(&array);
        // The largest element times the order, on the diagonal, makes any triangle positive definite.
        let heavy = array.iter().map(|it| it.to_wide().l1_norm()).fold(0.0, f64::max) * rows as f64;
        let (left, diagonal) = if solver == Solver::Inverse { (columns, 1.0) } else { (0, heavy) };
        for (matrix, at) in (0..count).flat_map(|matrix| (0..rows).map(move |at| (matrix, at))) {
            (0..sides)
                .for_each(|row| values[problem.position([matrix, row, left + at])] = T::zero());
            values[problem.position([matrix, at, left + at])] = T::from_wide(diagonal.into());
        }
        array = Rc::new(values);
    }
    Ok(Box::new(Call { problem, array: [array], values: RefCell::default() }))
}

impl<T: Number + BlasElement> Routine<T> for Call<T> {
    fn operands(&self) -> &[Operand<T>] {
        &self.array
    }

    fn reads_output(&self) -> bool {
        true
    }

    fn is_repeatable(&self) -> bool {
        false
    }

    fn work(&self) -> Work {
        Work::Flops(self.problem.flops(T::TYPE))
    }

    fn samples(&self, _: Coverage) -> Vec<Sample> {
        Vec::new()
    }

    fn judge(&self, by: Library, read: &dyn Fn() -> Outcome<Vec<T>>) -> Outcome<Option<Verdict>> {
        let problem = Problem { gives_v: cuda_spectra::gives_v(self.problem, by), ..self.problem };
        let mut result = read()?;
        if by == Library::Kilnblas {
            spectra::store_values(&problem, &self.values.borrow(), &mut result);
        }
        Ok(Some(residual::judge(&problem, &self.array[0], &result)))
    }

    fn enqueue(&self, context: &Context, _: &[Vector<T>], array: &mut Vector<T>) -> Outcome {
        let (shape, strides) = self.problem.layout();
        let both = array.strided_mut(0, shape, strides.map(usize::cast_signed))?;
        let (a, b) = both.split_at(2, self.problem.columns)?;
        let keep = |values| *self.values.borrow_mut() = values;
        Ok(match self.problem.solver {
            Solver::Lu => context.lu_unchecked(a).map(drop),
            Solver::Cholesky => context.cholesky_unchecked(a, Triangle::Lower).map(drop),
            Solver::Qr => context.qr_unchecked(a).map(drop),
            Solver::Inverse => {
                context.scaled_copy(T::one(), &context.lu_unchecked(a)?.inverse()?, b)
            }
            Solver::Solve => context.lu_unchecked(a)?.solve(b),
            Solver::Eigh => spectra::eigh(context, a).map(keep),
            Solver::Svd => spectra::svd(context, a, b).map(keep),
        }?)
    }

    fn peer_call<'a>(&'a self, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>> {
        match peer.library {
            _ if self.problem.is_row_major => Ok(None),
            Library::Openblas if self.problem.has_values() => {
                spectra::in_lapack::<T>(self.problem, peer).map(Some)
            }
            library if library.is_cusolver() && self.problem.has_values() => {
                cuda_spectra::prepare::<T>(self.problem, peer)
            }
            Library::Openblas => lapack::prepare::<T>(self.problem, peer).map(Some),
            Library::Cusolver => cuda::prepare::<T>(self.problem, peer),
            _ => Ok(None),
        }
    }
}
