//! Products that update one triangle of their output.

use crate::array::structure::{SymmetricViewMut, TriangularViewMut};
use crate::array::structured_batch::{SymmetricBatchMut, TriangularBatchMut};
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level3::{RankUpdate, Symmetry};
use crate::ops::Gemm;
use crate::ops::call::Call;
use crate::ops::level2::require_real;

/// Level 3, updates of one triangle.
impl Context {
    /// `C = alpha A Aᵀ + beta C`, or for a Hermitian C, `C = alpha A Aᴴ + beta C` with a real alpha
    /// and beta. For `Aᵀ A` pass `a.t()`, and for `Aᴴ A` pass `a.t().conj()`.
    ///
    /// With `beta = 0`, C is not read; with `alpha = 0`, A is not read. The imaginary parts of a
    /// Hermitian diagonal become zero, unless `beta = 1` and there is nothing to add.
    ///
    /// ```
    /// use kilnblas::{Complex32, Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
    /// let mut c = Matrix::zeros(&ctx, [2, 2])?;
    /// ctx.syrk(1.0, &a, 0.0, c.view_mut().symmetric(Triangle::Lower)?)?;
    /// assert_eq!(c.to_vec()?, [5.0, 0.0, 11.0, 25.0]);
    ///
    /// let a = Matrix::from_slice(&ctx, [1, 1], &[Complex32::new(3.0, 4.0)])?;
    /// let mut c = Matrix::zeros(&ctx, [1, 1])?;
    /// ctx.syrk(Complex32::ONE, &a, Complex32::ZERO, c.view_mut().hermitian(Triangle::Upper)?)?;
    /// assert_eq!(c.to_vec()?, [Complex32::new(25.0, 0.0)]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "herk")]
    pub fn syrk<'a, T: BlasElement>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, 2>>,
        beta: T,
        c: SymmetricViewMut<'a, T>,
    ) -> Result<()> {
        self.syrk_batched::<T, 2>(alpha, a, beta, c.into())
    }

    /// [`syrk`](Self::syrk) for each matrix of `c`. A single matrix `a` is used for all of them.
    #[doc(alias = "herk_batched")]
    pub fn syrk_batched<'a, T: BlasElement, const A: usize>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, A>>,
        beta: T,
        c: SymmetricBatchMut<'a, T>,
    ) -> Result<()> {
        if c.stored.first.hermitian {
            require_real("alpha", alpha.widen(), "c")?;
        }
        self.rank_update::<T, A, A>([alpha, beta], a.into(), None, c)
    }

    /// `C = alpha A Bᵀ + alpha B Aᵀ + beta C`, or for a Hermitian C,
    /// `C = alpha A Bᴴ + conj(alpha) B Aᴴ + beta C` with a real beta.
    ///
    /// With `beta = 0`, C is not read; with `alpha = 0`, A and B are not read. The imaginary parts
    /// of a Hermitian diagonal become zero, unless `beta = 1` and there is nothing to add.
    #[doc(alias = "her2k")]
    pub fn syr2k<'a, T: BlasElement>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, 2>>,
        b: impl Into<View<'a, T, 2>>,
        beta: T,
        c: SymmetricViewMut<'a, T>,
    ) -> Result<()> {
        self.syr2k_batched::<T, 2, 2>(alpha, a, b, beta, c.into())
    }

    /// [`syr2k`](Self::syr2k) for each matrix of `c`. An input of one matrix is used for all of them.
    #[doc(alias = "her2k_batched")]
    pub fn syr2k_batched<'a, T: BlasElement, const A: usize, const B: usize>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, A>>,
        b: impl Into<View<'a, T, B>>,
        beta: T,
        c: SymmetricBatchMut<'a, T>,
    ) -> Result<()> {
        self.rank_update([alpha, beta], a.into(), Some(b.into()), c)
    }

    /// One triangle of `C = alpha A B + beta C`, in about half the time of the whole.
    ///
    /// With `beta = 0`, C is not read; with `alpha = 0`, A and B are not read.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
    /// let mut c = Matrix::zeros(&ctx, [2, 2])?;
    /// ctx.gemmt(1.0, &a, &a, 0.0, c.view_mut().triangular(Triangle::Upper)?)?;
    /// assert_eq!(c.to_vec()?, [7.0, 10.0, 0.0, 22.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "gemmtr")]
    pub fn gemmt<'a, T: BlasElement>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, 2>>,
        b: impl Into<View<'a, T, 2>>,
        beta: T,
        c: TriangularViewMut<'a, T>,
    ) -> Result<()> {
        self.gemmt_batched::<T, 2, 2>(alpha, a, b, beta, c.into())
    }

    /// [`gemmt`](Self::gemmt) for each matrix of `c`. An input of one matrix is used for all of them.
    pub fn gemmt_batched<'a, T: BlasElement, const A: usize, const B: usize>(
        &self,
        alpha: T,
        a: impl Into<View<'a, T, A>>,
        b: impl Into<View<'a, T, B>>,
        beta: T,
        c: TriangularBatchMut<'a, T>,
    ) -> Result<()> {
        if c.stored.first.unit_diagonal {
            return Err(Error::invalid("c", "a product cannot be written to a unit diagonal"));
        }
        let product = Gemm::new(a, b).alpha(alpha).beta(beta).triangle(c.stored.first.triangle);
        let (storage, layout) = c.stored.squares();
        product.run::<T, 3>(self, ViewMut::new(storage, layout))
    }

    /// An update of rank k, or with `b` of rank 2k.
    fn rank_update<T: BlasElement, const A: usize, const B: usize>(
        &self,
        scalars: [T; 2],
        a: View<'_, T, A>,
        b: Option<View<'_, T, B>>,
        c: SymmetricBatchMut<'_, T>,
    ) -> Result<()> {
        let (mut call, [alpha, beta]) = (Call::new(self), scalars.map(T::widen));
        let ([batch, order, _], hermitian) = (c.shape(), c.stored.first.hermitian);
        if hermitian {
            require_real("beta", beta, "c")?;
        }
        let a = call.batch("a", a, batch)?;
        let b = b.map(|b| call.batch("b", b, batch)).transpose()?;
        let [_, n, k] = a.layout.shape;
        if n != order {
            let reason =
                format!("c is {order}x{order}, so a needs {order} rows, but it is {n}x{k}");
            return Err(Error::invalid("a", reason));
        }
        if let Some([_, rows, columns]) =
            b.map(|b| b.layout.shape).filter(|&shape| shape != a.layout.shape)
        {
            return Err(Error::invalid("b", format!("it is {rows}x{columns}, but a is {n}x{k}")));
        }
        let (symmetry, c) = (Symmetry::new(hermitian), call.half_matrix("c", c.stored, batch)?);
        call.run_lowered(|planner| {
            planner.syrk(&RankUpdate { element: T::TYPE, symmetry, alpha, a, b, beta, c })
        })
    }
}
