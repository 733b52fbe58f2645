//! General matrices.

use std::ffi::{c_int, c_void};

use kilnblas::{BlasElement, Lu, Norm};

use super::shared::{Call, Info, info_of, matrix, reciprocal_condition};
use super::workspace::with_workspace;
use crate::arrays::{Address, Strided};
use crate::checks::{option, size};
use crate::cost::Cost;
use crate::options::Transpose;

pub fn getrf<T: BlasElement>(
    call: &Call<'_>,
    m: c_int,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    ipiv: Address<c_int>,
) -> Info {
    factor(call, matrix(a, [size(m, 1)?, size(n, 2)?], lda, 4)?, ipiv, None)
}

pub fn gesv<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    nrhs: c_int,
    a: Address<T>,
    lda: c_int,
    ipiv: Address<c_int>,
    b: Address<T>,
    ldb: c_int,
) -> Info {
    let (n, nrhs) = (size(n, 1)?, size(nrhs, 2)?);
    let (a, b) = (matrix(a, [n, n], lda, 4)?, matrix(b, [n, nrhs], ldb, 7)?);
    factor(call, a, ipiv, (nrhs > 0).then_some(b))
}

/// Factors A, and solves for B unless A is singular.
fn factor<T: BlasElement>(
    call: &Call<'_>,
    a: Strided<T>,
    ipiv: Address<c_int>,
    b: Option<Strided<T>>,
) -> Info {
    if a.shape.contains(&0) {
        return Ok(0);
    }
    let cost = Cost::of_factoring::<T>(a.shape, 1.0, b.map_or(0, |b| b.shape[1]));
    call.run_costing(cost, |device| {
        let (mut a, mut b) = (device.load(a)?, b.map(|b| device.load(b)).transpose()?);
        let lu = device.lu_unchecked(a.matrix_mut())?;
        if let Some(b) = &mut b {
            lu.solve(b.matrix_mut())?;
        }
        let (info, pivots) = (info_of(lu.status())?, lu.pivots().to_vec()?);
        device.store(a)?;
        ipiv.write(&pivots);
        b.filter(|_| info == 0).map(|b| device.store(b)).transpose()?;
        Ok(info)
    })
}

pub fn getrs<T: BlasElement>(
    call: &Call<'_>,
    trans: Option<Transpose>,
    n: c_int,
    nrhs: c_int,
    a: Address<T>,
    lda: c_int,
    ipiv: Address<c_int>,
    b: Address<T>,
    ldb: c_int,
) -> Info {
    let trans = option(trans.filter(|&trans| trans != Transpose::ConjugateOnly), 1)?;
    let (n, nrhs) = (size(n, 2)?, size(nrhs, 3)?);
    let (a, b) = (matrix(a, [n, n], lda, 5)?, matrix(b, [n, nrhs], ldb, 8)?);
    if n == 0 || nrhs == 0 {
        return Ok(0);
    }
    call.run_costing(Cost::of_product([n, nrhs, n], 1.0, T::one()), |device| {
        let (mut a, mut b) = (device.load(a)?, device.load(b)?);
        let lu = Lu::from_parts(a.matrix_mut(), &ipiv.read(n))?;
        match trans {
            Transpose::Plain => lu.solve_t(b.matrix_mut()),
            Transpose::Conjugate => lu.solve_h(b.matrix_mut()),
            _ => lu.solve(b.matrix_mut()),
        }?;
        device.store(b).map(|()| 0)
    })
}

pub fn getri<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    ipiv: Address<c_int>,
    work: Address<T>,
    lwork: c_int,
) -> Info {
    let n = size(n, 1)?;
    let a = matrix(a, [n, n], lda, 3)?;
    with_workspace(call, (work, lwork, 6), n, || {
        if n == 0 {
            return Ok(0);
        }
        call.run_costing(Cost::of_factoring::<T>(a.shape, 2.0, 0), |device| {
            let mut a = device.load(a)?;
            let lu = Lu::from_parts(a.matrix_mut(), &ipiv.read(n))?;
            if let info @ 1.. = info_of(lu.status())? {
                return Ok(info);
            }
            let inverse = lu.inverse()?;
            device.scaled_copy(T::one(), &inverse, a.matrix_mut())?;
            device.store(a).map(|()| 0)
        })
    })
}

pub fn gecon<T: BlasElement>(
    call: &Call<'_>,
    norm: Option<Norm>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    anorm: T::Real,
    rcond: Address<T::Real>,
    _: Address<c_void>,
    _: Address<c_void>,
) -> Info {
    let (norm, n) = (option(norm, 1)?, size(n, 2)?);
    let a = matrix(a, [n, n], lda, 4)?;
    reciprocal_condition::<T>(call, n, anorm, rcond, |device| {
        // Swapping rows changes neither norm.
        let (mut a, no_swaps) = (device.load(a)?, Vec::from_iter(1..=n as c_int));
        Ok(Lu::from_parts(a.matrix_mut(), &no_swaps)?.rcond_from_norm(norm, anorm)?)
    })
}
