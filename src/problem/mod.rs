//! Validated, normalised, type-erased operations.

mod gemm;
mod int8;
mod options;
mod structure;

pub use gemm::{Band, Bias, Gate, GemmProblem};
pub use int8::{Finish, Int8Problem};
pub use options::{Activation, Precision, Triangle};
pub use structure::Structure;

use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// Which buffer a kernel argument stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// One of the caller's buffers, by its position in the call.
    Operand(usize),
    /// The context's scratch buffer.
    Scratch,
    /// The context's task counter: one `uint` that is zero between launches. From byte 128 on,
    /// each compute unit has 256 bytes that a kernel may use until it ends. Then come the
    /// tickets, which are `uint`s that are zero between launches too.
    Counter,
    /// A pointer that the kernel does not follow in this launch.
    Unused,
}

impl Slot {
    pub const TICKETS: usize = 1024;

    /// The index of the first ticket in [`Counter`](Self::Counter).
    pub fn first_ticket(compute_units: usize) -> usize {
        (128 + 256 * compute_units) / 4
    }
}

/// A batch of matrices in a buffer. The axes are batch, row and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub slot: Slot,
    pub layout: Layout<3>,
}

impl Operand {
    pub fn transposed(self) -> Self {
        Self { layout: self.layout.swap_axes(1, 2), ..self }
    }

    pub fn conjugated(mut self, element: ElementType) -> Self {
        self.layout.conjugate ^= element.is_complex();
        self
    }

    pub fn adjoint(self, element: ElementType) -> Self {
        self.conjugated(element).transposed()
    }

    pub fn narrow(self, axis: usize, range: std::ops::Range<usize>) -> Self {
        Self { layout: self.layout.narrow(axis, range), ..self }
    }

    /// The same elements with one axis, which is not empty, running backwards.
    pub fn reversed(mut self, axis: usize) -> Self {
        let extent = self.layout.shape[axis];
        self.layout.offset = self.layout.narrow(axis, extent - 1..extent).offset;
        self.layout.strides[axis] *= -1;
        self
    }

    /// The rows before `index`, and those from it on.
    pub fn split_rows(self, index: usize) -> [Self; 2] {
        [self.narrow(1, 0..index), self.narrow(1, index..self.layout.shape[1])]
    }

    /// Checks that the input called `name` serves an output of `batch` matrices.
    pub fn check_batch(&self, name: &'static str, batch: usize) -> Result<()> {
        match self.layout.shape[0] {
            1 => Layout::row_major([batch, self.layout.shape[1], self.layout.shape[2]]).map(drop),
            count if count == batch => Ok(()),
            count => {
                let reason =
                    format!("it has {count} matrices; it needs 1, or the output's {batch}");
                Err(Error::invalid(name, reason))
            }
        }
    }

    /// After [`check_batch`](Self::check_batch), the input as `batch` matrices.
    pub fn repeated(mut self, batch: usize) -> Self {
        if self.layout.shape[0] == 1 {
            (self.layout.shape[0], self.layout.strides[0]) = (batch, 0);
        }
        self
    }

    pub fn has_aligned_rows(&self, elements: usize) -> bool {
        self.layout.has_aligned_rows(elements)
    }

    /// An argument like this one, for a kernel that will not touch it.
    pub fn unused(self) -> Self {
        Self { slot: Slot::Unused, ..self }
    }

    /// Whether a row's elements are nearer to each other than a column's.
    pub fn runs_along_rows(&self) -> bool {
        let distance = |axis: usize| match self.layout.strides[axis] {
            0 => usize::MAX,
            stride => stride.unsigned_abs(),
        };
        distance(2) <= distance(1)
    }
}
