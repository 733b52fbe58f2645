//! The matrix that a factorization overwrites.

use std::marker::PhantomData;

use crate::array::{DeviceArray, Storage, ViewMut};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// A matrix, or with three axes a batch, that a solver overwrites and keeps.
///
/// Solvers take `impl Into<InPlace>`. Give them an array to own, or lend them `&mut array` or a
/// [`ViewMut`] with any strides.
#[derive(Debug)]
pub struct InPlace<'a, T, const N: usize> {
    holder: Holder<'a>,
    pub(crate) layout: Layout<N>,
    element: PhantomData<T>,
}

#[derive(Debug)]
enum Holder<'a> {
    Owned(Storage),
    Borrowed(&'a Storage),
}

impl<T, const N: usize> InPlace<'_, T, N> {
    pub(crate) fn storage(&self) -> &Storage {
        match &self.holder {
            Holder::Owned(storage) => storage,
            Holder::Borrowed(storage) => storage,
        }
    }

    /// The numbers of matrices, rows and columns.
    pub(crate) fn sizes(&self) -> [usize; 3] {
        self.layout.lift::<3>().shape
    }

    /// Checks that this is a matrix or a batch, and that pivots can name its rows.
    pub(crate) fn check(&self) -> Result<()> {
        let [_, rows, columns] = self.sizes();
        if N < 2 {
            return Err(Error::invalid("a", "it must be a matrix or a batch of them"));
        }
        if rows.max(columns) >= 1 << 30 {
            return Err(Error::too_large(format!(
                "a is {rows}x{columns}, and a solver takes fewer than 2^30 rows and columns"
            )));
        }
        Ok(())
    }

    /// The order of a square matrix.
    pub(crate) fn order(&self) -> Result<usize> {
        match self.sizes() {
            [_, rows, columns] if rows == columns => Ok(rows),
            [_, rows, columns] => {
                Err(Error::invalid("a", format!("it is {rows}x{columns}, not square")))
            }
        }
    }
}

impl<T: Element, const N: usize> From<DeviceArray<T, N>> for InPlace<'_, T, N> {
    fn from(array: DeviceArray<T, N>) -> Self {
        Self { holder: Holder::Owned(array.storage), layout: array.layout, element: PhantomData }
    }
}

impl<'a, T: Element, const N: usize> From<ViewMut<'a, T, N>> for InPlace<'a, T, N> {
    fn from(view: ViewMut<'a, T, N>) -> Self {
        Self { holder: Holder::Borrowed(view.storage), layout: view.layout, element: PhantomData }
    }
}

impl<'a, T: Element, const N: usize> From<&'a mut DeviceArray<T, N>> for InPlace<'a, T, N> {
    fn from(array: &'a mut DeviceArray<T, N>) -> Self {
        array.view_mut().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a mut ViewMut<'_, T, N>> for InPlace<'a, T, N> {
    fn from(view: &'a mut ViewMut<'_, T, N>) -> Self {
        view.view_mut().into()
    }
}
