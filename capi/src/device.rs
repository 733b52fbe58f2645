//! One call's use of the device: copies of its arrays there, and the way back.

use std::cell::Cell;
use std::ops::Deref;

use kilnblas::{
    BlasElement, Context, DeviceArray, Error, HostGemm, Matrix, Triangle, View, ViewMut,
};
use ndarray::{Array2, ArrayViewMut2, Axis, aview_mut1, s};

use crate::arrays::Strided;

/// A triangle comes back in strips. Only their squares on the diagonal need a second copy.
const STRIP_ROWS: usize = 256;
const PIECE_LENGTH: usize = 512;

/// An error is only ever shown, as the reason why the host takes the call.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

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
        Ok(result?)
    }

    pub fn load<T: BlasElement>(&self, host: Strided<T>) -> Result<Staged<T>> {
        let by_columns = is_by_columns(&host);
        let view = if by_columns { host.view().reversed_axes() } else { host.view() };
        let copy = Matrix::from_ndarray(self.context, &view)?;
        Ok(Staged { host, by_columns, copy })
    }

    /// Band storage, with zeros in its corners.
    pub fn load_band<T: BlasElement>(&self, host: Strided<T>) -> Result<Staged<T>> {
        let [height, columns] = host.shape;
        let mut band = host_zeros([columns, height])?;
        for (column, mut to) in band.rows_mut().into_iter().enumerate() {
            let rows = host.stored_rows(column);
            if !rows.is_empty() {
                to.slice_mut(s![rows.clone()]).assign(&host.part(rows, column).view().column(0));
            }
        }
        let copy = Matrix::from_ndarray(self.context, &band)?;
        Ok(Staged { host, by_columns: true, copy })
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

    /// A result as it will be stored in the caller's array.
    pub fn stage<T: BlasElement>(
        &self,
        result: View<'_, T, 2>,
        host: Strided<T>,
    ) -> Result<Staged<T>> {
        let mut staged = self.load_scaled(T::zero(), host)?;
        self.copy(result, staged.matrix_mut())?;
        Ok(staged)
    }

    /// Multiplies by a complex `factor` in full, so that NaN in one part spreads to the other as in
    /// reference BLAS. `scal` would take a factor with no imaginary part for a real one.
    pub fn multiply_in_full<T: BlasElement>(
        &self,
        factor: T,
        staged: &mut Staged<T>,
    ) -> Result<()> {
        let factor = DeviceArray::from_slice(self.context, [], &[factor])?;
        let mut product = self.load_scaled(T::zero(), staged.host.conjugated_if(false))?;
        let factors = factor.view().broadcast(staged.host.shape)?;
        self.hadamard(staged.matrix(), factors, product.matrix_mut())?;
        *staged = product;
        Ok(())
    }

    /// The same for a factor that BLAS skips when it is zero. Returns what is left to apply.
    pub fn take_in_factor<T: BlasElement>(&self, factor: T, staged: &mut Staged<T>) -> Result<T> {
        if !T::TYPE.is_complex() || factor.is_zero() {
            return Ok(factor);
        }
        self.multiply_in_full(factor, staged).map(|()| T::one())
    }

    /// Waits for the device, and copies an output back.
    pub fn store<T: BlasElement>(&self, staged: Staged<T>) -> Result<()> {
        let mut host = staged.host;
        let view = host.view_mut();
        let view = if staged.by_columns { view.reversed_axes() } else { view };
        // A kernel's failure shows here, while the host can still take the call.
        self.finish()?;
        self.has_written.set(true);
        copy_back(staged.copy.view(), view)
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
        let mut squares = host_zeros([n.min(STRIP_ROWS); 2])?;
        self.finish()?;
        for start in (0..n).step_by(STRIP_ROWS) {
            let rows = start..n.min(start + STRIP_ROWS);
            let mut square = squares.slice_mut(s![..rows.len(), ..rows.len()]);
            copy_back(copy.view().block(rows.clone(), rows.clone())?, square.view_mut())?;
            self.has_written.set(true);
            for (row, from) in rows.clone().zip(square.rows()) {
                let part = if is_lower { start..row + 1 } else { row..rows.end };
                let from = from.slice(s![part.start - start..part.end - start]);
                view.slice_mut(s![row, part]).assign(&from);
            }
            let beside = if is_lower { 0..rows.start } else { rows.end..n };
            let from = copy.view().block(rows.clone(), beside.clone())?;
            copy_back(from, view.slice_mut(s![rows, beside]))?;
        }
        Ok(())
    }
}

/// Once part of an output is written, the host cannot take the call. So if there is no memory to
/// stage this copy, it goes through the stack in dense pieces, which need none.
fn copy_back<T: BlasElement>(from: View<'_, T, 2>, mut to: ArrayViewMut2<'_, T>) -> Result<()> {
    if from.copy_to_ndarray(&mut to).is_ok() {
        return Ok(());
    }
    let mut buffer = [T::zero(); PIECE_LENGTH];
    for (row, mut to) in to.rows_mut().into_iter().enumerate() {
        for (index, mut to) in to.axis_chunks_iter_mut(Axis(0), PIECE_LENGTH).enumerate() {
            let (start, mut piece) = (index * PIECE_LENGTH, aview_mut1(&mut buffer[..to.len()]));
            from.row(row)?.slice(0, start..start + to.len())?.copy_to_ndarray(&mut piece)?;
            to.assign(&piece);
        }
    }
    Ok(())
}

/// An error where `Array2::zeros` would end the process.
fn host_zeros<T: BlasElement>(shape @ [rows, columns]: [usize; 2]) -> Result<Array2<T>> {
    let elements = bytemuck::try_zeroed_vec(rows * columns)
        .map_err(|()| format!("out of memory for {rows} x {columns} elements on the host"))?;
    Ok(Array2::from_shape_vec(shape, elements)?)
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
        Ok(self.matrix().column(0)?)
    }

    pub fn vector_mut(&mut self) -> Result<ViewMut<'_, T, 1>> {
        Ok(self.matrix_mut().column(0)?)
    }

    pub fn scalar_mut(&mut self) -> Result<ViewMut<'_, T, 0>> {
        Ok(self.vector_mut()?.element(0)?)
    }
}
