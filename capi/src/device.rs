//! One call's use of the device: copies of its arrays there, and the way back.

use std::cell::Cell;
use std::ops::Deref;

use kilnblas::{BlasElement, Context, Error, HostGemm, Matrix, Result, Triangle, View, ViewMut};
use ndarray::{Array2, s};

use crate::arrays::Strided;

/// A triangle comes back in strips. Only their squares on the diagonal need a second copy.
const STRIP_ROWS: usize = 256;

/// The context, for the length of one call.
pub struct Device {
    context: &'static Context,
    /// Once an output has changed, the call cannot be repeated elsewhere.
    has_written: Cell<bool>,
}

impl Deref for Device {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

/// A device's copy of a caller's array, in the same order of axes.
pub struct Staged<T> {
    host: Strided<T>,
    /// Device matrices are row-major, so a column-major array is copied as its transpose.
    by_columns: bool,
    copy: Matrix<T>,
}

impl Device {
    pub fn new(context: &'static Context) -> Self {
        Self { context, has_written: Cell::new(false) }
    }

    pub fn has_written(&self) -> bool {
        self.has_written.get()
    }

    /// `C = alpha A B + beta C` on the caller's own arrays.
    pub fn product<T: BlasElement>(
        &self,
        alpha: T,
        [a, b]: [Strided<T>; 2],
        beta: T,
        mut c: Strided<T>,
    ) -> Result<()> {
        let (a, b) = (a.scaled_by(alpha), b.scaled_by(alpha));
        let (a_view, b_view) = (a.view(), b.view());
        let mut product = HostGemm::new(&a_view, &b_view).alpha(alpha).beta(beta);
        if a.conjugate {
            product = product.conj_a();
        }
        if b.conjugate {
            product = product.conj_b();
        }
        // Old values that are not read may be lost. A panic leaves the worst assumed.
        self.has_written.set(!beta.is_zero());
        let result = product.run::<T, _>(self.context, &mut c.view_mut());
        if !matches!(result, Err(Error::Incomplete { .. })) {
            self.has_written.set(result.is_ok());
        }
        result
    }

    pub fn load<T: BlasElement>(&self, host: Strided<T>) -> Result<Staged<T>> {
        let by_columns = is_by_columns(&host);
        let view = if by_columns { host.view().reversed_axes() } else { host.view() };
        Ok(Staged { host, by_columns, copy: Matrix::from_ndarray(self.context, &view)? })
    }

    /// The column-major band storage of a matrix with `rows` rows and `above` diagonals above the
    /// main one. Its corners stand for no element, and callers need not have allocated them.
    pub fn load_band<T: BlasElement>(
        &self,
        host: Strided<T>,
        rows: usize,
        above: usize,
    ) -> Result<Staged<T>> {
        let [height, columns] = host.shape;
        let mut band = Array2::zeros((columns, height));
        for (column, mut to) in band.rows_mut().into_iter().enumerate().take(rows + above) {
            let used = above.saturating_sub(column)..height.min(rows + above - column);
            to.slice_mut(s![used.clone()]).assign(&host.part(used, column).view().column(0));
        }
        Ok(Staged { host, by_columns: true, copy: Matrix::from_ndarray(self.context, &band)? })
    }

    /// An output whose old values count only if `beta` is not zero.
    pub fn load_scaled<T: BlasElement>(&self, beta: T, host: Strided<T>) -> Result<Staged<T>> {
        if !beta.is_zero() {
            return self.load(host);
        }
        let ([rows, columns], by_columns) = (host.shape, is_by_columns(&host));
        let shape = if by_columns { [columns, rows] } else { [rows, columns] };
        Ok(Staged { host, by_columns, copy: Matrix::zeros(self.context, shape)? })
    }

    /// Waits for the device, and copies an output back.
    pub fn store<T: BlasElement>(&self, staged: Staged<T>) -> Result<()> {
        let mut host = staged.host;
        let view = host.view_mut();
        let mut view = if staged.by_columns { view.reversed_axes() } else { view };
        // A kernel's failure shows here, while the host can still take the call.
        self.finish()?;
        self.has_written.set(true);
        staged.copy.view().copy_to_ndarray(&mut view)
    }

    /// The same for one triangle. Another thread may be using the other.
    pub fn store_triangle<T: BlasElement>(
        &self,
        staged: Staged<T>,
        triangle: Triangle,
    ) -> Result<()> {
        let Staged { mut host, by_columns, copy } = staged;
        let mut view = if by_columns { host.view_mut().reversed_axes() } else { host.view_mut() };
        let (n, is_lower) = (view.nrows(), (triangle == Triangle::Lower) != by_columns);
        for start in (0..n).step_by(STRIP_ROWS) {
            let rows = start..n.min(start + STRIP_ROWS);
            let square = copy.view().block(rows.clone(), rows.clone())?.to_ndarray()?;
            self.has_written.set(true);
            for (row, from) in rows.clone().zip(square.rows()) {
                let part = if is_lower { start..row + 1 } else { row..rows.end };
                let from = from.slice(s![part.start - start..part.end - start]);
                view.slice_mut(s![row, part]).assign(&from);
            }
            let beside = if is_lower { 0..rows.start } else { rows.end..n };
            if !beside.is_empty() {
                let from = copy.view().block(rows.clone(), beside.clone())?;
                from.copy_to_ndarray(&mut view.slice_mut(s![rows, beside]))?;
            }
        }
        Ok(())
    }
}

fn is_by_columns<T>(host: &Strided<T>) -> bool {
    host.shape[1] == 1 || host.strides[0] == 1
}

impl<T: BlasElement> Staged<T> {
    pub fn matrix(&self) -> View<'_, T, 2> {
        let view = if self.by_columns { self.copy.view().t() } else { self.copy.view() };
        if self.host.conjugate { view.conj() } else { view }
    }

    pub fn matrix_mut(&mut self) -> ViewMut<'_, T, 2> {
        let view = self.copy.view_mut();
        if self.by_columns { view.t() } else { view }
    }

    pub fn vector(&self) -> Result<View<'_, T, 1>> {
        self.matrix().column(0)
    }

    pub fn vector_mut(&mut self) -> Result<ViewMut<'_, T, 1>> {
        self.matrix_mut().column(0)
    }

    pub fn scalar_mut(&mut self) -> Result<ViewMut<'_, T, 0>> {
        self.vector_mut()?.element(0)
    }
}
