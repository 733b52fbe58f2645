//! The methods of views, on the arrays themselves.

use std::ops::RangeBounds;

use super::structure::{SymmetricView, TriangularView};
use super::{DeviceArray, View};
use crate::element::{Element, Storable};
use crate::error::Result;
use crate::problem::Triangle;

macro_rules! shortcuts {
    ($($method:ident $([$($generics:tt)*])? ($($name:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("`self.view().", stringify!($method), "(", stringify!($($name),*), ")`; see [`View`].")]
        pub fn $method $(<$($generics)*>)? (&self, $($name: $type),*) -> $result {
            self.view().$method($($name),*)
        }
    )*};
}

impl<T: Storable, const N: usize> DeviceArray<T, N> {
    shortcuts! {
        slice(axis: usize, range: impl RangeBounds<usize>) -> Result<View<'_, T, N>>;
        step(axis: usize, step: isize) -> Result<View<'_, T, N>>;
        split_at(axis: usize, index: usize) -> Result<(View<'_, T, N>, View<'_, T, N>)>;
        reshape[const M: usize](shape: [usize; M]) -> Result<View<'_, T, M>>;
        permuted_axes(axes: [usize; N]) -> Result<View<'_, T, N>>;
        broadcast[const M: usize](shape: [usize; M]) -> Result<View<'_, T, M>>;
        conj() -> View<'_, T, N>;
    }
}

impl<T: Storable> DeviceArray<T, 1> {
    shortcuts! {
        element(index: usize) -> Result<View<'_, T, 0>>;
    }

    /// The vector as a matrix of one column.
    pub fn as_column(&self) -> View<'_, T, 2> {
        self.view().into_column()
    }
}

impl<T: Storable> DeviceArray<T, 2> {
    shortcuts! {
        t() -> View<'_, T, 2>;
        block(rows: impl RangeBounds<usize>, columns: impl RangeBounds<usize>) -> Result<View<'_, T, 2>>;
        row(index: usize) -> Result<View<'_, T, 1>>;
        column(index: usize) -> Result<View<'_, T, 1>>;
        diagonal() -> View<'_, T, 1>;
    }
}

impl<T: Element> DeviceArray<T, 2> {
    shortcuts! {
        symmetric(triangle: Triangle) -> Result<SymmetricView<'_, T>>;
        hermitian(triangle: Triangle) -> Result<SymmetricView<'_, T>>;
        triangular(triangle: Triangle) -> Result<TriangularView<'_, T>>;
    }
}

impl<T: Storable> DeviceArray<T, 3> {
    shortcuts! {
        t() -> View<'_, T, 3>;
        matrix(index: usize) -> Result<View<'_, T, 2>>;
    }
}

impl<T: Storable> DeviceArray<T, 4> {
    shortcuts! {
        t() -> View<'_, T, 4>;
        batch(index: usize) -> Result<View<'_, T, 3>>;
    }
}
