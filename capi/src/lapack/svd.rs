//! The SVD, and least squares by it. A matrix that is not finite gives NaN values and a positive
//! `info`, or in `?gesdd` -4.

use std::ffi::c_int;

use kilnblas::{BlasElement, ViewMut};

use super::shared::{Call, Info, matrix, number, safe_scale, unless_unsolvable, widened};
use super::workspace::{MoreWork, with_workspace, with_workspaces};
use crate::arguments::Letter;
use crate::arrays::{Address, Strided};
use crate::checks::{Checked, Illegal, option, size};
use crate::cost::Cost;

/// Where U and `Vᴴ` go.
type Outputs<T> = [Option<Strided<T>>; 2];
/// An array and its leading dimension.
type Array<T> = (Address<T>, c_int);

fn job(letter: Letter, position: c_int) -> Checked<u8> {
    option(b"ASON".contains(&letter.0).then_some(letter.0), position)
}

/// `position` is that of U's leading dimension.
fn outputs<T: Copy>(
    jobs: [u8; 2],
    a: Strided<T>,
    [u, vt]: [Array<T>; 2],
    position: c_int,
) -> Checked<Outputs<T>> {
    let ([m, n], short) = (a.shape, a.shape[0].min(a.shape[1]));
    let output =
        |job: u8, (start, leading): Array<T>, full: [usize; 2], thin: [usize; 2], position| {
            let mut overwritten = a;
            overwritten.shape = thin;
            match job {
                b'A' => matrix(start, full, leading, position).map(Some),
                b'S' => matrix(start, thin, leading, position).map(Some),
                _ if leading < 1 => Err(Illegal(position)),
                _ => Ok((job == b'O').then_some(overwritten)),
            }
        };
    Ok([
        output(jobs[0], u, [m, m], [m, short], position)?,
        output(jobs[1], vt, [n, n], [short, n], position + 2)?,
    ])
}

/// No version of LAPACK takes less workspace. The host's checks for more, if it gets the call.
fn least_work<T>(a: &Strided<T>) -> usize {
    2 * a.shape[0].min(a.shape[1])
}

fn decompose<T: BlasElement>(
    call: &Call<'_>,
    a: Strided<T>,
    s: Address<T::Real>,
    outputs: Outputs<T>,
    failure: c_int,
) -> Info {
    let [short, long] = [usize::min, usize::max].map(|pick| pick(a.shape[0], a.shape[1]));
    if short == 0 {
        return Ok(0);
    }
    let has_vectors = outputs.iter().any(Option::is_some);
    call.run_costing(
        Cost::of_factoring::<T>(a.shape, if has_vectors { 14.0 } else { 4.0 }, 0),
        |device| {
            let a = device.load(a)?;
            let outcome = match outputs.iter().flatten().any(|it| it.shape == [long; 2]) {
                _ if !has_vectors => {
                    device.singular_values(a.matrix()).map(|values| (values, None))
                }
                true => device.svd_full(a.matrix()).map(|(u, values, vh)| (values, Some([u, vh]))),
                false => device.svd(a.matrix()).map(|(u, values, vh)| (values, Some([u, vh]))),
            };
            let Some((values, vectors)) = unless_unsolvable(outcome)? else {
                s.write(&vec![number(f64::NAN); short]);
                return Ok(failure);
            };
            let mut staged = Vec::new();
            for (output, vectors) in outputs.into_iter().zip(vectors.into_iter().flatten()) {
                if let Some(output @ Strided { shape: [rows, columns], .. }) = output {
                    staged.push(device.stage(vectors.view().block(..rows, ..columns)?, output)?);
                }
            }
            staged.into_iter().try_for_each(|it| device.store(it))?;
            s.write(&values);
            Ok(0)
        },
    )
}

pub fn gesdd<T: BlasElement>(
    call: &Call<'_>,
    (jobz, m, n): (Letter, c_int, c_int),
    (a, lda, s): (Address<T>, c_int, Address<T::Real>),
    vectors: [Array<T>; 2],
    (work, lwork): Array<T>,
) -> Info {
    let (jobz, m, n) = (job(jobz, 1)?, size(m, 2)?, size(n, 3)?);
    let a = matrix(a, [m, n], lda, 5)?;
    let jobs = match jobz {
        b'O' if m >= n => *b"OA",
        b'O' => *b"AO",
        both => [both; 2],
    };
    let outputs = outputs(jobs, a, vectors, 8)?;
    with_workspace(call, (work, lwork, 12), least_work(&a), || decompose(call, a, s, outputs, -4))
}

pub fn gesvd<T: BlasElement>(
    call: &Call<'_>,
    (jobu, jobvt, m, n): (Letter, Letter, c_int, c_int),
    (a, lda, s): (Address<T>, c_int, Address<T::Real>),
    vectors: [Array<T>; 2],
    (work, lwork): Array<T>,
) -> Info {
    let jobs = [job(jobu, 1)?, job(jobvt, 2)?];
    option((jobs != *b"OO").then_some(()), 2)?;
    let a = matrix(a, [size(m, 3)?, size(n, 4)?], lda, 6)?;
    let outputs = outputs(jobs, a, vectors, 9)?;
    with_workspace(call, (work, lwork, 13), least_work(&a), || decompose(call, a, s, outputs, 1))
}

/// Only complex types have `rwork`. It and `iwork` have no lengths, but a query answers for them too.
pub fn gelsd<T: BlasElement>(
    call: &Call<'_>,
    [m, n, nrhs]: [c_int; 3],
    [(a, lda), (b, ldb)]: [Array<T>; 2],
    (s, rcond, rank): (Address<T::Real>, T::Real, Address<c_int>),
    (work, lwork): Array<T>,
    rwork: Option<Address<T::Real>>,
    iwork: Address<c_int>,
) -> Info {
    let (m, n, nrhs) = (size(m, 1)?, size(n, 2)?, size(nrhs, 3)?);
    let (a, b) = (matrix(a, [m, n], lda, 5)?, matrix(b, [m.max(n), nrhs], ldb, 7)?);
    let more = MoreWork {
        reals: rwork.map(|rwork| ((rwork, 1, 0), 1)),
        integers: Some(((iwork, 1, 0), 1)),
    };
    with_workspaces(call, ((work, lwork, 12), least_work(&a)), more, || {
        if m == 0 || n == 0 {
            rank.write(&[0]);
            return Ok(0);
        }
        call.run_costing(Cost::of_factoring::<T>(a.shape, 14.0, nrhs), |device| {
            let roundoff =
                if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON } / 2.0;
            let cutoff =
                Some(widened::<T>(rcond)).filter(|&it| 0.0 < it && it < 1.0).unwrap_or(roundoff);
            let [a_scale, b_scale] = [a, b.first_rows(m)].map(|it| safe_scale(&it));
            let rescale =
                |factor: f64, matrix: ViewMut<'_, T, 2>| device.scal(number::<T>(factor), matrix);
            let (mut a, mut given) = (device.load(a)?, device.load(b.first_rows(m))?);
            rescale(a_scale, a.matrix_mut())?;
            rescale(b_scale, given.matrix_mut())?;
            let outcome = device.least_squares_svd(a.matrix(), given.matrix(), Some(cutoff));
            let Some((mut fit, values)) = unless_unsolvable(outcome)? else {
                s.write(&vec![number(f64::NAN); m.min(n)]);
                return Ok(1);
            };
            rescale(a_scale / b_scale, fit.solution.view_mut())?;
            device.store(device.stage(fit.solution.view(), b.first_rows(n))?)?;
            // Below a solution, the squares add up to its residual's.
            for (column, squares) in fit.residuals.into_iter().enumerate() {
                let length = number::<T>(widened::<T>(squares).sqrt() / b_scale);
                (n..m).for_each(|row| {
                    b.set([row, column], if row == n { length } else { T::zero() })
                });
            }
            s.write(&Vec::from_iter(
                values.into_iter().map(|it| number(widened::<T>(it) / a_scale)),
            ));
            rank.write(&[fit.rank[0] as c_int]);
            Ok(0)
        })
    })
}
