use fastrand::Rng;
use num_complex::Complex64;

use super::cholesky::definite;
use super::operands::*;
use super::{for_each_type, is_simulated};
use crate::context::Context;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::problem::Triangle;

/// Squares of these overflow and underflow, and scaling by them is exact.
fn check_scales<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let exponent = if epsilon::<T>() < 1e-10 { 900 } else { 90 };
    for scale in [2_f64.powi(exponent), 2_f64.powi(-exponent)] {
        let scaled = |a: &Wide| [a * scale];
        let tall = random::<T>(rng, [1, 150, 5]).remove(0);
        let mut placed = Placed::<T>::new(context, rng, &scaled(&tall));
        let qr = context.qr(placed.view_mut()).unwrap();
        let [q, r] = [qr.q(), qr.r()].map(|factor| matrices(factor.unwrap().view()).remove(0));
        assert_product::<T>(&q, &(r / scale), &tall);
        assert_product::<T>(&adjoint(&q), &q, &Wide::eye(5));

        // Nothing lies below this one's diagonal to tell its scale.
        let diagonal = rounded::<T>(Wide::eye(9) * Complex64::new(1.0, 1.0));
        let mut placed = Placed::<T>::new(context, rng, &scaled(&diagonal));
        let qr = context.qr(placed.view_mut()).unwrap();
        let [q, r] = [qr.q(), qr.r()].map(|factor| matrices(factor.unwrap().view()).remove(0));
        assert_product::<T>(&q, &(r / scale), &diagonal);

        if is_simulated() {
            continue;
        }

        let a = definite::<T>(rng, 1, 7).remove(0);
        let log = eliminate(a.clone()).1 + 7.0 * scale.ln();
        let [mut x, mut y, mut z] = [(); 3].map(|()| Placed::<T>::new(context, rng, &scaled(&a)));
        macro_rules! results {
            ($($factors:expr),*) => {
                [$($factors.and_then(|it| Ok((it.inverse()?, it.log_det()?, it.rcond()?))).unwrap()),*]
            };
        }
        let cholesky = context.cholesky(y.view_mut(), Triangle::Lower);
        for (inverse, logs, rconds) in
            results![context.lu(x.view_mut()), cholesky, context.qr(z.view_mut())]
        {
            let inverse = matrices(inverse.view()).remove(0) * scale;
            assert_product::<T>(&inverse, &a, &Wide::eye(7));
            assert!((logs[0].1.widen().re / log - 1.0).abs() < 4.0 * epsilon::<T>());
            let ratio = rconds[0].widen().re * norm(a.view()) * norm(inverse.view());
            assert!((0.99..5.0).contains(&ratio), "{ratio}");
        }
    }
}

for_each_type!(scales, check_scales);

/// The columns' lengths are in range, but the sums of their elements are not.
fn check_long_sums<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let scale = 2_f64.powi(if epsilon::<T>() < 1e-10 { 1016 } else { 120 });
    let a = rounded::<T>(random::<T>(rng, [1, 400, 2]).remove(0) + 2.0);
    let mut placed = Placed::<T>::new(context, rng, &[&a * scale]);
    let qr = context.qr(placed.view_mut()).unwrap();
    let [q, r] = [qr.q(), qr.r()].map(|factor| matrices(factor.unwrap().view()).remove(0));
    assert_product::<T>(&q, &(r / scale), &a);
}

for_each_type!(long_sums, check_long_sums);

/// Nothing hangs, no pivot leaves the matrix, and the fault shows in what comes out.
fn check_not_finite<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for bad in [f64::NAN, f64::INFINITY] {
        for [rows, columns] in [[8, 8], [150, 4]] {
            let mut a = random::<T>(rng, [2, rows, columns]);
            a[0][[5, 1]] = bad.into();
            a[1].fill(bad.into());
            let [mut x, mut y] = [(); 2].map(|()| Placed::<T>::new(context, rng, &a));
            let lu = context.lu_unchecked(x.view_mut()).unwrap();
            let pivots = lu.pivots().to_vec().unwrap();
            let is_valid =
                |(at, &pivot): (usize, &i32)| (at % columns + 1..=rows).contains(&(pivot as usize));
            assert!(pivots.iter().enumerate().all(is_valid), "{pivots:?}");
            let qr = context.qr(y.view_mut()).unwrap();
            for factors in [lu.factors(), qr.r().unwrap().view()] {
                assert!(matrices(factors).iter().all(|it| !norm(it.view()).is_finite()));
            }
            if rows == columns && !is_simulated() {
                let rconds = [lu.rcond().unwrap(), qr.rcond().unwrap()].concat();
                assert!(rconds.iter().all(|rcond| rcond.widen().re == 0.0), "{rconds:?}");
            }
        }
    }
}

for_each_type!(not_finite, check_not_finite);
