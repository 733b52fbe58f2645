//! Eigenvalues and the SVD, on matrices that are built around known values.

use fastrand::Rng;
use ndarray::{Array1, s};
use num_complex::Complex64;

use super::operands::{Placed, Wide, adjoint, epsilon, matrices, norm, random, rounded};
use super::{for_each_type, is_refused, is_simulated};
use crate::context::Context;
use crate::element::sealed::Widen;
use crate::element::{BlasElement, ElementType};
use crate::error::Error;
use crate::kernels::mail::Waiting;
use crate::kernels::solvers::Blocking;
use crate::problem::Triangle;

/// Even, graded, clustered, repeated, of rank one, and zero.
const SPECTRA: usize = 6;

fn spectrum<T: BlasElement>(kind: usize, count: usize, is_signed: bool) -> Vec<f64> {
    let value = |index: usize| {
        let fraction = index as f64 / count as f64;
        let size = [
            1.0 - fraction,
            epsilon::<T>().powf(2.0 * fraction),
            1.0 - (index / 7) as f64 / count as f64 - 3.0 * epsilon::<T>() * (index % 7) as f64,
            [1.0, 0.5, 0.0][3 * index / count],
            f64::from(index == 0),
            0.0,
        ][kind % SPECTRA];
        if is_signed && index % 3 == 1 { -size } else { size }
    };
    let mut values = Vec::from_iter((0..count).map(value));
    values.sort_by(|a, b| if is_signed { a.total_cmp(b) } else { b.total_cmp(a) });
    values
}

/// The first columns of a product of random reflectors.
fn orthonormal<T: BlasElement>(rng: &mut Rng, rows: usize, columns: usize) -> Wide {
    let mut q =
        Wide::from_shape_fn((rows, columns), |(row, column)| f64::from(row == column).into());
    for v in random::<T>(rng, [columns.min(12), rows, 1]) {
        q = &q - v.dot(&adjoint(&v).dot(&q)) * 2.0 / adjoint(&v).dot(&v)[[0, 0]];
    }
    q
}

fn scaled(vectors: &Wide, values: &[f64]) -> Wide {
    &vectors.slice(s![.., ..values.len()]) * &Array1::from_iter(values.iter().map(Complex64::from))
}

fn widened<R: BlasElement>(values: &[R]) -> Vec<f64> {
    values.iter().map(|value| value.widen().re).collect()
}

/// Powers of two near both ends of the range, and 1.
fn scale<T: BlasElement>(index: usize) -> f64 {
    let far = if T::TYPE.real() == ElementType::F64 { 960 } else { 90 };
    2_f64.powi([0, far, 0, -far, 0][index % 5])
}

#[track_caller]
fn assert_small<T: BlasElement>(what: &str, error: f64, order: usize) {
    let bound = (20.0 + 2.0 * order as f64) * epsilon::<T>();
    assert!(error <= bound, "{what} at order {order} is {error:e}, over {bound:e}");
}

#[track_caller]
fn assert_values<T: BlasElement>(found: &[f64], right: &[f64], scale: f64, order: usize) {
    assert_eq!(found.len(), right.len());
    for (found, right) in found.iter().zip(right) {
        assert_small::<T>("a value's error", (found / scale - right).abs(), order / 2);
    }
}

#[track_caller]
fn assert_orthonormal<T: BlasElement>(q: &Wide) {
    let error = adjoint(q).dot(q) - Wide::eye(q.ncols());
    assert_small::<T>("the loss of orthogonality", norm(error.view()), q.nrows());
}

fn eigenpairs<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let orders: &[usize] = if is_simulated() {
        &[1, 3, 6, 13]
    } else {
        &[1, 2, 3, 5, 9, 16, 31, 32, 33, 34, 65, 66, 130]
    };
    eigenpairs_at::<T>(context, rng, orders);
}

fn eigenpairs_at<T: BlasElement>(context: &Context, rng: &mut Rng, orders: &[usize]) {
    for (turn, &order) in orders.iter().enumerate() {
        let kinds = turn..turn + if is_simulated() { 2 } else { SPECTRA };
        let spectra = Vec::from_iter(kinds.map(|kind| spectrum::<T>(kind, order, true)));
        let whole = Vec::from_iter(spectra.iter().map(|values| {
            let q = orthonormal::<T>(rng, order, order);
            rounded::<T>(scaled(&q, values).dot(&adjoint(&q)))
        }));
        let triangle = [Triangle::Lower, Triangle::Upper][turn % 2];
        let stored = Vec::from_iter(whole.iter().enumerate().map(|(index, a)| {
            Wide::from_shape_fn(a.dim(), |(row, column)| match row == column {
                true => Complex64::new(a[[row, row]].re * scale::<T>(index), 7.0),
                false if (row > column) == (triangle == Triangle::Lower) => {
                    a[[row, column]] * scale::<T>(index)
                }
                false => f64::NAN.into(),
            })
        }));
        let a = Placed::<T>::new(context, rng, &stored);
        let only_values = widened(&context.eigvalsh(a.view(), triangle).unwrap());
        for places in [0..order, order / 2..order - order / 4] {
            let (values, vectors) = context.eigh_range(a.view(), triangle, places.clone()).unwrap();
            let values = widened(&values);
            for (index, q) in matrices(vectors.view()).iter().enumerate() {
                let (right, scale) = (&spectra[index], scale::<T>(index));
                assert_values::<T>(&only_values[index * order..][..order], right, scale, order);
                assert_values::<T>(
                    &values[index * places.len()..][..places.len()],
                    &right[places.clone()],
                    scale,
                    order,
                );
                assert_orthonormal::<T>(q);
                let residual = whole[index].dot(q) - scaled(q, &right[places.clone()]);
                assert_small::<T>("the residual", norm(residual.view()), order);
            }
        }
    }
}
for_each_type!(eigh, eigenpairs);

/// No work-group of this kernel waits for another, so any device can run it.
#[test]
fn small_matrices_in_registers_do_not_depend_on_their_neighbours() {
    let waiting = Some(Waiting { most_groups: 1, looks_at_roll_call: 0 });
    let blocking = Blocking { leaf: None, work_items: None, is_serial: Some(false), waiting };
    let (context, mut rng) = (Context::new().unwrap().with_blocking(blocking), Rng::with_seed(1));
    eigenpairs_at::<f32>(&context, &mut rng, &[9, 16]);
    eigenpairs_at::<crate::Complex32>(&context, &mut rng, &[15]);
    if !is_refused(ElementType::F64) {
        eigenpairs_at::<f64>(&context, &mut rng, &[16]);
    }

    // One with repeated values is done long before a random one.
    let mut batch = random::<f32>(&mut rng, [2, 16, 16]);
    batch[0] = Wide::eye(16);
    batch[0][[5, 2]] = Complex64::ONE;
    let first_vectors = |batch: &[Wide]| {
        let a = Placed::<f32>::new(&context, &mut Rng::with_seed(2), batch);
        matrices(context.eigh(a.view(), Triangle::Lower).unwrap().1.view()).remove(0)
    };
    assert_eq!(first_vectors(&batch), first_vectors(&batch[..1]));
}

/// Matrices with these singular values.
fn with_values<T: BlasElement>(
    rng: &mut Rng,
    [rows, columns]: [usize; 2],
    spectra: &[Vec<f64>],
) -> Vec<Wide> {
    let matrix = |values: &Vec<f64>| {
        let [u, v] = [rows, columns].map(|length| orthonormal::<T>(rng, length, values.len()));
        rounded::<T>(scaled(&u, values).dot(&adjoint(&v)))
    };
    spectra.iter().map(matrix).collect()
}

fn shapes() -> Vec<[usize; 2]> {
    let mut shapes = vec![[1, 1], [3, 2], [2, 5], [10, 10], [9, 11]];
    if !is_simulated() {
        shapes.extend([[31, 32], [33, 33], [40, 1], [7, 90], [66, 65], [36, 100], [99, 120]]);
    }
    shapes
}

fn singular_triples<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for (turn, shape @ [rows, columns]) in shapes().into_iter().enumerate() {
        let (short, long) = (rows.min(columns), rows.max(columns));
        let kinds = turn..turn + if is_simulated() { 2 } else { SPECTRA };
        let spectra = Vec::from_iter(kinds.map(|kind| spectrum::<T>(kind, short, false)));
        let whole = with_values::<T>(rng, shape, &spectra);
        let stored =
            Vec::from_iter(whole.iter().enumerate().map(|(index, a)| a * scale::<T>(index)));
        let a = Placed::<T>::new(context, rng, &stored);
        let only_values = widened(&context.singular_values(a.view()).unwrap());
        for (counts, result) in
            [([short; 2], context.svd(a.view())), (shape, context.svd_full(a.view()))]
        {
            let (u, values, vh) = result.unwrap();
            assert_eq!([u.shape()[2], vh.shape()[1]], counts);
            for (index, (u, vh)) in matrices(u.view()).iter().zip(matrices(vh.view())).enumerate() {
                for values in [&widened(&values), &only_values] {
                    let values = &values[index * short..][..short];
                    assert!(values.is_sorted_by(|a, b| a >= b) && values[short - 1] >= 0.0);
                    assert_values::<T>(values, &spectra[index], scale::<T>(index), long);
                }
                assert_orthonormal::<T>(u);
                assert_orthonormal::<T>(&adjoint(&vh));
                let residual =
                    scaled(u, &spectra[index]).dot(&vh.slice(s![..short, ..])) - &whole[index];
                assert_small::<T>("the residual", norm(residual.view()), long);
            }
        }
    }
}
for_each_type!(svd, singular_triples);

fn any_rank<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for shape @ [rows, columns] in [[3, 3], [12, 9], [6, 40]] {
        let short = rows.min(columns);
        let whole =
            with_values::<T>(rng, shape, &[3, 4, 5].map(|kind| spectrum::<T>(kind, short, false)));
        let (a, b) = (Placed::<T>::new(context, rng, &whole), random::<T>(rng, [3, rows, 2]));
        let inverses = matrices(context.pinv(a.view(), None).unwrap().view());
        let (fit, _) = context
            .least_squares_svd(a.view(), Placed::<T>::new(context, rng, &b).view(), None)
            .unwrap();
        assert_eq!(fit.rank, [2 * short / 3, 1, 0]);
        for (index, (x, solution)) in inverses.iter().zip(matrices(fit.solution.view())).enumerate()
        {
            let (a, b) = (&whole[index], &b[index]);
            let (ax, xa) = (a.dot(x), x.dot(a));
            // Penrose's four conditions, and the solution that they imply.
            for error in [
                ax.dot(a) - a,
                xa.dot(x) - x,
                adjoint(&ax) - &ax,
                adjoint(&xa) - &xa,
                x.dot(b) - solution,
            ] {
                assert_small::<T>("a condition's error", norm(error.view()), 2 * (rows + columns));
            }
            let squares: f64 = (ax.dot(b) - b).column(1).iter().map(Complex64::norm_sqr).sum();
            assert_small::<T>(
                "a residual's error",
                (fit.residuals[2 * index + 1].widen().re - squares).abs(),
                2 * rows,
            );
        }
        let (fit, _) = context
            .least_squares_svd(a.view(), Placed::<T>::new(context, rng, &b).view(), Some(0.6))
            .unwrap();
        assert_eq!(fit.rank, [short / 3, 1, 0]);
    }
}
for_each_type!(pseudo_inverse, any_rank);

fn nan_and_infinity<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for (order, value) in
        [(2, f64::NAN), (3, f64::INFINITY), (35, f64::NAN), (35, f64::NEG_INFINITY)]
    {
        let mut whole = random::<T>(rng, [3, order, order]);
        whole[1][[order - 1, 1]] = value.into();
        let a = Placed::<T>::new(context, rng, &whole);
        let tall = a.view().slice(2, ..2).unwrap();
        for error in [
            context.eigh(a.view(), Triangle::Lower).err(),
            context.svd(a.view()).err(),
            context.pinv(tall, None).err(),
        ] {
            assert!(matches!(error, Some(Error::NotFinite { matrix: 1 })), "{error:?}");
        }
    }
}
for_each_type!(not_finite, nan_and_infinity);
