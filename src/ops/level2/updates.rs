//! Updates of rank one and two.

use num_complex::Complex64;

use crate::array::structure::SymmetricViewMut;
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level2::{StoredMatrix, Term};
use crate::ops::call::Call;
use crate::problem::Structure;

/// Level 2, updates. With `alpha = 0` nothing is read or written; otherwise the diagonal of a
/// Hermitian matrix is left with no imaginary part.
impl Context {
    /// `A = alpha x yᵀ + A`. For `x yᴴ`, pass `y.conj()`.
    #[doc(alias = "geru", alias = "gerc")]
    pub fn ger<'a, T: BlasElement>(
        &self,
        alpha: T,
        x: impl Into<View<'a, T, 1>>,
        y: impl Into<View<'a, T, 1>>,
        a: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        let (mut call, a) = (Call::new(self), a.into());
        let x = call.along("x", x.into(), a.shape(), 0)?;
        let term = Term { alpha: alpha.widen(), x, y: call.along("y", y.into(), a.shape(), 1)? };
        let lines = StoredMatrix::new(call.slot("a", a.storage)?, Structure::full(a.layout));
        call.run(|planner| planner.rank_update(T::TYPE, lines, false, (term, None)))
    }

    /// `A = alpha x xᵀ + A`, or for a Hermitian matrix `A = alpha x xᴴ + A` with a real alpha.
    #[doc(alias = "her", alias = "spr", alias = "hpr")]
    pub fn syr<'a, T: BlasElement, S>(
        &self,
        alpha: T,
        x: impl Into<View<'a, T, 1>>,
        a: SymmetricViewMut<'a, T, S>,
    ) -> Result<()> {
        let (mut call, alpha, hermitian) = (Call::new(self), alpha.widen(), a.is_hermitian());
        if hermitian {
            require_real("alpha", alpha, "a")?;
        }
        let x = call.along("x", x.into(), a.shape(), 0)?;
        let (term, lines) =
            (outer(Term { alpha, x, y: x }, hermitian), call.stored_matrix(a.stored)?);
        call.run(|planner| planner.rank_update(T::TYPE, lines, hermitian, (term, None)))
    }

    /// `A = alpha x yᵀ + alpha y xᵀ + A`, or for a Hermitian matrix
    /// `A = alpha x yᴴ + conj(alpha) y xᴴ + A`.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let x = Vector::from_slice(&ctx, [2], &[1.0_f32, 2.0])?;
    /// let y = Vector::from_slice(&ctx, [2], &[3.0, 4.0])?;
    /// let mut a = Matrix::zeros(&ctx, [2, 2])?;
    /// ctx.syr2(1.0, &x, &y, a.view_mut().symmetric(Triangle::Lower)?)?;
    /// assert_eq!(a.to_vec()?, [6.0, 0.0, 10.0, 16.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    ///
    /// An update would fill in a band, so there are no band views to write:
    ///
    /// ```compile_fail
    /// # use kilnblas::{Context, Matrix, Triangle, Vector};
    /// # let ctx = Context::new()?;
    /// # let x = Vector::<f32>::zeros(&ctx, [2])?;
    /// let mut a = Matrix::zeros(&ctx, [2, 2])?;
    /// ctx.syr2(1.0, &x, &x, a.view_mut().symmetric_banded(Triangle::Lower)?)?;
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "her2", alias = "spr2", alias = "hpr2")]
    pub fn syr2<'a, T: BlasElement, S>(
        &self,
        alpha: T,
        x: impl Into<View<'a, T, 1>>,
        y: impl Into<View<'a, T, 1>>,
        a: SymmetricViewMut<'a, T, S>,
    ) -> Result<()> {
        let (mut call, alpha, hermitian) = (Call::new(self), alpha.widen(), a.is_hermitian());
        let x = call.along("x", x.into(), a.shape(), 0)?;
        let y = call.along("y", y.into(), a.shape(), 1)?;
        let mirror = Term { alpha: if hermitian { alpha.conj() } else { alpha }, x: y, y: x };
        let terms = (outer(Term { alpha, x, y }, hermitian), Some(outer(mirror, hermitian)));
        let lines = call.stored_matrix(a.stored)?;
        call.run(|planner| planner.rank_update(T::TYPE, lines, hermitian, terms))
    }
}

/// Checks the scalar called `name`, of an update of the Hermitian argument called `matrix`.
pub(crate) fn require_real(name: &'static str, scalar: Complex64, matrix: &str) -> Result<()> {
    if scalar.im == 0.0 {
        return Ok(());
    }
    let reason = format!("it is {scalar}, but {matrix} stays Hermitian only if it is real");
    Err(Error::invalid(name, reason))
}

/// The term with `yᴴ` in place of `yᵀ`, if the matrix is Hermitian.
fn outer(mut term: Term, hermitian: bool) -> Term {
    term.y.layout.conjugate ^= hermitian;
    term
}
