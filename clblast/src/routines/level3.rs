//! Products of matrices, and triangular solves.

use kilnblas::{Element, Side, Triangle};

use crate::call::Call;
use crate::codes::{Diagonal, Layout, Outcome, Transpose, op, require_positive};
use crate::number::Number;
use crate::operand::Array;

pub fn gemm<T: Element>(
    call: &mut Call,
    layout: Layout,
    a_transpose: Transpose,
    b_transpose: Transpose,
    m: usize,
    n: usize,
    k: usize,
    alpha: T::Scalar,
    a: Array,
    b: Array,
    beta: T::Scalar,
    c: Array,
) -> Outcome {
    require_positive([m, n, k])?;
    let context = call.context;
    let a = a.matrix::<T>(context, layout, a_transpose.shape([m, k]))?;
    let b = b.matrix(context, layout, b_transpose.shape([k, n]))?;
    let mut c = c.matrix(context, layout, [m, n])?;
    let (a, b) = (op!(a_transpose, a.view()?), op!(b_transpose, b.view()?));
    Ok(context.gemm(alpha, a, b, beta, c.view_mut()?)?)
}

pub fn symm<T: Number, const HERMITIAN: bool>(
    call: &mut Call,
    layout: Layout,
    side: Side,
    triangle: Triangle,
    m: usize,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    b: Array,
    beta: T::Scalar,
    c: Array,
) -> Outcome {
    require_positive([m, n])?;
    let context = call.context;
    let a = a.matrix::<T>(context, layout, square(side, m, n))?;
    let (b, c) = (b.matrix::<T>(context, layout, [m, n])?, c.matrix::<T>(context, layout, [m, n])?);
    let (a, b) = (T::widened(call, a)?, T::widened(call, b)?);
    let a = if HERMITIAN { a.view()?.hermitian(triangle) } else { a.view()?.symmetric(triangle) }?;
    T::update(call, c, |c| Ok(context.symm(side, alpha, a, b.view()?, beta, c)?))
}

pub fn syrk<T: Number, const HERMITIAN: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    transpose: Transpose,
    n: usize,
    k: usize,
    alpha: T::Scalar,
    a: Array,
    beta: T::Scalar,
    c: Array,
) -> Outcome {
    require_positive([n, k])?;
    let (context, transpose) = (call.context, of_update(transpose, HERMITIAN));
    let a = a.matrix::<T>(context, layout, transpose.shape([n, k]))?;
    let c = c.matrix::<T>(context, layout, [n, n])?;
    let a = T::widened(call, a)?;
    T::update(call, c, |c| {
        let c = if HERMITIAN { c.hermitian(triangle) } else { c.symmetric(triangle) }?;
        Ok(context.syrk(alpha, op!(transpose, a.view()?), beta, c)?)
    })
}

pub fn syr2k<T: Number, const HERMITIAN: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    transpose: Transpose,
    n: usize,
    k: usize,
    alpha: T::Scalar,
    a: Array,
    b: Array,
    beta: T::Scalar,
    c: Array,
) -> Outcome {
    require_positive([n, k])?;
    let (context, transpose) = (call.context, of_update(transpose, HERMITIAN));
    let a = a.matrix::<T>(context, layout, transpose.shape([n, k]))?;
    let b = b.matrix::<T>(context, layout, a.shape)?;
    let c = c.matrix::<T>(context, layout, [n, n])?;
    let (a, b) = (T::widened(call, a)?, T::widened(call, b)?);
    let (a, b) = (op!(transpose, a.view()?), op!(transpose, b.view()?));
    T::update(call, c, |c| {
        let c = if HERMITIAN { c.hermitian(triangle) } else { c.symmetric(triangle) }?;
        Ok(context.syr2k(alpha, a, b, beta, c)?)
    })
}

pub fn triangular<T: Number, const SOLVE: bool>(
    call: &mut Call,
    layout: Layout,
    side: Side,
    triangle: Triangle,
    transpose: Transpose,
    diagonal: Diagonal,
    m: usize,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    b: Array,
) -> Outcome {
    require_positive([m, n])?;
    let context = call.context;
    let a = a.matrix::<T>(context, layout, square(side, m, n))?;
    let b = b.matrix::<T>(context, layout, [m, n])?;
    let a = T::widened(call, a)?;
    let a = op!(transpose, diagonal.of(a.view()?.triangular(triangle)?));
    T::update(call, b, |b| {
        Ok(if SOLVE { context.trsm(side, alpha, a, b) } else { context.trmm(side, alpha, a, b) }?)
    })
}

/// The shape of a matrix on this side of an m by n one.
fn square(side: Side, m: usize, n: usize) -> [usize; 2] {
    [if side == Side::Left { m } else { n }; 2]
}

/// An update takes either transposition for the one that suits it.
fn of_update(transpose: Transpose, is_hermitian: bool) -> Transpose {
    match transpose {
        Transpose::No => Transpose::No,
        _ if is_hermitian => Transpose::Conjugate,
        _ => Transpose::Yes,
    }
}
