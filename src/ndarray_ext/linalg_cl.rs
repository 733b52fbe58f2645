//! Solvers as methods of ndarray's arrays.

use std::ops::Range;

use ndarray::{Array, ArrayRef, Dimension};

use super::factorized::{Factorized, MatrixDimension, Sides, SignAndLog, download};
use super::sealed::AsArray;
use super::{last_axes, least_squares, matrices};
use crate::array::Batch;
use crate::context::Context;
use crate::element::{BlasElement, Element};
use crate::error::{Error, Result};
use crate::kernels::solvers::Method;
use crate::ops::solvers::{LeastSquares, OnDevice};
use crate::problem::Triangle;

type Fit<T, D, E> = LeastSquares<
    Array<T, E>,
    <D as MatrixDimension>::Each<usize>,
    Array<<T as Element>::Real, <E as Dimension>::Smaller>,
>;

/// A row of real numbers for each matrix.
type Values<T, D> = Array<<T as Element>::Real, <D as Dimension>::Smaller>;
type Svd<T, D> = (Array<T, D>, Values<T, D>, Array<T, D>);

/// Defines a method, and its form that takes a context.
macro_rules! with_and_without_context {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident, $on:ident $(<$other:ident>)? ($context:ident, $a:ident $(, $argument:ident: $type:ty)*) -> $result:ty $body:block
    )*) => {$(
        $(#[$attribute])*
        fn $name$(<$other: Dimension>)?(&self $(, $argument: $type)*) -> Result<$result> {
            self.$on(Context::shared()? $(, $argument)*)
        }

        #[doc = concat!("[`", stringify!($name), "`](Self::", stringify!($name), ") on a context of your own.")]
        fn $on$(<$other: Dimension>)?(&self, $context: &Context $(, $argument: $type)*) -> Result<$result> {
            let $a = self.as_array();
            $body
        }
    )*};
}

/// Linear systems, least squares, inverses, determinants, eigenvalues and the SVD of ndarray's arrays,
/// computed on an OpenCL device.
///
/// Every array and view has these methods, whatever its storage and strides, and none changes it.
/// A matrix has two axes, and a batch of them three. The names follow ndarray-linalg.
///
/// The methods that end in `_on` take a context, and the others use [`Context::shared`].
///
/// ```
/// use kilnblas::LinalgCl;
/// use ndarray::array;
///
/// let a = array![[0.0_f32, 2.0], [4.0, 1.0]];
/// assert_eq!(a.solve_cl(&array![4.0, 6.0])?, array![1.0, 2.0]);
/// assert_eq!(a.det_cl()?, -8.0);
///
/// // A line through three points.
/// let powers = array![[1.0_f32, 0.0], [1.0, 1.0], [1.0, 2.0]];
/// let fit = powers.least_squares_cl(&array![1.0, 3.0, 5.0])?;
/// assert!((fit.solution[1] - 2.0).abs() < 1e-5);
/// # Ok::<(), kilnblas::Error>(())
/// ```
pub trait LinalgCl<T: BlasElement, D: MatrixDimension>: AsArray<T, D> {
    with_and_without_context! {
        /// X with `A X = B`, for a square A, by LU. A zero pivot is [`Error::Singular`].
        ///
        /// With one axis fewer than A, `b` is a vector, or for a batch has one in each row. A
        /// single A serves every matrix of a batch `b`. X has B's shape.
        fn solve_cl, solve_cl_on<E>(context, a, b: &ArrayRef<T, E>) -> Array<T, E> {
            Sides::new(a.ndim(), square_sizes(a)?, b)?;
            lu(context, a)?.solve(b)
        }

        /// X with `A X = B`, where A is this array's `triangle`. A zero on its diagonal is
        /// [`Error::Singular`].
        fn solve_triangular_cl, solve_triangular_cl_on<E>(context, a, triangle: Triangle, b: &ArrayRef<T, E>) -> Array<T, E> {
            let sides = Sides::new(a.ndim(), square_sizes(a)?, b)?;
            let (a, mut x) = (upload(context, a)?, sides.upload(context)?);
            context.solve_triangular(a.view().triangular_batched(triangle)?, &mut x)?;
            sides.download(x.view())
        }

        /// Of the X that minimise `‖A X - B‖`, the one of least norm. That is by
        /// [`Context::least_squares`], or without full rank by [`Context::least_squares_svd`].
        fn least_squares_cl, least_squares_cl_on<E>(context, a, b: &ArrayRef<T, E>) -> Fit<T, D, E> {
            let sides = Sides::new(a.ndim(), matrices("a", a.view())?.dim().into(), b)?;
            let b = sides.upload(context)?;
            fit_on_host(a, &sides, least_squares::of_any_rank(context, matrices("a", a.view())?, b.view())?)
        }

        /// The same by the SVD, where singular values up to `cutoff` times the largest count as zero.
        fn least_squares_svd_cl, least_squares_svd_cl_on<E>(context, a, b: &ArrayRef<T, E>, cutoff: f64) -> Fit<T, D, E> {
            let sides = Sides::new(a.ndim(), matrices("a", a.view())?.dim().into(), b)?;
            let (on_device, b) = (upload(context, a)?, sides.upload(context)?);
            fit_on_host(a, &sides, context.least_squares_svd(&on_device, &b, Some(cutoff))?.0)
        }

        /// The pseudo-inverse, as in [`Context::pinv`] with no cutoff.
        fn pinv_cl, pinv_cl_on(context, a) -> Array<T, D> {
            download(&context.pinv(&upload(context, a)?, None)?, a.ndim())
        }

        /// The eigenvalues in ascending order, and the eigenvectors as columns, of the symmetric or
        /// Hermitian matrix that has this array's `triangle`.
        fn eigh_cl, eigh_cl_on(context, a, triangle: Triangle) -> (Values<T, D>, Array<T, D>) {
            a.eigh_range_cl_on(context, triangle, 0..square_sizes(a)?[1])
        }

        /// Those at some `places` of that order, counted from 0. The largest k of n are `n - k..n`.
        fn eigh_range_cl, eigh_range_cl_on(context, a, triangle: Triangle, places: Range<usize>) -> (Values<T, D>, Array<T, D>) {
            let (values, vectors) = context.eigh_range(&upload(context, a)?, triangle, places.clone())?;
            Ok((for_each_matrix(a, values, places.len())?, download(&vectors, a.ndim())?))
        }

        /// The eigenvalues alone.
        fn eigvalsh_cl, eigvalsh_cl_on(context, a, triangle: Triangle) -> Values<T, D> {
            let [_, order, _] = square_sizes(a)?;
            for_each_matrix(a, context.eigvalsh(&upload(context, a)?, triangle)?, order)
        }

        /// `(U, values, Vᴴ)` with `A = U diag(values) Vᴴ`, which meet along A's shorter side. The
        /// values descend.
        fn svd_cl, svd_cl_on(context, a) -> Svd<T, D> {
            svd_on_host(a, context.svd(&upload(context, a)?)?)
        }

        /// The same with a square U and a square `Vᴴ`.
        fn svd_full_cl, svd_full_cl_on(context, a) -> Svd<T, D> {
            svd_on_host(a, context.svd_full(&upload(context, a)?)?)
        }

        /// The singular values alone.
        fn singular_values_cl, singular_values_cl_on(context, a) -> Values<T, D> {
            let on_device = upload(context, a)?;
            let [_, rows, columns] = on_device.shape();
            for_each_matrix(a, context.singular_values(&on_device)?, rows.min(columns))
        }

        /// `A⁻¹`. A zero pivot is [`Error::Singular`].
        fn inv_cl, inv_cl_on(context, a) -> Array<T, D> {
            lu(context, a)?.inv()
        }

        /// The determinant, which is 0 if a pivot is.
        fn det_cl, det_cl_on(context, a) -> D::Each<T> {
            lu(context, a)?.det()
        }

        /// The determinant's sign, or complex phase, and the natural logarithm of its size. A zero
        /// determinant gives `(0, -inf)`.
        fn sln_det_cl, sln_det_cl_on(context, a) -> SignAndLog<T, D> {
            lu(context, a)?.sln_det()
        }

        /// L with `A = L Lᴴ`, or U with `A = Uᴴ U`, from that `triangle` of A. The other triangle is
        /// zero. A pivot that is not positive is [`Error::NotPositiveDefinite`].
        fn cholesky_cl, cholesky_cl_on(context, a, triangle: Triangle) -> Array<T, D> {
            let cholesky = a.factorizec_cl_on(context, triangle)?;
            download(&cholesky.factors.part(triangle, false)?, a.ndim())
        }

        /// The thin `(Q, R)`, which meet along A's shorter side.
        fn qr_cl, qr_cl_on(context, a) -> (Array<T, D>, Array<T, D>) {
            let qr = a.factorize_qr_cl_on(context)?;
            let q = download(&qr.factors.thin_q()?, a.ndim())?;
            Ok((q, download(&qr.factors.part(Triangle::Upper, false)?, a.ndim())?))
        }

        /// The LU of a square A, to keep. A zero pivot is [`Error::Singular`].
        fn factorize_cl, factorize_cl_on(context, a) -> Factorized<T, D> {
            lu(context, a)?.checked()
        }

        /// Cholesky's factor, to keep, from that `triangle` of A.
        fn factorizec_cl, factorizec_cl_on(context, a, triangle: Triangle) -> Factorized<T, D> {
            square_sizes(a)?;
            Factorized::new(context, Method::Cholesky, a, triangle)?.checked()
        }

        /// The QR, to keep.
        fn factorize_qr_cl, factorize_qr_cl_on(context, a) -> Factorized<T, D> {
            Factorized::new(context, Method::Qr, a, Triangle::Lower)
        }
    }
}

impl<T: BlasElement, D: MatrixDimension> LinalgCl<T, D> for ArrayRef<T, D> {}

fn upload<T: BlasElement, D: Dimension>(context: &Context, a: &ArrayRef<T, D>) -> Result<Batch<T>> {
    Batch::from_ndarray(context, &matrices("a", a.view())?)
}

fn fit_on_host<T: BlasElement, D: MatrixDimension, E: Dimension>(
    a: &ArrayRef<T, D>,
    sides: &Sides<'_, T>,
    fit: OnDevice<T, 3>,
) -> Result<Fit<T, D, E>> {
    Ok(LeastSquares {
        solution: sides.download(fit.solution.view())?,
        rank: D::each(fit.rank, a.ndim()),
        residuals: sides.each(fit.residuals)?,
    })
}

fn svd_on_host<T: BlasElement, D: Dimension>(
    a: &ArrayRef<T, D>,
    (u, values, vh): (Batch<T>, Vec<T::Real>, Batch<T>),
) -> Result<Svd<T, D>> {
    let values = for_each_matrix(a, values, u.shape()[1].min(vh.shape()[2]))?;
    Ok((download(&u, a.ndim())?, values, download(&vh, a.ndim())?))
}

fn for_each_matrix<T: BlasElement, D: Dimension>(
    a: &ArrayRef<T, D>,
    values: Vec<T::Real>,
    each: usize,
) -> Result<Values<T, D>> {
    Array::from_shape_vec(last_axes::<D::Smaller>(&[a.shape()[0], each], a.ndim() - 1), values)
        .map_err(|error| Error::invalid("a", error.to_string()))
}

fn lu<T: BlasElement, D: MatrixDimension>(
    context: &Context,
    a: &ArrayRef<T, D>,
) -> Result<Factorized<T, D>> {
    square_sizes(a)?;
    Factorized::new(context, Method::Lu, a, Triangle::Lower)
}

fn square_sizes<T, D: Dimension>(a: &ArrayRef<T, D>) -> Result<[usize; 3]> {
    match matrices("a", a.view())?.dim() {
        (count, rows, columns) if rows == columns => Ok([count, rows, columns]),
        (_, rows, columns) => {
            Err(Error::invalid("a", format!("it is {rows}x{columns}, not square")))
        }
    }
}
