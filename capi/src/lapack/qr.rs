//! QR and least squares.

use std::ffi::c_int;

use kilnblas::{BlasElement, Matrix, Qr, Side, Triangle, ViewMut};

use super::shared::{Call, Info, info_if_singular, matrix, number, safe_scale};
use super::workspace::with_workspace;
use crate::arrays::Address;
use crate::boundary::without_float_traps;
use crate::checks::{Checked, Illegal, option, size};
use crate::cost::Cost;
use crate::device::{self, Device};
use crate::options::Transpose;

/// Whether `trans` asks for the adjoint, which is `T` for real types and `C` for complex ones.
fn is_adjoint<T: BlasElement>(trans: Option<Transpose>, position: c_int) -> Checked<bool> {
    match (option(trans, position)?, T::TYPE.is_complex()) {
        (Transpose::No, _) => Ok(false),
        (Transpose::Plain, false) | (Transpose::Conjugate, true) => Ok(true),
        _ => Err(Illegal(position)),
    }
}

fn size_within(value: c_int, most: usize, position: c_int) -> Checked<usize> {
    option(usize::try_from(value).ok().filter(|&size| size <= most), position)
}

pub fn geqrf<T: BlasElement>(
    call: &Call<'_>,
    m: c_int,
    n: c_int,
    a: Address<T>,
    lda: c_int,
    tau: Address<T>,
    work: Address<T>,
    lwork: c_int,
) -> Info {
    let (m, n) = (size(m, 1)?, size(n, 2)?);
    let a = matrix(a, [m, n], lda, 4)?;
    with_workspace(call, (work, lwork, 7), if m == 0 { 1 } else { n }, || {
        if m == 0 || n == 0 {
            return Ok(0);
        }
        call.run_costing(Cost::of_factoring::<T>(a.shape, 2.0, 0), |device| {
            let mut a = device.load(a)?;
            let taus = device.qr(a.matrix_mut())?.tau().to_vec()?;
            device.store(a)?;
            tau.write(&taus);
            Ok(0)
        })
    })
}

pub fn orgqr<T: BlasElement>(
    call: &Call<'_>,
    m: c_int,
    n: c_int,
    k: c_int,
    a: Address<T>,
    lda: c_int,
    tau: Address<T>,
    work: Address<T>,
    lwork: c_int,
) -> Info {
    let m = size(m, 1)?;
    let n = size_within(n, m, 2)?;
    let (k, a) = (size_within(k, n, 3)?, matrix(a, [m, n], lda, 5)?);
    with_workspace(call, (work, lwork, 8), n, || {
        if n == 0 {
            return Ok(0);
        }
        call.run_costing(Cost::of_product([m, n, k], 1.0, T::one()), |device| {
            let mut a = device.load(a)?;
            let q = Qr::from_parts(a.matrix_mut().slice(1, ..k)?, &tau.read(k))?.q_columns(n)?;
            device.scaled_copy(T::one(), &q, a.matrix_mut())?;
            device.store(a).map(|()| 0)
        })
    })
}

pub fn ormqr<T: BlasElement>(
    call: &Call<'_>,
    side: Option<Side>,
    trans: Option<Transpose>,
    m: c_int,
    n: c_int,
    k: c_int,
    a: Address<T>,
    lda: c_int,
    tau: Address<T>,
    c: Address<T>,
    ldc: c_int,
    work: Address<T>,
    lwork: c_int,
) -> Info {
    let (side, is_adjoint) = (option(side, 1)?, is_adjoint::<T>(trans, 2)?);
    let (m, n) = (size(m, 3)?, size(n, 4)?);
    let [order, others] = if side == Side::Left { [m, n] } else { [n, m] };
    let k = size_within(k, order, 5)?;
    let (a, c) = (matrix(a, [order, k], lda, 7)?, matrix(c, [m, n], ldc, 10)?);
    with_workspace(call, (work, lwork, 12), others, || {
        if m == 0 || n == 0 || k == 0 {
            return Ok(0);
        }
        call.run_costing(Cost::of_product([order, others, k], 1.5, T::one()), |device| {
            let (mut a, mut c) = (device.load(a)?, device.load(c)?);
            let qr = Qr::from_parts(a.matrix_mut(), &tau.read(k))?;
            match is_adjoint {
                true => qr.apply_q_h(side, c.matrix_mut()),
                false => qr.apply_q(side, c.matrix_mut()),
            }?;
            device.store(c).map(|()| 0)
        })
    })
}

pub fn gels<T: BlasElement>(
    call: &Call<'_>,
    trans: Option<Transpose>,
    m: c_int,
    n: c_int,
    nrhs: c_int,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
    work: Address<T>,
    lwork: c_int,
) -> Info {
    let is_adjoint = is_adjoint::<T>(trans, 1)?;
    let (m, n, nrhs) = (size(m, 2)?, size(n, 3)?, size(nrhs, 4)?);
    let (short, long) = (m.min(n), m.max(n));
    let (a, mut b) = (matrix(a, [m, n], lda, 6)?, matrix(b, [long, nrhs], ldb, 8)?);
    with_workspace(call, (work, lwork, 10), short + short.max(nrhs), || {
        if nrhs == 0 || long == 0 {
            return Ok(0);
        }
        // LAPACK takes a matrix of zeros to have the solution zero.
        if without_float_traps(|| a.view().t().iter().all(T::is_zero)) {
            b.view_mut().fill(T::zero());
            return Ok(0);
        }
        call.run_costing(Cost::of_factoring::<T>(a.shape, 2.0, nrhs), |device| {
            let [given, unknowns] = if is_adjoint { [n, m] } else { [m, n] };
            let [a_scale, b_scale] = [a, b.first_rows(given)].map(|it| safe_scale(&it));
            let rescale = |factor: f64, matrix: ViewMut<'_, T, 2>| match factor {
                1.0 => Ok(()),
                _ => device.scal(number::<T>(factor), matrix),
            };
            let (mut a, mut b) = (device.load(a)?, device.load(b)?);
            rescale(a_scale, a.matrix_mut())?;
            rescale(b_scale, b.matrix_mut())?;
            let info = solve_by_qr(device, is_adjoint, a.matrix_mut(), b.matrix_mut())?;
            let (solution, residuals) = b.matrix_mut().split_at(0, unknowns)?;
            rescale(a_scale / b_scale, solution)?;
            rescale(1.0 / b_scale, residuals)?;
            device.store(a)?;
            if info == 0 {
                device.store(b)?;
            }
            Ok(info)
        })
    })
}

/// The LQ of a wide A is stored as the QR of its transpose is, whose Q and R then act conjugated.
fn solve_by_qr<T: BlasElement>(
    device: &Device,
    is_adjoint: bool,
    a: ViewMut<'_, T, 2>,
    mut b: ViewMut<'_, T, 2>,
) -> device::Result<c_int> {
    let [m, n] = a.shape();
    let (is_wide, short) = (m < n, m.min(n));
    let qr = device.qr(if is_wide { a.t() } else { a })?;
    let r = qr.factors().slice(0, ..short)?.triangular(Triangle::Upper)?;
    let r = if is_wide { r.conj() } else { r };
    let apply = |is_adjoint: bool, b: ViewMut<'_, T, 2>| match (is_wide, is_adjoint) {
        (false, false) => qr.apply_q(Side::Left, b),
        (false, true) => qr.apply_q_h(Side::Left, b),
        (true, false) => qr.apply_q_h(Side::Right, b.t()),
        (true, true) => qr.apply_q(Side::Right, b.t()),
    };
    if is_adjoint == is_wide {
        apply(true, b.view_mut())?;
        return info_if_singular(device.solve_triangular(r, b.slice(0, ..short)?));
    }
    let (top, rest) = b.view_mut().split_at(0, short)?;
    let info = info_if_singular(device.solve_triangular(r.t().conj(), top))?;
    device.scaled_copy(
        T::one(),
        Matrix::zeros(device, [1, 1])?.view().broadcast(rest.shape())?,
        rest,
    )?;
    apply(false, b)?;
    Ok(info)
}
