//! Sums, norms and searches. Each leaves its result in one of the caller's buffers.

use kilnblas::{Element, ElementType, View, ViewMut};

use super::level1::pair;
use crate::call::Call;
use crate::codes::{Outcome, Status, require_positive};
use crate::kernels::{self, Operation};
use crate::number::Number;
use crate::operand::Array;

type Real<T> = <T as Element>::Real;

pub fn dot<T: Number, const CONJUGATE: bool>(
    call: &mut Call,
    n: usize,
    result: Array,
    x: Array,
    y: Array,
) -> Outcome {
    let context = call.context;
    let ([x, y], result) = (pair::<T>(call, n, x, y)?, result.scalar::<T>(context)?);
    let (x, y) = (T::widened(call, x)?, T::widened(call, y)?);
    let x = if CONJUGATE { x.view()?.conj() } else { x.view()? };
    T::update(call, result, |result| Ok(context.dot_into(x, y.view()?, result)?))
}

pub fn sum<T: Number>(call: &mut Call, n: usize, result: Array, x: Array) -> Outcome {
    require_positive([n])?;
    let context = call.context;
    let (x, result) = (x.vector::<T>(context, n)?, result.scalar::<T>(context)?);
    let x = T::widened(call, x)?;
    T::update(call, result, |result| Ok(context.sum_into(x.view()?, result)?))
}

pub fn nrm2<T: Number>(call: &mut Call, n: usize, result: Array, x: Array) -> Outcome {
    let context = call.context;
    to_real::<T>(call, n, result, x, |x, result| context.nrm2_into(x, result))
}

pub fn asum<T: Number>(call: &mut Call, n: usize, result: Array, x: Array) -> Outcome {
    let context = call.context;
    to_real::<T>(call, n, result, x, |x, result| context.asum_into(x, result))
}

/// The result's offset counts elements of `T`, and a complex one keeps its imaginary part.
fn to_real<T: Number>(
    call: &mut Call,
    n: usize,
    mut result: Array,
    x: Array,
    reduce: impl FnOnce(View<T::Scalar, 1>, ViewMut<Real<T>, 0>) -> kilnblas::Result<()>,
) -> Outcome {
    require_positive([n])?;
    let context = call.context;
    let (x, mut element) = (x.vector::<T>(context, n)?, result.scalar::<T>(context)?);
    let x = T::widened(call, x)?;
    if T::TYPE == ElementType::F16 {
        let mut wide = call.temporary([], [])?;
        reduce(x.view()?, wide.view_mut()?)?;
        return Ok(context.convert(wide.view()?, element.view_mut()?)?);
    }
    result.offset *= size_of::<T>() / size_of::<Real<T>>();
    Ok(reduce(x.view()?, result.scalar(context)?.view_mut()?)?)
}

/// The result is a 32-bit index.
pub fn search<T: Element, const ABSOLUTE: bool, const LEAST: bool>(
    call: &mut Call,
    n: usize,
    result: Array,
    x: Array,
) -> Outcome {
    require_positive([n])?;
    u32::try_from(n).map_err(|_| Status::InvalidDimension)?;
    let context = call.context;
    let (x, mut result) = (x.vector::<T>(context, n)?, result.scalar::<f32>(context)?);
    let groups = Operation::Search.groups_for(context, 1, n);
    // Four words hold the largest `Best`.
    let mut partials = call.temporary::<f32, 1>([4 * groups], [0])?;
    let kernel = call.kernel(Operation::Search.of(T::TYPE))?;
    let merging = (groups > 1).then_some((1, groups));
    for (groups, partial_count) in [(groups, 0)].into_iter().chain(merging) {
        let launch = kernels::launch(context, kernel, groups)
            .value(n as i64)
            .value(i32::from(ABSOLUTE))
            .value(if LEAST { -1_i32 } else { 1 })
            .view(x.view()?)
            .array_mut(partials.view_mut()?)
            .value(partial_count as i32)
            .view_mut(result.view_mut()?);
        // SAFETY: these are the parameters of `search.cl`, with a partial for each group.
        unsafe { launch.run() }?;
    }
    Ok(())
}
