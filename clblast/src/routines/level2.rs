//! Products of a matrix and a vector, and triangular solves. A real Hermitian matrix is symmetric.
//!
//! Band and packed storage by rows is the storage by columns of the transpose.

use kilnblas::{Context, Element, SymmetricView, Triangle, TriangularView};

use crate::call::Call;
use crate::codes::{Diagonal, Layout, Outcome, Transpose, op, require_positive};
use crate::number::Number;
use crate::operand::{Array, Operand};

/// The structured view that `$make` gives of band or packed storage.
macro_rules! compact {
    ($layout:expr, $triangle:expr, $view:expr, $make:ident) => {
        match ($layout, $triangle) {
            (Layout::ColMajor, triangle) => $view.$make(triangle)?,
            (Layout::RowMajor, Triangle::Upper) => $view.$make(Triangle::Lower)?.t(),
            (Layout::RowMajor, _) => $view.$make(Triangle::Upper)?.t(),
        }
    };
}
pub(super) use compact;

/// Band storage with `diagonals` beside the main one.
fn band<T: Element>(
    context: &Context,
    a: Array,
    diagonals: usize,
    lines: usize,
) -> Outcome<Operand<T, 2>> {
    a.matrix(context, Layout::ColMajor, [diagonals.saturating_add(1), lines])
}

pub fn gemv<T: Element>(
    call: &mut Call,
    layout: Layout,
    transpose: Transpose,
    m: usize,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    require_positive([m, n])?;
    let (context, [rows, columns]) = (call.context, transpose.shape([m, n]));
    let a = a.matrix::<T>(context, layout, [m, n])?;
    let (x, mut y) = (x.vector(context, columns)?, y.vector(context, rows)?);
    Ok(context.gemv(alpha, op!(transpose, a.view()?), x.view()?, beta, y.view_mut()?)?)
}

pub fn gbmv<T: Number>(
    call: &mut Call,
    layout: Layout,
    transpose: Transpose,
    m: usize,
    n: usize,
    below: usize,
    above: usize,
    alpha: T::Scalar,
    a: Array,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    require_positive([m, n])?;
    let (context, [rows, columns]) = (call.context, transpose.shape([m, n]));
    let lines = if layout == Layout::RowMajor { m } else { n };
    let a = band::<T>(context, a, below.saturating_add(above), lines)?;
    let (x, y) = (x.vector::<T>(context, columns)?, y.vector::<T>(context, rows)?);
    let (a, x) = (T::widened(call, a)?, T::widened(call, x)?);
    let a = match layout {
        Layout::ColMajor => a.view()?.banded(m, below, above)?,
        Layout::RowMajor => a.view()?.banded(n, above, below)?.t(),
    };
    T::update(call, y, |y| Ok(context.gbmv(alpha, op!(transpose, a), x.view()?, beta, y)?))
}

pub fn hemv<T: Number>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, a.matrix(call.context, layout, [n, n])?)?;
    hermitian_product::<T, _>(call, alpha, a.view()?.hermitian(triangle)?, x, beta, y)
}

pub fn hbmv<T: Number>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    n: usize,
    k: usize,
    alpha: T::Scalar,
    a: Array,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, band(call.context, a, k, n)?)?;
    let a = compact!(layout, triangle, a.view()?, hermitian_banded);
    hermitian_product::<T, _>(call, alpha, a, x, beta, y)
}

pub fn hpmv<T: Number>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, a.packed(call.context, n)?)?;
    let a = compact!(layout, triangle, a.view()?, hermitian_packed);
    hermitian_product::<T, _>(call, alpha, a, x, beta, y)
}

fn hermitian_product<T: Number, S>(
    call: &mut Call,
    alpha: T::Scalar,
    a: SymmetricView<T::Scalar, S>,
    x: Array,
    beta: T::Scalar,
    y: Array,
) -> Outcome {
    let (context, [n, _]) = (call.context, a.shape());
    let (x, y) = (x.vector::<T>(context, n)?, y.vector::<T>(context, n)?);
    let x = T::widened(call, x)?;
    T::update(call, y, |y| Ok(context.symv(alpha, a, x.view()?, beta, y)?))
}

pub fn triangular<T: Number, const SOLVE: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    transpose: Transpose,
    diagonal: Diagonal,
    n: usize,
    a: Array,
    x: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, a.matrix(call.context, layout, [n, n])?)?;
    let a = a.view()?.triangular(triangle)?;
    apply::<T, _>(call, SOLVE, op!(transpose, diagonal.of(a)), x)
}

pub fn triangular_banded<T: Number, const SOLVE: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    transpose: Transpose,
    diagonal: Diagonal,
    n: usize,
    k: usize,
    a: Array,
    x: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, band(call.context, a, k, n)?)?;
    let a = compact!(layout, triangle, a.view()?, triangular_banded);
    apply::<T, _>(call, SOLVE, op!(transpose, diagonal.of(a)), x)
}

pub fn triangular_packed<T: Number, const SOLVE: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    transpose: Transpose,
    diagonal: Diagonal,
    n: usize,
    a: Array,
    x: Array,
) -> Outcome {
    require_positive([n])?;
    let a = T::widened(call, a.packed(call.context, n)?)?;
    let a = compact!(layout, triangle, a.view()?, triangular_packed);
    apply::<T, _>(call, SOLVE, op!(transpose, diagonal.of(a)), x)
}

fn apply<T: Number, S>(
    call: &mut Call,
    solves: bool,
    a: TriangularView<T::Scalar, S>,
    x: Array,
) -> Outcome {
    let context = call.context;
    let x = x.vector::<T>(context, a.shape()[0])?;
    T::update(call, x, |x| Ok(if solves { context.trsv(a, x) } else { context.trmv(a, x) }?))
}
