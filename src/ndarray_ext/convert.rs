//! Copies between ndarray's arrays and device arrays.

use ndarray::{Array, ArrayRef, Dim, Dimension};

use super::with_three_axes;
use crate::array::{DeviceArray, View};
use crate::context::Context;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::host;

impl<T: Element, const N: usize> DeviceArray<T, N>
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
        let mut batches = vec![array.view().into_dyn()];
        for _ in 3..N {
            batches = batches.into_iter().flat_map(|it| it.into_outer_iter()).collect();
        }
        batches.into_iter().zip(self.layout.batches()).try_for_each(|(from, layout)| {
            let from = with_three_axes("array", from, [0, 3])?;
            host::upload(self.context(), from, &self.storage.buffer, layout)
        })
    }

    /// Waits for the work queued so far, and returns the elements as a row-major host array.
    pub fn to_ndarray(&self) -> Result<Array<T, Dim<[usize; N]>>> {
        self.view().to_ndarray()
    }
}

impl<T: Element, const N: usize> View<'_, T, N>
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
        let mut batches = vec![array.view_mut().into_dyn()];
        for _ in 3..N {
            batches = batches.into_iter().flat_map(|it| it.into_outer_iter_mut()).collect();
        }
        batches.into_iter().zip(self.layout.batches()).try_for_each(|(to, layout)| {
            let to = with_three_axes("array", to, [0, 3])?;
            host::download(&self.storage.context, &self.storage.buffer, layout, to)
        })
    }
}

fn check_shape<const N: usize>(given: &[usize], needed: [usize; N]) -> Result<()> {
    if given == needed {
        return Ok(());
    }
    let reason = format!("its shape is {given:?}, but the device array's is {needed:?}");
    Err(Error::invalid("array", reason))
}
