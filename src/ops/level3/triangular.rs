//! Products with a triangular matrix, and with its inverse.

use super::{Call, ONE, Side, ZERO, middle, split_rows};
use crate::array::ViewMut;
use crate::array::structure::TriangularView;
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::Result;
use crate::kernels::level3::{Action, HalfMatrix, TriangleKernel, TriangleProblem};
use crate::problem::Triangle;

/// Level 3, triangular matrices.
impl Context {
    /// `B = alpha A B` or, with A on the right, `B = alpha B A`, for a triangular A.
    ///
    /// With `alpha = 0`, neither A nor B is read. The zero half of A takes no part, so an infinity
    /// in B reaches only the results that depend on it.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, 2.0, f32::NAN, 3.0])?;
    /// let mut b = Matrix::from_slice(&ctx, [1, 2], &[1.0, 10.0])?;
    /// ctx.trmm(Side::Right, 1.0, a.view().triangular(Triangle::Upper)?, &mut b)?;
    /// assert_eq!(b.to_vec()?, [1.0, 32.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trmm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: TriangularView<'a, T>,
        b: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        self.apply_triangle(Action::Multiply, side, alpha, a, b.into())
    }

    /// Solves `A X = alpha B` or, with A on the right, `X A = alpha B`, for a triangular A, and
    /// replaces B with X.
    ///
    /// This is substitution in blocks: no inverse is formed, so the residual is small however
    /// ill-conditioned A is. A zero on the diagonal is not reported, and gives infinities or NaN.
    /// With `alpha = 0`, neither A nor B is read.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let factor = Matrix::from_slice(&ctx, [2, 2], &[2.0_f32, 0.0, 1.0, 4.0])?;
    /// let l = factor.view().triangular(Triangle::Lower)?;
    /// let mut b = Matrix::from_slice(&ctx, [2, 1], &[8.0, 36.0])?;
    /// // L Lᵀ x = b
    /// ctx.trsm(Side::Left, 1.0, l, &mut b)?;
    /// ctx.trsm(Side::Left, 1.0, l.t(), &mut b)?;
    /// assert_eq!(b.to_vec()?, [1.0, 2.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn trsm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: TriangularView<'a, T>,
        b: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        self.apply_triangle(Action::Solve, side, alpha, a, b.into())
    }

    fn apply_triangle<T: BlasElement>(
        &self,
        action: Action,
        side: Side,
        alpha: T,
        a: TriangularView<'_, T>,
        b: ViewMut<'_, T, 2>,
    ) -> Result<()> {
        let (alpha, unit_diagonal) = (alpha.widen(), a.has_unit_diagonal());
        let mut call = Call::new(self, T::TYPE);
        let square = call.argument("a", a.square().storage, a.square().layout)?;
        let b = call.argument("b", b.storage, b.layout)?;
        let (a, [b]) = side.on_left(HalfMatrix { square, triangle: a.triangle() }, [b])?;
        if alpha == ZERO || b.layout.is_empty() {
            return call.product(ZERO, [a.square, b], ZERO, b, None);
        }
        let kernel = TriangleKernel::new(self.device(), T::TYPE);
        apply(&call, &kernel, TriangleProblem { action, alpha, a, unit_diagonal, b })
    }
}

fn apply(call: &Call<'_>, kernel: &TriangleKernel, problem: TriangleProblem) -> Result<()> {
    let TriangleProblem { action, alpha, a, b, .. } = problem;
    if a.order() <= kernel.order() {
        return call.launch(kernel.launch(call.context.device(), &problem));
    }
    let middle = middle(a.order(), kernel.order());
    let ((diagonal, between), b) = (a.split(middle), split_rows(b, middle));
    let apply_half = |half: usize, alpha| {
        apply(call, kernel, TriangleProblem { alpha, a: diagonal[half], b: b[half], ..problem })
    };
    // One half of the result depends on its own rows of B alone, and the other on both halves.
    let (free, dependent) = if a.triangle == Triangle::Lower { (0, 1) } else { (1, 0) };
    match action {
        Action::Multiply => {
            apply_half(dependent, alpha)?;
            call.product(alpha, [between, b[free]], ONE, b[dependent], None)?;
            apply_half(free, alpha)
        }
        Action::Solve => {
            apply_half(free, alpha)?;
            call.product(-ONE, [between, b[free]], alpha, b[dependent], None)?;
            apply_half(dependent, ONE)
        }
    }
}
