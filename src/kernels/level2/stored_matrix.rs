//! A stored matrix as kernels see it: the host's side of `cl/level2/stored_matrix.cl`.

use std::ops::Range;

use crate::kernels::level1::Shape;
use crate::kernels::{Launch, Planner};
use crate::layout::Layout;
use crate::problem::{Operand, Slot, Structure};

/// A matrix in full, band or packed storage. Its lines are its rows, or its columns if those lie
/// nearer together in memory.
#[derive(Clone, Copy, Debug)]
pub struct StoredMatrix {
    slot: Slot,
    /// Where element (0, 0) would lie; in a block of a band that may be outside the buffer.
    offset: i64,
    line_stride: i64,
    pub(super) stride: i64,
    growth: i64,
    pub(super) count: usize,
    pub(super) columns: usize,
    /// Element `j` of line `i` exists if `lowest <= j - i <= highest`.
    pub(super) lowest: i64,
    pub(super) highest: i64,
    /// Whether the lines are the matrix's columns.
    pub(super) transposed: bool,
    pub(super) conjugate: bool,
}

impl StoredMatrix {
    pub fn new(slot: Slot, matrix: Structure) -> Self {
        let distance = |axis: usize| match (matrix.shape[axis], matrix.strides[axis]) {
            (1, _) | (_, 0) => usize::MAX,
            (_, stride) => stride.unsigned_abs(),
        };
        let transposed = match matrix.growth {
            [0, 0] => distance(0) < distance(1),
            [_, across] => across != 0,
        };
        let Structure { offset, shape, strides, growth, widths, conjugate } =
            if transposed { matrix.transposed() } else { matrix };
        Self {
            slot,
            offset: offset as i64,
            line_stride: strides[0] as i64,
            stride: strides[1] as i64,
            growth: growth[0] as i64,
            // A tall or wide band ends before the matrix does.
            count: shape[0].min(shape[1].saturating_add(widths[0])),
            columns: shape[1].min(shape[0].saturating_add(widths[1])),
            lowest: -(widths[0] as i64),
            highest: widths[1] as i64,
            transposed,
            conjugate,
        }
    }

    /// A triangle without its diagonal.
    pub(super) fn without_diagonal(self) -> Self {
        match self.highest {
            0 => Self { highest: -1, ..self },
            _ => Self { lowest: 1, ..self },
        }
    }

    /// The number of stored diagonals.
    pub(super) fn diagonals(&self) -> usize {
        let (lowest, highest) =
            (self.lowest.max(1 - self.count as i64), self.highest.min(self.columns as i64 - 1));
        (highest - lowest + 1).max(0) as usize
    }

    /// The square that holds a triangle, if it has all its diagonals and constant strides.
    pub(super) fn whole_triangle(&self) -> Option<Operand> {
        let layout = Layout {
            offset: self.offset.try_into().ok()?,
            shape: [1, self.count, self.columns],
            strides: [0, self.line_stride as isize, self.stride as isize],
            conjugate: self.conjugate,
        };
        let square = Operand { slot: self.slot, layout };
        (self.growth == 0 && self.diagonals() == self.count)
            .then(|| if self.transposed { square.transposed() } else { square })
    }

    /// Keeps some rows and columns of the matrix.
    pub(super) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (lines, columns) = if self.transposed { (columns, rows) } else { (rows, columns) };
        let (i, j) = (lines.start as i64, columns.start as i64);
        let grown = self.growth * (i * (i + 1) / 2);
        Self {
            offset: self.offset + i * self.line_stride + grown + j * self.stride,
            line_stride: self.line_stride + i * self.growth,
            count: lines.len(),
            columns: columns.len(),
            lowest: self.lowest - (j - i),
            highest: self.highest - (j - i),
            ..self
        }
    }

    /// Whether a pack that starts at a multiple of its width can be moved by one access.
    pub(super) fn is_wide(&self, planner: &Planner, shape: Shape) -> bool {
        // A GPU's wide path also takes the lines to be evenly spaced.
        let steps = [self.offset, self.line_stride];
        let aligned = self.growth == 0 && steps.iter().all(|step| step % shape.width as i64 == 0);
        self.stride == 1 && (shape.is_serial() || (planner.aligned && aligned))
    }
}

impl Launch {
    /// Appends a `global` pointer, a placement and an extent.
    pub(super) fn lines(self, lines: &StoredMatrix) -> Self {
        self.buffer(lines.slot)
            .value([lines.offset, lines.line_stride, lines.stride, lines.growth])
            .value([lines.count as i64, lines.columns as i64, lines.lowest, lines.highest])
    }
}
