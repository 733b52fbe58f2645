//! Gaussian-process regression that stays on the device: the mean, the variance and the likelihood.
//!
//! It uploads the samples once, downloads the predictions once, and checks them on the host.

use std::error::Error;
use std::f64::consts::TAU;

use kilnblas::{Context, Expr, Matrix, Result, Side, Triangle, View};
use ndarray::{Array1, Array2, ArrayView1, Axis, s};

const SAMPLES: usize = 400;
const QUERIES: usize = 50;
const LENGTH_SCALE: f32 = 0.7;
const NOISE: f32 = 0.01;

/// `exp(-|p - q|² / 2ℓ²)` for each row p of one matrix and each row q of the other.
fn kernel<'a>(p: View<'a, f32, 2>, q: View<'a, f32, 2>) -> Result<Expr<'a, f32>> {
    let [count, features] = p.shape();
    let distances = (p.reshape([count, 1, features])? - q).square().sum_axis(2);
    Ok((distances / (-2.0 * LENGTH_SCALE * LENGTH_SCALE)).exp())
}

/// Rows that hold the mean at each query, the variance there, and the log likelihood.
fn predict(
    ctx: &Context,
    x: View<f32, 2>,
    y: View<f32, 2>,
    at: View<f32, 2>,
) -> Result<Matrix<f32>> {
    // L Lᵀ = K + σ² I
    let noise = Expr::row().equal(Expr::column()).select(NOISE, 0.0);
    let k: Matrix<f32> = (kernel(x, x)? + noise).eval()?;
    let cholesky = ctx.cholesky(k, Triangle::Lower)?;
    let l = cholesky.factors(); // Above its diagonal it still holds K.

    // z = L⁻¹ y and V = L⁻¹ K*
    let (mut z, mut v) = (y.to_array()?, kernel(x, at)?.eval::<f32, 2>()?);
    ctx.trsm(Side::Left, 1.0, l.triangular(Triangle::Lower)?, &mut z)?;
    ctx.trsm(Side::Left, 1.0, l.triangular(Triangle::Lower)?, &mut v)?;

    let mean = (&v * &z).sum_axis(0);
    let variance = 1.0 - v.expr().square().sum_axis(0);
    let constant = y.shape()[0] as f32 / 2.0 * std::f32::consts::TAU.ln();
    let likelihood = -0.5 * z.expr().square().sum() - l.diagonal().expr().ln().sum() - constant;

    let mut results = Matrix::zeros(ctx, [3, at.shape()[0]])?;
    for (row, values) in [mean, variance, likelihood].iter().enumerate() {
        results.view_mut().row(row)?.assign(values)?;
    }
    Ok(results)
}

fn main() -> Result<(), Box<dyn Error>> {
    // Each row is a point in the plane and a noisy value there. The last rows are the queries.
    let mut rng = fastrand::Rng::with_seed(1);
    let mut data = Array2::from_shape_simple_fn((SAMPLES + QUERIES, 3), || 6.0 * rng.f32());
    for mut row in data.rows_mut() {
        row[2] = row[0].sin() * row[1].cos() + 0.05 * (row[2] - 3.0);
    }

    let ctx = Context::new()?;
    let uploaded = Matrix::from_ndarray(&ctx, &data)?;
    let (x, y) = uploaded.slice(0, ..SAMPLES)?.split_at(1, 2)?;
    let results = predict(&ctx, x, y, uploaded.block(SAMPLES.., ..2)?)?.to_ndarray()?;
    println!("means     {:.3}", results.slice(s![0, ..6]));
    println!("variances {:.3}", results.slice(s![1, ..6]));
    println!("log likelihood {:.2}", results[[2, 0]]);

    let right = on_the_host(&data.mapv(f64::from));
    let errors = (results.mapv(f64::from) - &right).abs() / (right.abs() + 1.0);
    if errors.iter().all(|&error| error < 1e-3) {
        return Ok(());
    }
    Err("the device and the host disagree".into())
}

/// The same in f64, by Gaussian elimination on the covariance of all the points and the values.
fn on_the_host(data: &Array2<f64>) -> Array2<f64> {
    let (points, all) = (data.slice(s![.., ..2]), data.nrows());
    let covariance = |p: ArrayView1<f64>, q: ArrayView1<f64>| {
        (-(&p - &q).pow2().sum() / (2.0 * f64::from(LENGTH_SCALE).powi(2))).exp()
    };
    let mut a = Array2::from_shape_fn((all, all + 1), |(i, j)| match j {
        _ if j == all => {
            if i < SAMPLES {
                data[[i, 2]]
            } else {
                0.0
            }
        }
        _ if i == j && i < SAMPLES => 1.0 + f64::from(NOISE),
        _ => covariance(points.row(i), points.row(j)),
    });
    let mut likelihood = 0.0;
    for step in 0..SAMPLES {
        let (row, pivot) = (a.row(step).to_owned(), a[[step, step]]);
        likelihood -= (row[all].powi(2) / pivot + (TAU * pivot).ln()) / 2.0;
        for mut later in a.rows_mut().into_iter().skip(step + 1) {
            let factor = later[step] / pivot;
            later.scaled_add(-factor, &row);
        }
    }
    let (mean, variance) = (-&a.slice(s![SAMPLES.., all]), a.diag().slice_move(s![SAMPLES..]));
    let likelihood = Array1::from_elem(QUERIES, likelihood);
    ndarray::stack![Axis(0), mean, variance, likelihood]
}
