//! The batched routines, each matrix against the reference.

use fastrand::Rng;
use kilnblas::{Batch, Complex64, Matrix, Result, Side, Triangle, View, ViewMut};

use crate::case::Routine::*;
use crate::case::{Case, pick};
use crate::device::refused;
use crate::reference::Number;
use crate::{CONTEXT, for_each_type, sized};

pub fn run_batched<T: Number>(
    case: &Case,
    a: View<'_, T, 3>,
    b: View<'_, T, 3>,
    c: ViewMut<'_, T, 3>,
) -> Result<()> {
    let (context, Case { side, triangle, .. }) = (&*CONTEXT, *case);
    let [alpha, beta] = [case.alpha, case.beta].map(T::from_wide);
    let [real_alpha, real_beta] = [case.alpha, case.beta].map(|z| T::from_wide(z.re.into()));
    let triangular = || -> Result<_> {
        let plain = a.triangular_batched(triangle)?;
        let plain = if case.unit_diagonal { plain.unit_diagonal() } else { plain };
        Ok(pick(case.transpose[0], [plain, plain.t(), plain.t().conj()]))
    };
    let op_a = pick(case.transpose[0], [a, a.t(), a.t().conj()]);
    let op_b = pick(case.transpose[1], [b, b.t(), b.t().conj()]);
    match case.routine {
        Symm => context.symm_batched(side, alpha, a.symmetric_batched(triangle)?, b, beta, c),
        Hemm => context.symm_batched(side, alpha, a.hermitian_batched(triangle)?, b, beta, c),
        Syrk => context.syrk_batched(alpha, op_a, beta, c.symmetric_batched(triangle)?),
        Herk => context.syrk_batched(real_alpha, op_a, real_beta, c.hermitian_batched(triangle)?),
        Syr2k => context.syr2k_batched(alpha, op_a, op_b, beta, c.symmetric_batched(triangle)?),
        Her2k => {
            context.syr2k_batched(alpha, op_a, op_b, real_beta, c.hermitian_batched(triangle)?)
        }
        Trmm => context.trmm_batched(side, alpha, triangular()?, c),
        Trsm => context.trsm_batched(side, alpha, triangular()?, c),
        Gemmt => context.gemmt_batched(alpha, op_a, op_b, beta, c.triangular_batched(triangle)?),
    }
}

/// Matrices, the order and the other size.
const SIZES: &[[usize; 3]] = &[
    [2, 0, 3],
    [67, 1, 1],
    [41, 3, 2],
    [9, 7, 9],
    [5, 16, 1],
    [3, 32, 32],
    [3, 31, 70],
    [2, 33, 5],
    [3, 270, 18],
    [2, 530, 1],
];

fn check<T: Number>() {
    let rng = &mut Rng::with_seed(T::PREFIX as u64);
    for routine in [Symm, Hemm, Syrk, Herk, Syr2k, Her2k, Trmm, Trsm, Gemmt] {
        for &[count, order, other] in sized(&[[9, 3, 2], [2, 9, 5]][..], SIZES) {
            let mut cases = Case::all_options(routine);
            rng.shuffle(&mut cases);
            for case in cases.into_iter().take(sized(1, 6)) {
                let is_real = matches!(routine, Herk | Her2k);
                let mut scalar = |re| Complex64::new(re, if is_real { 0.0 } else { rng.f64() });
                let case = Case { order, other, alpha: scalar(-1.3), beta: scalar(0.7), ..case };
                // A quarter of the inputs are one matrix for the whole batch.
                let [a, b] = [(); 2].map(|()| if rng.u8(..4) == 0 { 1 } else { count });
                case.check_batch::<T>(&CONTEXT, rng, [a, b, count], |a, b, c| {
                    run_batched(&case, a, b, c)
                });
            }
        }
    }
}

for_each_type!(every_routine, check);

/// System i starts with `d [[2, 0], [3, 4]] x = d [2, 11]`, and goes on with `x[1] + x[i] = 5`.
#[test]
fn a_batch_of_vectors_is_solved() -> Result<()> {
    for [count, order] in sized(vec![[9, 3]], vec![[65_537, 2], [7, 33], [3, 300]]) {
        let scale = |system: usize| (1 + system % 7) as f32;
        let matrix = |system| {
            (0..order * order).map(move |at| match (at / order, at % order) {
                (0, 0) => 2.0 * scale(system),
                (1, 0) => 3.0 * scale(system),
                (1, 1) => 4.0 * scale(system),
                (row, column) if row < column => f32::NAN,
                (row, column) => f32::from(row == column || column == 1),
            })
        };
        let vector = |system| {
            [2.0 * scale(system), 11.0 * scale(system)].into_iter().chain([5.0; 298]).take(order)
        };
        let a = Batch::from_slice(
            &CONTEXT,
            [count, order, order],
            &Vec::from_iter((0..count).flat_map(matrix)),
        )?;
        let mut x = Matrix::from_slice(
            &CONTEXT,
            [count, order],
            &Vec::from_iter((0..count).flat_map(vector)),
        )?;
        CONTEXT.trsv_batched(a.view().triangular_batched(Triangle::Lower)?, &mut x)?;
        let solution = Vec::from_iter([1.0, 2.0].into_iter().chain([3.0; 298]).take(order));
        assert_eq!(x.to_vec()?, solution.repeat(count));

        let first = a.view().matrix(0)?.triangular(Triangle::Lower)?;
        x.copy_from_slice(&Vec::from_iter(vector(0)).repeat(count))?;
        CONTEXT.trsv_batched(first, &mut x)?;
        assert_eq!(x.to_vec()?, solution.repeat(count));
    }
    Ok(())
}

#[test]
fn counts_must_agree_and_may_be_zero() -> Result<()> {
    let (ctx, lower) = (&*CONTEXT, Triangle::Lower);
    let (three, none) =
        (Batch::<f32>::zeros(ctx, [3, 2, 2])?, Batch::<f32>::zeros(ctx, [0, 2, 2])?);
    let mut c = Batch::from_slice(ctx, [2, 2, 2], &[7.0_f32; 8])?;
    let (triangles, one) = (three.view().triangular_batched(lower)?, three.view().matrix(0)?);
    refused(ctx.trsm_batched(Side::Left, 1.0, triangles, &mut c), "a", "it has 3 matrices");
    refused(ctx.trsv_batched(triangles, c.view_mut().matrix(0)?), "a", "it has 3 matrices");
    let short = c.view_mut().matrix(0)?.block(.., ..1)?;
    refused(ctx.trsv_batched(one.triangular(lower)?, short), "x", "needs 2 elements");
    refused(
        ctx.symm_batched(Side::Left, 1.0, one.symmetric(lower)?, &three, 0.0, &mut c),
        "b",
        "3 matrices",
    );
    refused(
        ctx.syrk_batched(1.0, one.row(0)?, 0.0, c.view_mut().symmetric_batched(lower)?),
        "a",
        "a matrix",
    );
    refused(three.view().slice(2, ..1)?.triangular_batched(lower), "view", "not square");
    assert_eq!(c.to_vec()?, [7.0; 8]);

    let empty = c.view_mut().slice(0, ..0)?;
    ctx.trsm_batched(Side::Left, 1.0, none.view().triangular_batched(lower)?, empty)?;
    ctx.syrk_batched(1.0, one, 0.0, c.view_mut().slice(0, ..0)?.symmetric_batched(lower)?)?;
    assert_eq!(c.to_vec()?, [7.0; 8]);
    Ok(())
}
