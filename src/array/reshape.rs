//! Slicing and transposing, which are the same for both kinds of view.

use std::ops::RangeBounds;

use super::{View, ViewMut};
use crate::element::Storable;
use crate::error::Result;

macro_rules! reshaping {
    ($view:ident) => {
        impl<'a, T: Storable, const N: usize> $view<'a, T, N> {
            /// The length of each axis.
            pub fn shape(&self) -> [usize; N] {
                self.layout.shape
            }

            /// The distance in elements between neighbours along each axis.
            pub fn strides(&self) -> [isize; N] {
                self.layout.strides
            }

            /// Keeps a range of one axis.
            pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
                Ok(Self::new(self.storage, self.layout.slice(axis, range)?))
            }

            /// Keeps every `step`-th index of one axis. A negative step starts from the last.
            pub fn step(self, axis: usize, step: isize) -> Result<Self> {
                Ok(Self::new(self.storage, self.layout.step(axis, step)?))
            }

            /// The same elements in the same row-major order, in another shape. If the strides do not
            /// allow that, it is an error: [`to_array`](View::to_array) makes a copy that they do.
            pub fn reshape<const M: usize>(self, shape: [usize; M]) -> Result<$view<'a, T, M>> {
                Ok($view::new(self.storage, self.layout.reshaped(shape)?))
            }

            /// The axes in another order: the new axis `i` is the old axis `axes[i]`.
            pub fn permuted_axes(self, axes: [usize; N]) -> Result<Self> {
                Ok(Self::new(self.storage, self.layout.checked_permuted(axes)?))
            }

            /// The parts before `index` and from it on, along one axis.
            pub fn split_at(self, axis: usize, index: usize) -> Result<(Self, Self)> {
                let before = Self::new(self.storage, self.layout.slice(axis, ..index)?);
                Ok((before, self.slice(axis, index..)?))
            }
        }

        impl<'a, T: Storable> $view<'a, T, 1> {
            /// One element.
            pub fn element(self, index: usize) -> Result<$view<'a, T, 0>> {
                Ok($view::new(self.storage, self.layout.index_axis(0, index)?))
            }

            /// The vector as a matrix of one column.
            pub fn into_column(self) -> $view<'a, T, 2> {
                $view::new(self.storage, self.layout.lift().swap_axes(0, 1))
            }
        }

        impl<'a, T: Storable> $view<'a, T, 2> {
            /// The transpose.
            pub fn t(self) -> Self {
                Self::new(self.storage, self.layout.swap_axes(0, 1))
            }

            /// Keeps a range of rows and a range of columns.
            pub fn block(
                self,
                rows: impl RangeBounds<usize>,
                columns: impl RangeBounds<usize>,
            ) -> Result<Self> {
                self.slice(0, rows)?.slice(1, columns)
            }

            /// One row.
            pub fn row(self, index: usize) -> Result<$view<'a, T, 1>> {
                Ok($view::new(self.storage, self.layout.index_axis(0, index)?))
            }

            /// One column.
            pub fn column(self, index: usize) -> Result<$view<'a, T, 1>> {
                Ok($view::new(self.storage, self.layout.index_axis(1, index)?))
            }

            /// The main diagonal.
            pub fn diagonal(self) -> $view<'a, T, 1> {
                $view::new(self.storage, self.layout.diagonal())
            }
        }

        impl<'a, T: Storable> $view<'a, T, 3> {
            /// The transpose of each matrix.
            pub fn t(self) -> Self {
                Self::new(self.storage, self.layout.swap_axes(1, 2))
            }

            /// One matrix of the batch.
            pub fn matrix(self, index: usize) -> Result<$view<'a, T, 2>> {
                Ok($view::new(self.storage, self.layout.index_axis(0, index)?))
            }
        }

        impl<'a, T: Storable> $view<'a, T, 4> {
            /// The transpose of each matrix.
            pub fn t(self) -> Self {
                Self::new(self.storage, self.layout.swap_axes(2, 3))
            }

            /// The batch at one index of the first axis.
            pub fn batch(self, index: usize) -> Result<$view<'a, T, 3>> {
                Ok($view::new(self.storage, self.layout.index_axis(0, index)?))
            }
        }
    };
}

reshaping!(View);
reshaping!(ViewMut);

impl<'a, T: Storable> ViewMut<'a, T, 2> {
    /// The matrix as a batch of one.
    pub(crate) fn into_batch(self) -> ViewMut<'a, T, 3> {
        ViewMut::new(self.storage, self.layout.lift())
    }
}
