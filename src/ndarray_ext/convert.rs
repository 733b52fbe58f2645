//! Copies between ndarray's arrays and device arrays.

use ndarray::{Array, ArrayBase, ArrayRef, Axis, Data, Dim, Dimension, Ix3, IxDyn, RawData};

use super::with_three_axes;
use crate::array::{DeviceArray, View};
use crate::context::Context;
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::host;
use crate::layout::Layout;

impl<T: Storable, const N: usize> DeviceArray<T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// A copy of a host array, whatever its strides.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix};
    /// use ndarray::array;
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_ndarray(&ctx, &array![[1.0_f32, 2.0], [3.0, 4.0]])?;
    /// assert_eq!(a.view().column(1)?.to_ndarray()?, array![2.0, 4.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn from_ndarray(context: &Context, array: &ArrayRef<T, Dim<[usize; N]>>) -> Result<Self> {
        let mut copy = Self::unfilled(context, std::array::from_fn(|axis| array.shape()[axis]))?;
        copy.copy_from_ndarray(array)?;
        Ok(copy)
    }

    /// Replaces the elements with those of a host array, after the work queued so far.
    pub fn copy_from_ndarray(&mut self, array: &ArrayRef<T, Dim<[usize; N]>>) -> Result<()> {
        check_shape(array.shape(), self.shape())?;
        let mut array = array.view().into_dyn();
        batches(&mut array, self.layout).try_for_each(|(index, layout)| {
            let from = batch_at(array.view(), &index)?;
            host::upload(self.context(), from, &self.storage.buffer, layout)
        })
    }

    /// Waits for the work queued so far, and returns the elements as a row-major host array.
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; N]>>> {
        self.view().to_ndarray()
    }
}

impl<T: Storable, const N: usize> View<'_, T, N>
where
    Dim<[usize; N]>: Dimension,
{
    /// Waits for the work queued so far, and returns the elements as a row-major host array.
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; N]>>> {
        let mut shape = Dim::<[usize; N]>::zeros(N);
        shape.slice_mut().copy_from_slice(&self.shape());
        let mut array = host::zeros(shape)?;
        self.copy_to_ndarray(&mut array)?;
        Ok(array)
    }

    /// Waits for the work queued so far, and copies the elements into a host array or view.
    /// Whatever lies between that view's elements is not touched.
    pub fn copy_to_ndarray(&self, array: &mut ArrayRef<T, Dim<[usize; N]>>) -> Result<()> {
        check_shape(array.shape(), self.shape())?;
        let mut array = array.view_mut().into_dyn();
        batches(&mut array, self.layout).try_for_each(|(index, layout)| {
            let to = batch_at(array.view_mut(), &index)?;
            host::download(&self.storage.context, &self.storage.buffer, layout, to)
        })
    }
}

/// Joins the leading axes where both sides allow it. Returns each index along those before the last
/// three, with the device's batch there.
fn batches<S: RawData, const N: usize>(
    array: &mut ArrayBase<S, IxDyn>,
    mut layout: Layout<N>,
) -> impl Iterator<Item = (IxDyn, Layout<3>)> + use<S, N> {
    let leading = N.saturating_sub(3);
    for outer in 0..leading {
        if let Some(merged) = layout.merged(outer)
            && array.merge_axes(Axis(outer), Axis(outer + 1))
        {
            layout = merged;
        }
    }
    ndarray::indices(&layout.shape[..leading]).into_iter().zip(layout.batches())
}

fn batch_at<S: Data>(array: ArrayBase<S, IxDyn>, index: &IxDyn) -> Result<ArrayBase<S, Ix3>> {
    let batch = index.slice().iter().fold(array, |rest, &at| rest.index_axis_move(Axis(0), at));
    with_three_axes("array", batch, [0, 3])
}

fn check_shape<const N: usize>(given: &[usize], needed: [usize; N]) -> Result<()> {
    if given == needed {
        return Ok(());
    }
    let reason = format!("its shape is {given:?}, but the device array's is {needed:?}");
    Err(Error::invalid("array", reason))
}
