//! The solvers from ndarray, on inputs that other libraries got wrong, and their misuse.

use fastrand::Rng;
use kilnblas::{
    Batch, BlasElement, Complex32, Complex64, Context, Error, LinalgCl, Lu, Matrix, Norm,
    Precision, Qr, Side, Triangle, Vector,
};
use ndarray::{
    Array, Array1, Array2, Array3, ArrayRef, Axis, Dimension, ShapeBuilder, array, s, stack,
};

use crate::optional::check_or_refusal;

const I: Complex32 = Complex32::I;

fn context() -> &'static Context {
    Context::shared().unwrap()
}

#[track_caller]
fn assert_near<T: Copy + Into<Complex32> + BlasElement, D: Dimension>(
    found: &ArrayRef<T, D>,
    right: &ArrayRef<T, D>,
) {
    assert_eq!(found.shape(), right.shape());
    let is_near = |(&x, &y): (&T, &T)| (x.into() - y.into()).norm() < 1e-5;
    assert!(found.iter().zip(right).all(is_near), "{found:?}, not {right:?}");
}

#[track_caller]
fn refused<R: std::fmt::Debug>(result: kilnblas::Result<R>, name: &str, words: &str) {
    match result {
        Err(Error::InvalidArgument { argument, reason, .. })
            if argument == name && reason.contains(words) => {}
        other => panic!("{other:?}"),
    }
}

#[test]
fn many_systems_and_many_right_hand_sides() {
    let (a, b) = (array![[0.0_f32, 2.0], [4.0, 1.0]], array![4.0_f32, 6.0]);
    let factor = |system: usize| (1 + system % 1000) as f32 / 8.0;
    let systems = Array3::from_shape_fn((65_537, 2, 2), |(at, i, j)| factor(at) * a[[i, j]]);
    let sides = Array2::from_shape_fn((65_537, 2), |(at, i)| factor(at) * b[i]);
    let x = array![1.0, 2.0];
    assert_near(&systems.solve_cl(&sides).unwrap(), &x.broadcast((65_537, 2)).unwrap());
    let sides = b.broadcast((1025, 2)).unwrap();
    assert_near(&a.solve_cl(&sides.t()).unwrap(), &x.broadcast((1025, 2)).unwrap().t());
    let batch = sides.insert_axis(Axis(2));
    assert_near(
        &a.solve_cl(&batch).unwrap(),
        &x.broadcast((1025, 2)).unwrap().insert_axis(Axis(2)),
    );
}

#[test]
fn a_singular_matrix_is_named_and_spoils_no_other() {
    let diagonals = [[2.0_f32; 3], [2.0, 0.0, 2.0], [4.0; 3]];
    let a =
        Array3::from_shape_fn((3, 3, 3), |(at, i, j)| if i == j { diagonals[at][i] } else { 0.0 });
    let lu = context().lu_unchecked(Batch::from_ndarray(context(), &a).unwrap()).unwrap();
    assert_eq!(lu.status().to_vec().unwrap(), [0, 2, 0]);
    let mut b = Matrix::from_slice(context(), [3, 3], &[8.0; 9]).unwrap();
    lu.solve(&mut b).unwrap();
    assert_eq!(b.to_ndarray().unwrap().slice(s![..;2, ..]), array![[4.0; 3], [2.0; 3]]);
    assert_eq!(a.det_cl().unwrap(), array![8.0, 0.0, 64.0]);
    let (signs, logs) = a.sln_det_cl().unwrap();
    assert_eq!((signs[1], logs[1], lu.rcond().unwrap()[1]), (0.0, f32::NEG_INFINITY, 0.0));

    let ones = Array2::ones((3, 3));
    let qr = a.factorize_qr_cl().unwrap();
    let triangular = a.solve_triangular_cl(Triangle::Upper, &ones).map(drop);
    for outcome in [
        lu.check(),
        a.inv_cl().map(drop),
        a.solve_cl(&ones).map(drop),
        qr.solve(&ones).map(drop),
        triangular,
    ] {
        assert!(matches!(outcome, Err(Error::Singular { matrix: 1, pivot: 1, .. })), "{outcome:?}");
    }
    let mut triangles = Batch::from_ndarray(context(), &a).unwrap();
    let outcome = context()
        .invert_triangular(triangles.view_mut().triangular_batched(Triangle::Lower).unwrap());
    assert!(matches!(outcome, Err(Error::Singular { matrix: 1, pivot: 1, .. })));
    assert_eq!(triangles.to_ndarray().unwrap(), a);
    let status = context().invert_triangular_unchecked(
        triangles.view_mut().triangular_batched(Triangle::Lower).unwrap(),
    );
    assert_eq!(status.unwrap().to_vec().unwrap(), [0, 2, 0]);
}

#[test]
fn equal_rows_cancel_and_leave_no_nan() {
    let mut a = Matrix::from_slice(context(), [3, 3], &[2.0_f32; 9]).unwrap();
    assert!(matches!(context().lu(&mut a), Err(Error::Singular { matrix: 0, pivot: 1, .. })));
    assert_eq!(a.to_ndarray().unwrap(), array![[2.0, 2.0, 2.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]);
}

#[test]
fn determinants() {
    let a = Array2::<f32>::eye(3) * 4.0 + 40_000.0;
    assert!((a.det_cl().unwrap() / 1_920_064.0 - 1.0).abs() < 1e-3);
    for (order, sign) in [(1, -1.0), (2, 1.0), (3, -1.0)] {
        let found = (Array2::<f32>::eye(order) / -2.0).sln_det_cl().unwrap();
        assert_eq!(found, (sign, (-(order as f64) * std::f64::consts::LN_2) as f32));
    }
    let (sign, log) = (Array2::<f32>::eye(400) / 8.0).sln_det_cl().unwrap();
    assert!(sign == 1.0 && (log + 831.7766).abs() < 1e-3, "{sign} {log}");
    let far_apart = Array2::from_diag(&array![1e30_f32, 1e30, 1e-30, 1e-30]);
    assert!((far_apart.into_dyn().det_cl().unwrap()[[]] - 1.0).abs() < 1e-6);
}

#[test]
fn inverses_and_adjoints() {
    for by_columns in [false, true] {
        let a =
            Array::from_shape_vec((2, 2).set_f(by_columns), vec![2.0_f32, 5.0, 5.0, 2.0]).unwrap();
        assert_near(&a.inv_cl().unwrap(), &(array![[-2.0, 5.0], [5.0, -2.0]] / 21.0));
    }
    let one = Complex32::ONE;
    let a = array![[one, 2.0 * I], [0.0 * one, one + I]];
    for factors in [a.factorize_cl().unwrap(), a.factorize_qr_cl().unwrap()] {
        assert_near(&factors.solve_h(&array![one, one - I]).unwrap(), &array![one, I]);
    }
    let lower = array![[2.0_f32, f32::NAN], [1.0, 4.0]];
    assert_eq!(
        lower.solve_triangular_cl(Triangle::Lower, &array![2.0, 9.0]).unwrap(),
        array![1.0, 2.0]
    );
}

#[test]
fn condition_in_either_norm() {
    let a = [1.0_f32, 0.0, 0.0, 3.0, 1.0, 0.0, 3.0, 0.0, 1.0];
    let lu = context().lu(Matrix::from_slice(context(), [3, 3], &a).unwrap()).unwrap();
    let rconds =
        [lu.rcond(), lu.rcond_from_norm(Norm::One, 7.0), lu.rcond_from_norm(Norm::Infinity, 4.0)];
    assert_near(
        &Array1::from_iter(rconds.map(Result::unwrap)),
        &array![1.0 / 49.0, 1.0 / 49.0, 1.0 / 16.0],
    );
    refused(lu.rcond_from_norm(Norm::One, -1.0), "norm", "-1");
}

#[test]
fn cholesky_names_the_first_bad_pivot() {
    fn failure<R: std::fmt::Debug>(outcome: kilnblas::Result<R>) -> (usize, usize) {
        let Err(Error::NotPositiveDefinite { matrix, pivot, .. }) = outcome else {
            panic!("{outcome:?}")
        };
        (matrix, pivot)
    }
    let batch = array![[[4.0_f32, 2.0], [2.0, 10.0]], [[4.0, 2.0], [2.0, 1.0]]];
    let first = batch.index_axis(Axis(0), 0);
    assert_eq!(first.cholesky_cl(Triangle::Lower).unwrap(), array![[2.0, 0.0], [1.0, 3.0]]);
    assert_eq!(first.cholesky_cl(Triangle::Upper).unwrap(), array![[2.0, 1.0], [0.0, 3.0]]);
    let (one, mut large) = (Complex32::ONE, Array2::<Complex32>::eye(300));
    large[[200, 200]] = -one;
    for triangle in [Triangle::Lower, Triangle::Upper] {
        assert_eq!(failure(batch.cholesky_cl(triangle)), (1, 1));
        assert_eq!(
            failure(Array2::from_diag(&array![-9.0 * one, one]).cholesky_cl(triangle)),
            (0, 0)
        );
        assert_eq!(failure(array![[one, 2.0 * I], [-2.0 * I, one]].cholesky_cl(triangle)), (0, 1));
        assert_eq!(failure(large.cholesky_cl(triangle)), (0, 200));
    }
}

#[test]
fn qr_of_columns_that_start_with_zeros() {
    for a in [array![[0.0_f32], [0.0], [2.0]], array![[0.0, 1.0], [0.0, 1.0]]] {
        let (q, r) = a.qr_cl().unwrap();
        assert_near(&q.dot(&r), &a);
        assert_near(&q.t().dot(&q), &Array2::eye(a.ncols()));
    }
}

#[test]
fn least_squares_of_each_shape() {
    let fit =
        array![[1.0_f32, 1.0, 0.0], [0.0, 1.0, 1.0]].least_squares_cl(&array![3.0, 3.0]).unwrap();
    assert_near(&fit.solution, &array![1.0, 2.0, 1.0]);
    assert_eq!((fit.rank, fit.residuals.into_scalar()), (2, 0.0));

    let (a, b) = (array![[Complex32::ONE], [I]], array![2.0 * Complex32::ONE, 4.0 * I]);
    let fit = stack![Axis(0), a, &a * I].least_squares_cl(&stack![Axis(0), b, b]).unwrap();
    assert_near(&fit.solution, &array![[3.0 * Complex32::ONE], [-3.0 * I]]);
    assert_near(&fit.residuals, &array![2.0, 2.0]);
    assert_near(&a.factorize_qr_cl().unwrap().solve(&b).unwrap(), &fit.solution.row(0));

    let wide = array![[1.0_f32, 1.0, 0.0], [0.0, 1.0, 1.0]];
    let fit =
        wide.least_squares_cl(&array![[[3.0, 0.0], [3.0, 3.0]], [[6.0, 3.0], [6.0, 0.0]]]).unwrap();
    let each = array![[[1.0, -1.0], [2.0, 1.0], [1.0, 2.0]], [[2.0, 2.0], [4.0, 1.0], [2.0, -1.0]]];
    assert_near(&fit.solution, &each);
    let fit =
        array![[1.0_f32], [0.0]].least_squares_cl(&array![[[1.0], [2.0]], [[3.0], [4.0]]]).unwrap();
    assert_eq!((fit.solution, fit.residuals), (array![[[1.0]], [[3.0]]], array![[4.0], [16.0]]));

    let batch = Batch::from_slice(context(), [2, 2, 1], &[0.0_f32, 0.0, 0.0, 2.0]).unwrap();
    let sides = Matrix::from_slice(context(), [2, 2], &[6.0; 4]).unwrap();
    let (x, status) = context().least_squares_unchecked(batch, &sides).unwrap();
    assert_eq!((x.to_vec().unwrap()[1], status.to_vec().unwrap()), (3.0, vec![1, 0]));

    let dependent = array![[1.0_f32, 2.0], [2.0, 4.0], [3.0, 6.0]];
    let fit = dependent.least_squares_cl(&array![5.0, 10.0, 15.0]).unwrap();
    assert_near(&fit.solution, &array![1.0, 2.0]);
    assert_eq!(fit.rank, 1);
    // Rounding errors add up where every row is the same.
    for (rows, columns) in [(3000, 40), (300_000, 3)] {
        let mut rng = Rng::with_seed(1);
        let mut a = Array2::from_shape_simple_fn((rows, columns), || rng.f32());
        a.column_mut(0).fill(0.1);
        a.column_mut(columns - 1).fill(0.7);
        assert_eq!(a.least_squares_cl(&Array1::ones(rows)).unwrap().rank, columns - 1);
    }
}

#[test]
fn a_fit_by_powers_up_to_eleven() {
    check_or_refusal::<f64>(|| {
        let a =
            Array2::from_shape_fn((200, 12), |(at, power)| (at as f64 / 199.0).powi(power as i32));
        let right = Array1::from_shape_fn(12, |power| (power as f64).cos());
        let fit = a.least_squares_cl(&a.dot(&right)).unwrap();
        assert!(
            (&fit.solution - &right).iter().all(|error| error.abs() < 1e-7),
            "{}",
            fit.solution
        );
    });
}

#[test]
fn empty_inputs_give_empty_results() {
    let zeros = |shape: [usize; 2]| Array2::<f32>::zeros(shape);
    let empty = zeros([0, 0]);
    assert_eq!(empty.solve_cl(&zeros([0, 3])).unwrap().dim(), (0, 3));
    assert_eq!(Array2::eye(2).solve_cl(&zeros([2, 0])).unwrap().dim(), (2, 0));
    assert_eq!(
        (empty.inv_cl().unwrap(), empty.cholesky_cl(Triangle::Lower).unwrap()),
        (empty.clone(), empty.clone())
    );
    assert_eq!((empty.det_cl().unwrap(), empty.sln_det_cl().unwrap()), (1.0, (1.0, 0.0)));
    assert_eq!(empty.factorize_cl().unwrap().rcond().unwrap(), 1.0);
    assert_eq!(zeros([3, 0]).qr_cl().unwrap(), (zeros([3, 0]), empty.clone()));
    assert_eq!(zeros([0, 3]).qr_cl().unwrap(), (empty, zeros([0, 3])));
    let fit = zeros([2, 0]).least_squares_cl(&array![3.0, 4.0]).unwrap();
    assert_eq!((fit.solution.len(), fit.rank, fit.residuals.into_scalar()), (0, 0, 25.0));
    assert_eq!(
        zeros([0, 2]).least_squares_cl(&Array1::zeros(0)).unwrap().solution,
        array![0.0, 0.0]
    );
    let none = Array3::<f32>::zeros((0, 4, 4));
    assert_eq!((none.inv_cl().unwrap().dim(), none.det_cl().unwrap().len()), ((0, 4, 4), 0));
    assert_eq!(none.least_squares_cl(&zeros([0, 4])).unwrap().solution.dim(), (0, 4));
    assert_eq!(none.factorize_qr_cl().unwrap().rcond().unwrap().len(), 0);
}

#[test]
fn infinity_never_passes_for_a_fit_or_a_definite_matrix() {
    let a = array![[1.0_f32, f32::INFINITY], [f32::INFINITY, 1.0]];
    assert!(matches!(a.least_squares_cl(&array![1.0, 1.0]), Err(Error::NotFinite { .. })));
    assert!(matches!(
        a.cholesky_cl(Triangle::Lower),
        Err(Error::NotPositiveDefinite { pivot: 1, .. })
    ));
    assert!(!a.det_cl().unwrap().is_finite());
}

#[test]
fn refinement_reaches_double_precision_or_falls_back() {
    check_or_refusal::<f64>(|| {
        let mut rng = Rng::with_seed(2);
        let random = Array2::from_shape_simple_fn((90, 90), || rng.f64() - 0.5);
        let hilbert = Array2::from_shape_fn((10, 10), |(i, j)| 1.0 / (i + j + 1) as f64);
        let singular_in_f32 = array![[1.0, 1.0], [1.0, 1.0 + 1e-10]];
        let cases = [
            (&random * 1e100, false),
            (&random * 1e-100, false),
            (random, true),
            (hilbert, false),
            (singular_in_f32, false),
        ];
        for (a, refines) in cases {
            let b = a.dot(&Array2::from_shape_fn((a.nrows(), 3), |(i, j)| (i * j) as f64));
            let [on_device, sides] =
                [&a, &b].map(|it| Matrix::from_ndarray(context(), it).unwrap());
            let refined = context().solve_refined(&on_device, &sides, Precision::Tf32).unwrap();
            assert_eq!(refined.iterations.is_some_and(|count| count > 0), refines);
            let x = refined.solution.to_ndarray().unwrap();
            let largest = |m: &Array2<f64>| m.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
            let bound = 8.0 * f64::EPSILON * a.nrows() as f64 * largest(&a) * largest(&x);
            assert!(x.iter().all(|it| it.is_finite()) && largest(&(a.dot(&x) - &b)) <= bound);
            assert_eq!((on_device.to_ndarray().unwrap(), sides.to_ndarray().unwrap()), (a, b));
        }
        let a =
            Batch::from_slice(context(), [2, 1, 1], &[Complex64::new(3.0, 0.1), Complex64::ZERO])
                .unwrap();
        let b = Matrix::from_slice(context(), [2, 1], &[Complex64::ONE; 2]).unwrap();
        let outcome = context().solve_refined(&a, &b, Precision::Ieee);
        assert!(matches!(outcome, Err(Error::Singular { matrix: 1, .. })), "{outcome:?}");
        let refined = context().solve_refined(
            a.view().matrix(0).unwrap(),
            b.view().row(0).unwrap(),
            Precision::Ieee,
        );
        assert!(
            (refined.unwrap().solution.to_vec().unwrap()[0] * Complex64::new(3.0, 0.1) - 1.0)
                .norm()
                < 1e-15
        );
    });
}

#[test]
fn a_lowered_precision_is_not_inherited() {
    let lowered = Context::builder().precision(Precision::Tf32).build().unwrap();
    let mut rng = Rng::with_seed(3);
    let a = Array2::from_shape_simple_fn((600, 600), || rng.f32() - 0.5);
    assert!(a.inv_cl_on(&lowered).unwrap() == a.inv_cl().unwrap());
}

#[test]
fn misuse_is_refused_by_name() {
    let (square, wide) = (Array2::<f32>::eye(2), Array2::<f32>::ones((2, 3)));
    refused(wide.inv_cl(), "a", "2x3, not square");
    refused(wide.cholesky_cl(Triangle::Lower), "a", "not square");
    refused(square.solve_cl(&Array1::ones(3)), "b", "[3], but a has 2 rows");
    refused(Array3::<f32>::ones((4, 2, 2)).solve_cl(&Array2::ones((3, 2))), "b", "4 matrices");
    refused(Array3::<f32>::ones((4, 2, 2)).solve_cl(&Array1::ones(2)), "b", "axes");
    refused(Array1::<f32>::ones(2).into_dyn().det_cl(), "a", "axes");
    refused(wide.factorize_qr_cl().unwrap().solve(&Array1::ones(2)), "a", "least_squares");

    let upload = |a: &Array2<f32>| Matrix::from_ndarray(context(), a).unwrap();
    refused(context().lu(Vector::<f32>::zeros(context(), [2]).unwrap()), "a", "matrix");
    refused(Context::new().unwrap().lu(upload(&square)), "a", "another context");
    refused(Lu::from_parts(upload(&square), &[1, 3]), "pivots", "3 is not a row");
    refused(Lu::from_parts(upload(&square), &[1]), "pivots", "need 2");
    refused(Qr::from_parts(upload(&square), &[]), "tau", "need 2");
    let (qr, mut c) = (context().qr(upload(&wide)).unwrap(), upload(&wide));
    refused(qr.apply_q(Side::Right, &mut c), "c", "2 columns");
    refused(qr.q_columns(3), "columns", "has 2");
    refused(qr.solve(&mut c), "a", "not square");
    let (identity, square) = (upload(&square), c.view_mut().block(.., ..2).unwrap());
    let unit = square.triangular(Triangle::Lower).unwrap().unit_diagonal();
    refused(context().gemmt(2.0, &identity, &identity, 0.0, unit), "c", "unit diagonal");
    assert_eq!(c.to_ndarray().unwrap(), wide);
}
