//! The symmetric and Hermitian eigenproblem.

use std::ops::RangeBounds;

use super::decomposition::{Decomposition, batch_of, matrices, shaped_like};
use crate::array::{DeviceArray, View};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::problem::Triangle;

/// Eigenvalues. Each method takes a matrix or a batch, reads only one `triangle` of it, and takes the
/// imaginary parts of the diagonal as zero. It waits for the values, which are listed for each matrix
/// in turn. NaN or an infinity is [`Error::NotFinite`].
impl Context {
    /// The eigenvalues of a symmetric or Hermitian matrix in ascending order, and its orthonormal
    /// eigenvectors as columns in the same order.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[5.0_f32, 0.0, 0.0, 2.0])?;
    /// let (values, vectors) = ctx.eigh(&a, Triangle::Lower)?;
    /// assert_eq!((values, vectors.to_vec()?), (vec![2.0, 5.0], vec![0.0, 1.0, 1.0, 0.0]));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "syev", alias = "syevd", alias = "heevd")]
    pub fn eigh<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        triangle: Triangle,
    ) -> Result<(Vec<T::Real>, DeviceArray<T, N>)> {
        self.eigh_range(a, triangle, ..)
    }

    /// The eigenvalues at these places of the ascending order, counted from 0, and their vectors. The
    /// largest k of n are `n - k..`.
    #[doc(alias = "syevr", alias = "heevr")]
    pub fn eigh_range<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        triangle: Triangle,
        places: impl RangeBounds<usize>,
    ) -> Result<(Vec<T::Real>, DeviceArray<T, N>)> {
        let a = a.into();
        let order = squares(self, a)?.shape()[1];
        let places = Layout::row_major([order])?.slice(0, places).map_err(|_| {
            Error::invalid("places", format!("they must be a range within 0..{order}"))
        })?;
        let places = places.offset..places.offset + places.len();
        let mut vectors = shaped_like(self, a, [order, places.len()])?;
        let values = self.eigenpairs(a, triangle, places.start, &mut vectors)?;
        if places.len() == order {
            return Ok((values, vectors));
        }
        let wanted = values.chunks(order.max(1)).flat_map(|values| &values[places.clone()]);
        Ok((wanted.copied().collect(), vectors))
    }

    /// The eigenvalues alone, in ascending order.
    pub fn eigvalsh<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        triangle: Triangle,
    ) -> Result<Vec<T::Real>> {
        let a = a.into();
        let order = squares(self, a)?.shape()[1];
        self.eigenpairs(a, triangle, 0, &mut shaped_like(self, a, [order, 0])?)
    }

    fn eigenpairs<T: BlasElement, const N: usize>(
        &self,
        a: View<'_, T, N>,
        triangle: Triangle,
        first_column: usize,
        vectors: &mut DeviceArray<T, N>,
    ) -> Result<Vec<T::Real>> {
        let (batch, columns) = (squares(self, a)?, vectors.shape()[N - 1]);
        let (u, w) = batch_of(vectors).split_at(2, columns)?;
        let a = if triangle == Triangle::Lower { batch } else { batch.t().conj() };
        Decomposition { is_hermitian: true, a, u, first_column, w }.run(self)
    }
}

fn squares<'a, T: BlasElement, const N: usize>(
    context: &Context,
    a: View<'a, T, N>,
) -> Result<View<'a, T, 3>> {
    let batch = matrices(context, a)?;
    match batch.shape() {
        [_, rows, columns] if rows == columns => Ok(batch),
        [_, rows, columns] => {
            Err(Error::invalid("a", format!("it is {rows}x{columns}, not square")))
        }
    }
}
