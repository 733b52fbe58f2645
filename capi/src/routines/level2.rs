//! Matrix-vector routines. A real Hermitian matrix is a symmetric one.

use std::ffi::c_int;

use kilnblas::{BlasElement, Triangle};

use super::square::{Form, Square, oriented};
use crate::arrays::{Address, Strided};
use crate::checks::{Checked, increment, option, size};
use crate::cost::Cost;
use crate::dispatch::Call;
use crate::options::{Diagonal, Order, Transpose};
use crate::rewrites::Conjugated;

pub fn gemv<T: BlasElement>(
    call: &Call<'_>,
    trans: Option<Transpose>,
    m: c_int,
    n: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let (trans, m, n) = (option(trans, 1)?, size(m, 2)?, size(n, 3)?);
    let a = a.matrix(call.order, [m, n], lda, 6)?.transposed_by(trans);
    let x = x.vector(a.shape[1], increment(incx, 8)?);
    let y = y.vector(a.shape[0], increment(incy, 11)?);
    if m == 0 || n == 0 || (alpha.is_zero() && beta.is_one()) {
        return Ok(());
    }
    let conjugated = [Conjugated::of(trans, a.scaled_by(alpha), 5)];
    call.run_conjugating(&conjugated, Cost::MEMORY_BOUND, |device| {
        device.product(alpha, [a, x], beta, y)
    })
}

pub fn gbmv<T: BlasElement>(
    call: &Call<'_>,
    trans: Option<Transpose>,
    m: c_int,
    n: c_int,
    kl: c_int,
    ku: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let (trans, m, n) = (option(trans, 1)?, size(m, 2)?, size(n, 3)?);
    let (kl, ku) = (size(kl, 4)?, size(ku, 5)?);
    // Row-major storage of a matrix is column-major storage of its transpose.
    let by_rows = call.order == Order::RowMajor;
    let ([rows, columns], [below, above]) =
        if by_rows { ([n, m], [ku, kl]) } else { ([m, n], [kl, ku]) };
    let a = a.matrix(Order::ColumnMajor, [kl + ku + 1, columns], lda, 8)?;
    let a = a.banded(rows, above).conjugated_if(trans.conjugates()).scaled_by(alpha);
    let [x_length, y_length] = if trans.swaps_axes() { [m, n] } else { [n, m] };
    let x = x.vector(x_length, increment(incx, 10)?).scaled_by(alpha);
    let y = y.vector(y_length, increment(incy, 13)?);
    if m == 0 || n == 0 || (alpha.is_zero() && beta.is_one()) {
        return Ok(());
    }
    call.run_conjugating(&[Conjugated::of(trans, a, 7)], Cost::MEMORY_BOUND, |device| {
        let a = device.load_band(a)?;
        let (x, mut y) = (device.load(x)?, device.load_scaled(beta, y)?);
        let band = a.matrix().banded(rows, below, above)?;
        let band = if by_rows != trans.swaps_axes() { band.t() } else { band };
        device.gbmv(alpha, band, x.vector()?, beta, y.vector_mut()?)?;
        device.store(y)
    })
}

pub fn hemv<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let a = Square::full(call.order, uplo, n, a, lda, 5)?;
    let (x, y) = (x.vector(n, increment(incx, 7)?), y.vector(n, increment(incy, 10)?));
    hermitian_product(call, alpha, a, x, beta, y)
}

pub fn hbmv<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    k: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let (uplo, n, k) = (option(uplo, 1)?, size(n, 2)?, size(k, 3)?);
    let a = Square::band(call.order, uplo, [n, k], a, lda, 6)?;
    let (x, y) = (x.vector(n, increment(incx, 8)?), y.vector(n, increment(incy, 11)?));
    hermitian_product(call, alpha, a, x, beta, y)
}

pub fn hpmv<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T,
    a: Address<T>,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let (x, y) = (x.vector(n, increment(incx, 6)?), y.vector(n, increment(incy, 9)?));
    hermitian_product(call, alpha, Square::packed(call.order, uplo, n, a), x, beta, y)
}

fn hermitian_product<T: BlasElement>(
    call: &Call<'_>,
    alpha: T,
    a: Square<T>,
    x: Strided<T>,
    beta: T,
    y: Strided<T>,
) -> Checked {
    if y.shape[0] == 0 || (alpha.is_zero() && beta.is_one()) {
        return Ok(());
    }
    call.run(|device| {
        let (stored, x) = (a.scaled_by(alpha).load(device)?, device.load(x.scaled_by(alpha))?);
        let mut result = device.load_scaled(beta, y)?;
        let (x, y) = (x.vector()?, result.vector_mut()?);
        match a.form {
            Form::Full => {
                device.symv(alpha, oriented!(a, stored.matrix().hermitian(a.triangle)), x, beta, y)
            }
            Form::Band => device.symv(
                alpha,
                oriented!(a, stored.matrix().hermitian_banded(a.triangle)),
                x,
                beta,
                y,
            ),
            Form::Packed => device.symv(
                alpha,
                oriented!(a, stored.vector()?.hermitian_packed(a.triangle)),
                x,
                beta,
                y,
            ),
        }?;
        device.store(result)
    })
}

pub fn triangular<T: BlasElement, const SOLVE: bool>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    diag: Option<Diagonal>,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    let (uplo, trans, diag, n) =
        (option(uplo, 1)?, option(trans, 2)?, option(diag, 3)?, size(n, 4)?);
    let a = Square::full(call.order, uplo, n, a, lda, 6)?;
    apply_triangle(call, SOLVE, (a, 5), trans, diag, x.vector(n, increment(incx, 8)?))
}

pub fn triangular_banded<T: BlasElement, const SOLVE: bool>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    diag: Option<Diagonal>,
    n: c_int,
    k: c_int,
    a: Address<T>,
    lda: c_int,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    let (uplo, trans, diag, n) =
        (option(uplo, 1)?, option(trans, 2)?, option(diag, 3)?, size(n, 4)?);
    let a = Square::band(call.order, uplo, [n, size(k, 5)?], a, lda, 7)?;
    apply_triangle(call, SOLVE, (a, 6), trans, diag, x.vector(n, increment(incx, 9)?))
}

pub fn triangular_packed<T: BlasElement, const SOLVE: bool>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    diag: Option<Diagonal>,
    n: c_int,
    a: Address<T>,
    x: Address<T>,
    incx: c_int,
) -> Checked {
    let (uplo, trans, diag, n) =
        (option(uplo, 1)?, option(trans, 2)?, option(diag, 3)?, size(n, 4)?);
    let a = Square::packed(call.order, uplo, n, a);
    apply_triangle(call, SOLVE, (a, 5), trans, diag, x.vector(n, increment(incx, 7)?))
}

/// A comes with its position among the arguments.
fn apply_triangle<T: BlasElement>(
    call: &Call<'_>,
    solve: bool,
    (a, position): (Square<T>, c_int),
    trans: Transpose,
    diag: Diagonal,
    x: Strided<T>,
) -> Checked {
    if x.shape[0] == 0 {
        return Ok(());
    }
    let (a, conjugated) = (a.transposed_by(trans), [Conjugated::of(trans, a.stored, position)]);
    call.run_conjugating(&conjugated, Cost::MEMORY_BOUND, |device| {
        let (stored, mut result) = (a.load(device)?, device.load(x)?);
        let x = result.vector_mut()?;
        if a.form == Form::Full {
            let a = diag.of(oriented!(a, stored.matrix().triangular(a.triangle)));
            if solve { device.trsv(a, x) } else { device.trmv(a, x) }?;
        } else {
            let compact = match a.form {
                Form::Packed => stored.vector()?.triangular_packed(a.triangle),
                _ => stored.matrix().triangular_banded(a.triangle),
            };
            let a = diag.of(oriented!(a, compact));
            if solve { device.trsv(a, x) } else { device.trmv(a, x) }?;
        }
        device.store(result)
    })
}

pub fn ger<T: BlasElement, const CONJUGATE: bool>(
    call: &Call<'_>,
    m: c_int,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
    a: Address<T>,
    lda: c_int,
) -> Checked {
    let (m, n) = (size(m, 1)?, size(n, 2)?);
    let (x, y) = (x.vector(m, increment(incx, 5)?), y.vector(n, increment(incy, 7)?));
    let a = a.matrix(call.order, [m, n], lda, 9)?;
    if m == 0 || n == 0 || alpha.is_zero() {
        return Ok(());
    }
    call.run(|device| {
        let (x, y) = (device.load(x)?, device.load(y.conjugated_if(CONJUGATE))?);
        let mut a = device.load(a)?;
        device.ger(alpha, x.vector()?, y.vector()?, a.matrix_mut())?;
        device.store(a)
    })
}

pub fn her<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T::Real,
    x: Address<T>,
    incx: c_int,
    a: Address<T>,
    lda: c_int,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let x = x.vector(n, increment(incx, 5)?);
    hermitian_update(call, alpha.into(), x, None, Square::full(call.order, uplo, n, a, lda, 7)?)
}

pub fn hpr<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T::Real,
    x: Address<T>,
    incx: c_int,
    a: Address<T>,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let x = x.vector(n, increment(incx, 5)?);
    hermitian_update(call, alpha.into(), x, None, Square::packed(call.order, uplo, n, a))
}

pub fn her2<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
    a: Address<T>,
    lda: c_int,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let (x, y) = (x.vector(n, increment(incx, 5)?), y.vector(n, increment(incy, 7)?));
    hermitian_update(call, alpha, x, Some(y), Square::full(call.order, uplo, n, a, lda, 9)?)
}

pub fn hpr2<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
    y: Address<T>,
    incy: c_int,
    a: Address<T>,
) -> Checked {
    let (uplo, n) = (option(uplo, 1)?, size(n, 2)?);
    let (x, y) = (x.vector(n, increment(incx, 5)?), y.vector(n, increment(incy, 7)?));
    hermitian_update(call, alpha, x, Some(y), Square::packed(call.order, uplo, n, a))
}

/// An update of rank one, or with `y` of rank two.
fn hermitian_update<T: BlasElement>(
    call: &Call<'_>,
    alpha: T,
    x: Strided<T>,
    y: Option<Strided<T>>,
    a: Square<T>,
) -> Checked {
    if x.shape[0] == 0 || alpha.is_zero() {
        return Ok(());
    }
    call.run(|device| {
        let (x, y) = (device.load(x)?, y.map(|y| device.load(y)).transpose()?);
        let (x, y) = (x.vector()?, y.as_ref().map(|y| y.vector()).transpose()?);
        let mut stored = a.load(device)?;
        if a.form == Form::Full {
            let a = oriented!(a, stored.matrix_mut().hermitian(a.triangle));
            match y {
                Some(y) => device.syr2(alpha, x, y, a)?,
                None => device.syr(alpha, x, a)?,
            }
        } else {
            let a = oriented!(a, stored.vector_mut()?.hermitian_packed(a.triangle));
            match y {
                Some(y) => device.syr2(alpha, x, y, a)?,
                None => device.syr(alpha, x, a)?,
            }
        }
        a.store(device, stored)
    })
}
