//! The options of BLAS for which kilnblas has no type of its own.

use kilnblas::Triangle;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

impl Order {
    /// The same elements as `triangle`, for storage that is read as column-major.
    pub fn column_major_triangle(self, triangle: Triangle) -> Triangle {
        match (self, triangle) {
            (Self::ColumnMajor, same) => same,
            (Self::RowMajor, Triangle::Lower) => Triangle::Upper,
            (Self::RowMajor, Triangle::Upper) => Triangle::Lower,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    No,
    Plain,
    Conjugate,
    /// OpenBLAS's `CblasConjNoTrans`, which reference BLAS lacks.
    ConjugateOnly,
}

impl Transpose {
    pub fn swaps_axes(self) -> bool {
        matches!(self, Self::Plain | Self::Conjugate)
    }

    pub fn conjugates(self) -> bool {
        matches!(self, Self::Conjugate | Self::ConjugateOnly)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    Stored,
    Unit,
}
