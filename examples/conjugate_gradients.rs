//! Solves `A x = b` by conjugate gradients, for a symmetric positive definite A.
//!
//! The vectors and the scalars of the iteration all stay on the device, so the host queues step
//! after step without waiting, and only reads the residual's norm now and then.

use std::error::Error;
use std::mem;

use kilnblas::{Context, DeviceArray, Factor, Matrix, SymmetricView, Triangle, Vector};

const ORDER: usize = 1500;
const TOLERANCE: f32 = 1e-6;
const STEPS_BETWEEN_CHECKS: usize = 8;

/// Returns x, and the number of steps that it took.
fn conjugate_gradients(
    ctx: &Context,
    a: SymmetricView<'_, f32>,
    b: &Vector<f32>,
) -> Result<(Vector<f32>, usize), Box<dyn Error>> {
    let vector = || Vector::<f32>::zeros(ctx, b.shape());
    let scalar = || DeviceArray::<f32, 0>::zeros(ctx, []);
    // The solution, the residual, the search direction and its image A p.
    let (mut x, mut r, mut p, mut q) = (vector()?, vector()?, vector()?, vector()?);
    let (mut r_r, mut next_r_r, mut p_q) = (scalar()?, scalar()?, scalar()?);
    ctx.copy(b, &mut r)?;
    ctx.copy(b, &mut p)?;
    ctx.dot_into(&r, &r, &mut r_r)?;
    let goal = TOLERANCE * ctx.nrm2(b)?;

    for step in 1..=b.shape()[0] {
        ctx.symv(1.0, a, &p, 0.0, &mut q)?;
        ctx.dot_into(&p, &q, &mut p_q)?;
        let alpha = Factor::quotient(&r_r, &p_q);
        ctx.axpy(alpha, &p, &mut x)?;
        ctx.axpy(-alpha, &q, &mut r)?;
        ctx.dot_into(&r, &r, &mut next_r_r)?;
        ctx.axpby(1.0, &r, Factor::quotient(&next_r_r, &r_r), &mut p)?;
        mem::swap(&mut r_r, &mut next_r_r);
        if step % STEPS_BETWEEN_CHECKS == 0 && ctx.nrm2(&r)? <= goal {
            return Ok((x, step));
        }
    }
    Err("the iteration did not converge".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    // A covariance that decays with distance is positive definite. b comes from a known solution.
    let covariance = |i: usize, j: usize| 0.7_f64.powi(i.abs_diff(j) as i32);
    let solution: Vec<f64> = (0..ORDER).map(|i| ((i * i) as f64).sin()).collect();
    let b: Vec<f32> = (0..ORDER)
        .map(|i| (0..ORDER).map(|j| covariance(i, j) * solution[j]).sum::<f64>() as f32)
        .collect();
    let a: Vec<f32> =
        (0..ORDER * ORDER).map(|at| covariance(at / ORDER, at % ORDER) as f32).collect();

    let ctx = Context::new()?;
    let a = Matrix::from_slice(&ctx, [ORDER, ORDER], &a)?;
    let b = Vector::from_slice(&ctx, [ORDER], &b)?;
    let (x, steps) = conjugate_gradients(&ctx, a.view().symmetric(Triangle::Lower)?, &b)?;

    let errors = x.to_vec()?.into_iter().zip(solution).map(|(x, right)| f64::from(x) - right);
    let error = (errors.map(|error| error * error).sum::<f64>() / ORDER as f64).sqrt();
    let device = &ctx.device().name;
    println!("{device}: {ORDER} unknowns in {steps} steps, root-mean-square error {error:.1e}");
    if error < 1e-4 { Ok(()) } else { Err("the solution is wrong".into()) }
}
