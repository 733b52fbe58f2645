//! Batches.

use kilnblas::{Context, Element, Gemm};
use num_traits::One;

use crate::call::{Call, PART_BYTES};
use crate::codes::{Layout, Outcome, Status, Transpose, op, require_positive};
use crate::kernels::{SQUARE, is_cpu};
use crate::members::Members;
use crate::number::Number;
use crate::operand::{Array, Operand};

type Listed<'a> = (Array, &'a [usize]);

pub fn axpy<T: Number>(
    call: &mut Call,
    n: usize,
    alphas: &[T],
    x: Listed,
    y: Listed,
    _count: usize,
) -> Outcome {
    require_positive([n])?;
    let x = Members::<T>::new(call.context, x, [1, n], [0, x.0.require_step(1)?.step as isize])?;
    let mut y =
        Members::<T>::new(call.context, y, [1, n], [0, y.0.require_step(1)?.step as isize])?;
    y.combine(call, &x, |index| [alphas[index].scalar(), T::Scalar::one()])
}

pub fn gemm_strided<T: Element>(
    call: &mut Call,
    layout: Layout,
    a_transpose: Transpose,
    b_transpose: Transpose,
    m: usize,
    n: usize,
    k: usize,
    alpha: T::Scalar,
    a: (Array, usize),
    b: (Array, usize),
    beta: T::Scalar,
    c: (Array, usize),
    count: usize,
) -> Outcome {
    if count == 0 {
        return Err(Status::InvalidBatchCount);
    }
    require_positive([m, n, k, c.1])?;
    let context = call.context;
    let batch = |(array, stride): (Array, usize), [rows, columns]: [usize; 2]| {
        let first = array.matrix::<T>(context, layout, [rows, columns])?;
        let [down, across] = first.strides;
        first.restrided(
            context,
            first.offset,
            [count, rows, columns],
            [stride as isize, down, across],
        )
    };
    let a = batch(a, a_transpose.shape([m, k]))?;
    let b = batch(b, b_transpose.shape([k, n]))?;
    multiply(context, alpha, (a_transpose, &a), (b_transpose, &b), beta, batch(c, [m, n])?)
}

fn multiply<T: Element>(
    context: &Context,
    alpha: T::Scalar,
    a: (Transpose, &Operand<T, 3>),
    b: (Transpose, &Operand<T, 3>),
    beta: T::Scalar,
    mut c: Operand<T, 3>,
) -> Outcome {
    let (a, b) = (op!(a.0, a.1.view()?), op!(b.0, b.1.view()?));
    if let Ok(c) = c.view_mut() {
        return Ok(context.gemm(alpha, a, b, beta, c)?);
    }
    // The results interleave or overlap, so they are made in turn.
    for index in 0..std::mem::replace(&mut c.shape[0], 1) {
        context.gemm(alpha, a.matrix(index)?, b.matrix(index)?, beta, c.view_mut()?)?;
        c.offset = c.offset.wrapping_add_signed(c.strides[0]);
    }
    Ok(())
}

pub fn gemm_listed<T: Number>(
    call: &mut Call,
    layout: Layout,
    a_transpose: Transpose,
    b_transpose: Transpose,
    m: usize,
    n: usize,
    k: usize,
    alphas: &[T],
    a: Listed,
    b: Listed,
    betas: &[T],
    c: Listed,
    count: usize,
) -> Outcome {
    require_positive([m, n, k])?;
    let context = call.context;
    // CLBlast lets the rows of an input overlap here.
    let a = Members::<T>::new(context, a, a_transpose.shape([m, k]), a.0.matrix_strides(layout))?;
    let b = Members::<T>::new(context, b, b_transpose.shape([k, n]), b.0.matrix_strides(layout))?;
    c.0.require_step(if layout == Layout::RowMajor { n } else { m })?;
    let mut c = Members::<T>::new(context, c, [m, n], c.0.matrix_strides(layout))?;
    let factors = |index: usize| [alphas[index].scalar(), betas[index].scalar()];

    if (1..count).all(|index| factors(index) == factors(0))
        && let [Some(a), Some(b), Some(c)] = [&a, &b, &c].map(|it| it.strided(context))
    {
        let [alpha, beta] = factors(0);
        return multiply(context, alpha, (a_transpose, &a), (b_transpose, &b), beta, c);
    }
    if are_made_in_place(context, [m, n, k], count)
        && c.try_products(call, [(a_transpose, &a), (b_transpose, &b)], factors)?
    {
        return Ok(());
    }
    let largest_bytes = size_of::<T::Scalar>() * (m * k).max(k * n).max(m * n);
    if count <= 4 || largest_bytes > PART_BYTES / 8 || fills_the_device(context, [m, n, k]) {
        let (mut a, mut b) = (a, b);
        return (0..count).try_for_each(|index| {
            let (a, b) =
                (op!(a_transpose, a.at(index).view()?), op!(b_transpose, b.at(index).view()?));
            let [alpha, beta] = factors(index);
            Ok(context.gemm(alpha, a, b, beta, c.at(index).view_mut()?)?)
        });
    }
    // The others are made together in a temporary, and then scaled into their places.
    let step = PART_BYTES / largest_bytes;
    for start in (0..count).step_by(step) {
        call.reuse_temporaries();
        let [a, b, c] = [&a, &b, &c].map(|it| it.part(context, start..count.min(start + step)));
        let (a, b, mut c) = (a?.gathered(call)?, b?.gathered(call)?, c?);
        let products = Members::<T::Scalar>::temporary(call, &c)?;
        let mut all = products.strided(context).ok_or(Status::UnexpectedError)?;
        Gemm::new(op!(a_transpose, a.view()?), op!(b_transpose, b.view()?))
            .run(context, all.view_mut()?)?;
        c.combine(call, &products, |index| factors(start + index))?;
    }
    Ok(())
}

/// Whether copying the matrices would cost a GPU more than a faster kernel could save.
fn are_made_in_place(context: &Context, sizes: [usize; 3], count: usize) -> bool {
    let [m, n, k] = sizes.map(|size| size as f64);
    let squares = count as f64 * (m / SQUARE as f64).ceil() * (n / SQUARE as f64).ceil();
    // The kernel does not share out a long sum.
    let is_parallel = k <= 256.0 || squares >= context.device().compute_units as f64;
    let fits = m.max(n).max(k).max(squares) < f64::from(1 << 24);
    !is_cpu(context) && m * n * k <= 64.0 * (m * k + k * n + m * n) && is_parallel && fits
}

/// Whether a launch for each product costs less than copying its matrices would.
fn fills_the_device(context: &Context, [m, n, k]: [usize; 3]) -> bool {
    let enough = if is_cpu(context) { 1 << 21 } else { 1 << 28 };
    m.saturating_mul(n).saturating_mul(k) >= enough
}
