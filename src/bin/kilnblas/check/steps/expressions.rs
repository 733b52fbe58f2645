//! One expression for each kind of generated kernel.

use kilnblas::{BlasElement, Complex64, Expr, Matrix, RealElement, Vector};

use super::tester::{Tester, compare, compare_sums};
use crate::bench::check::Sample;
use crate::bench::number::Number;
use crate::outcome::Outcome;

fn shapes(tester: &Tester) -> Vec<[usize; 2]> {
    tester.inputs(&[[77, 168]], &[[1, 1], [3, 70_001], [9000, 5]])
}

/// `2 x + b` on and below the diagonal, and `x` above it, where x is transposed and b is a row.
pub fn elementwise<T: Number>(tester: &mut Tester) -> Outcome {
    for [m, n] in shapes(tester) {
        let (x, xs) = tester.random::<T, 2>(0, [n, m])?;
        let (b, bs) = tester.random::<T, 1>(1, [n])?;
        tester.announce(format_args!("shape {m}x{n}"))?;
        let is_above = Expr::column().greater(Expr::row());
        let y: Matrix<T> = is_above.select::<T::Scalar>(x.t(), x.t() + x.t() + &b).eval()?;
        compare_sums(&y.to_vec()?, |at| {
            let (row, column) = (at / n, at % n);
            let terms = [xs[column * m + row], xs[column * m + row], bs[column]];
            terms.into_iter().take(if column > row { 1 } else { 3 })
        })?;
    }
    Ok(())
}

pub fn sums<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    for [m, n] in shapes(tester) {
        let (x, values) = tester.random::<T, 2>(0, [m, n])?;
        for (axis, terms, next_sum, next_term) in [(0, m, 1, n), (1, n, n, 1)] {
            tester.announce(format_args!("shape {m}x{n}, axis {axis}"))?;
            let sums: Vector<T> = x.expr().sum_axis(axis).eval()?;
            let line =
                |at: usize| values[at * next_sum..].iter().copied().step_by(next_term).take(terms);
            compare_sums(&sums.to_vec()?, line)?;
        }
    }
    Ok(())
}

pub fn argmax<T: Number + RealElement>(tester: &mut Tester) -> Outcome {
    for [m, n] in shapes(tester) {
        let (x, values) = tester.random::<T, 2>(0, [m, n])?;
        tester.announce(format_args!("shape {m}x{n}"))?;
        let found = x.expr().argmax().value()?;
        let right = (0..m * n).rev().max_by(|&a, &b| values[a].re.total_cmp(&values[b].re));
        if usize::try_from(found).ok() != right {
            return Err(format!("the position is {found}, not {}", right.unwrap_or(0)).into());
        }
    }
    Ok(())
}

pub fn softmax<T: Number + RealElement>(tester: &mut Tester) -> Outcome {
    for [m, n] in shapes(tester) {
        let (mut x, values) = tester.random::<T, 2>(0, [m, n])?;
        tester.announce(format_args!("shape {m}x{n}"))?;
        x.update(|x| x.softmax())?;
        let sums: Vec<f64> =
            values.chunks(n).map(|row| row.iter().map(|x| x.re.exp()).sum()).collect();
        let sample = |index: usize| {
            let value = values[index].re.exp() / sums[index / n];
            let tolerance = value * T::SPACING * (32.0 + (n as f64).sqrt());
            Sample { index, value: Complex64::from(value), tolerance }
        };
        compare(&x.to_vec()?, &(0..m * n).map(sample).collect::<Vec<_>>())?;
    }
    Ok(())
}
