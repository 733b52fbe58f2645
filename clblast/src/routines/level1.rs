//! Rotations, and routines that work element by element.

use kilnblas::{Element, RealElement};

use crate::call::Call;
use crate::codes::{Layout, Outcome, Transpose, op, require_positive};
use crate::kernels::{self, Operation};
use crate::operand::{Array, Operand};

/// Vectors of `n` elements.
pub fn pair<T: Element>(call: &Call, n: usize, x: Array, y: Array) -> Outcome<[Operand<T, 1>; 2]> {
    require_positive([n])?;
    Ok([x.vector(call.context, n)?, y.vector(call.context, n)?])
}

pub fn rotg<T: RealElement>(call: &mut Call, a: Array, b: Array, c: Array, s: Array) -> Outcome {
    let [a, b, c, s] = [a, b, c, s].map(|it| it.scalar::<T>(call.context));
    Ok(call.context.rotg(a?.view_mut()?, b?.view_mut()?, c?.view_mut()?, s?.view_mut()?)?)
}

pub fn rotmg<T: RealElement>(
    call: &mut Call,
    d1: Array,
    d2: Array,
    x1: Array,
    y1: Array,
    param: Array,
) -> Outcome {
    let [d1, d2, x1, y1] = [d1, d2, x1, y1].map(|it| it.scalar::<T>(call.context));
    let (mut d1, mut d2, mut x1, y1) = (d1?, d2?, x1?, y1?);
    let mut param = param.dense(call.context, [5])?;
    Ok(call.context.rotmg(
        d1.view_mut()?,
        d2.view_mut()?,
        x1.view_mut()?,
        y1.view()?,
        param.view_mut()?,
    )?)
}

pub fn rot<T: RealElement>(
    call: &mut Call,
    n: usize,
    x: Array,
    y: Array,
    cos: T,
    sin: T,
) -> Outcome {
    let [mut x, mut y] = pair::<T>(call, n, x, y)?;
    Ok(call.context.rot(x.view_mut()?, y.view_mut()?, cos, sin)?)
}

pub fn rotm<T: RealElement>(
    call: &mut Call,
    n: usize,
    x: Array,
    y: Array,
    param: Array,
) -> Outcome {
    let [mut x, mut y] = pair::<T>(call, n, x, y)?;
    let param = param.dense(call.context, [5])?;
    Ok(call.context.rotm(x.view_mut()?, y.view_mut()?, param.view()?)?)
}

pub fn swap<T: Element>(call: &mut Call, n: usize, x: Array, y: Array) -> Outcome {
    let [mut x, mut y] = pair::<T>(call, n, x, y)?;
    Ok(call.context.swap(x.view_mut()?, y.view_mut()?)?)
}

pub fn scal<T: Element>(call: &mut Call, n: usize, alpha: T::Scalar, x: Array) -> Outcome {
    require_positive([n])?;
    Ok(call.context.scal(alpha, x.vector::<T>(call.context, n)?.view_mut()?)?)
}

pub fn copy<T: Element>(call: &mut Call, n: usize, x: Array, y: Array) -> Outcome {
    let [x, mut y] = pair::<T>(call, n, x, y)?;
    Ok(call.context.copy(x.view()?, y.view_mut()?)?)
}

pub fn axpy<T: Element>(
    call: &mut Call,
    n: usize,
    alpha: T::Scalar,
    x: Array,
    y: Array,
) -> Outcome {
    let [x, mut y] = pair::<T>(call, n, x, y)?;
    Ok(call.context.axpy(alpha, x.view()?, y.view_mut()?)?)
}

pub fn had<T: Element>(
    call: &mut Call,
    n: usize,
    alpha: T::Scalar,
    x: Array,
    y: Array,
    beta: T::Scalar,
    z: Array,
) -> Outcome {
    let context = call.context;
    let ([x, y], mut z) = (pair::<T>(call, n, x, y)?, z.vector::<T>(context, n)?);
    let kernel = call.kernel(Operation::Hadamard.of(T::TYPE))?;
    let launch = kernels::launch(context, kernel, Operation::Hadamard.groups_for(context, 1, n))
        .value(n as i64)
        .value(alpha)
        .view(x.view()?)
        .view(y.view()?)
        .value(beta)
        .view_mut(z.view_mut()?);
    // SAFETY: these are the parameters of `hadamard.cl`, and each view has n elements.
    Ok(unsafe { launch.run() }?)
}

pub fn omatcopy<T: Element>(
    call: &mut Call,
    layout: Layout,
    transpose: Transpose,
    m: usize,
    n: usize,
    alpha: T::Scalar,
    a: Array,
    b: Array,
) -> Outcome {
    require_positive([m, n])?;
    let a = a.matrix::<T>(call.context, layout, [m, n])?;
    let mut b = b.matrix(call.context, layout, transpose.shape([m, n]))?;
    Ok(call.context.scaled_copy(alpha, op!(transpose, a.view()?), b.view_mut()?)?)
}
