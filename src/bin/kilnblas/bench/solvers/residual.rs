//! Judging a solver's result on the host in f64, by what it does to one random vector.
//!
//! That takes time in the number of elements, and needs neither pivots nor reflectors: `L U x` must
//! be `A x` in another order, and `Rᴴ R x` must be `Aᴴ A x`.

use std::cmp::Ordering;
use std::ops::Range;

use kilnblas::Complex64;

use super::problem::{Problem, Solver};
use crate::bench::check::Verdict;
use crate::bench::number::Number;

type Vector = Vec<Complex64>;

/// One matrix of an array, or some of its columns.
#[derive(Clone, Copy)]
struct Matrix<'a, T> {
    values: &'a [T],
    shape: [usize; 2],
    strides: [usize; 2],
    conjugate: bool,
    /// Which elements count, by how their row compares with their column.
    keeps: fn(Ordering) -> bool,
    /// Whether that comparison is the other way round.
    is_turned: bool,
}

impl<T: Number> Matrix<'_, T> {
    fn only(self, keeps: fn(Ordering) -> bool) -> Self {
        Self { keeps, ..self }
    }

    fn adjoint(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        Self { conjugate: !self.conjugate, is_turned: !self.is_turned, ..self }
    }

    /// The top `rows` of some of the columns.
    fn part(self, rows: usize, columns: Range<usize>) -> Self {
        let values = &self.values[columns.start * self.strides[1]..];
        Self { values, shape: [rows, columns.len()], ..self }
    }

    /// The product with the Hermitian matrix that has this one's lower triangle.
    fn mirrored_times(self, x: &[Complex64]) -> Vector {
        let mut y = vec![Complex64::ZERO; x.len()];
        self.only(Ordering::is_ge).each(|row, column, value| {
            y[row] += if row == column { value.re.into() } else { value } * x[column];
            y[column] += if row == column { Complex64::ZERO } else { value.conj() } * x[row];
        });
        y
    }

    /// The first `count` real numbers that lie side by side in the first column.
    fn reals(self, count: usize) -> Vec<f64> {
        let parts = if T::TYPE.is_complex() { 2 } else { 1 };
        let element = |index: usize| self.values[index / parts * self.strides[0]].to_wide();
        (0..count)
            .map(|index| if index % parts == 0 { element(index).re } else { element(index).im })
            .collect()
    }

    /// The product, with `x` cut or padded with zeros to fit.
    fn times(self, x: &[Complex64]) -> Vector {
        let mut y = vec![Complex64::ZERO; self.shape[0]];
        self.each(|row, column, value| y[row] += value * x.get(column).unwrap_or(&Complex64::ZERO));
        y
    }

    /// The root of the mean square of the columns' lengths: about what it multiplies a length by.
    fn gain(self) -> f64 {
        let mut squares = 0.0;
        self.each(|_, _, value| squares += value.norm_sqr());
        (squares / self.shape[0].min(self.shape[1]) as f64).sqrt()
    }

    fn each(self, mut visit: impl FnMut(usize, usize, Complex64)) {
        let inner = usize::from(self.strides[1] < self.strides[0]);
        for outer in 0..self.shape[1 - inner] {
            for at in 0..self.shape[inner] {
                let [row, column] = if inner == 0 { [at, outer] } else { [outer, at] };
                if (self.keeps)(if self.is_turned { column.cmp(&row) } else { row.cmp(&column) }) {
                    let value =
                        self.values[row * self.strides[0] + column * self.strides[1]].to_wide();
                    visit(row, column, if self.conjugate { value.conj() } else { value });
                }
            }
        }
    }
}

fn length(x: &[Complex64]) -> f64 {
    x.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt()
}

fn sum(x: Vector, y: &[Complex64]) -> Vector {
    x.into_iter()
        .zip(y.iter().chain(std::iter::repeat(&Complex64::ZERO)))
        .map(|(x, y)| x + y)
        .collect()
}

/// Each part in ascending order, which forgets the order of the elements.
fn sorted(x: Vector) -> Vector {
    let (mut real, mut imaginary): (Vec<_>, Vec<_>) = x.into_iter().map(|z| (z.re, z.im)).unzip();
    real.sort_by(f64::total_cmp);
    imaginary.sort_by(f64::total_cmp);
    real.into_iter().zip(imaginary).map(|(re, im)| Complex64::new(re, im)).collect()
}

/// The error of the verdict is the largest relative residual in the batch.
pub fn judge<T: Number>(problem: &Problem, before: &[T], after: &[T]) -> Verdict {
    let Problem { count, rows, columns, sides, .. } = *problem;
    let (_, [_, down, across]) = problem.layout();
    let mut rng = fastrand::Rng::with_seed(1);
    let x = Vector::from_iter((0..columns.max(sides)).map(|_| (rng.f64() - 0.5).into()));
    let error = |matrix: usize| {
        let [[a, b], [factors, solution]] = [before, after].map(|values| {
            [(0, columns), (columns, sides)].map(|(left, width)| Matrix {
                values: values.get(problem.position([matrix, 0, left])..).unwrap_or_default(),
                shape: [rows, width],
                strides: [down, across],
                conjugate: false,
                keeps: |_| true,
                is_turned: false,
            })
        });
        let (upper, lower) = (factors.only(Ordering::is_le), factors.only(Ordering::is_ge));
        let (found, right, scale) = match problem.solver {
            Solver::Lu => {
                let y = upper.times(&x);
                let product = sum(factors.only(Ordering::is_gt).times(&y), &y);
                (sorted(product), sorted(a.times(&x)), a.gain())
            }
            Solver::Cholesky => {
                (lower.times(&lower.adjoint().times(&x)), a.mirrored_times(&x), a.gain())
            }
            Solver::Eigh | Solver::Svd => {
                return spectral_error(problem, a, factors, solution, &x[..columns]);
            }
            Solver::Qr => (
                upper.adjoint().times(&upper.times(&x)),
                a.adjoint().times(&a.times(&x)),
                a.gain().powi(2),
            ),
            Solver::Inverse | Solver::Solve => {
                let is_inverse = problem.solver == Solver::Inverse;
                // A library makes either X A - I or A X - I small.
                let left = is_inverse.then(|| (solution.times(&a.times(&x)), x.clone()));
                let products =
                    [(a.times(&solution.times(&x)), b.times(&x))].into_iter().chain(left);
                let (found, right) = products
                    .min_by(|p, q| distance(&p.0, &p.1).total_cmp(&distance(&q.0, &q.1)))
                    .unwrap_or_default();
                (found, right, a.gain() * solution.gain())
            }
        };
        distance(&found, &right) / scale / length(&x[..if sides > 0 { sides } else { columns }])
    };
    let errors = (0..count).map(|matrix| (error(matrix).abs(), matrix));
    let (error, matrix) = errors.max_by(|p, q| p.0.total_cmp(&q.0)).unwrap_or_default();
    // Sums have as many terms as the shorter side, but for QR's, and pivots grow with it too.
    let bound =
        T::SPACING * (32.0 + 2.0 * rows.min(columns) as f64 + (rows.max(columns) as f64).sqrt());
    // Iterations take several passes.
    let bound = if problem.has_values() { 4.0 * bound } else { bound };
    let fault = format!("matrix {matrix} has a relative residual of {error:.1e}, over {bound:.1e}");
    Verdict { error, fault: (error.is_nan() || error > bound).then_some(fault) }
}

/// The worst of the relative residual and each side's loss of orthogonality.
fn spectral_error<T: Number>(
    problem: &Problem,
    a: Matrix<'_, T>,
    overwritten: Matrix<'_, T>,
    beside: Matrix<'_, T>,
    x: &[Complex64],
) -> f64 {
    let ([rows, n], is_eigh) = (a.shape, problem.solver == Solver::Eigh);
    let values = beside.reals(n);
    let (u, vh) = match is_eigh {
        true => (overwritten, overwritten.adjoint()),
        false => (beside.part(rows, 1..1 + n), beside.part(n, 1 + n..1 + 2 * n)),
    };
    let vh = if problem.gives_v && !is_eigh { vh.adjoint() } else { vh };
    if !values.is_sorted_by(|p, q| if is_eigh { p <= q } else { p >= q && *q >= 0.0 }) {
        return f64::INFINITY;
    }
    let scaled = Vector::from_iter(vh.times(x).into_iter().zip(values).map(|(y, value)| y * value));
    let right = if is_eigh { a.mirrored_times(x) } else { a.times(x) };
    let losses = [u, vh].map(|q| distance(&q.adjoint().times(&q.times(x)), x));
    let errors = losses.into_iter().chain([distance(&u.times(&scaled), &right) / a.gain()]);
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap_or_default() / length(x)
}

fn distance(x: &[Complex64], y: &[Complex64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| (x - y).norm_sqr()).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arguments::Shape;

    #[test]
    fn a_right_result_passes_and_a_fault_in_any_element_that_counts_does_not() {
        let (identity, nan) = ([1.0, 0.0, 0.0, 1.0], f32::NAN);
        let a = [0.0, 4.0, 2.0, 1.0];
        // Column by column. NaN marks what is not judged.
        let cases: [(Solver, usize, Vec<f32>, Vec<f32>); 7] = [
            (
                Solver::Eigh,
                2,
                vec![34.0, -12.0, 7.0, 41.0, 0.0, 0.0],
                vec![0.8, 0.6, -0.6, 0.8, 25.0, 50.0],
            ),
            (
                Solver::Svd,
                2,
                [&[0.0, 4.0, 2.0][..], &[0.0; 11]].concat(),
                [&[nan; 4][..], &[4.0, 2.0, 0.0, 1.0, 1.0, 0.0], &identity].concat(),
            ),
            (Solver::Lu, 2, vec![2.0, 4.0, 3.0, 2.0], vec![4.0, 0.5, 2.0, 2.0]),
            (Solver::Cholesky, 2, vec![4.0, 2.0, 7.0, 10.0], vec![2.0, 1.0, nan, 3.0]),
            (Solver::Qr, 2, a.into(), vec![-4.0, nan, -1.0, 2.0]),
            (
                Solver::Inverse,
                2,
                [a, identity].concat(),
                [[nan; 4], [-0.125, 0.5, 0.25, 0.0]].concat(),
            ),
            (Solver::Solve, 1, [&a[..], &[4.0, 6.0]].concat(), vec![nan, nan, nan, nan, 1.0, 2.0]),
        ];
        for (solver, n, before, after) in cases {
            let problem = Problem::new(solver, Shape { count: 1, m: 2, n, k: None }, false);
            assert_eq!(judge(&problem, &before, &after).fault, None, "{solver:?}");
            for (at, change) in (0..after.len())
                .filter(|&at| !after[at].is_nan())
                .flat_map(|at| [(at, 0.01), (at, nan)])
            {
                let mut wrong = after.clone();
                wrong[at] += change;
                assert!(judge(&problem, &before, &wrong).fault.is_some(), "{solver:?} {at}");
            }
        }
    }
}
