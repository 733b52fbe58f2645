//! The column-major operands of BLAS: where each element is stored.

use std::ops::Range;

use kilnblas::Triangle;

use crate::bench::table::Storage;

#[derive(Clone, Copy, Debug)]
pub struct Array {
    pub storage: Storage,
    pub rows: usize,
    pub columns: usize,
    /// The numbers of diagonals in use below and above the main one.
    pub below: usize,
    pub above: usize,
}

impl Array {
    pub fn general(rows: usize, columns: usize) -> Self {
        Self { storage: Storage::Full, rows, columns, below: rows - 1, above: columns - 1 }
    }

    pub fn vector(length: usize) -> Self {
        Self { storage: Storage::Vector, ..Self::general(length, 1) }
    }

    /// The main diagonal of a square, and `width` more on one side.
    pub fn half(storage: Storage, order: usize, width: usize, triangle: Triangle) -> Self {
        let (below, above) = if triangle == Triangle::Lower { (width, 0) } else { (0, width) };
        Self { storage, rows: order, columns: order, below, above }
    }

    /// The shape of the memory that it takes, whose first length is the leading dimension.
    pub fn stored_shape(&self) -> [usize; 2] {
        match self.storage {
            Storage::Vector | Storage::Full => [self.rows, self.columns],
            Storage::Band => [self.below + self.above + 1, self.columns],
            Storage::Packed => [self.rows * (self.rows + 1) / 2, 1],
        }
    }

    /// The number of elements in that memory, which is the distance between the arrays of a batch.
    pub fn stored_length(&self) -> usize {
        self.stored_shape().iter().product()
    }

    /// The rows in use in a column, and where the first lies. The others follow it.
    pub fn column(&self, column: usize) -> (Range<usize>, usize) {
        let rows = column.saturating_sub(self.above)..self.rows.min(column + self.below + 1);
        let before = column * self.stored_shape()[0];
        let start = match self.storage {
            Storage::Vector | Storage::Full => before + rows.start,
            Storage::Band => before + self.above + rows.start - column,
            Storage::Packed if self.below == 0 => column * (column + 1) / 2,
            Storage::Packed => column * (2 * self.rows + 1 - column) / 2,
        };
        (rows, start)
    }

    pub fn position(&self, row: usize, column: usize) -> Option<usize> {
        let (rows, start) = self.column(column);
        rows.contains(&row).then(|| start + row - rows.start)
    }

    /// The number of elements in use.
    pub fn count(&self) -> usize {
        (0..self.columns).map(|column| self.column(column).0.len()).sum()
    }
}
