use fastrand::Rng;
use num_complex::Complex64;

use super::operands::*;
use super::{for_each_type, is_simulated, shapes};
use crate::context::Context;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::problem::Triangle;

pub fn definite<T: BlasElement>(rng: &mut Rng, count: usize, order: usize) -> Vec<Wide> {
    let square = |root: Wide| {
        let product = root.dot(&adjoint(&root));
        rounded::<T>(&product + adjoint(&product) + Wide::eye(order))
    };
    random::<T>(rng, [count, order, order]).into_iter().map(square).collect()
}

fn is_outside(triangle: Triangle, (row, column): (usize, usize)) -> bool {
    if triangle == Triangle::Lower { column > row } else { column < row }
}

/// With NaN in the other triangle.
fn stored(a: &[Wide], triangle: Triangle) -> Vec<Wide> {
    let nan = Complex64::from(f64::NAN);
    let half = |a: &Wide| {
        Wide::from_shape_fn(a.dim(), |at| if is_outside(triangle, at) { nan } else { a[at] })
    };
    a.iter().map(half).collect()
}

#[track_caller]
fn assert_half(batch: &[Wide], triangle: Triangle) {
    for (at, value) in batch.iter().flat_map(|matrix| matrix.indexed_iter()) {
        assert_eq!(value.is_nan(), is_outside(triangle, at), "{at:?}");
    }
}

fn any_triangle(rng: &mut Rng) -> Triangle {
    if rng.bool() { Triangle::Lower } else { Triangle::Upper }
}

fn check_factors<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for [count, _, order] in shapes() {
        let (a, triangle) = (definite::<T>(rng, count, order), any_triangle(rng));
        let mut given = stored(&a, triangle);
        given[0].diag_mut().iter_mut().for_each(|value| value.im = 3.0);
        let mut placed = Placed::<T>::new(context, rng, &given);
        let cholesky = context.cholesky(placed.view_mut(), triangle).unwrap();
        for (factor, a) in matrices(cholesky.factor().unwrap().view()).into_iter().zip(&a) {
            assert!(factor.diag().iter().all(|value| value.re > 0.0 && value.im == 0.0));
            let l = if triangle == Triangle::Lower { factor } else { adjoint(&factor) };
            assert_product::<T>(&l, &adjoint(&l), a);
        }
        check_square_methods!(T, context, rng, cholesky, a);
        drop(cholesky);
        assert_half(&placed.read(), triangle);
    }
}

for_each_type!(factors, check_factors);

/// An order of several tiles, and of more than one launch of them, where there are such kernels.
fn check_tiles<T: BlasElement>(context: &Context, rng: &mut Rng) {
    if context.blocking_of_solvers().waiting.is_none()
        && context.device().compute_capability.is_none()
    {
        return;
    }
    let order = if is_simulated() { 53 } else { 203 };
    let (a, triangle) = (definite::<T>(rng, 1, order).remove(0), any_triangle(rng));
    // These pivots are too small for the quick way to their roots.
    let tiny = 2_f64.powi(-55);
    let mut a = vec![a.clone(), a.clone(), a.clone(), a * (tiny * tiny)];
    for (matrix, at, value) in [(1, 18, f64::NAN), (1, order - 1, -1.0), (2, order - 2, 0.0)] {
        a[matrix][[at, at]] = value.into();
    }
    let mut placed = Placed::<T>::new(context, rng, &stored(&a, triangle));
    let cholesky = context.cholesky_unchecked(placed.view_mut(), triangle).unwrap();
    assert_eq!(cholesky.status().to_vec().unwrap(), [0, 19, order as i32 - 1, 0]);
    let factors = matrices(cholesky.factor().unwrap().view());
    for factor in [factors[0].clone(), &factors[3] / tiny] {
        let l = if triangle == Triangle::Lower { factor } else { adjoint(&factor) };
        assert_product::<T>(&l, &adjoint(&l), &a[0]);
    }
    drop(cholesky);
    assert_half(&placed.read()[..1], triangle);
}

for_each_type!(tiles, check_tiles);

fn check_bad_pivots<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let mut a = definite::<T>(rng, 5, 10);
    for (matrix, at, value) in [(1, 0, 0.0), (2, 4, -1.0), (2, 8, -1.0), (3, 9, f64::NAN)] {
        a[matrix][[at, at]] = value.into();
    }
    let mut placed = Placed::<T>::new(context, rng, &a);
    let cholesky = context.cholesky_unchecked(placed.view_mut(), any_triangle(rng)).unwrap();
    assert_eq!(cholesky.status().to_vec().unwrap(), [0, 1, 5, 10, 0]);
    assert_product::<T>(&matrices(cholesky.inverse().unwrap().view())[4], &a[4], &Wide::eye(10));
}

for_each_type!(bad_pivots, check_bad_pivots);

fn check_triangular_inverse<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for [count, _, order] in shapes() {
        let (triangle, is_unit) = (any_triangle(rng), rng.bool());
        let shrunk = |a: Wide| rounded::<T>(a / (order as f64).sqrt() + Wide::eye(order) * 2.0);
        let a = Vec::from_iter(random::<T>(rng, [count, order, order]).into_iter().map(shrunk));
        let mut placed = Placed::<T>::new(context, rng, &stored(&a, triangle));
        let view = placed.view_mut().triangular_batched(triangle).unwrap();
        context.invert_triangular(if is_unit { view.unit_diagonal() } else { view }).unwrap();
        let inverses = placed.read();
        assert_half(&inverses, triangle);
        let meant = |a: &Wide| {
            Wide::from_shape_fn(a.dim(), |at| match at {
                (row, column) if row == column && is_unit => 1.0.into(),
                _ if is_outside(triangle, at) => 0.0.into(),
                _ => a[at],
            })
        };
        for (inverse, a) in inverses.iter().zip(&a) {
            assert_product::<T>(&meant(inverse), &meant(a), &Wide::eye(order));
            assert!(!is_unit || inverse.diag() == a.diag());
        }
    }
}

for_each_type!(triangular_inverse, check_triangular_inverse);
