//! The caller's vectors and matrices, as strided memory.

use std::ffi::c_int;
use std::ops::Range;
use std::{ptr, slice};

use kilnblas::BlasElement;
use ndarray::{
    ArrayBase, ArrayView2, ArrayViewMut2, Axis, Ix2, RawData, ShapeBuilder, StrideShape,
};

use crate::checks::{Checked, Illegal};
use crate::options::{Order, Transpose};

/// A leading dimension, and the least that it may be.
#[derive(Clone, Copy, Debug)]
pub struct Leading {
    value: c_int,
    least: c_int,
}

impl Leading {
    /// OpenBLAS's GEMM accepts 0 for a matrix with no rows, and SciPy passes it.
    pub fn zero_if_empty(value: c_int) -> Self {
        Self { value, least: 0 }
    }
}

impl From<c_int> for Leading {
    fn from(value: c_int) -> Self {
        Self { value, least: 1 }
    }
}

/// An array argument, before its dimensions are known.
#[derive(Clone, Copy, Debug)]
pub struct Address<T>(*mut T);

impl<T: Copy> Address<T> {
    pub fn read(self, length: usize) -> Vec<T> {
        // SAFETY: see `new`.
        (0..length).map(|at| unsafe { self.0.add(at).read_unaligned() }).collect()
    }

    /// For an output.
    pub fn write(self, values: &[T]) {
        for (at, &value) in values.iter().enumerate() {
            // SAFETY: see `new`.
            unsafe { self.0.add(at).write_unaligned(value) }
        }
    }
}

impl<T: BlasElement> Address<T> {
    /// The same numbers, part by part.
    pub fn parts(self) -> Address<T::Real> {
        Address(self.0.cast())
    }
}

impl<T> Address<T> {
    /// # Safety
    /// The routine that receives this value must give it the dimensions that BLAS defines for it,
    /// and write it only if it is an output. `start` must be valid for that until the call returns.
    pub unsafe fn new(start: *mut T) -> Self {
        Self(start)
    }

    pub fn start(self) -> *mut T {
        self.0
    }

    /// A vector, as one column. With a negative increment it runs from the far end.
    pub fn vector(self, length: usize, increment: c_int) -> Strided<T> {
        let step = increment as isize;
        let first = self.0.wrapping_offset(-step.min(0) * length.saturating_sub(1) as isize);
        Strided { first, shape: [length, 1], strides: [step, 0], conjugate: false, band: None }
    }

    pub fn scalar(self) -> Strided<T> {
        self.vector(1, 1)
    }

    /// A matrix, unless its leading dimension, the argument at `position`, is too small.
    pub fn matrix(
        self,
        order: Order,
        shape: [usize; 2],
        leading: impl Into<Leading>,
        position: c_int,
    ) -> Checked<Strided<T>> {
        let Leading { value: leading, least } = leading.into();
        let (run, strides) = match order {
            Order::ColumnMajor => (shape[0], [1, leading as isize]),
            Order::RowMajor => (shape[1], [leading as isize, 1]),
        };
        if leading < least || (leading as usize) < run {
            return Err(Illegal(position));
        }
        Ok(Strided { first: self.0, shape, strides, conjugate: false, band: None })
    }

    /// `op(A)`, whose shape is given, for a matrix that may be stored transposed.
    pub fn operand(
        self,
        order: Order,
        transpose: Transpose,
        [rows, columns]: [usize; 2],
        leading: impl Into<Leading>,
        position: c_int,
    ) -> Checked<Strided<T>> {
        let stored = if transpose.swaps_axes() { [columns, rows] } else { [rows, columns] };
        Ok(self.matrix(order, stored, leading, position)?.transposed_by(transpose))
    }
}

/// A matrix in the caller's memory. Only the first stride may be negative.
#[derive(Clone, Copy, Debug)]
pub struct Strided<T> {
    first: *mut T,
    pub shape: [usize; 2],
    pub strides: [isize; 2],
    /// Whether the routine uses the conjugates of the stored elements.
    pub conjugate: bool,
    band: Option<Band>,
}

/// The matrix that column-major band storage stands for.
#[derive(Clone, Copy, Debug)]
struct Band {
    rows: usize,
    /// The diagonals above the main one.
    above: usize,
}

impl<T> Strided<T> {
    pub fn transposed_by(mut self, transpose: Transpose) -> Self {
        if transpose.swaps_axes() {
            self.shape.reverse();
            self.strides.reverse();
        }
        Self { conjugate: transpose.conjugates(), ..self }
    }

    pub fn conjugated_if(self, conjugate: bool) -> Self {
        Self { conjugate, ..self }
    }

    /// The band storage of a matrix with `rows` rows and `above` diagonals above the main one.
    pub fn banded(self, rows: usize, above: usize) -> Self {
        Self { band: Some(Band { rows, above }), ..self }
    }

    /// The rows of a column that exist. The corners of band storage stand for no element, and
    /// callers need not have allocated them.
    pub fn stored_rows(&self, column: usize) -> Range<usize> {
        let Some(Band { rows, above }) = self.band else { return 0..self.shape[0] };
        above.saturating_sub(column)..self.shape[0].min((rows + above).saturating_sub(column))
    }

    pub fn address_of(&self, [row, column]: [usize; 2]) -> *mut T {
        self.first
            .wrapping_offset(row as isize * self.strides[0] + column as isize * self.strides[1])
    }

    /// Some rows of one column.
    pub fn part(self, rows: Range<usize>, column: usize) -> Self {
        let first = self.address_of([rows.start, column]);
        Self { first, shape: [rows.len(), 1], band: None, ..self }
    }

    pub fn first_rows(self, count: usize) -> Self {
        Self { shape: [count, self.shape[1]], ..self }
    }

    /// One element of a vector.
    pub fn element(self, index: usize) -> Self {
        self.part(index..index + 1, 0)
    }
}

impl<T: BlasElement> Strided<T> {
    /// Zeros in place of an input that BLAS does not read when `alpha` is zero: callers then pass
    /// anything, even a null pointer.
    pub fn scaled_by(self, alpha: T) -> Self {
        static ZERO: [f64; 2] = [0.0; 2];
        let first = ptr::from_ref(&ZERO).cast::<T>().cast_mut();
        if alpha.is_zero() { Self { first, strides: [0; 2], ..self } } else { self }
    }

    /// An element as the routine uses it.
    pub fn get(&self, at: [usize; 2]) -> T {
        assert!(at[0] < self.shape[0] && at[1] < self.shape[1]);
        // SAFETY: see `Address::new`.
        let mut value = unsafe { self.address_of(at).read_unaligned() };
        if self.conjugate
            && let [_, imaginary] =
                bytemuck::cast_slice_mut::<T, T::Real>(slice::from_mut(&mut value))
        {
            *imaginary = -*imaginary;
        }
        value
    }

    /// For an output.
    pub fn set(&self, at: [usize; 2], value: T) {
        assert!(at[0] < self.shape[0] && at[1] < self.shape[1]);
        // SAFETY: see `Address::new`.
        unsafe { self.address_of(at).write_unaligned(value) }
    }

    /// The conjugates of a matrix's elements at the same strides, if there is memory for them.
    pub fn conjugated_copy(&self) -> Option<Vec<T>> {
        let [down, across] = self.strides.map(isize::unsigned_abs);
        let [rows, columns] = self.shape.map(|length| length.saturating_sub(1));
        let mut copy = bytemuck::try_zeroed_vec(rows * down + columns * across + 1).ok()?;
        let conjugated = self.conjugated_if(true);
        for column in 0..self.shape[1] {
            for row in self.stored_rows(column) {
                copy[row * down + column * across] = conjugated.get([row, column]);
            }
        }
        Some(copy)
    }

    pub fn view(&self) -> ArrayView2<'_, T> {
        let (shape, lowest) = self.ascending();
        // SAFETY: see `Address::new`. Inputs do not change during the call.
        self.directed(unsafe { ArrayView2::from_shape_ptr(shape, lowest) })
    }

    /// For an output, which is never empty and never repeats an element.
    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, T> {
        let (shape, lowest) = self.ascending();
        // SAFETY: see `Address::new`. BLAS forbids an output to share elements with an input.
        self.directed(unsafe { ArrayViewMut2::from_shape_ptr(shape, lowest) })
    }

    /// The same elements from the lowest address up, which is how ndarray takes them.
    fn ascending(&self) -> (StrideShape<Ix2>, *mut T) {
        if self.shape.contains(&0) {
            return (self.shape.strides([0; 2]), ptr::dangling_mut());
        }
        let lowest = self.element(if self.strides[0] < 0 { self.shape[0] - 1 } else { 0 }).first;
        (self.shape.strides(self.strides.map(isize::unsigned_abs)), lowest)
    }

    fn directed<S: RawData>(&self, mut view: ArrayBase<S, Ix2>) -> ArrayBase<S, Ix2> {
        if self.strides[0] < 0 {
            view.invert_axis(Axis(0));
        }
        view
    }
}
