//! Softmax and the norms, against their definitions.

use fastrand::Rng;
use half::f16;
use ndarray::{Array1, ArrayD, ArrayView1, Axis, Zip};

use super::{Strided, contexts, is_near, is_simulated, random_shape};
use crate::{Expr, Matrix};

fn by_rows(values: &ArrayD<f64>, function: impl Fn(ArrayView1<f64>) -> Array1<f64>) -> ArrayD<f64> {
    let mut results = values.clone();
    Zip::from(results.lanes_mut(Axis(3)))
        .and(values.lanes(Axis(3)))
        .for_each(|mut result, row| result.assign(&function(row)));
    results
}

fn assert_near<T: crate::Element>(output: &Strided<T>, right: &ArrayD<f64>, tolerance: f64) {
    Zip::from(&output.written()).and(right).for_each(|found, &right| {
        assert!(is_near(found.re, right, tolerance), "{found} for {right} in {:?}", output.layout);
    });
}

#[test]
fn a_masked_softmax_in_place() {
    for context in contexts() {
        let rng = &mut Rng::with_seed(1);
        for _ in 0..if is_simulated() { 6 } else { 40 } {
            let shape = random_shape(rng);
            let mut x =
                Strided::<f32>::new(context, rng, shape, |rng| (4000.0 + 9.0 * rng.f64()).into());
            let reach = rng.choice([0, 2, 5000]).unwrap();
            let mut masked = x.real();
            for (at, value) in masked.indexed_iter_mut() {
                *value = if at[3] >= at[2] + reach as usize { f64::NEG_INFINITY } else { *value };
            }
            let is_masked = Expr::column().greater_or_equal(Expr::row() + reach);
            x.view_mut().update(|x| is_masked.select(f32::NEG_INFINITY, x).softmax()).unwrap();
            let softmax = |row: ArrayView1<f64>| {
                let powers = (&row - 4000.0).exp();
                &powers / powers.sum().max(f64::MIN_POSITIVE)
            };
            assert_near(&x, &by_rows(&masked, softmax), 2e-6);
        }
    }
}

#[test]
fn norms_with_gains_and_biases() {
    for context in contexts() {
        let rng = &mut Rng::with_seed(2);
        for _ in 0..if is_simulated() { 4 } else { 30 } {
            let shape = random_shape(rng);
            // A mean far above the spread defeats a variance that is taken from the squares.
            let x =
                Strided::<f32>::new(context, rng, shape, |rng| (1000.0 + 4.0 * rng.f64()).into());
            let gains = Strided::<f16>::integers(context, rng, [1, 1, 1, shape[3]]);
            let mut y = Strided::<f16>::integers(context, rng, shape);
            let both =
                x.view().expr().layer_norm(0.5) * gains.view() + x.view().expr().rms_norm(1e5);
            y.view_mut().assign(both).unwrap();
            let layer = by_rows(&x.real(), |row| {
                (&row - row.mean().unwrap()) / (row.var(0.0) + 0.5).sqrt()
            });
            let rms = by_rows(&x.real(), |row| &row / (row.pow2().mean().unwrap() + 1e5).sqrt());
            assert_near(&y, &(layer * gains.real() + rms), 5e-3);
        }
    }
}

#[test]
fn a_softmax_spreads_nan_and_can_be_reduced() {
    let values = [0.0, f32::INFINITY, f32::NAN, 0.0, -1e30, -1e30];
    let x = Matrix::from_slice(contexts()[0], [3, 2], &values).unwrap();
    let largest = x.expr().softmax().max_axis(1).eval::<f32, 1>().unwrap().to_vec().unwrap();
    assert!(largest[0].is_nan() && largest[1].is_nan() && is_near(largest[2].into(), 0.5, 1e-6));
}
