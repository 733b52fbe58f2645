//! Eigenvalues and the SVD from ndarray, on inputs that other libraries got wrong, and their misuse.

use kilnblas::{Complex32, Context, Error, LinalgCl, Matrix, Triangle};
use ndarray::{Array1, Array2, Array3, ArrayRef, Dimension, array, s};

#[track_caller]
fn assert_near<D: Dimension>(found: &ArrayRef<f32, D>, right: &ArrayRef<f32, D>, tolerance: f32) {
    assert_eq!(found.shape(), right.shape());
    assert!(
        found.iter().zip(right).all(|(x, y)| (x - y).abs() <= tolerance),
        "{found:?}, not {right:?}"
    );
}

#[test]
fn a_hermitian_matrix_from_either_triangle() {
    let (two, i) = (Complex32::from(2.0), Complex32::I);
    for triangle in [Triangle::Lower, Triangle::Upper] {
        let a = array![[two, -3.0 * i], [3.0 * i, two]];
        let (values, vectors) = a.eigh_cl(triangle).unwrap();
        assert_near(&values, &array![-1.0, 5.0], 1e-5);
        assert!(
            (a.dot(&vectors) - vectors * values.mapv(Complex32::from))
                .iter()
                .all(|it| it.norm() < 1e-5)
        );
    }
}

#[test]
fn a_descending_diagonal_comes_out_ascending_with_its_vectors() {
    for n in [32, 33, 34, 65] {
        let ascending = Array1::from_iter((1..=n).map(|it| it as f32));
        let a = Array2::from_diag(&ascending.slice(s![..;-1]));
        let (values, vectors) = a.eigh_cl(Triangle::Lower).unwrap();
        assert_eq!(values, ascending);
        assert_eq!(vectors.abs(), Array2::<f32>::eye(n).slice(s![..;-1, ..]));
        let (largest, vectors) = a.eigh_range_cl(Triangle::Upper, n - 2..n).unwrap();
        assert_eq!((largest.view(), vectors.abs()[[0, 1]]), (ascending.slice(s![-2..]), 1.0));
    }
}

#[test]
fn a_large_matrix_of_rank_one() {
    let (values, vectors) = Array2::<f32>::ones((512, 512)).eigh_cl(Triangle::Lower).unwrap();
    assert_near(
        &values,
        &Array1::from_shape_fn(512, |at| if at == 511 { 512.0 } else { 0.0 }),
        1e-2,
    );
    assert_near(&vectors.t().dot(&vectors), &Array2::eye(512), 1e-4);
}

#[test]
fn singular_values_of_ones_and_at_extreme_scales() {
    let (u, values, vh) = Array2::<f32>::ones((3, 5)).svd_full_cl().unwrap();
    assert_near(&values, &array![15_f32.sqrt(), 0.0, 0.0], 2e-6);
    assert_near(&u.dot(&u.t()), &Array2::eye(3), 2e-6);
    assert_near(&vh.dot(&vh.t()), &Array2::eye(5), 2e-6);
    for (exponent, order) in [80, -80, 124, -124].into_iter().flat_map(|it| [(it, 2), (it, 40)]) {
        let (scale, mut a) = (2_f32.powi(exponent), Array2::zeros((order, order)));
        a.slice_mut(s![..2, -2..]).assign(&(scale * array![[3.0, 0.0], [4.0, 5.0]]));
        let values = a.singular_values_cl().unwrap().mapv(|it| it / scale);
        assert_near(&values.slice(s![..2]), &array![45_f32.sqrt(), 5_f32.sqrt()], 1e-5);
    }
}

#[test]
fn each_member_of_a_batch_is_fitted_at_its_own_rank() {
    let tiny = 2_f32.powi(-40);
    let a = array![[[1.0, 0.0], [0.0, tiny], [0.0, 0.0]], [[1.0, 2.0], [2.0, 4.0], [3.0, 6.0]]];
    let b = array![[3.0, tiny, 2.0], [5.0, 10.0, 15.0]];
    let fit = a.least_squares_cl(&b).unwrap();
    assert_near(&fit.solution, &array![[3.0, 1.0], [1.0, 2.0]], 1e-5);
    assert_near(&fit.residuals, &array![4.0, 0.0], 1e-5);
    assert_eq!(fit.rank, array![2, 1]);
    assert_eq!(a.least_squares_svd_cl(&b, 1e-3).unwrap().rank, array![1, 1]);
    assert_near(
        &a.pinv_cl().unwrap().slice(s![1, .., ..]),
        &(&a.slice(s![1, .., ..]).t() / 70.0),
        1e-6,
    );
}

#[test]
fn empty_shapes() {
    let (values, vectors) = Array2::<f32>::zeros((0, 0)).eigh_cl(Triangle::Lower).unwrap();
    assert_eq!((values.dim(), vectors.dim()), (0, (0, 0)));
    assert_eq!(Array3::<f32>::zeros((0, 50, 40)).singular_values_cl().unwrap().dim(), (0, 40));
    let none = Array2::<f32>::zeros((0, 2));
    assert_eq!(none.svd_full_cl().unwrap().2, Array2::<f32>::eye(2));
    assert_eq!(none.pinv_cl().unwrap().dim(), (2, 0));
    assert_eq!(
        none.least_squares_svd_cl(&Array1::zeros(0), 0.0).unwrap().solution,
        array![0.0, 0.0]
    );
    assert_eq!(
        Array2::<f32>::eye(40).eigh_range_cl(Triangle::Lower, 7..7).unwrap().1.dim(),
        (40, 0)
    );
}

#[test]
fn misuse_names_its_cause() {
    let (wide, context) = (Array2::<f32>::ones((2, 3)), Context::shared().unwrap());
    let one = Matrix::<f32>::zeros(context, [1, 1]).unwrap();
    let huge = one.view().broadcast([500_000; 2]).unwrap();
    for (error, words) in [
        (wide.eigh_cl(Triangle::Lower).err(), "2x3, not square"),
        (Array2::<f32>::eye(2).eigh_range_cl(Triangle::Lower, 1..3).err(), "within 0..2"),
        (context.pinv(&one, Some(f64::NAN)).err(), "`cutoff`"),
        (context.svd(one.view().row(0).unwrap()).err(), "a matrix or a batch"),
        (context.singular_values(huge).err(), "too large"),
        ((wide / 0.0).svd_cl().err(), "NaN or infinite"),
    ] {
        let message = error.as_ref().map(Error::to_string).expect(words);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn singular_values_that_are_exactly_zero_stay_so() {
    for (order, rank) in [(40, 20), (70, 3), (130, 64)] {
        let diagonal = Array1::from_shape_fn(order, |at| f32::from(at < rank));
        let fit =
            Array2::from_diag(&diagonal).least_squares_svd_cl(&Array1::ones(order), 1e-9).unwrap();
        assert_eq!(fit.rank, rank);
        assert_near(&fit.solution, &diagonal, 1e-5);
    }
}

#[test]
fn a_fit_survives_singular_values_or_reciprocals_out_of_range() {
    for order in [8, 100] {
        let (a, b) = (Array2::from_elem((order, order), 1e38), Array1::from_elem(order, 1e38));
        let fit = a.least_squares_svd_cl(&b, 1e-4).unwrap();
        assert_near(&fit.solution, &Array1::from_elem(order, 1.0 / order as f32), 1e-6);
    }
    let a = 2_f32.powi(-120) * array![[1.0, 1.0], [1.0, 1.0 + 1.0 / 1024.0]];
    let fit = a.least_squares_svd_cl(&a.dot(&array![1.0, 1.0]), 1e-6).unwrap();
    assert_near(&fit.solution, &array![1.0, 1.0], 1e-2);
    let inverse = (2_f32.powi(100) * array![[2.0, 0.0], [0.0, -4.0]]).pinv_cl().unwrap();
    assert_near(&(inverse * 2_f32.powi(100)), &array![[0.5, 0.0], [0.0, -0.25]], 1e-6);
}

#[test]
fn after_warming_no_decomposition_or_solve_compiles() -> kilnblas::Result<()> {
    let (ctx, rng) = (Context::new()?, &mut fastrand::Rng::with_seed(3));
    ctx.warm(&["spectra"], &[kilnblas::ElementType::F32], |_| ())?;
    let programs = ctx.cache().stats().entries;
    for shape in [(5, 5), (40, 40), (150, 150), (200, 50), (20, 90)] {
        let a = Matrix::from_ndarray(&ctx, &Array2::from_shape_simple_fn(shape, || rng.f32()))?;
        let short = shape.0.min(shape.1);
        ctx.eigh(a.block(..short, ..short)?, Triangle::Upper)?;
        ctx.svd_full(&a)?;
        ctx.pinv(&a, None)?;
        ctx.least_squares_svd(&a, a.column(0)?, None)?;
        ctx.least_squares(a.try_clone()?, &a)?;
        ctx.lu(a.try_clone()?.view_mut().block(..short, ..short)?)?.inverse()?;
    }
    assert_eq!(ctx.cache().stats().entries, programs);
    Ok(())
}
