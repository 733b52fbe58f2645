//! Matrix-matrix routines.

use std::ffi::c_int;

use kilnblas::{BlasElement, Result, Side, SymmetricViewMut, Triangle, View};

use super::square::{Square, oriented};
use crate::arrays::{Address, Leading};
use crate::checks::{Checked, option, size};
use crate::cost::Cost;
use crate::device::Device;
use crate::dispatch::Call;
use crate::options::{Diagonal, Transpose};
use crate::rewrites::Conjugated;

pub fn gemm<T: BlasElement>(
    call: &Call<'_>,
    transa: Option<Transpose>,
    transb: Option<Transpose>,
    m: c_int,
    n: c_int,
    k: c_int,
    alpha: T,
    a: Address<T>,
    lda: Leading,
    b: Address<T>,
    ldb: Leading,
    beta: T,
    c: Address<T>,
    ldc: Leading,
) -> Checked {
    let (transa, transb) = (option(transa, 1)?, option(transb, 2)?);
    let (m, n, k) = (size(m, 3)?, size(n, 4)?, size(k, 5)?);
    let a = a.operand(call.order, transa, [m, k], lda, 8)?;
    let b = b.operand(call.order, transb, [k, n], ldb, 10)?;
    let c = c.matrix(call.order, [m, n], ldc, 13)?;
    if m == 0 || n == 0 || ((alpha.is_zero() || k == 0) && beta.is_one()) {
        return Ok(());
    }
    let conjugated = [(transa, a, 7), (transb, b, 9)]
        .map(|(trans, input, position)| Conjugated::of(trans, input.scaled_by(alpha), position));
    let cost = Cost::of_product([m, n, k], 1.0, alpha);
    call.run_conjugating(&conjugated, cost, |device| device.product(alpha, [a, b], beta, c))
}

pub fn symm<T: BlasElement, const HERMITIAN: bool>(
    call: &Call<'_>,
    side: Option<Side>,
    uplo: Option<Triangle>,
    m: c_int,
    n: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
    beta: T,
    c: Address<T>,
    ldc: c_int,
) -> Checked {
    let (side, uplo, m, n) = (option(side, 1)?, option(uplo, 2)?, size(m, 3)?, size(n, 4)?);
    let k = if side == Side::Left { m } else { n };
    let a = Square::full(call.order, uplo, k, a, lda, 7)?;
    let b = b.matrix(call.order, [m, n], ldb, 9)?.scaled_by(alpha);
    let c = c.matrix(call.order, [m, n], ldc, 12)?;
    if m == 0 || n == 0 || (alpha.is_zero() && beta.is_one()) {
        return Ok(());
    }
    call.run_costing(Cost::of_product([m, n, k], 1.0, alpha), |device| {
        let (stored, b) = (a.scaled_by(alpha).load(device)?, device.load(b)?);
        let mut c = device.load_scaled(beta, c)?;
        let view = match HERMITIAN {
            true => stored.matrix().hermitian(a.triangle),
            false => stored.matrix().symmetric(a.triangle),
        };
        device.symm(side, alpha, oriented!(a, view), b.matrix(), beta, c.matrix_mut())?;
        device.store(c)
    })
}

pub fn triangular<T: BlasElement, const SOLVE: bool>(
    call: &Call<'_>,
    side: Option<Side>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    diag: Option<Diagonal>,
    m: c_int,
    n: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
) -> Checked {
    let (side, uplo) = (option(side, 1)?, option(uplo, 2)?);
    let (trans, diag, m, n) = (option(trans, 3)?, option(diag, 4)?, size(m, 5)?, size(n, 6)?);
    let k = if side == Side::Left { m } else { n };
    let a = Square::full(call.order, uplo, k, a, lda, 9)?.transposed_by(trans);
    let b = b.matrix(call.order, [m, n], ldb, 11)?;
    if m == 0 || n == 0 {
        return Ok(());
    }
    let conjugated = [Conjugated::of(trans, a.stored.scaled_by(alpha), 8)];
    call.run_conjugating(&conjugated, Cost::of_product([m, n, k], 0.5, alpha), |device| {
        let mut b = device.load_scaled(alpha, b)?;
        if !alpha.is_zero() {
            let stored = a.load(device)?;
            let a = diag.of(oriented!(a, stored.matrix().triangular(a.triangle)));
            match SOLVE {
                true => device.trsm(side, alpha, a, b.matrix_mut())?,
                false => device.trmm(side, alpha, a, b.matrix_mut())?,
            }
        }
        device.store(b)
    })
}

pub fn syrk<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    n: c_int,
    k: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    beta: T,
    c: Address<T>,
    ldc: c_int,
) -> Checked {
    let update = RankUpdate { hermitian: false, uplo, trans, n, k, alpha, beta };
    update.run(call, [(a, lda)], (c, ldc), |device, [a], c| device.syrk(alpha, a, beta, c))
}

pub fn herk<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    n: c_int,
    k: c_int,
    alpha: T::Real,
    a: Address<T>,
    lda: c_int,
    beta: T::Real,
    c: Address<T>,
    ldc: c_int,
) -> Checked {
    let (alpha, beta) = (T::from(alpha), T::from(beta));
    let update = RankUpdate { hermitian: true, uplo, trans, n, k, alpha, beta };
    update.run(call, [(a, lda)], (c, ldc), |device, [a], c| device.syrk(alpha, a, beta, c))
}

pub fn syr2k<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    n: c_int,
    k: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
    beta: T,
    c: Address<T>,
    ldc: c_int,
) -> Checked {
    let update = RankUpdate { hermitian: false, uplo, trans, n, k, alpha, beta };
    let inputs = [(a, lda), (b, ldb)];
    update.run(call, inputs, (c, ldc), |device, [a, b], c| device.syr2k(alpha, a, b, beta, c))
}

pub fn her2k<T: BlasElement + From<T::Real>>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    n: c_int,
    k: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
    beta: T::Real,
    c: Address<T>,
    ldc: c_int,
) -> Checked {
    let beta = T::from(beta);
    let update = RankUpdate { hermitian: true, uplo, trans, n, k, alpha, beta };
    let inputs = [(a, lda), (b, ldb)];
    update.run(call, inputs, (c, ldc), |device, [a, b], c| device.syr2k(alpha, a, b, beta, c))
}

/// The arguments that the updates of rank k and 2k share.
struct RankUpdate<T> {
    hermitian: bool,
    uplo: Option<Triangle>,
    trans: Option<Transpose>,
    n: c_int,
    k: c_int,
    alpha: T,
    beta: T,
}

impl<T: BlasElement> RankUpdate<T> {
    /// Each array comes with its leading dimension. `update` gets the inputs as n x k.
    fn run<const N: usize>(
        self,
        call: &Call<'_>,
        inputs: [(Address<T>, c_int); N],
        (c, ldc): (Address<T>, c_int),
        update: impl Fn(&Device, [View<'_, T, 2>; N], SymmetricViewMut<'_, T>) -> Result<()>,
    ) -> Checked {
        let Self { hermitian, alpha, beta, .. } = self;
        let transposed = if hermitian { Transpose::Conjugate } else { Transpose::Plain };
        let is_allowed = |trans: &Transpose| [Transpose::No, transposed].contains(trans);
        let trans = self.trans.filter(|trans| !T::TYPE.is_complex() || is_allowed(trans));
        let (uplo, trans) = (option(self.uplo, 1)?, option(trans, 2)?);
        let (n, k) = (size(self.n, 3)?, size(self.k, 4)?);
        let input = |at: usize| {
            let (address, leading) = inputs[at];
            address.operand(call.order, trans, [n, k], leading, 7 + 2 * at as c_int)
        };
        let (first, last) = (input(0)?.scaled_by(alpha), input(N - 1)?.scaled_by(alpha));
        let c = Square::full(call.order, uplo, n, c, ldc, 8 + 2 * N as c_int)?;
        if n == 0 || ((alpha.is_zero() || k == 0) && beta.is_one()) {
            return Ok(());
        }
        call.run_costing(Cost::of_product([n, n, k], 0.5 * N as f64, alpha), |device| {
            let loaded = [first, last].into_iter().take(N).map(|input| device.load(input));
            let loaded = loaded.collect::<Result<Vec<_>, _>>()?;
            let mut stored = device.load_scaled(beta, c.stored)?;
            let output = match hermitian {
                true => stored.matrix_mut().hermitian(c.triangle),
                false => stored.matrix_mut().symmetric(c.triangle),
            };
            update(device, std::array::from_fn(|at| loaded[at].matrix()), oriented!(c, output))?;
            c.store(device, stored)
        })
    }
}
