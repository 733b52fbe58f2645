//! Solves `A X = B` through a blocked Cholesky factorisation, `A = L Lᵀ`.
//!
//! Nearly all the arithmetic is in `trsm` and `syrk`. The matrices stay on the device: only the
//! pivots go to the host, which takes their square roots and checks that A is positive definite.

use std::error::Error;

use kilnblas::{Context, Matrix, Side, Triangle, ViewMut};

const ORDER: usize = 700;
const RIGHT_HAND_SIDES: usize = 20;
const BLOCK: usize = 128;

type Outcome = Result<(), Box<dyn Error>>;

/// Replaces the lower triangle of `a` with L, `block` columns at a time.
fn factorise(ctx: &Context, mut a: ViewMut<'_, f32, 2>, block: usize) -> Outcome {
    while a.shape()[0] > 0 {
        let width = block.min(a.shape()[0]);
        let (panel, right) = a.split_at(1, width)?;
        let (mut corner, mut below) = panel.split_at(0, width)?;
        a = right.slice(0, width..)?;

        // L₁₁ L₁₁ᵀ = A₁₁
        if width > 1 {
            factorise(ctx, corner.view_mut(), 1)?;
        } else {
            match corner.view().to_vec()?[0] {
                pivot if pivot > 0.0 => ctx.scal(pivot.sqrt().recip(), &mut corner)?,
                _ => return Err("the matrix is not positive definite".into()),
            }
        }
        // L₂₁ = A₂₁ L₁₁⁻ᵀ
        ctx.trsm(Side::Right, 1.0, corner.view().triangular(Triangle::Lower)?.t(), &mut below)?;
        // A₂₂ = A₂₂ - L₂₁ L₂₁ᵀ
        ctx.syrk(-1.0, &below, 1.0, a.view_mut().symmetric(Triangle::Lower)?)?;
    }
    Ok(())
}

/// Replaces the lower triangle of `a` with L, and `b` with X.
fn solve(ctx: &Context, a: &mut Matrix<f32>, b: &mut Matrix<f32>) -> Outcome {
    factorise(ctx, a.view_mut(), BLOCK)?;
    let l = a.view().triangular(Triangle::Lower)?;
    ctx.trsm(Side::Left, 1.0, l, &mut *b)?;
    ctx.trsm(Side::Left, 1.0, l.t(), b)?;
    Ok(())
}

fn main() -> Outcome {
    // This matrix is positive definite, and B comes from a known X.
    let a = |i: usize, j: usize| 1.0 / (1 + i.abs_diff(j)) as f32;
    let x = |i: usize, j: usize| ((i * RIGHT_HAND_SIDES + j) as f32).sin();
    let b = |i: usize, j: usize| (0..ORDER).map(|l| a(i, l) * x(l, j)).sum();
    let elements = |columns: usize, value: &dyn Fn(usize, usize) -> f32| -> Vec<f32> {
        (0..ORDER * columns).map(|at| value(at / columns, at % columns)).collect()
    };

    let ctx = Context::new()?;
    let upload =
        |columns, value| Matrix::from_slice(&ctx, [ORDER, columns], &elements(columns, value));
    let (mut a, mut b) = (upload(ORDER, &a)?, upload(RIGHT_HAND_SIDES, &b)?);
    solve(&ctx, &mut a, &mut b)?;

    let pairs = b.to_vec()?.into_iter().zip(elements(RIGHT_HAND_SIDES, &x));
    let error =
        pairs.map(|(found, right)| (found - right).abs()).max_by(f32::total_cmp).unwrap_or(0.0);
    let device = &ctx.device().name;
    println!(
        "{device}: {ORDER} unknowns, {RIGHT_HAND_SIDES} right-hand sides, largest error {error:.1e}"
    );
    if error < 1e-4 { Ok(()) } else { Err("the solution is wrong".into()) }
}
