//! Each routine in kilnblas.

use std::any::Any;

use kilnblas::{BlasElement, Context, Result, Vector};

use super::array::Array;
use super::problem::Problem;
use crate::bench::number::Number;
use crate::bench::table::{Kind, Storage};

/// The shape and strides of the memory that an array takes.
fn layout(array: &Array) -> ([usize; 2], [isize; 2]) {
    let shape = array.stored_shape();
    (shape, [1, shape[0] as isize])
}

pub fn real_part<T: BlasElement>(value: T) -> T::Real {
    bytemuck::cast_slice(&[value])[0]
}

pub fn enqueue<T: Number + BlasElement>(
    problem: &Problem,
    context: &Context,
    inputs: &[Vector<T>],
    output: &mut Vector<T>,
) -> Result<()> {
    match problem.kind.level() {
        _ if problem.count > 1 => batched(problem, context, inputs, output),
        1 => level1(problem, context, inputs, output),
        2 => level2(problem, context, inputs, output),
        _ => level3(problem, context, inputs, output),
    }
}

fn level1<T: Number + BlasElement>(
    problem: &Problem,
    context: &Context,
    inputs: &[Vector<T>],
    output: &mut Vector<T>,
) -> Result<()> {
    let [alpha, beta] = [problem.alpha, problem.beta].map(|value| T::from_wide(value.into()));
    match problem.kind {
        Kind::Scal => context.scal(alpha, output),
        Kind::Copy => context.copy(&inputs[0], output),
        Kind::Axpy => context.axpy(alpha, &inputs[0], output),
        Kind::Dot => {
            context.dot_into(inputs[0].view().conj(), &inputs[1], output.view_mut().element(0)?)
        }
        Kind::Swap | Kind::Rot => {
            let (x, y) = output.view_mut().split_at(0, problem.sizes[0])?;
            match problem.kind {
                Kind::Swap => context.swap(x, y),
                _ => context.rot(x, y, real_part(alpha), beta),
            }
        }
        kind => norm(kind, context, &inputs[0], output),
    }
}

/// A complex output cannot take a real result on the device, so there it goes through the host.
fn norm<T: BlasElement>(
    kind: Kind,
    context: &Context,
    x: &Vector<T>,
    output: &mut Vector<T>,
) -> Result<()> {
    if let Some(real) = (output as &mut dyn Any).downcast_mut::<Vector<T::Real>>() {
        let to = real.view_mut().element(0)?;
        return if kind == Kind::Nrm2 {
            context.nrm2_into(x, to)
        } else {
            context.asum_into(x, to)
        };
    }
    let mut result = [T::zero()];
    bytemuck::cast_slice_mut(&mut result)[0] =
        if kind == Kind::Nrm2 { context.nrm2(x)? } else { context.asum(x)? };
    output.copy_from_slice(&result)
}

/// For real types, the Hermitian views are the symmetric ones.
fn level2<T: Number + BlasElement>(
    problem: &Problem,
    context: &Context,
    inputs: &[Vector<T>],
    output: &mut Vector<T>,
) -> Result<()> {
    let Problem { kind, triangle, transposed, .. } = *problem;
    let (one, zero) = (T::one(), T::zero());
    let (first, second) = (&inputs[0], &inputs[inputs.len() - 1]);
    // Full and compact views differ in type, so these cannot be closures.
    macro_rules! update {
        ($a:expr) => {
            if kind == Kind::Syr {
                context.syr(one, first, $a)
            } else {
                context.syr2(one, first, second, $a)
            }
        };
    }
    macro_rules! apply {
        ($symmetric:expr, $triangular:expr) => {{
            let a = if transposed { $triangular.t() } else { $triangular };
            match kind {
                Kind::Symv => context.symv(one, $symmetric, second, zero, output),
                Kind::Trmv => context.trmv(a, output),
                _ => context.trsv(a, output),
            }
        }};
    }

    let storage = problem.named.entry.storage;
    if matches!(kind, Kind::Ger | Kind::Syr | Kind::Syr2) {
        let (shape, strides) = layout(&problem.output);
        let a = output.strided_mut(0, shape, strides)?;
        return match (kind, storage) {
            (Kind::Ger, _) => context.ger(one, first, second.view().conj(), a),
            (_, Storage::Packed) => update!(a.column(0)?.hermitian_packed(triangle)?),
            _ => update!(a.hermitian(triangle)?),
        };
    }
    let (shape, strides) = layout(&problem.inputs[0]);
    let (a, packed) = (first.strided(0, shape, strides)?, first.view());
    match (kind, storage) {
        (Kind::Gbmv, _) => {
            let Array { rows, below, above, .. } = problem.inputs[0];
            let a = a.banded(rows, below, above)?;
            context.gbmv(one, if transposed { a.t() } else { a }, second, zero, output)
        }
        (_, Storage::Band) => apply!(a.hermitian_banded(triangle)?, a.triangular_banded(triangle)?),
        (_, Storage::Packed) => {
            apply!(packed.hermitian_packed(triangle)?, packed.triangular_packed(triangle)?)
        }
        _ => apply!(a.hermitian(triangle)?, a.triangular(triangle)?),
    }
}

/// An input of level 3 after its transposition, if there is one. It may be a matrix or a batch.
macro_rules! applied {
    ($problem:expr, $view:expr) => {
        match ($problem.transposed, $problem.named.hermitian) {
            (false, _) => $view,
            (true, false) => $view.t(),
            (true, true) => $view.t().conj(),
        }
    };
}

fn level3<T: Number + BlasElement>(
    problem: &Problem,
    context: &Context,
    inputs: &[Vector<T>],
    output: &mut Vector<T>,
) -> Result<()> {
    let Problem { kind, side, triangle, transposed, .. } = *problem;
    let hermitian = problem.named.hermitian;
    let stored = |slot: usize| {
        let (shape, strides) = layout(&problem.inputs[slot]);
        inputs[slot].strided(0, shape, strides)
    };
    let applied = |slot| stored(slot).map(|view| applied!(problem, view));
    let triangular = || stored(0)?.triangular(triangle).map(|a| if transposed { a.t() } else { a });
    let (shape, strides) = layout(&problem.output);
    let (a, b, c) =
        (applied(0)?, applied(inputs.len() - 1)?, output.strided_mut(0, shape, strides)?);
    let (one, zero) = (T::one(), T::zero());
    match (kind, hermitian) {
        (Kind::Symm, false) => context.symm(side, one, a.symmetric(triangle)?, b, zero, c),
        (Kind::Symm, true) => context.symm(side, one, a.hermitian(triangle)?, b, zero, c),
        (Kind::Syrk, false) => context.syrk(one, a, zero, c.symmetric(triangle)?),
        (Kind::Syrk, true) => context.syrk(one, a, zero, c.hermitian(triangle)?),
        (Kind::Syr2k, false) => context.syr2k(one, a, b, zero, c.symmetric(triangle)?),
        (Kind::Syr2k, true) => context.syr2k(one, a, b, zero, c.hermitian(triangle)?),
        (Kind::Trmm, _) => context.trmm(side, one, triangular()?, c),
        (Kind::Trsm, _) => context.trsm(side, one, triangular()?, c),
        _ => context.gemmt(one, a, b.t(), zero, c.triangular(triangle)?),
    }
}

/// Level 3 and `trsv`, with one more axis.
fn batched<T: Number + BlasElement>(
    problem: &Problem,
    context: &Context,
    inputs: &[Vector<T>],
    output: &mut Vector<T>,
) -> Result<()> {
    let Problem { kind, count, side, triangle, transposed, .. } = *problem;
    let hermitian = problem.named.hermitian;
    let layout = |array: &Array| {
        let ([rows, columns], [down, across]) = layout(array);
        ([count, rows, columns], [array.stored_length() as isize, down, across])
    };
    let stored = |slot: usize| {
        let (shape, strides) = layout(&problem.inputs[slot]);
        inputs[slot].strided(0, shape, strides)
    };
    let applied = |slot| stored(slot).map(|view| applied!(problem, view));
    let triangular =
        || stored(0)?.triangular_batched(triangle).map(|a| if transposed { a.t() } else { a });
    let (shape, strides) = layout(&problem.output);
    if kind == Kind::Trsv {
        let x = output.strided_mut(0, [count, shape[1]], [strides[0], 1])?;
        return context.trsv_batched(triangular()?, x);
    }
    let (a, b, c) =
        (applied(0)?, applied(inputs.len() - 1)?, output.strided_mut(0, shape, strides)?);
    let (one, zero) = (T::one(), T::zero());
    match (kind, hermitian) {
        (Kind::Symm, false) => {
            context.symm_batched(side, one, a.symmetric_batched(triangle)?, b, zero, c)
        }
        (Kind::Symm, true) => {
            context.symm_batched(side, one, a.hermitian_batched(triangle)?, b, zero, c)
        }
        (Kind::Syrk, false) => context.syrk_batched(one, a, zero, c.symmetric_batched(triangle)?),
        (Kind::Syrk, true) => context.syrk_batched(one, a, zero, c.hermitian_batched(triangle)?),
        (Kind::Syr2k, false) => {
            context.syr2k_batched(one, a, b, zero, c.symmetric_batched(triangle)?)
        }
        (Kind::Syr2k, true) => {
            context.syr2k_batched(one, a, b, zero, c.hermitian_batched(triangle)?)
        }
        (Kind::Trmm, _) => context.trmm_batched(side, one, triangular()?, c),
        (Kind::Trsm, _) => context.trsm_batched(side, one, triangular()?, c),
        _ => context.gemmt_batched(one, a, b.t(), zero, c.triangular_batched(triangle)?),
    }
}
