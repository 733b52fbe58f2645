//! Views that give stored elements the meaning of a symmetric, triangular or banded matrix.

use std::marker::PhantomData;

use super::{Storage, View, ViewMut};
use crate::element::Element;
use crate::error::Result;
use crate::problem::{Structure, Triangle};

/// Marks a structured view that uses one triangle of a square matrix. Level 3 needs this storage.
#[derive(Clone, Copy, Debug)]
pub enum FullStorage {}

/// Marks a structured view over band or packed storage.
///
/// Both follow LAPACK. Band storage is a matrix `ab` with a row for each diagonal, the highest
/// first: `A[i, j] = ab[above + i - j, j]`, where `above` counts the diagonals above the main one.
/// Its unused corners are never read. Packed storage is a vector that holds the columns of the
/// triangle one after another.
///
/// The row-major storage of CBLAS is the same storage of the transpose, so describe that and
/// call `t()`:
///
/// ```
/// use kilnblas::{Context, Triangle, Vector};
///
/// let ctx = Context::new()?;
/// let rows = Vector::from_slice(&ctx, [6], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// // [[1, 2, 3], [0, 4, 5], [0, 0, 6]]
/// let upper = rows.view().triangular_packed(Triangle::Lower)?.t();
/// assert_eq!(upper.shape(), [3, 3]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum CompactStorage {}

/// What all structured views hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stored<'a> {
    pub storage: &'a Storage,
    pub structure: Structure,
    pub triangle: Triangle,
    pub hermitian: bool,
    pub unit_diagonal: bool,
}

impl<'a> Stored<'a> {
    fn new(storage: &'a Storage, structure: Structure, triangle: Triangle) -> Self {
        Self { storage, structure, triangle, hermitian: false, unit_diagonal: false }
    }

    pub fn transposed(self) -> Self {
        Self {
            structure: self.structure.transposed(),
            triangle: self.triangle.transposed(),
            ..self
        }
    }
}

macro_rules! structured_view {
    ($(#[$attribute:meta])* $name:ident $(<$storage:ident>)?, $borrow:ty) => {
        $(#[$attribute])*
        #[derive(Debug)]
        #[must_use]
        pub struct $name<'a, T $(, $storage = FullStorage)?> {
            pub(crate) stored: Stored<'a>,
            marker: PhantomData<($borrow, $($storage)?)>,
        }

        impl<'a, T: Element $(, $storage)?> $name<'a, T $(, $storage)?> {
            fn new(stored: Stored<'a>) -> Self {
                Self { stored, marker: PhantomData }
            }

            /// The numbers of rows and columns of the matrix that the view stands for.
            pub fn shape(&self) -> [usize; 2] {
                self.stored.structure.shape
            }

            /// The transpose.
            pub fn t(mut self) -> Self {
                self.stored = self.stored.transposed();
                self
            }
        }
    };
}

structured_view!(
    /// A symmetric or Hermitian matrix, to read. Only one triangle is stored, and the imaginary
    /// parts of a Hermitian diagonal are taken as zero.
    ///
    /// Made by [`View::symmetric`], [`View::hermitian`] and their band and packed forms.
    #[derive(Clone, Copy)]
    SymmetricView<S>, &'a T
);
structured_view!(
    /// A symmetric or Hermitian matrix, to write. Only the stored triangle is touched.
    ///
    /// Made by [`ViewMut::symmetric`], [`ViewMut::hermitian`] and their packed forms.
    SymmetricViewMut<S>, &'a mut T
);
structured_view!(
    /// A triangular matrix, to read. The other triangle is taken as zero.
    ///
    /// Made by [`View::triangular`] and its band and packed forms.
    #[derive(Clone, Copy)]
    TriangularView<S>, &'a T
);
structured_view!(
    /// One triangle of a square matrix, to write. Made by [`ViewMut::triangular`].
    TriangularViewMut, &'a mut T
);
structured_view!(
    /// A matrix that is zero outside a band of diagonals, to read. Made by [`View::banded`].
    #[derive(Clone, Copy)]
    BandedView, &'a T
);

macro_rules! readable {
    ($name:ident $(<$storage:ident>)?) => {
        impl<T: Element $(, $storage)?> $name<'_, T $(, $storage)?> {
            /// The complex conjugate. For real types it changes nothing.
            pub fn conj(mut self) -> Self {
                self.stored.structure.conjugate ^= T::TYPE.is_complex();
                self
            }
        }
    };
}

readable!(SymmetricView<S>);
readable!(TriangularView<S>);
readable!(BandedView);

macro_rules! writable {
    ($name:ident $(<$storage:ident>)?, $readable:ident) => {
        impl<T: Element $(, $storage)?> $name<'_, T $(, $storage)?> {
            /// The same matrix, to read.
            pub fn view(&self) -> $readable<'_, T $(, $storage)?> {
                $readable::new(self.stored)
            }

            /// The same matrix for a shorter time, which leaves this view usable afterwards.
            pub fn view_mut(&mut self) -> $name<'_, T $(, $storage)?> {
                $name::new(self.stored)
            }
        }
    };
}

writable!(SymmetricViewMut<S>, SymmetricView);
writable!(TriangularViewMut, TriangularView);

macro_rules! mirrored {
    ($name:ident) => {
        impl<T: Element, S> $name<'_, T, S> {
            /// A real Hermitian matrix is just symmetric.
            fn into_hermitian(mut self) -> Self {
                self.stored.hermitian = T::TYPE.is_complex();
                self
            }

            pub(crate) fn is_hermitian(&self) -> bool {
                self.stored.hermitian
            }
        }
    };
}

mirrored!(SymmetricView);
mirrored!(SymmetricViewMut);

impl<T: Element, S> TriangularView<'_, T, S> {
    /// The same matrix with ones on its diagonal, whatever is stored there.
    pub fn unit_diagonal(mut self) -> Self {
        self.stored.unit_diagonal = true;
        self
    }
}

impl<T: Element> TriangularViewMut<'_, T> {
    /// The same matrix with ones on its diagonal, whatever is stored there, for a routine that
    /// inverts it. A product refuses it.
    pub fn unit_diagonal(mut self) -> Self {
        self.stored.unit_diagonal = true;
        self
    }
}

/// Defines the constructors for one kind of storage, which `$source` words for the documentation.
macro_rules! constructors {
    (
        $view:ident<$axes:literal>, $structure:path, $source:literal,
        $symmetric:ident, $hermitian:ident -> $mirrored:ty $(, $triangular:ident -> $triangle:ty)?
    ) => {
        impl<'a, T: Element> $view<'a, T, $axes> {
            #[doc = concat!("The symmetric matrix whose `triangle` ", $source)]
            pub fn $symmetric(self, triangle: Triangle) -> Result<$mirrored> {
                let structure = $structure(self.layout, triangle)?;
                Ok(<$mirrored>::new(Stored::new(self.storage, structure, triangle)))
            }

            #[doc = concat!("The Hermitian matrix whose `triangle` ", $source)]
            pub fn $hermitian(self, triangle: Triangle) -> Result<$mirrored> {
                Ok(self.$symmetric(triangle)?.into_hermitian())
            }

            $(
                #[doc = concat!("The triangular matrix whose `triangle` ", $source)]
                pub fn $triangular(self, triangle: Triangle) -> Result<$triangle> {
                    Ok(<$triangle>::new(self.$symmetric(triangle)?.stored))
                }
            )?
        }
    };
}

constructors!(
    View<2>, Structure::half, "is that of this square view.",
    symmetric, hermitian -> SymmetricView<'a, T>, triangular -> TriangularView<'a, T>
);
constructors!(
    ViewMut<2>, Structure::half, "is that of this square view.",
    symmetric, hermitian -> SymmetricViewMut<'a, T>, triangular -> TriangularViewMut<'a, T>
);
constructors!(
    View<2>, Structure::half_band, "has this view's rows as its diagonals; see [`CompactStorage`].",
    symmetric_banded, hermitian_banded -> SymmetricView<'a, T, CompactStorage>,
    triangular_banded -> TriangularView<'a, T, CompactStorage>
);
constructors!(
    View<1>, Structure::packed, "is packed in this view; see [`CompactStorage`].",
    symmetric_packed, hermitian_packed -> SymmetricView<'a, T, CompactStorage>,
    triangular_packed -> TriangularView<'a, T, CompactStorage>
);
constructors!(
    ViewMut<1>, Structure::packed, "is packed in this view; see [`CompactStorage`].",
    symmetric_packed, hermitian_packed -> SymmetricViewMut<'a, T, CompactStorage>
);

impl<'a, T: Element> View<'a, T, 2> {
    /// The band matrix that has this view's rows as its diagonals: `above` above the main one, the
    /// main one, and `below` below it. It has `rows` rows and this view's number of columns.
    /// [`CompactStorage`] describes the storage.
    pub fn banded(self, rows: usize, below: usize, above: usize) -> Result<BandedView<'a, T>> {
        let structure = Structure::band(self.layout, rows, [below, above])?;
        // A general band has no use for the triangle.
        Ok(BandedView::new(Stored::new(self.storage, structure, Triangle::Lower)))
    }
}
