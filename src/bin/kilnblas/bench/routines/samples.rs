//! Each routine's formula, evaluated on the host for some elements of its output.

use fastrand::Rng;
use kilnblas::{Complex64, Side};

use super::array::Array;
use super::problem::Problem;
use crate::bench::check::{Coverage, Sample};
use crate::bench::data::in_parallel;
use crate::bench::number::Number;
use crate::bench::table::Kind;

/// `operands` are the inputs, then the output before the call.
pub fn of<T: Number>(problem: &Problem, operands: &[&[T]], coverage: Coverage) -> Vec<Sample> {
    let most_members = if coverage == Coverage::Whole { usize::MAX } else { 16 };
    let (members, mut samples) = (problem.count.min(most_members), Vec::new());
    // The members of a batch that are checked are evenly spread, from the first to the last.
    for member in (0..members).map(|place| place * (problem.count - 1) / (members - 1).max(1)) {
        let arrays = problem.arrays().zip(operands);
        let own: Vec<_> = arrays
            .map(|(array, all)| &all[member * array.stored_length()..][..array.stored_length()])
            .collect();
        let start = member * problem.output.stored_length();
        let found = of_member(problem, &own, coverage).into_iter();
        samples.extend(found.map(|sample| Sample { index: start + sample.index, ..sample }));
    }
    samples
}

fn of_member<T: Number>(problem: &Problem, operands: &[&[T]], coverage: Coverage) -> Vec<Sample> {
    match problem.kind {
        Kind::Iamax => Vec::new(),
        Kind::Dot | Kind::Nrm2 | Kind::Asum => vec![reduction(problem.kind, operands)],
        Kind::Trsv | Kind::Trsm => solutions(problem, operands[0], operands[1], coverage),
        _ => {
            let positions = positions(&problem.output, coverage);
            let mut samples = vec![Sample::default(); positions.len()];
            in_parallel(&mut samples, 1, |number, sample| {
                let (row, column, index) = positions[number];
                let terms = Formula { problem, operands }.terms(row, column).into_iter();
                sample[0] = Sample::sum::<T>(index, terms.filter(|&term| term != 0.0.into()), 0.0);
            });
            samples
        }
    }
}

/// The row, column and index of the ends of some columns, and of random elements between them.
fn positions(output: &Array, coverage: Coverage) -> Vec<(usize, usize, usize)> {
    if coverage == Coverage::Whole {
        let whole = |column| {
            let (rows, start) = output.column(column);
            rows.zip(start..).map(move |(row, index)| (row, column, index))
        };
        return (0..output.columns).flat_map(whole).collect();
    }
    let (mut rng, last) = (Rng::with_seed(1), output.columns - 1);
    let mut positions = Vec::new();
    for number in 0..64 {
        let column = [0, last].get(number).copied().unwrap_or_else(|| rng.usize(..=last));
        let (rows, start) = output.column(column);
        for row in [rows.start, rng.usize(rows.clone()), rows.end - 1] {
            positions.push((row, column, start + row - rows.start));
        }
    }
    positions.sort_unstable();
    positions.dedup();
    positions
}

struct Formula<'a, T> {
    problem: &'a Problem,
    operands: &'a [&'a [T]],
}

impl<T: Number> Formula<'_, T> {
    fn stored(&self, operand: usize, row: usize, column: usize) -> Option<Complex64> {
        let array = self.problem.inputs.get(operand).unwrap_or(&self.problem.output);
        array.position(row, column).map(|at| self.operands[operand][at].to_wide())
    }

    fn plain(&self, operand: usize, row: usize, column: usize) -> Complex64 {
        self.stored(operand, row, column).unwrap_or_default()
    }

    fn mirror(&self, value: Complex64) -> Complex64 {
        if self.problem.named.hermitian { value.conj() } else { value }
    }

    /// An element of an input after its transposition, if there is one.
    fn applied(&self, operand: usize, row: usize, column: usize) -> Complex64 {
        match self.problem.transposed {
            true => self.mirror(self.plain(operand, column, row)),
            false => self.plain(operand, row, column),
        }
    }

    fn symmetric(&self, operand: usize, row: usize, column: usize) -> Complex64 {
        match self.stored(operand, row, column) {
            Some(value) if row == column => (value + self.mirror(value)) / 2.0,
            Some(value) => value,
            None => self.mirror(self.plain(operand, column, row)),
        }
    }

    /// The terms of the product of a square matrix and the second operand.
    fn product(&self, a: impl Fn(usize, usize) -> Complex64, i: usize, j: usize) -> Vec<Complex64> {
        let term = |l| match self.problem.side {
            Side::Left => a(i, l) * self.plain(1, l, j),
            Side::Right => self.plain(1, i, l) * a(l, j),
        };
        (0..self.problem.sizes[0]).map(term).collect()
    }

    /// What sums to element `(i, j)` of the output.
    fn terms(&self, i: usize, j: usize) -> Vec<Complex64> {
        let Problem { kind, alpha, beta, sizes: [.., k], .. } = *self.problem;
        let output = self.problem.inputs.len();
        let old = |column| self.plain(output, i, column);
        let outer = |left, right| {
            (0..k).map(move |l| self.applied(left, i, l) * self.mirror(self.applied(right, j, l)))
        };
        match kind {
            Kind::Swap => vec![old(1 - j)],
            Kind::Rot => vec![alpha * old(j), [beta, -beta][j] * old(1 - j)],
            Kind::Scal => vec![alpha * old(0)],
            Kind::Copy => vec![self.plain(0, i, 0)],
            Kind::Axpy => vec![self.plain(0, i, 0), old(0)],
            Kind::Symv | Kind::Symm => self.product(|i, j| self.symmetric(0, i, j), i, j),
            Kind::Ger => outer(0, 1).chain([old(j)]).collect(),
            Kind::Syr => outer(0, 0).chain([self.symmetric(output, i, j)]).collect(),
            Kind::Syr2 => {
                outer(0, 1).chain(outer(1, 0)).chain([self.symmetric(output, i, j)]).collect()
            }
            Kind::Syrk => outer(0, 0).collect(),
            Kind::Syr2k => outer(0, 1).chain(outer(1, 0)).collect(),
            Kind::Gemmt => outer(0, 1).collect(),
            _ => self.product(|i, j| self.applied(0, i, j), i, j),
        }
    }
}

/// The error that a sum of `count` terms may have when its roundings are unrelated. The worst case
/// would excuse any answer at the lengths that level 1 is measured at.
fn likely_error<T: Number>(count: usize) -> f64 {
    (8.0 * (count as f64).sqrt() + 16.0) * T::SUM_SPACING
}

fn reduction<T: Number>(kind: Kind, operands: &[&[T]]) -> Sample {
    const CHUNK: usize = 1 << 16;
    let x = operands[0];
    let term = |at: usize| match kind {
        Kind::Dot => x[at].to_wide().conj() * operands[1][at].to_wide(),
        Kind::Nrm2 => x[at].to_wide().norm_sqr().into(),
        _ => x[at].to_wide().l1_norm().into(),
    };
    let mut parts = vec![(Complex64::ZERO, 0.0); x.len().div_ceil(CHUNK)];
    in_parallel(&mut parts, 1, |number, part| {
        let terms = (number * CHUNK..x.len().min((number + 1) * CHUNK)).map(term);
        let squares = terms.clone().map(|term| term.norm_sqr()).sum();
        part[0] = (Sample::sum::<T>(0, terms, 0.0).value, squares);
    });
    let sum = Sample::sum::<T>(0, parts.iter().map(|part| part.0), 0.0).value;
    let (value, size) = match kind {
        Kind::Nrm2 => (sum.re.sqrt().into(), sum.re.sqrt()),
        _ => (sum, sum.norm() + parts.iter().map(|part| part.1).sum::<f64>().sqrt()),
    };
    Sample { index: 0, value, tolerance: likely_error::<T>(x.len()) * size }
}

/// The index of the first element with the largest `|re| + |im|`.
pub fn largest<T: Number>(x: &[T]) -> usize {
    let sizes = x.iter().map(|x| x.to_wide().l1_norm()).enumerate();
    sizes.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best }).0
}

/// The solutions for the first and last right-hand sides, or for all.
fn solutions<T: Number>(problem: &Problem, a: &[T], b: &[T], coverage: Coverage) -> Vec<Sample> {
    let (triangle, Array { rows, columns, .. }) = (problem.inputs[0], problem.output);
    let (order, on_right) = (triangle.rows, problem.side == Side::Right);
    let (count, along, across) = if on_right { (rows, rows, 1) } else { (columns, 1, rows) };
    let step = if coverage == Coverage::Whole { 1 } else { (count - 1).max(1) };
    let mut samples = vec![Sample::default(); order * count.div_ceil(step)];
    in_parallel(&mut samples, order, |number, samples| {
        let index = |at: usize| number * step * across + at * along;
        let mut x: Vec<_> = (0..order).map(|at| b[index(at)].to_wide()).collect();
        substitute(&triangle, a, problem.transposed != on_right, &mut x);
        let typical = (x.iter().map(Complex64::norm_sqr).sum::<f64>() / order as f64).sqrt();
        for (at, (sample, value)) in samples.iter_mut().zip(x).enumerate() {
            let tolerance = likely_error::<T>(triangle.below) * (value.norm() + typical);
            *sample = Sample { index: index(at), value, tolerance };
        }
    });
    samples
}

/// Solves with a lower triangle or its transpose, reading it by columns.
fn substitute<T: Number>(triangle: &Array, a: &[T], transposed: bool, x: &mut [Complex64]) {
    for step in 0..triangle.rows {
        let (rows, start) =
            triangle.column(if transposed { triangle.rows - 1 - step } else { step });
        let below = a[start + 1..start + rows.len()].iter().map(|value| value.to_wide());
        let [own, rest @ ..] = &mut x[rows] else { continue };
        if transposed {
            let known: Complex64 = below.zip(rest).map(|(a, x)| a * *x).sum();
            *own = (*own - known) / a[start].to_wide();
        } else {
            *own /= a[start].to_wide();
            below.zip(rest).for_each(|(a, x)| *x -= a * *own);
        }
    }
}
