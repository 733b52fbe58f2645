//! Square matrices of which one triangle is stored: in full, as a band, or packed.

use std::ffi::c_int;

use kilnblas::{BlasElement, Triangle, TriangularView};

use crate::arrays::{Address, Strided};
use crate::checks::Checked;
use crate::device::{Device, Result, Staged};
use crate::options::{Diagonal, Order, Transpose};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Full,
    Band,
    Packed,
}

/// Row-major storage of a matrix is column-major storage of its transpose, and is described so.
#[derive(Clone, Copy, Debug)]
pub struct Square<T> {
    pub form: Form,
    pub stored: Strided<T>,
    /// Of the column-major matrix.
    pub triangle: Triangle,
    /// Whether the caller's matrix is the transpose of the column-major one.
    pub transposed: bool,
}

/// `$view`, transposed if the square is. The kinds of view share no trait.
macro_rules! oriented {
    ($square:expr, $view:expr) => {{
        let view = $view?;
        if $square.transposed { view.t() } else { view }
    }};
}
pub(super) use oriented;

impl<T: BlasElement> Square<T> {
    pub fn full(
        order: Order,
        triangle: Triangle,
        n: usize,
        a: Address<T>,
        lda: c_int,
        position: c_int,
    ) -> Checked<Self> {
        let stored = a.matrix(Order::ColumnMajor, [n, n], lda, position)?;
        Ok(Self::new(Form::Full, order, triangle, stored))
    }

    pub fn band(
        order: Order,
        triangle: Triangle,
        [n, k]: [usize; 2],
        a: Address<T>,
        lda: c_int,
        position: c_int,
    ) -> Checked<Self> {
        let stored = a.matrix(Order::ColumnMajor, [k + 1, n], lda, position)?;
        let is_upper = order.column_major_triangle(triangle) == Triangle::Upper;
        Ok(Self::new(Form::Band, order, triangle, stored.banded(n, if is_upper { k } else { 0 })))
    }

    pub fn packed(order: Order, triangle: Triangle, n: usize, a: Address<T>) -> Self {
        Self::new(Form::Packed, order, triangle, a.vector(n * (n + 1) / 2, 1))
    }

    fn new(form: Form, order: Order, triangle: Triangle, stored: Strided<T>) -> Self {
        let (triangle, transposed) =
            (order.column_major_triangle(triangle), order == Order::RowMajor);
        Self { form, stored, triangle, transposed }
    }

    /// `op(A)`.
    pub fn transposed_by(self, transpose: Transpose) -> Self {
        let stored = self.stored.conjugated_if(transpose.conjugates());
        Self { stored, transposed: self.transposed != transpose.swaps_axes(), ..self }
    }

    /// Zeros in place of a matrix that is not read when `alpha` is zero.
    pub fn scaled_by(self, alpha: T) -> Self {
        Self { stored: self.stored.scaled_by(alpha), ..self }
    }

    pub fn load(&self, device: &Device) -> Result<Staged<T>> {
        match self.form {
            Form::Band => device.load_band(self.stored),
            Form::Full | Form::Packed => device.load(self.stored),
        }
    }

    /// Copies back what a routine may have changed.
    pub fn store(&self, device: &Device, staged: Staged<T>) -> Result<()> {
        match self.form {
            Form::Full => device.store_triangle(staged, self.triangle),
            Form::Band | Form::Packed => device.store(staged),
        }
    }
}

impl Diagonal {
    pub fn of<'a, T: BlasElement, S>(
        self,
        view: TriangularView<'a, T, S>,
    ) -> TriangularView<'a, T, S> {
        if self == Self::Unit { view.unit_diagonal() } else { view }
    }
}
