//! Factors that stay on the device, for arrays that stay on the host.

use std::marker::PhantomData;

use ndarray::{Array, Array1, ArrayD, ArrayRef, ArrayView3, Dimension, Ix2, Ix3, IxDyn};

use super::{last_axes, matrices, with_three_axes};
use crate::array::{Batch, View};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::host;
use crate::kernels::solvers::{Form, Method};
use crate::ops::solvers::Factored;
use crate::problem::{Precision, Triangle};

mod sealed {
    pub trait Sealed {}
}

/// The dimension of a matrix or of a batch: `Ix2`, `Ix3` or `IxDyn`.
pub trait MatrixDimension: Dimension + sealed::Sealed {
    /// One value for each matrix: the value itself for `Ix2`, and otherwise an array of them.
    type Each<V>;

    #[doc(hidden)]
    fn each<V>(values: Vec<V>, axes: usize) -> Self::Each<V>;
}

impl sealed::Sealed for Ix2 {}
impl sealed::Sealed for Ix3 {}
impl sealed::Sealed for IxDyn {}

impl MatrixDimension for Ix2 {
    type Each<V> = V;

    fn each<V>(mut values: Vec<V>, _: usize) -> V {
        values.swap_remove(0)
    }
}

impl MatrixDimension for Ix3 {
    type Each<V> = Array1<V>;

    fn each<V>(values: Vec<V>, _: usize) -> Array1<V> {
        values.into()
    }
}

impl MatrixDimension for IxDyn {
    type Each<V> = ArrayD<V>;

    fn each<V>(values: Vec<V>, axes: usize) -> ArrayD<V> {
        let values = Array1::from(values).into_dyn();
        if axes == 2 { values.remove_axis(ndarray::Axis(0)) } else { values }
    }
}

/// The signs of determinants, and the logarithms of their sizes.
pub(super) type SignAndLog<T, D> = (
    <D as MatrixDimension>::Each<T>,
    <D as MatrixDimension>::Each<<T as crate::element::Element>::Real>,
);

/// The factors of a host matrix or batch, kept on the device for many solves.
///
/// Made by the `factorize` methods of [`LinalgCl`](crate::LinalgCl).
///
/// ```
/// use kilnblas::LinalgCl;
/// use ndarray::array;
///
/// let factors = array![[0.0_f32, 2.0], [4.0, 1.0]].factorize_cl()?;
/// assert_eq!(factors.solve(&array![4.0, 6.0])?, array![1.0, 2.0]);
/// assert_eq!(factors.solve_t(&array![8.0, 4.0])?, array![1.0, 2.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Debug)]
pub struct Factorized<T, D = Ix2> {
    pub(super) factors: Factored<'static, T, 3>,
    /// The axes of the host's array.
    axes: usize,
    dimension: PhantomData<D>,
}

impl<T: BlasElement, D: MatrixDimension> Factorized<T, D> {
    /// Queues the factorization. Solving and inverting will wait for its status.
    pub(super) fn new(
        context: &Context,
        method: Method,
        a: &ArrayRef<T, D>,
        triangle: Triangle,
    ) -> Result<Self> {
        let copy = Batch::from_ndarray(context, &matrices("a", a.view())?)?;
        let mut factors = Factored::new(context, method, copy.into(), triangle, Precision::Ieee)?;
        factors.checks_on_use = true;
        Ok(Self { factors, axes: a.ndim(), dimension: PhantomData })
    }

    pub(super) fn checked(self) -> Result<Self> {
        self.factors.check().map(|()| self)
    }

    /// X with `A X = B`, where `b` is as for [`solve_cl`](crate::LinalgCl::solve_cl). With the QR
    /// of a tall matrix, X is the least-squares solution.
    pub fn solve<E: Dimension>(&self, b: &ArrayRef<T, E>) -> Result<Array<T, E>> {
        let [_, rows, columns] = self.factors.a.sizes();
        if self.factors.method == Method::Qr && rows != columns {
            let sides = Sides::new(self.axes, self.factors.a.sizes(), b)?;
            let fit = self.factors.least_squares(sides.upload(self.factors.context())?.view())?;
            return sides.download(fit.solution.view());
        }
        self.solve_as(Form::PLAIN, b)
    }

    /// X with `Aᵀ X = B`, for a square A.
    pub fn solve_t<E: Dimension>(&self, b: &ArrayRef<T, E>) -> Result<Array<T, E>> {
        self.solve_as(Form::PLAIN.transpose(), b)
    }

    /// X with `Aᴴ X = B`, for a square A.
    pub fn solve_h<E: Dimension>(&self, b: &ArrayRef<T, E>) -> Result<Array<T, E>> {
        self.solve_as(Form::PLAIN.adjoint(), b)
    }

    fn solve_as<E: Dimension>(&self, form: Form, b: &ArrayRef<T, E>) -> Result<Array<T, E>> {
        let sides = Sides::new(self.axes, self.factors.a.sizes(), b)?;
        let mut x = sides.upload(self.factors.context())?;
        self.factors.solve(form, x.view_mut())?;
        sides.download(x.view())
    }

    /// `A⁻¹`.
    pub fn inv(&self) -> Result<Array<T, D>> {
        download(&self.factors.inverse()?, self.axes)
    }

    /// The determinant.
    pub fn det(&self) -> Result<D::Each<T>> {
        let determinants = self.factors.determinants()?.into_iter();
        Ok(D::each(determinants.map(|it| it.value()).collect(), self.axes))
    }

    /// The determinant's sign, or complex phase, and the natural logarithm of its size.
    pub fn sln_det(&self) -> Result<SignAndLog<T, D>> {
        let determinants = self.factors.determinants()?.into_iter();
        let (signs, logs) = determinants.map(|it| it.sign_and_log::<T>()).unzip();
        Ok((D::each(signs, self.axes), D::each(logs, self.axes)))
    }

    /// An estimate of `1 / (‖A‖₁ ‖A⁻¹‖₁)`, as in [`Lu::rcond`](crate::Lu::rcond).
    pub fn rcond(&self) -> Result<D::Each<T::Real>> {
        Ok(D::each(self.factors.rconds(Form::PLAIN, None)?, self.axes))
    }
}

/// A batch, or with two `axes` its one matrix.
pub(super) fn download<T: BlasElement, D: Dimension>(
    result: &Batch<T>,
    axes: usize,
) -> Result<Array<T, D>> {
    let mut array = host::zeros(last_axes::<D>(&result.shape(), axes))?;
    result.view().copy_to_ndarray(&mut matrices("a", array.view_mut())?)?;
    Ok(array)
}

/// A caller's right-hand sides, as a batch of matrices.
pub(super) struct Sides<'b, T> {
    batch: ArrayView3<'b, T>,
    axes: usize,
    are_vectors: bool,
}

impl<'b, T: BlasElement> Sides<'b, T> {
    /// Checks `b` against a matrix or batch that has `a_axes` axes and these sizes.
    pub fn new<E: Dimension>(
        a_axes: usize,
        [count, rows, _]: [usize; 3],
        b: &'b ArrayRef<T, E>,
    ) -> Result<Self> {
        let are_vectors = b.ndim() < a_axes;
        let batch = with_three_axes("b", b.view(), [a_axes - 1, 3])?;
        let batch = if are_vectors { batch.permuted_axes([1, 2, 0]) } else { batch };
        let reason = match batch.dim() {
            (_, length, _) if length != rows => format!("a has {rows} rows"),
            (systems, ..) if systems != count && count != 1 => format!("a has {count} matrices"),
            _ => return Ok(Self { batch, axes: b.ndim(), are_vectors }),
        };
        Err(Error::invalid("b", format!("its shape is {:?}, but {reason}", b.shape())))
    }

    pub fn upload(&self, context: &Context) -> Result<Batch<T>> {
        Batch::from_ndarray(context, &self.batch)
    }

    /// Solutions with the axes that the right-hand sides had.
    pub fn download<E: Dimension>(&self, x: View<'_, T, 3>) -> Result<Array<T, E>> {
        let shape = x.shape();
        let shape = if self.are_vectors { &shape[..2] } else { &shape[..] };
        let mut array = host::zeros(last_axes::<E>(shape, self.axes))?;
        let mut batch = with_three_axes("b", array.view_mut(), [1, 3])?;
        if self.are_vectors {
            batch = batch.permuted_axes([1, 2, 0]);
        }
        x.copy_to_ndarray(&mut batch)?;
        Ok(array)
    }

    /// One value for each right-hand side, as an array that lacks the axis of their rows.
    pub fn each<V, E: Dimension>(&self, values: Vec<V>) -> Result<Array<V, E>> {
        let (count, _, columns) = self.batch.dim();
        let shape = if self.are_vectors { [1, count] } else { [count, columns] };
        Array::from_shape_vec(last_axes::<E>(&shape, self.axes - 1), values)
            .map_err(|error| Error::invalid("b", error.to_string()))
    }
}
