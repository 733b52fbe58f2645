//! Routines beyond reference BLAS 3.11, each with a substitute for a host that lacks it.

use std::ffi::c_int;

use kilnblas::{BlasElement, Triangle};

use super::host_gemmt::HostGemmt;
use super::level1::{pair, update};
use super::square::{Square, oriented};
use crate::arrays::Address;
use crate::checks::{Checked, option, size};
use crate::cost::Cost;
use crate::dispatch::Call;
use crate::options::{Order, Transpose};
use crate::rewrites::{Conjugated, Rewrites};

/// The side of a tile that a transposition keeps in the first-level cache.
const TILE: usize = 32;

/// `y = alpha x + beta y`. A vector whose factor is zero is not read.
pub fn axpby<T: BlasElement>(
    call: &Call<'_>,
    n: c_int,
    alpha: T,
    x: Address<T>,
    incx: c_int,
    beta: T,
    y: Address<T>,
    incy: c_int,
) -> Checked {
    let [x, y] = pair(n, x, incx, y, incy);
    let x = x.scaled_by(alpha);
    let substitute = |_, _: &Rewrites<'_>| {
        for at in (0..y.shape[0]).map(|row| [row, 0]) {
            let term = alpha * x.get(at);
            y.set(at, if beta.is_zero() { term } else { term + beta * y.get(at) });
        }
    };
    update::<T, false>(&call.with_substitute::<T>(&substitute), [x, y], |device, x, y| {
        let (alpha, beta) = (device.take_in_factor(alpha, x)?, device.take_in_factor(beta, y)?);
        Ok(device.axpby(alpha, x.vector()?, beta, y.vector_mut()?)?)
    })
}

/// `B = alpha op(A)`, for an A of `rows` x `columns`. Fortran takes the layout too.
pub fn omatcopy<T: BlasElement>(
    call: &Call<'_>,
    order: Option<Order>,
    trans: Option<Transpose>,
    rows: c_int,
    columns: c_int,
    alpha: T,
    a: Address<T>,
    lda: c_int,
    b: Address<T>,
    ldb: c_int,
) -> Checked {
    let (order, trans) = (option(order, 1)?, option(trans, 2)?);
    let a = a.matrix(order, [size(rows, 3)?, size(columns, 4)?], lda, 7)?;
    let a = a.transposed_by(trans).scaled_by(alpha);
    let b = b.matrix(order, a.shape, ldb, 9)?;
    if b.shape.contains(&0) {
        return Ok(());
    }
    let substitute = |_, _: &Rewrites<'_>| {
        let along_columns = if order == Order::RowMajor { Transpose::Plain } else { Transpose::No };
        let [from, to] =
            [a, b].map(|it| it.transposed_by(along_columns).conjugated_if(it.conjugate));
        let tiles =
            |length: usize| (0..length).step_by(TILE).map(move |at| at..length.min(at + TILE));
        for columns in tiles(to.shape[1]) {
            for rows in tiles(to.shape[0]) {
                for column in columns.clone() {
                    rows.clone()
                        .for_each(|row| to.set([row, column], alpha * from.get([row, column])));
                }
            }
        }
    };
    // Every BLAS with this routine has all four transpositions.
    call.with_substitute::<T>(&substitute).run_unchanged(|device| {
        let (mut from, mut to) = (device.load(a)?, device.load_scaled(T::zero(), b)?);
        let alpha = device.take_in_factor(alpha, &mut from)?;
        device.scaled_copy(alpha, from.matrix(), to.matrix_mut())?;
        device.store(to)
    })
}

/// One triangle of `C = alpha op(A) op(B) + beta C`.
pub fn gemmt<T: BlasElement>(
    call: &Call<'_>,
    uplo: Option<Triangle>,
    transa: Option<Transpose>,
    transb: Option<Transpose>,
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
    let (uplo, transa, transb) = (option(uplo, 1)?, option(transa, 2)?, option(transb, 3)?);
    let (n, k) = (size(n, 4)?, size(k, 5)?);
    let left = a.operand(call.order, transa, [n, k], lda, 8)?.scaled_by(alpha);
    let right = b.operand(call.order, transb, [k, n], ldb, 10)?.scaled_by(alpha);
    let square = Square::full(call.order, uplo, n, c, ldc, 13)?;
    if n == 0 || ((alpha.is_zero() || k == 0) && beta.is_one()) {
        return Ok(());
    }
    let substitute = |gemm, rewrites: &Rewrites<'_>| {
        let mut factors = [(transa, a, lda, 7), (transb, b, ldb, 9)];
        if square.transposed {
            factors.reverse();
        }
        let product = HostGemmt::new(gemm, rewrites, k, [alpha, beta], factors);
        product.update(square.stored, square.triangle);
    };
    let conjugated = [Conjugated::of(transa, left, 7), Conjugated::of(transb, right, 9)];
    let cost = Cost::of_product([n, n, k], 0.5, alpha);
    call.with_substitute::<T>(&substitute).run_conjugating(&conjugated, cost, |device| {
        let (left, right) = (device.load(left)?, device.load(right)?);
        let mut stored = device.load_scaled(beta, square.stored)?;
        let output = oriented!(square, stored.matrix_mut().triangular(square.triangle));
        device.gemmt(alpha, left.matrix(), right.matrix(), beta, output)?;
        square.store(device, stored)
    })
}
