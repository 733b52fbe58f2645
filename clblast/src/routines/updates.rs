//! Updates of rank one and two. A real Hermitian matrix is symmetric.

use kilnblas::Triangle;

use super::level1::pair;
use super::level2::compact;
use crate::call::Call;
use crate::codes::{Layout, Outcome, require_positive};
use crate::number::Number;
use crate::operand::Array;

pub fn ger<T: Number, const CONJUGATE: bool>(
    call: &mut Call,
    layout: Layout,
    m: usize,
    n: usize,
    alpha: T::Scalar,
    x: Array,
    y: Array,
    a: Array,
) -> Outcome {
    require_positive([m, n])?;
    let context = call.context;
    let a = a.matrix::<T>(context, layout, [m, n])?;
    let (x, y) = (x.vector::<T>(context, m)?, y.vector::<T>(context, n)?);
    let (x, y) = (T::widened(call, x)?, T::widened(call, y)?);
    let y = if CONJUGATE { y.view()?.conj() } else { y.view()? };
    T::update(call, a, |a| Ok(context.ger(alpha, x.view()?, y, a)?))
}

pub fn her<T: Number, const PACKED: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    n: usize,
    alpha: T::Scalar,
    x: Array,
    a: Array,
) -> Outcome {
    require_positive([n])?;
    let context = call.context;
    let vector = |call: &mut Call| T::widened(call, x.vector(context, n)?);
    if PACKED {
        let (a, x) = (a.packed::<T>(context, n)?, vector(call)?);
        return T::update(call, a, |a| {
            Ok(context.syr(alpha, x.view()?, compact!(layout, triangle, a, hermitian_packed))?)
        });
    }
    let (a, x) = (a.matrix::<T>(context, layout, [n, n])?, vector(call)?);
    T::update(call, a, |a| Ok(context.syr(alpha, x.view()?, a.hermitian(triangle)?)?))
}

pub fn her2<T: Number, const PACKED: bool>(
    call: &mut Call,
    layout: Layout,
    triangle: Triangle,
    n: usize,
    alpha: T::Scalar,
    x: Array,
    y: Array,
    a: Array,
) -> Outcome {
    require_positive([n])?;
    let context = call.context;
    let vectors = |call: &mut Call| -> Outcome<_> {
        let [x, y] = pair::<T>(call, n, x, y)?;
        Ok([T::widened(call, x)?, T::widened(call, y)?])
    };
    if PACKED {
        let (a, [x, y]) = (a.packed::<T>(context, n)?, vectors(call)?);
        return T::update(call, a, |a| {
            let a = compact!(layout, triangle, a, hermitian_packed);
            Ok(context.syr2(alpha, x.view()?, y.view()?, a)?)
        });
    }
    let (a, [x, y]) = (a.matrix::<T>(context, layout, [n, n])?, vectors(call)?);
    T::update(call, a, |a| Ok(context.syr2(alpha, x.view()?, y.view()?, a.hermitian(triangle)?)?))
}
