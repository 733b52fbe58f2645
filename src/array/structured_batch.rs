//! Views that give each matrix of a batch the meaning of a symmetric or triangular one.

use std::marker::PhantomData;

use super::structure::{
    Stored, SymmetricView, SymmetricViewMut, TriangularView, TriangularViewMut,
};
use super::{Storage, View, ViewMut};
use crate::element::Element;
use crate::error::Result;
use crate::layout::Layout;
use crate::problem::Triangle;

/// The first matrix of a batch, and where the others lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredBatch<'a> {
    pub first: Stored<'a>,
    count: usize,
    stride: isize,
}

impl<'a> StoredBatch<'a> {
    /// The whole squares that hold the triangles.
    pub fn squares(&self) -> (&'a Storage, Layout<3>) {
        let mut layout = self.first.structure.layout().lift();
        (layout.shape[0], layout.strides[0]) = (self.count, self.stride);
        (self.first.storage, layout)
    }
}

/// The addressing of a batch's first matrix, even if there is none.
fn first_matrix(layout: Layout<3>) -> Layout<2> {
    let Layout { offset, shape: [_, shape @ ..], strides: [_, strides @ ..], conjugate } = layout;
    Layout { offset, shape, strides, conjugate }
}

macro_rules! structured_batch {
    ($(#[$attribute:meta])* $name:ident, $single:ident, $view:ident: $($batched:ident $plain:ident $kind:literal),*) => {
        $(#[$attribute])*
        #[derive(Debug)]
        #[must_use]
        pub struct $name<'a, T> {
            pub(crate) stored: StoredBatch<'a>,
            marker: PhantomData<$view<'a, T, 3>>,
        }

        impl<T: Element> $name<'_, T> {
            /// The numbers of matrices, rows and columns.
            pub fn shape(&self) -> [usize; 3] {
                self.stored.squares().1.shape
            }

            /// The transpose of each matrix.
            pub fn t(mut self) -> Self {
                self.stored.first = self.stored.first.transposed();
                self
            }
        }

        impl<'a, T: Element> From<$single<'a, T>> for $name<'a, T> {
            fn from(matrix: $single<'a, T>) -> Self {
                let stored = StoredBatch { first: matrix.stored, count: 1, stride: 0 };
                Self { stored, marker: PhantomData }
            }
        }

        impl<'a, T: Element> $view<'a, T, 3> {
            $(
                #[doc = concat!("The ", $kind, " matrices whose `triangle`s are those of these square ones.")]
                pub fn $batched(self, triangle: Triangle) -> Result<$name<'a, T>> {
                    let first = $view::<T, 2>::new(self.storage, first_matrix(self.layout));
                    let (count, stride) = (self.layout.shape[0], self.layout.strides[0]);
                    let stored = StoredBatch { first: first.$plain(triangle)?.stored, count, stride };
                    Ok($name { stored, marker: PhantomData })
                }
            )*
        }
    };
}

structured_batch!(
    /// Symmetric or Hermitian matrices of one order, to read. Made by [`View::symmetric_batched`]
    /// and [`View::hermitian_batched`], or from a [`SymmetricView`] as a batch of one.
    #[derive(Clone, Copy)]
    SymmetricBatch, SymmetricView, View:
    symmetric_batched symmetric "symmetric", hermitian_batched hermitian "Hermitian"
);
structured_batch!(
    /// Symmetric or Hermitian matrices of one order, to write. Made by
    /// [`ViewMut::symmetric_batched`] and [`ViewMut::hermitian_batched`].
    SymmetricBatchMut, SymmetricViewMut, ViewMut:
    symmetric_batched symmetric "symmetric", hermitian_batched hermitian "Hermitian"
);
structured_batch!(
    /// Triangular matrices of one order, to read. Made by [`View::triangular_batched`], or from a
    /// [`TriangularView`] as a batch of one.
    #[derive(Clone, Copy)]
    TriangularBatch, TriangularView, View: triangular_batched triangular "triangular"
);
structured_batch!(
    /// One triangle of each matrix of a batch, to write. Made by [`ViewMut::triangular_batched`].
    TriangularBatchMut, TriangularViewMut, ViewMut: triangular_batched triangular "triangular"
);

impl<T: Element> SymmetricBatch<'_, T> {
    /// The complex conjugate. For real types it changes nothing.
    pub fn conj(mut self) -> Self {
        self.stored.first.structure.conjugate ^= T::TYPE.is_complex();
        self
    }
}

impl<T: Element> TriangularBatch<'_, T> {
    /// The complex conjugate. For real types it changes nothing.
    pub fn conj(mut self) -> Self {
        self.stored.first.structure.conjugate ^= T::TYPE.is_complex();
        self
    }

    /// The same matrices with ones on their diagonals, whatever is stored there.
    pub fn unit_diagonal(mut self) -> Self {
        self.stored.first.unit_diagonal = true;
        self
    }
}

impl<T: Element> TriangularBatchMut<'_, T> {
    /// [`TriangularViewMut::unit_diagonal`] for each matrix.
    pub fn unit_diagonal(mut self) -> Self {
        self.stored.first.unit_diagonal = true;
        self
    }
}
