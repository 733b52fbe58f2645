//! Huge, tiny and non-finite numbers, ill-conditioned triangles, and reproducibility.

use kilnblas::{Complex32, Complex64, Context, Element, Matrix, Triangle, Vector};

use crate::case::real;
use crate::optional::check_or_refusal;
use crate::reference::Number;
use crate::{CONTEXT, in_four_precisions, sized};

in_four_precisions!(norms_stay_in_range, nan_wins_and_ties_go_first, solves_are_backward_stable);

fn vector<T: Element>(values: &[T]) -> Vector<T> {
    Vector::from_slice(&CONTEXT, [values.len()], values).unwrap()
}

/// Zeros, with the values spread evenly from the first element to the last.
fn spread<T: Number>(n: usize, values: &[f64]) -> Vector<T> {
    let mut all = vec![T::zero(); n];
    for (index, &value) in values.iter().enumerate() {
        all[index * (n - 1) / (values.len() - 1)] = real(value);
    }
    vector(&all)
}

fn norms_stay_in_range<T: Number<Real: Number>>(context: &Context) {
    let reach = if size_of::<T::Real>() == 4 { 124 } else { 1020 };
    // Steps of one power of two meet each threshold with 3 on one side and 4 on the other.
    let near_thresholds = [-402, -401, -46, -45, 42, 43, 398, 399];
    let exponents =
        [-reach, -reach * 4 / 5, 0, reach * 3 / 5, reach].into_iter().chain(near_thresholds);
    for n in [3, sized(600, 100_000)] {
        let norm = |values: &[f64]| context.nrm2(&spread::<T>(n, values)).unwrap().to_wide().re;
        for unit in exponents.clone().filter(|e| i32::abs(*e) <= reach).map(|e| 2.0_f64.powi(e)) {
            let ours = norm(&[3.0 * unit, -4.0 * unit]);
            assert!((ours / unit - 5.0).abs() < 20.0 * T::EPSILON, "{ours:e} for {n} of {unit:e}");
        }
        let huge = 2.0_f64.powi(reach);
        assert!((norm(&[1.0 / huge, 1.0, huge]) / huge - 1.0).abs() < 4.0 * T::EPSILON);
        assert_eq!(norm(&[0.0, 0.0]), 0.0);
        assert_eq!(norm(&[f64::NEG_INFINITY, 0.0]), f64::INFINITY);
        assert!(norm(&[huge, f64::NAN, f64::INFINITY]).is_nan());
    }
}

fn nan_wins_and_ties_go_first<T: Number>(context: &Context) {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    for n in [5, sized(1201, 100_001)] {
        let peak = |values: &[f64]| context.iamax(&spread::<T>(n, values)).unwrap();
        assert_eq!(peak(&[0.0, 5.0, 5.0]), Some(n / 2));
        assert_eq!(peak(&[0.0, 0.0]), Some(0));
        assert_eq!(peak(&[infinity, nan, nan]), Some(n / 2));
        assert_eq!(peak(&[nan, infinity]), Some(0));
        assert_eq!(context.iamax(&vector(&vec![real::<T>(7.0); n])).unwrap(), Some(0));
    }
}

#[test]
fn cases_that_broke_other_libraries() {
    for (x, norm) in [([3e20_f32, 4e20], 5e20), ([3e-30, 4e-30], 5e-30)] {
        assert!((CONTEXT.nrm2(&vector(&x)).unwrap() / norm - 1.0).abs() < 1e-6);
    }
    check_or_refusal::<f64>(|| {
        assert!((CONTEXT.nrm2(&vector(&[3e200_f64, 4e200])).unwrap() / 5e200 - 1.0).abs() < 1e-15);
    });
    let complex = vector(&[Complex32::new(3.0, 0.0), Complex32::new(2.0, 2.0)]);
    assert_eq!(CONTEXT.iamax(&complex).unwrap(), Some(1));
    let x = vector(&[1.0_f32, 9.0, 2.0, 9.0, 3.0]);
    let stepped = x.view().step(0, 2).unwrap();
    assert_eq!(CONTEXT.iamax(stepped).unwrap(), Some(2));

    let mut y = vector(&[10.0, 20.0, 30.0]);
    CONTEXT.axpy(1.0, stepped.step(0, -1).unwrap(), &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), [13.0, 22.0, 31.0]);

    let mut a = Matrix::from_slice(&CONTEXT, [2, 2], &[0.0, 0.0, f32::NAN, 0.0]).unwrap();
    let upper = a.view_mut().symmetric(Triangle::Upper).unwrap();
    CONTEXT.syr2(1.0, stepped.slice(0, ..2).unwrap(), &vector(&[3.0, 4.0]), upper).unwrap();
    assert_eq!(format!("{:?}", a.to_vec().unwrap()), "[6.0, 10.0, NaN, 16.0]");
}

#[test]
fn non_finite_numbers_spread_no_further_than_they_must() {
    for n in [5, sized(140, 700)] {
        let ones = Matrix::from_slice(&CONTEXT, [n, n], &vec![1.0_f32; n * n]).unwrap();
        let views = [ones.view(), ones.view().t()].map(|a| a.triangular(Triangle::Lower).unwrap());
        for a in views {
            let (mut product, mut solution) =
                (spread(n, &[0.0, f64::INFINITY, 0.0]), spread(n, &[0.0, f64::NAN, 0.0]));
            CONTEXT.trmv(a, &mut product).unwrap();
            CONTEXT.trsv(a, &mut solution).unwrap();
            for x in [product, solution].map(|x| x.to_vec().unwrap()) {
                assert_eq!(x.iter().position(|&value| value != 0.0), Some((n - 1) / 2));
            }
        }
        let with_nan = spread::<f32>(n, &[1.0, f64::NAN, -1.0]);
        assert!(
            CONTEXT.min(&with_nan).unwrap().is_nan() && CONTEXT.max(&with_nan).unwrap().is_nan()
        );
        assert_eq!(CONTEXT.max(&vector(&vec![f32::NEG_INFINITY; n])).unwrap(), f32::NEG_INFINITY);
    }
    let mut x = vector(&[f32::NAN, 1.0]);
    CONTEXT.scal(0.0, &mut x).unwrap();
    assert_eq!(format!("{:?}", x.to_vec().unwrap()), "[NaN, 0.0]");
    let mut z = vector(&[Complex32::new(f32::INFINITY, 1.0)]);
    CONTEXT.scal(Complex32::from(2.0), &mut z).unwrap();
    assert_eq!(z.to_vec().unwrap(), [Complex32::new(f32::INFINITY, 2.0)]);
}

#[test]
fn a_band_without_columns_still_scales_y() {
    let (a, mut y) = (Matrix::<f32>::zeros(&CONTEXT, [1, 0]).unwrap(), vector(&[1.0, 2.0]));
    CONTEXT.gbmv(1.0, a.view().banded(2, 0, 0).unwrap(), &vector(&[]), 2.0, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), [2.0, 4.0]);
}

/// Substitution leaves a residual that is small beside `|A| |x|` in every row, however
/// ill-conditioned A is. Multiplying by inverted blocks does not.
fn solves_are_backward_stable<T: Number>(context: &Context) {
    let (n, mut rng) = (sized(40, 700), fastrand::Rng::with_seed(1));
    let mut draw =
        |size: f64| T::from_wide(Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5) * size);
    // Random triangles grow ill-conditioned exponentially; weak coupling keeps x in range.
    let coupling = |i: usize, j: usize| if i / 24 == j / 24 || i == j { 1.0 } else { 1e-12 };
    let a: Vec<T> = (0..n * n).map(|at| draw(coupling(at / n, at % n))).collect();
    let solution: Vec<T> = (0..n).map(|_| draw(1.0)).collect();
    let row = |i: usize, x: &[T]| -> Vec<Complex64> {
        (0..=i).map(|j| a[i * n + j].to_wide() * x[j].to_wide()).collect()
    };
    let b: Vec<T> = (0..n).map(|i| T::from_wide(row(i, &solution).iter().sum())).collect();

    let (matrix, mut x) = (Matrix::from_slice(context, [n, n], &a).unwrap(), vector(&b));
    context.trsv(matrix.view().triangular(Triangle::Lower).unwrap(), &mut x).unwrap();
    let x = x.to_vec().unwrap();
    for (i, b) in b.iter().enumerate() {
        let terms = row(i, &x);
        let residual = (terms.iter().sum::<Complex64>() - b.to_wide()).norm();
        let bound = 16.0 * T::EPSILON * terms.iter().map(|term| term.norm()).sum::<f64>();
        assert!(residual <= bound, "{}, row {i}: {residual:e} exceeds {bound:e}", T::TYPE);
    }
}

#[test]
fn long_sums_are_accurate_and_reproducible() {
    let (order, mut rng) = (sized(132, 2000), fastrand::Rng::with_seed(2));
    let values: Vec<f32> = (0..order * order).map(|_| rng.f32()).collect();
    let x = vector(&values);
    let a = x.strided(0, [order; 2], [order as isize, 1]).unwrap();
    let run = || {
        let (mut y, mut sums) = (vector(&vec![0.0; order]), vector(&vec![0.0; order]));
        CONTEXT
            .symv(1.0, a.symmetric(Triangle::Upper).unwrap(), a.diagonal(), 0.0, &mut y)
            .unwrap();
        CONTEXT.column_sums(a, &mut sums).unwrap();
        (CONTEXT.dot(&x, &x).unwrap(), y.to_vec().unwrap(), sums.to_vec().unwrap())
    };
    let first = run();
    let exact: f64 = values.iter().map(|&value| f64::from(value).powi(2)).sum();
    assert!((f64::from(first.0) / exact - 1.0).abs() < 1e-6);
    for _ in 0..sized(1, 5) {
        assert_eq!(run(), first);
    }
}
