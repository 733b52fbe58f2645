//! What is done with factors, on matrices that are built to have known answers.

use kilnblas::{BlasElement, Complex64, LinalgCl, Matrix, Precision, Triangle, Vector};
use ndarray::{Array1, Array2};

use super::step::Step;
use super::tester::{Tester, random};
use crate::bench::number::Number;
use crate::outcome::Outcome;

pub fn steps<T: Number + BlasElement<Real: Number>>() -> Vec<Step> {
    vec![
        Step::new::<T>("least_squares", least_squares::<T>),
        Step::new::<T>("det_and_rcond", det_and_rcond::<T>),
        Step::new::<T>("invert_triangular", invert_triangular::<T>),
    ]
}

fn require_near(what: &str, found: Complex64, right: Complex64, tolerance: f64) -> Outcome {
    match (found - right).norm() <= tolerance {
        true => Ok(()),
        false => Err(format!("{what} is {found}, not {right}").into()),
    }
}

/// A random matrix, and its product with a vector of ones.
fn system<T: Number>(rows: usize, columns: usize) -> Outcome<(Array2<T>, Array1<T>)> {
    let a = Array2::from_shape_vec((rows, columns), random::<T>(0, &[rows, columns])?)?;
    let sums =
        a.rows().into_iter().map(|row| T::from_wide(row.iter().map(|it| it.to_wide()).sum()));
    let b = sums.collect();
    Ok((a, b))
}

fn least_squares<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    for [rows, columns] in tester.inputs(&[[300, 40]], &[[1, 1], [30_000, 9], [600, 300]]) {
        tester.announce(format_args!("shape {rows}x{columns}"))?;
        let (a, b) = system::<T>(rows, columns)?;
        for x in a.least_squares_cl_on(tester.context, &b)?.solution {
            require_near("a coefficient", x.to_wide(), Complex64::ONE, 200.0 * T::SPACING)?;
        }
    }
    Ok(())
}

/// The matrix with `2` on its diagonal and `-1` beside it has the determinant `n + 1`, and for an
/// odd order the condition number `(n + 1)² / 2`.
fn det_and_rcond<T: Number + BlasElement<Real: Number>>(tester: &mut Tester) -> Outcome {
    for order in tester.inputs(&[21], &[151]) {
        tester.announce(format_args!("order {order}"))?;
        let element = |(row, column): (usize, usize)| [2.0, -1.0, 0.0][row.abs_diff(column).min(2)];
        let a = Array2::from_shape_fn((order, order), |at| T::from_wide(element(at).into()));
        let (context, size) = (tester.context, (order + 1) as f64);
        let tolerance = 4.0 * size * size * T::SPACING;
        for factors in [
            a.factorize_cl_on(context)?,
            a.factorizec_cl_on(context, Triangle::Upper)?,
            a.factorize_qr_cl_on(context)?,
        ] {
            require_near(
                "the determinant",
                factors.det()?.to_wide(),
                size.into(),
                tolerance * size,
            )?;
            require_near(
                "the condition number",
                factors.rcond()?.to_wide().inv(),
                (size * size / 2.0).into(),
                tolerance * size * size,
            )?;
        }
    }
    Ok(())
}

/// The inverse of a triangle of ones has ones on its diagonal and `-1` beside it.
fn invert_triangular<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    for order in tester.inputs(&[150], &[1, 700]) {
        tester.announce(format_args!("order {order}"))?;
        let mut a = Matrix::from_slice(tester.context, [order; 2], &vec![T::one(); order * order])?;
        tester.context.invert_triangular(a.view_mut().triangular(Triangle::Lower)?)?;
        for ((row, column), found) in a.to_ndarray()?.indexed_iter() {
            let right = [1.0, -1.0, 0.0][row.saturating_sub(column).min(2)];
            require_near(
                &format!("element ({row}, {column})"),
                found.to_wide(),
                right.into(),
                8.0 * T::SPACING,
            )?;
        }
    }
    Ok(())
}

pub fn refined<T: Number + BlasElement<Real = f64>>(tester: &mut Tester) -> Outcome {
    let (context, order) = (tester.context, 100);
    let (a, b) = system::<T>(order, order)?;
    let (a, b) = (Matrix::from_ndarray(context, &a)?, Vector::from_ndarray(context, &b)?);
    for precision in [Precision::Ieee, Precision::Tf32] {
        tester.announce(format_args!("order {order}, precision {precision}"))?;
        let refined = context.solve_refined(&a, &b, precision)?;
        if refined.iterations.is_none() && precision == Precision::Ieee {
            return Err("refinement stalled on a well-conditioned matrix".into());
        }
        for x in refined.solution.to_vec()? {
            require_near("an element", x.to_wide(), Complex64::ONE, 1e-10)?;
        }
    }
    Ok(())
}
