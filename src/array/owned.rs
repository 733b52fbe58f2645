//! The owner of device memory.

use std::marker::PhantomData;

use super::{Storage, View, ViewMut};
use crate::context::Context;
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// A row-major array with `N` axes in device memory: a [`Vector`](crate::Vector), a
/// [`Matrix`](crate::Matrix), a [`Batch`](crate::Batch), or with no axes a single number.
///
/// ```
/// use kilnblas::{Context, Matrix};
///
/// let ctx = Context::new()?;
/// let a = Matrix::from_slice(&ctx, [2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// assert_eq!(a.view().t().row(2)?.to_vec()?, [3.0, 6.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Debug)]
pub struct DeviceArray<T, const N: usize> {
    pub(crate) storage: Storage,
    pub(crate) layout: Layout<N>,
    pub(crate) element: PhantomData<T>,
}

impl<T: Storable, const N: usize> DeviceArray<T, N> {
    /// An array of zeros.
    pub fn zeros(context: &Context, shape: [usize; N]) -> Result<Self> {
        let array = Self::unfilled(context, shape)?;
        context.queue().clear(&array.storage.buffer)?;
        Ok(array)
    }

    /// A copy of `data`, which lists the elements in row-major order.
    pub fn from_slice(context: &Context, shape: [usize; N], data: &[T]) -> Result<Self> {
        check_length(&Layout::row_major(shape)?, data.len())?;
        let mut array = Self::unfilled(context, shape)?;
        array.copy_from_slice(data)?;
        Ok(array)
    }

    /// An array whose contents are unspecified until they are written.
    pub(crate) fn unfilled(context: &Context, shape: [usize; N]) -> Result<Self> {
        T::NUMBER.map_or(Ok(()), |element| context.device().require(element))?;
        let layout = Layout::row_major(shape)?;
        let buffer =
            context.queue().allocate_or_reuse(layout.len().saturating_mul(size_of::<T>()))?;
        let storage = Storage { buffer, context: context.clone() };
        Ok(Self { storage, layout, element: PhantomData })
    }

    /// Queues a copy. It can fail for want of memory, which `Clone` could not report.
    #[doc(alias = "clone")]
    pub fn try_clone(&self) -> Result<Self> {
        let copy = Self::unfilled(self.context(), self.shape())?;
        let bytes = 0..self.layout.len() * size_of::<T>();
        self.context().queue().mirror(&self.storage.buffer, &copy.storage.buffer, bytes)?;
        Ok(copy)
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.layout.shape
    }

    /// The context that the array belongs to.
    pub fn context(&self) -> &Context {
        &self.storage.context
    }

    /// Replaces the elements with `data`, in row-major order, after the work queued so far.
    pub fn copy_from_slice(&mut self, data: &[T]) -> Result<()> {
        check_length(&self.layout, data.len())?;
        self.context().queue().write(&self.storage.buffer, 0, bytemuck::cast_slice(data))
    }

    /// Waits for the work queued so far, and returns the elements in row-major order.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.view().to_vec()
    }

    /// The whole array, to read.
    pub fn view(&self) -> View<'_, T, N> {
        View::new(&self.storage, self.layout)
    }

    /// The whole array, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        ViewMut::new(&self.storage, self.layout)
    }

    /// A view whose element `i` is element `offset + Σ i[axis] strides[axis]` of this array, in
    /// row-major order. Strides may be negative or zero.
    pub fn strided<const M: usize>(
        &self,
        offset: usize,
        shape: [usize; M],
        strides: [isize; M],
    ) -> Result<View<'_, T, M>> {
        Ok(View::new(&self.storage, Layout::checked(offset, shape, strides, self.layout.len())?))
    }

    /// Like [`strided`](Self::strided), to write. The elements must not overlap: each stride must
    /// step past everything that the smaller ones reach.
    pub fn strided_mut<const M: usize>(
        &mut self,
        offset: usize,
        shape: [usize; M],
        strides: [isize; M],
    ) -> Result<ViewMut<'_, T, M>> {
        let layout = Layout::checked(offset, shape, strides, self.layout.len())?;
        if layout.may_overlap() {
            let reason = format!("with shape {shape:?}, {strides:?} make an output overlap itself");
            return Err(Error::invalid("strides", reason));
        }
        Ok(ViewMut::new(&self.storage, layout))
    }
}

fn check_length<const N: usize>(layout: &Layout<N>, given: usize) -> Result<()> {
    let (shape, needed) = (layout.shape, layout.len());
    if given == needed {
        return Ok(());
    }
    Err(Error::invalid("data", format!("it has {given} elements, but {shape:?} needs {needed}")))
}
