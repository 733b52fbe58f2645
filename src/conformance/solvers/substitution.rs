//! Solves with a few right-hand sides, whose blocks of rows wait for each other on some GPUs.

use fastrand::Rng;

use super::cholesky::definite;
use super::for_each_type;
use super::operands::*;
use crate::context::Context;
use crate::element::BlasElement;
use crate::problem::Triangle;

/// The last scale puts the factor's diagonal past where a reciprocal may stand in for a division.
fn check_few_sides<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let far = if epsilon::<T>() < 1e-10 { 2_f64.powi(-300) } else { 2_f64.powi(-110) };
    for (count, sides, scale) in [(1, 3, 1.0), (2, 1, far)] {
        let a = definite::<T>(rng, count, 43);
        let mut placed = Placed::<T>::new(context, rng, &a);
        let l = context.cholesky(placed.view_mut(), Triangle::Lower).unwrap().factor().unwrap();
        let l = Vec::from_iter(matrices(l.view()).into_iter().map(|l| rounded::<T>(l * scale)));
        let placed = Placed::<T>::new(context, rng, &l);
        for is_upper in [false, true] {
            let b = Vec::from_iter(
                random::<T>(rng, [count, 43, sides]).into_iter().map(|b| rounded::<T>(b * scale)),
            );
            let mut x = Placed::<T>::new(context, rng, &b);
            let (view, triangle) = if is_upper {
                (placed.view().t().conj(), Triangle::Upper)
            } else {
                (placed.view(), Triangle::Lower)
            };
            context
                .solve_triangular(view.triangular_batched(triangle).unwrap(), x.view_mut())
                .unwrap();
            for (index, x) in x.read().iter().enumerate() {
                let l = &l[index] / scale;
                assert_product::<T>(&l, &adjoint(&l), &a[index]);
                assert_product::<T>(
                    &if is_upper { adjoint(&l) } else { l },
                    x,
                    &(&b[index] / scale),
                );
            }
        }
    }
}

for_each_type!(few_sides, check_few_sides);
