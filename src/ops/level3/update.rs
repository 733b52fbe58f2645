//! Products that update one triangle of their output.

use num_complex::Complex64;

use super::{Call, ONE, Symmetry, ZERO};
use crate::array::structure::{SymmetricViewMut, TriangularViewMut};
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level3::real_diagonal;
use crate::ops::Gemm;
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
        if c.is_hermitian() {
            require_real("alpha", alpha.widen(), "c")?;
        }
        self.rank_update([alpha.widen(), beta.widen()], a.into(), None, c)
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
        self.rank_update([alpha.widen(), beta.widen()], a.into(), Some(b.into()), c)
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
        let product = Gemm::new(a, b).alpha(alpha).beta(beta).triangle(c.triangle());
        product.run::<T, 2>(self, c.square())
    }

    /// An update of rank k, or with `b` of rank 2k.
    fn rank_update<T: BlasElement>(
        &self,
        [alpha, beta]: [Complex64; 2],
        a: View<'_, T, 2>,
        b: Option<View<'_, T, 2>>,
        c: SymmetricViewMut<'_, T>,
    ) -> Result<()> {
        let mut call = Call::new(self, T::TYPE);
        let (hermitian, band) = (c.is_hermitian(), Some(c.triangle().into()));
        let symmetry = Symmetry::new(hermitian);
        if hermitian {
            require_real("beta", beta, "c")?;
        }
        let ([n, k], [order, _]) = (a.shape(), c.shape());
        if n != order {
            let reason =
                format!("c is {order}x{order}, so a needs {order} rows, but it is {n}x{k}");
            return Err(Error::invalid("a", reason));
        }
        if let Some([rows, columns]) = b.map(|b| b.shape()).filter(|&shape| shape != [n, k]) {
            return Err(Error::invalid("b", format!("it is {rows}x{columns}, but a is {n}x{k}")));
        }
        let ViewMut { storage, layout, .. } = c.square();
        let a = call.argument("a", a.storage, a.layout)?;
        let b = b.map(|b| call.argument("b", b.storage, b.layout)).transpose()?;
        let c = call.argument("c", storage, layout)?;
        if beta == ONE && (alpha == ZERO || k == 0) {
            return Ok(());
        }

        call.product(alpha, [a, symmetry.mirror(b.unwrap_or(a))], beta, c, band)?;
        if let Some(b) = b.filter(|_| alpha != ZERO) {
            let alpha = if hermitian { alpha.conj() } else { alpha };
            call.product(alpha, [b, symmetry.mirror(a)], ONE, c, band)?;
        }
        // beta is real, so what the imaginary parts held has not reached the real ones.
        if hermitian {
            call.launch(real_diagonal(self.device(), T::TYPE, &c))?;
        }
        Ok(())
    }
}
