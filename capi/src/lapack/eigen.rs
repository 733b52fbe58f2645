//! The symmetric and Hermitian eigenproblem. A matrix that is not finite gives `info = 1`, and NaN.

use std::ffi::c_int;
use std::ops::Range;

use kilnblas::{BlasElement, Triangle};

use super::shared::{Call, Info, matrix, number, unless_unsolvable};
use super::workspace::{MoreWork, with_workspaces};
use crate::arguments::Letter;
use crate::arrays::{Address, Strided};
use crate::boundary::without_float_traps;
use crate::checks::{Checked, Illegal, option, size};
use crate::cost::Cost;

fn wants_vectors(jobz: Letter) -> Checked<bool> {
    match jobz.0 {
        b'V' => Ok(true),
        b'N' => Ok(false),
        _ => Err(Illegal(1)),
    }
}

/// Which eigenvalues are wanted: those at some places, and of them those in an interval.
struct Selection<R> {
    places: Range<usize>,
    interval: Option<[R; 2]>,
}

/// Stores the selected values and, if there is a `z`, their vectors. `found` is told their number.
fn solve<T: BlasElement>(
    call: &Call<'_>,
    (a, triangle): (Strided<T>, Triangle),
    Selection { places, interval }: Selection<T::Real>,
    (w, z): (Address<T::Real>, Option<Strided<T>>),
    found: impl Fn(usize),
) -> Info {
    if places.is_empty() {
        found(0);
        return Ok(0);
    }
    let share = if z.is_some() { places.len() as f64 / a.shape[0] as f64 } else { 0.0 };
    call.run_costing(Cost::of_factoring::<T>(a.shape, 2.0 + 5.0 * share, 0), |device| {
        let a = device.load(a)?;
        let outcome = match z {
            Some(_) => device
                .eigh_range(a.matrix(), triangle, places.clone())
                .map(|(values, vectors)| (values, Some(vectors))),
            None => device
                .eigvalsh(a.matrix(), triangle)
                .map(|values| (values[places.clone()].to_vec(), None)),
        };
        let Some((values, vectors)) = unless_unsolvable(outcome)? else {
            w.write(&vec![number(f64::NAN); places.len()]);
            found(0);
            return Ok(1);
        };
        let [start, end] = interval.map_or([0, values.len()], |ends| {
            ends.map(|end| values.partition_point(|&it| it <= end))
        });
        if let Some((mut z, vectors)) = z.zip(vectors).filter(|_| start < end) {
            z.shape[1] = end - start;
            device.store(device.stage(vectors.view().slice(1, start..end)?, z)?)?;
        }
        w.write(&values[start..end.max(start)]);
        found(end.saturating_sub(start));
        Ok(0)
    })
}

/// Only complex types have `rwork` and its length.
pub fn evd<T: BlasElement>(
    call: &Call<'_>,
    (jobz, uplo, n): (Letter, Option<Triangle>, c_int),
    (a, lda, w): (Address<T>, c_int, Address<T::Real>),
    (work, lwork): (Address<T>, c_int),
    rwork: Option<(Address<T::Real>, c_int)>,
    (iwork, liwork): (Address<c_int>, c_int),
) -> Info {
    let (has_vectors, triangle, n) = (wants_vectors(jobz)?, option(uplo, 2)?, size(n, 3)?);
    let a = matrix(a, [n, n], lda, 5)?;
    let [least, reals, integers] = match (has_vectors, rwork.is_some()) {
        _ if n <= 1 => [1; 3],
        (true, false) => [1 + 6 * n + 2 * n * n, 0, 3 + 5 * n],
        (true, true) => [2 * n + n * n, 1 + 5 * n + 2 * n * n, 3 + 5 * n],
        (false, false) => [2 * n + 1, 0, 1],
        (false, true) => [n + 1, n, 1],
    };
    let more = MoreWork {
        reals: rwork.map(|(rwork, length)| ((rwork, length, 10), reals)),
        integers: Some(((iwork, liwork, if rwork.is_some() { 12 } else { 10 }), integers)),
    };
    with_workspaces(call, ((work, lwork, 8), least), more, || {
        solve(
            call,
            (a, triangle),
            Selection { places: 0..n, interval: None },
            (w, has_vectors.then_some(a)),
            drop,
        )
    })
}

pub fn evr<T: BlasElement>(
    call: &Call<'_>,
    (jobz, range, uplo, n): (Letter, Letter, Option<Triangle>, c_int),
    (a, lda): (Address<T>, c_int),
    interval: [Address<T::Real>; 2],
    indices: [Address<c_int>; 2],
    (m, w): (Address<c_int>, Address<T::Real>),
    (z, ldz, isuppz): (Address<T>, c_int, Address<c_int>),
    (work, lwork): (Address<T>, c_int),
    rwork: Option<(Address<T::Real>, c_int)>,
    (iwork, liwork): (Address<c_int>, c_int),
) -> Info {
    let has_vectors = wants_vectors(jobz)?;
    option(b"AVI".contains(&range.0).then_some(()), 2)?;
    let (triangle, order) = (option(uplo, 3)?, size(n, 4)?);
    let a = matrix(a, [order; 2], lda, 6)?;
    // The bounds that a range does not use are not read.
    let mut selection = Selection { places: 0..order, interval: None };
    if range.0 == b'V' {
        let [vl, vu] = interval.map(|it| it.read(1)[0]);
        option((n == 0 || !without_float_traps(|| vu <= vl)).then_some(()), 8)?;
        selection.interval = Some([vl, vu]);
    } else if range.0 == b'I' {
        let [il, iu] = indices.map(|it| it.read(1)[0]);
        option((1..=n.max(1)).contains(&il).then_some(()), 9)?;
        option((n.min(il)..=n).contains(&iu).then_some(()), 10)?;
        selection.places = il as usize - 1..iu as usize;
    }
    let z = matrix(z, [if has_vectors { order } else { 1 }, order], ldz, 15)?;
    let more = MoreWork {
        reals: rwork.map(|(rwork, length)| ((rwork, length, 20), 24 * order)),
        integers: Some(((iwork, liwork, if rwork.is_some() { 22 } else { 20 }), 10 * order)),
    };
    let has_supports = has_vectors && range.0 != b'V' && selection.places.len() == order;
    with_workspaces(
        call,
        ((work, lwork, 18), if rwork.is_some() { 2 } else { 26 } * order),
        more,
        || {
            solve(call, (a, triangle), selection, (w, has_vectors.then_some(z)), |count| {
                m.write(&[count as c_int]);
                isuppz.write(&[1, n].repeat(if has_supports { count } else { 0 }));
            })
        },
    )
}
