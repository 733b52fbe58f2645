//! Views over an application's buffers, and our buffers for its kernels.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::array::{DeviceArray, Storage, View, ViewMut};
use crate::context::Context;
use crate::element::Storable;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// An application's `cl_mem`, seen as elements of `T`. Routines take views of it.
///
/// ```
/// use kilnblas::{Context, ExternalBuffer, Vector};
///
/// let ctx = Context::new()?;
/// # let owner = Vector::from_slice(&ctx, [6], &[1.0_f32, 2.0, 0.0, 3.0, 4.0, 0.0])?;
/// # let memory = owner.raw_buffer();
/// // SAFETY: `memory` is a live cl_mem. It holds 1, 2, 0, 3, 4, 0.
/// let buffer = unsafe { ExternalBuffer::<f32>::new(&ctx, memory) }?;
/// // Column-major, with a leading dimension of 3.
/// let a = buffer.strided(0, [2, 2], [1, 3])?;
/// assert_eq!(a.to_vec()?, [1.0, 3.0, 2.0, 4.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Debug)]
pub struct ExternalBuffer<T> {
    /// A vector of all the elements.
    whole: DeviceArray<T, 1>,
    is_writable: bool,
}

impl<T: Storable> ExternalBuffer<T> {
    /// Retains a buffer or sub-buffer, so the caller may release it. It must belong to the OpenCL
    /// context of `context`. If it is `CL_MEM_WRITE_ONLY`, each routine works in a copy of it,
    /// and `T` cannot be an integer.
    ///
    /// # Safety
    /// `buffer` is null or a live `cl_mem`. If it was made over host memory, that memory outlives
    /// the work queued on it, and the host leaves it alone meanwhile.
    pub unsafe fn new(context: &Context, buffer: *mut c_void) -> Result<Self> {
        T::NUMBER.map_or(Ok(()), |element| context.device().require(element))?;
        // SAFETY: the caller's promise is the same.
        let (buffer, is_writable) =
            unsafe { context.queue().adopt_buffer(buffer, size_of::<T>()) }?;
        if T::NUMBER.is_none() && buffer.is_write_only() {
            return Err(Error::invalid("buffer", "one of integers cannot be CL_MEM_WRITE_ONLY"));
        }
        let layout = Layout::row_major([buffer.bytes() / size_of::<T>()])?;
        let storage = Storage { buffer, context: context.clone() };
        Ok(Self { whole: DeviceArray { storage, layout, element: PhantomData }, is_writable })
    }

    /// A view to read, as [`DeviceArray::strided`] makes. It is checked against the buffer's size.
    pub fn strided<const N: usize>(
        &self,
        offset: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<View<'_, T, N>> {
        let view = self.whole.strided(offset, shape, strides)?;
        if let Some(element) = T::NUMBER {
            view.storage.buffer.note_view(element, view.layout, false);
        }
        Ok(view)
    }

    /// A view to write, as [`DeviceArray::strided_mut`] makes.
    ///
    /// To have inputs and an output in one `cl_mem`, make two `ExternalBuffer`s of it. The result is
    /// unspecified if the output shares elements with an input.
    pub fn strided_mut<const N: usize>(
        &mut self,
        offset: usize,
        shape: [usize; N],
        strides: [isize; N],
    ) -> Result<ViewMut<'_, T, N>> {
        if !self.is_writable {
            return Err(Error::invalid(
                "buffer",
                "it is CL_MEM_READ_ONLY, so it cannot be an output",
            ));
        }
        let view = self.whole.strided_mut(offset, shape, strides)?;
        if let Some(element) = T::NUMBER {
            view.storage.buffer.note_view(element, view.layout, true);
        }
        Ok(view)
    }
}

impl<T: Storable, const N: usize> DeviceArray<T, N> {
    /// The `cl_mem` that holds the elements in row-major order. Retain it to keep it longer than
    /// this array.
    pub fn raw_buffer(&self) -> *mut c_void {
        self.storage.buffer.raw()
    }
}
