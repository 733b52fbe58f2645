//! Borrowed views of device arrays.

use std::marker::PhantomData;

use super::{DeviceArray, Storage, gather};
use crate::element::{ElementType, Storable, zeroed_vec};
use crate::error::Result;
use crate::layout::Layout;

/// Elements of a [`DeviceArray`], to read: an offset, a shape, signed strides and a conjugation
/// flag. Making one copies nothing.
///
/// Routines take `impl Into<View>`, so `&array` serves as well.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct View<'a, T, const N: usize> {
    pub(crate) storage: &'a Storage,
    pub(crate) layout: Layout<N>,
    element: PhantomData<&'a T>,
}

/// Elements of a [`DeviceArray`], to write.
///
/// Routines take `impl Into<ViewMut>`, so `&mut array` and `&mut view` serve as well. An output
/// cannot also be an input:
///
/// ```compile_fail
/// # let ctx = kilnblas::Context::new()?;
/// let mut a = kilnblas::Matrix::<f32>::zeros(&ctx, [2, 2])?;
/// ctx.gemm(1.0, &a, &a, 0.0, &mut a)?;
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct ViewMut<'a, T, const N: usize> {
    pub(crate) storage: &'a Storage,
    pub(crate) layout: Layout<N>,
    element: PhantomData<&'a mut T>,
}

impl<'a, T: Storable, const N: usize> View<'a, T, N> {
    pub(crate) fn new(storage: &'a Storage, layout: Layout<N>) -> Self {
        Self { storage, layout, element: PhantomData }
    }

    /// The complex conjugate. For real types it changes nothing.
    pub fn conj(mut self) -> Self {
        self.layout.conjugate ^= T::NUMBER.is_some_and(ElementType::is_complex);
        self
    }

    /// Repeats the elements along new leading axes and axes of length 1, as NumPy does.
    pub fn broadcast<const M: usize>(self, shape: [usize; M]) -> Result<View<'a, T, M>> {
        Ok(View::new(self.storage, self.layout.broadcast(shape)?))
    }

    /// Waits for the work queued so far, and returns the elements in row-major order.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let Storage { buffer, context } = self.storage;
        let (mut stored, layout) =
            context.blocking(|queue| gather::<T, N>(queue, buffer, self.layout))?;
        if self.layout.conjugate {
            stored.iter_mut().for_each(|value| *value = value.conjugated());
        }
        if layout.is_row_major() {
            return Ok(stored);
        }
        let mut ordered = zeroed_vec(self.layout.len())?;
        for (value, position) in ordered.iter_mut().zip(layout.positions()) {
            *value = stored[position];
        }
        Ok(ordered)
    }
}

impl<'a, T: Storable, const N: usize> ViewMut<'a, T, N> {
    /// Inside the crate this may alias other views; the routine answers for what it overwrites.
    pub(crate) fn new(storage: &'a Storage, layout: Layout<N>) -> Self {
        Self { storage, layout, element: PhantomData }
    }

    /// The same elements, to read.
    pub fn view(&self) -> View<'_, T, N> {
        View::new(self.storage, self.layout)
    }

    /// The same elements for a shorter time, which leaves this view usable afterwards.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        ViewMut::new(self.storage, self.layout)
    }
}

impl<'a, T: Storable, const N: usize> From<&'a DeviceArray<T, N>> for View<'a, T, N> {
    fn from(array: &'a DeviceArray<T, N>) -> Self {
        array.view()
    }
}

impl<'a, T: Storable, const N: usize> From<&View<'a, T, N>> for View<'a, T, N> {
    fn from(view: &View<'a, T, N>) -> Self {
        *view
    }
}

impl<'a, T: Storable, const N: usize> From<&'a ViewMut<'_, T, N>> for View<'a, T, N> {
    fn from(view: &'a ViewMut<'_, T, N>) -> Self {
        view.view()
    }
}

impl<'a, T: Storable, const N: usize> From<&'a mut DeviceArray<T, N>> for ViewMut<'a, T, N> {
    fn from(array: &'a mut DeviceArray<T, N>) -> Self {
        array.view_mut()
    }
}

impl<'a, T: Storable, const N: usize> From<&'a mut ViewMut<'_, T, N>> for ViewMut<'a, T, N> {
    fn from(view: &'a mut ViewMut<'_, T, N>) -> Self {
        view.view_mut()
    }
}
