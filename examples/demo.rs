//! Multiplies ndarray's matrices, and shows the device, the start-up time and the speed.
//! `scripts/demo` runs it twice, to show a cold start and a warm one.

use std::time::{Duration, Instant};

use kilnblas::{Context, DeviceKind, GemmCl, Matrix};
use ndarray::Array2;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Small integers, whose products are exact.
fn matrix(size: usize, seed: usize) -> Array2<f32> {
    Array2::from_shape_fn((size, size), |(i, j)| ((i * seed + j * j) % 17) as f32 - 8.0)
}

/// The GFLOP/s of square products, repeated for half a second after one that may compile.
fn speed(size: usize, mut multiply: impl FnMut() -> kilnblas::Result<()>) -> Outcome<f64> {
    multiply()?;
    let (start, mut calls) = (Instant::now(), 0.0);
    while start.elapsed() < Duration::from_millis(500) {
        multiply()?;
        calls += 1.0;
    }
    Ok(calls * 2.0 * (size as f64).powi(3) / start.elapsed().as_secs_f64() / 1e9)
}

fn demo() -> Outcome {
    let ctx = Context::shared()?;
    println!("device         {} ({})", ctx.device().name, ctx.device().platform);

    let (a, b) = (matrix(256, 3), matrix(256, 5));
    let start = Instant::now();
    let c = a.gemm_cl(&b)?;
    let (milliseconds, stats) = (start.elapsed().as_secs_f64() * 1e3, ctx.cache().stats());
    if c != a.dot(&b) {
        return Err("the product differs from ndarray's".into());
    }
    println!(
        "first product  {milliseconds:.1} ms for 256x256, checked; programs compiled: {}, read from disk: {}",
        stats.source_builds, stats.disk_hits
    );

    let size = if ctx.device().kind == DeviceKind::Gpu { 4096 } else { 1024 };
    let (a, b) = (matrix(size, 3), matrix(size, 5));
    let from_host = speed(size, || a.gemm_cl(&b).map(drop))?;
    let (a, b) = (Matrix::from_ndarray(ctx, &a)?, Matrix::from_ndarray(ctx, &b)?);
    let mut c = Matrix::zeros(ctx, [size, size])?;
    let on_device = speed(size, || ctx.gemm(1.0, &a, &b, 0.0, &mut c).and_then(|()| ctx.finish()))?;
    println!(
        "speed          {on_device:.1} GFLOP/s on device arrays, {from_host:.1} from host arrays (f32, {size}x{size})"
    );
    Ok(())
}

fn main() -> std::process::ExitCode {
    demo().map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}
