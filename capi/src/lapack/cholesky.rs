//! Positive definite and triangular matrices.

use std::ffi::{c_int, c_void};

use kilnblas::{BlasElement, Cholesky, Triangle};

use super::shared::{Call, Info, info_if_singular, info_of, matrix, reciprocal_condition};
use crate::arrays::{Address, Strided};
use crate::checks::{option, size};
use crate::cost::Cost;
use crate::options::Diagonal;

pub fn potrf<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
) -> Info {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    factor(call, uplo, matrix(a, [n, n], lda, 4)?, None)
}

/// `?potrs`, or if it `FACTORS` first, `?posv`.
pub fn solve<T: BlasElement, const FACTORS: bool>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    nrhs: c_int,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
) -> Info {
    let (uplo, n, nrhs) = (option(uplo, 1)?, size(n, 2)?, size(nrhs, 3)?);
    let (a, b) = (matrix(a, [n, n], lda, 5)?, matrix(b, [n, nrhs], ldb, 7)?);
    if FACTORS {
        return factor(call, uplo, a, (nrhs > 0).then_some(b));
    }
    if n == 0 || nrhs == 0 {
        return Ok(0);
    }
    call.run_costing(Cost::of_product([n, nrhs, n], 1.0, T::one()), |device| {
        let (mut a, mut b) = (device.load(a)?, device.load(b)?);
        Cholesky::from_parts(a.matrix_mut(), uplo)?.solve(b.matrix_mut())?;
        device.store(b).map(|()| 0)
    })
}

/// Factors A, and solves for B if A is positive definite.
fn factor<T: BlasElement>(
    call: &Call<'_>,
    uplo: Triangle,
    a: Strided<T>,
    b: Option<Strided<T>>,
) -> Info {
    if a.shape.contains(&0) {
        return Ok(0);
    }
    let cost = Cost::of_factoring::<T>(a.shape, 0.5, b.map_or(0, |b| b.shape[1]));
    call.run_costing(cost, |device| {
        let (mut a, mut b) = (device.load(a)?, b.map(|b| device.load(b)).transpose()?);
        let cholesky = device.cholesky_unchecked(a.matrix_mut(), uplo)?;
        if let Some(b) = &mut b {
            cholesky.solve(b.matrix_mut())?;
        }
        let info = info_of(cholesky.status())?;
        device.store_triangle(a, uplo)?;
        b.filter(|_| info == 0).map(|b| device.store(b)).transpose()?;
        Ok(info)
    })
}

pub fn potri<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
) -> Info {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let a = matrix(a, [n, n], lda, 4)?;
    if n == 0 {
        return Ok(0);
    }
    call.run_costing(Cost::of_factoring::<T>(a.shape, 1.0, 0), |device| {
        let mut a = device.load(a)?;
        let cholesky = Cholesky::from_parts(a.matrix_mut(), uplo)?;
        if let info @ 1.. = info_of(cholesky.status())? {
            return Ok(info);
        }
        let inverse = cholesky.inverse()?;
        device.scaled_copy(T::one(), &inverse, a.matrix_mut())?;
        device.store_triangle(a, uplo).map(|()| 0)
    })
}

pub fn pocon<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    anorm: T::Real,
    rcond: Address<T::Real>,
    _: Address<c_void>,
    _: Address<c_void>,
) -> Info {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let a = matrix(a, [n, n], lda, 4)?;
    reciprocal_condition::<T>(call, n, anorm, rcond, |device| {
        Ok(Cholesky::from_parts(device.load(a)?.matrix_mut(), uplo)?.rcond_from_norm(anorm)?)
    })
}

pub fn trtri<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    diag: Option<Diagonal>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
) -> Info {
    let (uplo, diag, n) = (option(uplo, 1)?, option(diag, 2)?, size(n, 3)?);
    let a = matrix(a, [n, n], lda, 5)?;
    if n == 0 {
        return Ok(0);
    }
    call.run_costing(Cost::of_factoring::<T>(a.shape, 0.5, 0), |device| {
        let mut a = device.load(a)?;
        let triangle = a.matrix_mut().triangular(uplo)?;
        let triangle = if diag == Diagonal::Unit { triangle.unit_diagonal() } else { triangle };
        match info_if_singular(device.invert_triangular(triangle))? {
            0 => device.store_triangle(a, uplo).map(|()| 0),
            info => Ok(info),
        }
    })
}
