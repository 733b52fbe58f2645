//! Finds the few directions that carry most of the variance of some samples.
//!
//! The samples are made from three hidden factors and a little noise, so three should stand out.

use std::error::Error;

use kilnblas::{GemmCl, LinalgCl, Triangle};
use ndarray::{Array2, Axis, s};

const SAMPLES: usize = 5000;
const FEATURES: usize = 200;
const FACTORS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |shape| Array2::from_shape_simple_fn(shape, || rng.f32() - 0.5);
    let signal = random((SAMPLES, FACTORS)).gemm_cl(&random((FACTORS, FEATURES)))?;
    let samples = signal + 0.02 * random((SAMPLES, FEATURES));
    let centred = &samples - &samples.mean_axis(Axis(0)).ok_or("there are no samples")?;

    // The rows of Vᴴ are the components, and each squared singular value is a share of the variance.
    let (_, values, vh) = centred.svd_cl()?;
    let shares = values.pow2() / values.pow2().sum();
    println!("the first five components explain {:.4}", shares.slice(s![..5]));
    let components = vh.slice(s![..FACTORS, ..]);

    // The covariance's largest eigenpairs give the same for less work, but lose the smallest components.
    let covariance = centred.t().gemm_cl(&centred)?;
    let (_, vectors) = covariance.eigh_range_cl(Triangle::Lower, FEATURES - FACTORS..FEATURES)?;
    let cosines = components.gemm_cl(&vectors.slice(s![.., ..;-1]))?.diag().abs();
    println!("the two methods agree to cosines of {cosines:.5}");

    if shares.slice(s![..FACTORS]).sum() < 0.99 || cosines.iter().any(|&cosine| cosine < 0.999) {
        return Err("the hidden factors were not found".into());
    }
    Ok(())
}
