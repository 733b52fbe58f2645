//! Matrices on the host, and their copies on the device between guard values.

use fastrand::Rng;
use kilnblas::{Complex64, Context, Vector, View, ViewMut};

use crate::reference::Number;

/// A column-major matrix, as Fortran takes it.
#[derive(Clone, Debug)]
pub struct Dense<T> {
    pub shape: [usize; 2],
    pub values: Vec<T>,
}

impl<T: Number> Dense<T> {
    pub fn from_fn(shape: [usize; 2], mut value: impl FnMut(usize, usize) -> Complex64) -> Self {
        let indices = 0..shape[0] * shape[1];
        let values = indices.map(|at| T::from_wide(value(at % shape[0], at / shape[0]))).collect();
        Self { shape, values }
    }

    pub fn at(&self, row: usize, column: usize) -> Complex64 {
        self.values[row + column * self.shape[0]].to_wide()
    }

    pub fn map(&self, mut change: impl FnMut(usize, usize, Complex64) -> Complex64) -> Self {
        Self::from_fn(self.shape, |row, column| change(row, column, self.at(row, column)))
    }

    pub fn leading_dimension(&self) -> i32 {
        self.shape[0].max(1) as i32
    }
}

/// Both parts uniform between -1 and 1.
pub fn uniform(rng: &mut Rng) -> Complex64 {
    Complex64::new(2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0)
}

/// Matrices of one shape in a random layout, with `guard` around them and in their gaps.
pub struct Placed<T> {
    array: Vector<T>,
    offset: usize,
    shape: [usize; 3],
    strides: [isize; 3],
    guard: T,
}

impl<T: Number> Placed<T> {
    pub fn new(context: &Context, matrices: &[Dense<T>], guard: Complex64, rng: &mut Rng) -> Self {
        let ([rows, columns], inner) = (matrices[0].shape, rng.usize(1..3));
        let shape = [matrices.len(), rows, columns];
        // A third are aligned, a third are not, and a third also have steps and reversed axes.
        let kind = rng.usize(..3);
        let step = if kind == 2 { rng.usize(1..3) } else { 1 };
        let line = shape[inner] * step + 1;
        let (mut offset, pitch) = match kind {
            0 => (16, line.next_multiple_of(16)),
            _ => (rng.usize(1..14), line + rng.usize(..3)),
        };
        let area = offset + pitch * shape[3 - inner];
        let length = area * shape[0] + 16;
        let mut strides = [area as isize, pitch as isize, pitch as isize];
        strides[inner] = step as isize;
        for axis in 0..3 {
            if kind == 2 && rng.bool() {
                offset += shape[axis].saturating_sub(1) * strides[axis] as usize;
                strides[axis] *= -1;
            }
        }
        let guard = T::from_wide(guard);
        let mut stored = vec![guard; length];
        for (index, matrix) in matrices.iter().enumerate() {
            for (at, &value) in positions(offset, shape, strides, index).zip(&matrix.values) {
                stored[at] = value;
            }
        }
        let array = Vector::from_slice(context, [length], &stored).unwrap();
        Self { array, offset, shape, strides, guard }
    }

    pub fn view(&self) -> View<'_, T, 3> {
        self.array.strided(self.offset, self.shape, self.strides).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T, 3> {
        self.array.strided_mut(self.offset, self.shape, self.strides).unwrap()
    }

    /// Reads the matrices back, and checks the guards.
    pub fn read(&self) -> Vec<Dense<T>> {
        let mut stored = self.array.to_vec().unwrap();
        let take = |index| {
            let places = positions(self.offset, self.shape, self.strides, index);
            let values = places.map(|at| std::mem::replace(&mut stored[at], self.guard)).collect();
            Dense { shape: [self.shape[1], self.shape[2]], values }
        };
        let matrices = (0..self.shape[0]).map(take).collect();
        let damaged = stored.iter().position(|&value| !same(value.to_wide(), self.guard.to_wide()));
        assert_eq!(damaged, None, "a guard of {:?} was overwritten", self.view());
        matrices
    }
}

/// Where the elements of one matrix lie, column by column.
fn positions(
    offset: usize,
    shape: [usize; 3],
    strides: [isize; 3],
    matrix: usize,
) -> impl Iterator<Item = usize> {
    (0..shape[1] * shape[2]).map(move |at| {
        let (row, column) = ((at % shape[1]) as isize, (at / shape[1]) as isize);
        offset.wrapping_add_signed(
            matrix as isize * strides[0] + row * strides[1] + column * strides[2],
        )
    })
}

/// Equality under which NaN equals NaN.
pub fn same(x: Complex64, y: Complex64) -> bool {
    [(x.re, y.re), (x.im, y.im)].iter().all(|(x, y)| x == y || x.is_nan() && y.is_nan())
}
