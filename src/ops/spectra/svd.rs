//! The singular value decomposition.

use super::decomposition::{Decomposition, batch_of, matrices, shaped_like};
use crate::array::{DeviceArray, View};
use crate::context::Context;
use crate::element::{BlasElement, Element};
use crate::error::Result;

/// U, the singular values, and `Vᴴ`.
type Svd<T, const N: usize> = (DeviceArray<T, N>, Vec<<T as Element>::Real>, DeviceArray<T, N>);

/// Singular values. Each method takes a matrix of any shape, or a batch. It waits for the values, which
/// descend, and are listed for each matrix in turn. NaN or an infinity is
/// [`Error::NotFinite`](crate::Error::NotFinite).
impl Context {
    /// `(U, values, Vᴴ)` with `A = U diag(values) Vᴴ`, which meet along A's shorter side.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [3, 2], &[0.0_f32, 2.0, 3.0, 0.0, 4.0, 0.0])?;
    /// let (u, values, vh) = ctx.svd(&a)?;
    /// assert_eq!((u.shape(), vh.shape()), ([3, 2], [2, 2]));
    /// assert!((values[0] - 5.0).abs() < 1e-5 && (values[1] - 2.0).abs() < 1e-5);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "gesvd", alias = "gesdd")]
    pub fn svd<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
    ) -> Result<Svd<T, N>> {
        self.svd_with(a.into(), |rows, columns| [rows.min(columns); 2])
    }

    /// [`svd`](Self::svd) with a square U and a square `Vᴴ`.
    pub fn svd_full<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
    ) -> Result<Svd<T, N>> {
        self.svd_with(a.into(), |rows, columns| [rows, columns])
    }

    /// The singular values alone.
    pub fn singular_values<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
    ) -> Result<Vec<T::Real>> {
        Ok(self.svd_with(a.into(), |_, _| [0; 2])?.1)
    }

    /// `counts` gives the numbers of left and right vectors from those of rows and columns.
    fn svd_with<T: BlasElement, const N: usize>(
        &self,
        a: View<'_, T, N>,
        counts: fn(usize, usize) -> [usize; 2],
    ) -> Result<Svd<T, N>> {
        let batch = matrices(self, a)?;
        let [_, rows, columns] = batch.shape();
        let [lefts, rights] = counts(rows, columns);
        let (mut left, mut right) =
            (shaped_like(self, a, [rows, lefts])?, shaped_like(self, a, [rights, columns])?);
        let (u, w) = (batch_of(&mut left), batch_of(&mut right).t());
        let (a, u, w) = if rows >= columns { (batch, u, w) } else { (batch.t(), w, u) };
        let values = Decomposition { is_hermitian: false, a, u, first_column: 0, w }.run(self)?;
        Ok((left, values, right))
    }
}
