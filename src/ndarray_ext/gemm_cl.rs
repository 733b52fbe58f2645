//! Products as methods of ndarray's arrays.

use ndarray::{Array, ArrayRef, ArrayView3, Axis, DimMax, Dimension};
use num_traits::{One, Zero};

use super::dot::DotWith;
use super::host_gemm::HostGemm;
use super::{columns, last_axes, matrices, sealed, with_three_axes};
use crate::context::Context;
use crate::element::Element;
use crate::element::sealed::Widen;
use crate::error::{Error, Result};
use crate::host::{self, HostProduct, Options};

/// The dimension of a result: that of the operand with more axes.
type Larger<D, E> = <D as DimMax<E>>::Output;

/// Matrix products of ndarray's arrays, computed on an OpenCL device.
///
/// Every array and view has these methods, whatever its storage and strides. A matrix has two
/// axes and a vector one. One more axis in front makes a batch, and an operand that is no batch,
/// or a batch of one, is used for every product. Each call returns when its result is complete.
///
/// The methods that end in `_on` take a context, and the others use [`Context::shared`].
///
/// ```
/// use kilnblas::GemmCl;
/// use ndarray::{array, s};
///
/// let a = array![[1.0_f32, 2.0], [3.0, 4.0]];
/// let b = array![[5.0, 6.0], [7.0, 8.0]];
/// let mut c = a.gemm_cl(&b)?;
/// assert_eq!(c, array![[19.0, 22.0], [43.0, 50.0]]);
/// assert_eq!(a.t().gemv_cl(&b.row(0))?, array![23.0, 34.0]);
/// assert_eq!(a.row(0).dot_cl(&b)?, array![19.0, 22.0]);
///
/// // The first row of C loses twice the product that it holds.
/// a.slice(s![..1, ..]).gemm_cl_into(-2.0, &b, 1.0, &mut c.slice_mut(s![..1, ..]))?;
/// assert_eq!(c, array![[-19.0, -22.0], [43.0, 50.0]]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
pub trait GemmCl<T: Element, D: Dimension>: sealed::AsArray<T, D> {
    /// The product of two vectors, two matrices or one of each, as ndarray's `dot` gives it.
    fn dot_cl<E: Dimension>(&self, b: &ArrayRef<T, E>) -> Result<D::Product<T>>
    where
        D: DotWith<E>,
    {
        self.dot_cl_on(Context::shared()?, b)
    }

    /// [`dot_cl`](Self::dot_cl) on a context of your own.
    fn dot_cl_on<E: Dimension>(
        &self,
        context: &Context,
        b: &ArrayRef<T, E>,
    ) -> Result<D::Product<T>>
    where
        D: DotWith<E>,
    {
        let a = self.as_array();
        let rows = with_three_axes("a", a.view(), [1, 2])?;
        let columns = with_three_axes("b", b.t(), [1, 2])?.permuted_axes([0, 2, 1]);
        if rows.dim().2 != columns.dim().1 {
            let (own, other, needed) = (b.shape(), a.shape(), rows.dim().2);
            let reason = format!(
                "its shape is {own:?}, but a's is {other:?}, so it must start with {needed}"
            );
            return Err(Error::invalid("b", reason));
        }
        let mut product = rows.gemm_cl_on(context, &columns)?.into_dyn();
        for (axis, is_dropped) in [(2, b.ndim() == 1), (1, a.ndim() == 1), (0, true)] {
            if is_dropped {
                product = product.index_axis_move(Axis(axis), 0);
            }
        }
        Ok(D::from_dynamic(product))
    }

    /// `A B`, as a new row-major array.
    fn gemm_cl<E: Dimension>(&self, b: &ArrayRef<T, E>) -> Result<Array<T, Larger<D, E>>>
    where
        D: DimMax<E>,
    {
        self.gemm_cl_on(Context::shared()?, b)
    }

    /// [`gemm_cl`](Self::gemm_cl) on a context of your own.
    fn gemm_cl_on<E: Dimension>(
        &self,
        context: &Context,
        b: &ArrayRef<T, E>,
    ) -> Result<Array<T, Larger<D, E>>>
    where
        D: DimMax<E>,
    {
        let a = self.as_array();
        let inputs = [matrices("a", a.view())?, matrices("b", b.view())?];
        let product = HostProduct { inputs, options: Options::default() };
        let shape = [batch(&inputs), inputs[0].dim().1, inputs[1].dim().2];
        product.check(context, shape)?;
        let mut c = host::zeros(last_axes::<Larger<D, E>>(&shape, a.ndim().max(b.ndim())))?;
        product.run(context, matrices("c", c.view_mut())?)?;
        Ok(c)
    }

    /// `C = alpha A B + beta C`. With `beta = 0`, C is not read; with `alpha = 0`, A and B are not.
    fn gemm_cl_into<E: Dimension, F: Dimension>(
        &self,
        alpha: T::Scalar,
        b: &ArrayRef<T, E>,
        beta: T::Scalar,
        c: &mut ArrayRef<T, F>,
    ) -> Result<()> {
        self.gemm_cl_into_on(Context::shared()?, alpha, b, beta, c)
    }

    /// [`gemm_cl_into`](Self::gemm_cl_into) on a context of your own.
    fn gemm_cl_into_on<E: Dimension, F: Dimension>(
        &self,
        context: &Context,
        alpha: T::Scalar,
        b: &ArrayRef<T, E>,
        beta: T::Scalar,
        c: &mut ArrayRef<T, F>,
    ) -> Result<()> {
        HostGemm::new(self.as_array(), b).alpha(alpha).beta(beta).run(context, c)
    }

    /// `A x`, as a new array. In a batch of vectors, each row is one.
    fn gemv_cl<E: Dimension>(&self, x: &ArrayRef<T, E>) -> Result<Array<T, Larger<D::Smaller, E>>>
    where
        D::Smaller: DimMax<E>,
    {
        self.gemv_cl_on(Context::shared()?, x)
    }

    /// [`gemv_cl`](Self::gemv_cl) on a context of your own.
    fn gemv_cl_on<E: Dimension>(
        &self,
        context: &Context,
        x: &ArrayRef<T, E>,
    ) -> Result<Array<T, Larger<D::Smaller, E>>>
    where
        D::Smaller: DimMax<E>,
    {
        let a = self.as_array();
        let inputs = [matrices("a", a.view())?, columns("x", x.view())?];
        let shape = [batch(&inputs), inputs[0].dim().1];
        check_vectors(&inputs, shape)?;
        let axes = x.ndim().max(a.ndim() - 1);
        let mut y = host::zeros(last_axes::<Larger<D::Smaller, E>>(&shape, axes))?;
        self.gemv_cl_into_on(context, T::Scalar::one(), x, T::Scalar::zero(), &mut y)?;
        Ok(y)
    }

    /// `y = alpha A x + beta y`. With `beta = 0`, y is not read; with `alpha = 0`, A and x are not.
    fn gemv_cl_into<E: Dimension, F: Dimension>(
        &self,
        alpha: T::Scalar,
        x: &ArrayRef<T, E>,
        beta: T::Scalar,
        y: &mut ArrayRef<T, F>,
    ) -> Result<()> {
        self.gemv_cl_into_on(Context::shared()?, alpha, x, beta, y)
    }

    /// [`gemv_cl_into`](Self::gemv_cl_into) on a context of your own.
    fn gemv_cl_into_on<E: Dimension, F: Dimension>(
        &self,
        context: &Context,
        alpha: T::Scalar,
        x: &ArrayRef<T, E>,
        beta: T::Scalar,
        y: &mut ArrayRef<T, F>,
    ) -> Result<()> {
        let inputs = [matrices("a", self.as_array().view())?, columns("x", x.view())?];
        let y = columns("y", y.view_mut())?;
        check_vectors(&inputs, [y.dim().0, y.dim().1])?;
        let options = Options { alpha: alpha.widen(), beta: beta.widen(), ..Options::default() };
        HostProduct { inputs, options }.run(context, y)
    }
}

impl<T: Element, D: Dimension> GemmCl<T, D> for ArrayRef<T, D> {}

/// The number of products. If the counts disagree, the product's own check says so.
fn batch<T>([a, b]: &[ArrayView3<'_, T>; 2]) -> usize {
    if a.dim().0 == 1 { b.dim().0 } else { a.dim().0 }
}

/// The checks of a product, in the words of GEMV. The last argument is the shape of y.
fn check_vectors<T>([a, x]: &[ArrayView3<'_, T>; 2], [count, length]: [usize; 2]) -> Result<()> {
    let ((_, m, k), (vectors, x_length, _)) = (a.dim(), x.dim());
    for (name, given, needed) in [("x", x_length, k), ("y", length, m)] {
        if given != needed {
            let reason = format!("it has {given} elements, but a is {m}x{k} and needs {needed}");
            return Err(Error::invalid(name, reason));
        }
    }
    if vectors == count || vectors == 1 {
        return Ok(());
    }
    Err(Error::invalid("x", format!("it has {vectors} vectors; it needs 1, or {count}")))
}
