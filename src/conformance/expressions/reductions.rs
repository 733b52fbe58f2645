//! Reductions along each axis and over all, on data for which they are exact.

use fastrand::Rng;
use ndarray::{ArrayD, Axis};
use num_complex::{Complex32, Complex64};

use super::{Strided, contexts, is_near, is_simulated, random_shape};
use crate::{Context, DeviceArray, Expr};

/// Shapes for which some axis, or all, need partial totals.
fn shapes(rng: &mut Rng) -> Vec<[usize; 4]> {
    let (random, long) = if is_simulated() { (3, 1100) } else { (25, 70_001) };
    let mut shapes: Vec<_> = (0..random).map(|_| random_shape(rng)).collect();
    shapes.extend(
        [[1, 1, 2, long], [1, long / 16, 1, 20], [2, 1, long / 128, 136]].into_iter().take(random),
    );
    shapes
}

/// Runs `check` for each axis, and with none for all the elements.
fn for_each_case(check: impl Fn(&Context, &mut Rng, [usize; 4], Option<usize>)) {
    for context in contexts() {
        let rng = &mut Rng::with_seed(5);
        for shape in shapes(rng) {
            let axes = (0..4).filter(|&axis| !is_simulated() || shape[axis] > 1);
            axes.map(Some).chain([None]).for_each(|axis| check(context, rng, shape, axis));
        }
    }
}

fn totals<A: Copy, R>(
    values: &ArrayD<A>,
    axis: Option<usize>,
    total: impl Fn(Vec<A>) -> R,
) -> Vec<R> {
    match axis {
        Some(axis) => {
            values.lanes(Axis(axis)).into_iter().map(|lane| total(lane.to_vec())).collect()
        }
        None => vec![total(values.iter().copied().collect())],
    }
}

macro_rules! fetched {
    ($type:ty, $x:expr, $axis:expr, $all:ident, $along:ident) => {
        match $axis {
            Some(axis) => $x.$along(axis).eval::<$type, 3>().unwrap().to_vec().unwrap(),
            None => vec![$x.$all().value().unwrap()],
        }
    };
}

#[test]
fn sums_and_means() {
    for_each_case(|context, rng, shape, axis| {
        let part = shape.map(|length| if rng.bool() { 1 } else { length });
        let a = Strided::<half::f16>::integers(context, rng, shape);
        let b = Strided::<f32>::integers(context, rng, part);
        let (x, values) = (a.view() * b.view(), a.real() * b.real());
        let right = totals(&values, axis, |terms| terms.iter().sum::<f64>() as f32);
        assert_eq!(fetched!(f32, x, axis, sum, sum_axis), right, "{:?} {axis:?}", a.layout);

        let terms = (values.len() / right.len()) as f64;
        let mut means = fetched!(f32, x, axis, mean, mean_axis).into_iter().zip(right);
        assert!(means.all(|(mean, sum)| is_near(mean.into(), f64::from(sum) / terms, 1e-6)));
    });
}

#[test]
fn complex_products() {
    for_each_case(|context, rng, shape, axis| {
        let unit = |rng: &mut Rng| Complex64::I.powi(rng.i32(0..4));
        let a = Strided::<Complex32>::new(context, rng, shape, unit);
        let right = totals(&a.complex(), axis, |terms| terms.iter().product::<Complex64>().conj());
        let found = fetched!(Complex32, a.view().conj().expr(), axis, product, product_axis);
        let found: Vec<_> =
            found.iter().map(|z| Complex64::new(z.re.into(), z.im.into())).collect();
        assert_eq!(found, right, "{:?} {axis:?}", a.layout);
    });
}

#[test]
fn the_first_extreme_or_nan_is_found() {
    for_each_case(|context, rng, shape, axis| {
        let (range, rarity) =
            (rng.choice([1, 3, 100_000]).unwrap(), rng.choice([9, 3000, u32::MAX]).unwrap());
        let a = Strided::<f32>::new(context, rng, shape, |rng| match rng.u32(..rarity) {
            0 => f64::NAN.into(),
            _ if range == 1 => f64::NEG_INFINITY.into(),
            _ => f64::from(rng.u32(..range)).into(),
        });
        let first = |terms: &[f64], beats: fn(&f64, &f64) -> bool| {
            let best = || {
                (0..terms.len())
                    .reduce(|best, at| if beats(&terms[at], &terms[best]) { at } else { best })
            };
            terms.iter().position(|x| x.is_nan()).or_else(best).unwrap()
        };
        let (x, values) = (a.view().expr(), a.real());
        let right = totals(&values, axis, |terms| first(&terms, f64::gt) as i32);
        assert_eq!(fetched!(i32, x, axis, argmax, argmax_axis), right, "{:?} {axis:?}", a.layout);
        let right = totals(&values, axis, |terms| terms[first(&terms, f64::lt)]);
        let mut pairs = fetched!(f32, x, axis, min, min_axis).into_iter().zip(right);
        assert!(
            pairs.all(|(found, right)| is_near(found.into(), right, 0.0)),
            "{:?} {axis:?}",
            a.layout
        );
    });
}

#[test]
fn reductions_nest_and_may_read_the_output() {
    let (context, rng) = (contexts()[0], &mut Rng::with_seed(8));
    let mut a = Strided::<f32>::integers(context, rng, [2, 3, 20, 70]);
    let values = a.real();
    let largest = values.map_axis(Axis(2), |lane| lane.fold(f64::MIN, |a, &b| a.max(b)));
    let right = &values - &largest.insert_axis(Axis(2)) + values.sum();
    a.view_mut().update(|x| &x - x.max_axis(2).keep_axis() + x.sum()).unwrap();
    assert_eq!(a.written().mapv(|z| z.re), right);

    let labels = DeviceArray::from_slice(context, [2, 3], &[4, -7, 9, 2, 5, -8]).unwrap();
    let weighted = &labels * (Expr::column() + 1);
    assert_eq!(weighted.argmin_axis(1).sum().value().unwrap(), 1 + 2);
}
