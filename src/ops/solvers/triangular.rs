//! Triangular systems and inverses, with a check for singularity.

use super::arguments::{first_failure, one_each, right_hand_sides};
use crate::array::structured_batch::{StoredBatch, TriangularBatch, TriangularBatchMut};
use crate::array::{Vector, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, ElementType};
use crate::error::{Error, Result};
use crate::ops::call::Call;
use crate::problem::Operand;

/// Solvers, triangular matrices.
impl Context {
    /// Replaces a triangular matrix, or each of a batch, with its inverse. The other triangle is
    /// not touched, nor is a unit diagonal.
    ///
    /// This first waits to see the diagonal. A zero there is [`Error::Singular`], and leaves all as
    /// it was.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let mut a = Matrix::from_slice(&ctx, [2, 2], &[2.0_f32, 7.0, 8.0, 4.0])?;
    /// ctx.invert_triangular(a.view_mut().triangular(Triangle::Lower)?)?;
    /// assert_eq!(a.to_vec()?, [0.5, 7.0, -1.0, 0.25]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "trtri")]
    pub fn invert_triangular<'a, T: BlasElement>(
        &self,
        a: impl Into<TriangularBatchMut<'a, T>>,
    ) -> Result<()> {
        let stored = a.into().stored;
        self.check_triangles(T::TYPE, stored)?;
        self.invert_triangles(T::TYPE, stored)
    }

    /// [`invert_triangular`](Self::invert_triangular) without waiting. It returns each matrix's
    /// status: 0, or the place of its first zero counted from 1, which leaves infinities or NaN.
    pub fn invert_triangular_unchecked<'a, T: BlasElement>(
        &self,
        a: impl Into<TriangularBatchMut<'a, T>>,
    ) -> Result<Vector<i32>> {
        let stored = a.into().stored;
        let status = self.triangles_status(T::TYPE, stored)?;
        self.invert_triangles(T::TYPE, stored).map(|()| status)
    }

    /// Solves `A X = B` for a triangular A or a batch of them, and replaces B with X. For one
    /// matrix `b` may be a vector.
    ///
    /// Unlike [`trsm`](Self::trsm), this first waits to see the diagonal, where a zero is
    /// [`Error::Singular`], and it never takes the context's lowered precision.
    #[doc(alias = "trtrs")]
    pub fn solve_triangular<'a, 'b, T: BlasElement, const M: usize>(
        &self,
        a: impl Into<TriangularBatch<'a, T>>,
        b: impl Into<ViewMut<'b, T, M>>,
    ) -> Result<()> {
        let (a, b, mut call) = (a.into(), b.into(), Call::new(self));
        let [count, order, _] = a.shape();
        let layout = right_hand_sides(b.layout, 2, [count, order])?;
        let triangles = call.half_matrix("a", a.stored, layout.shape[0])?;
        let b = Operand { slot: call.slot("b", b.storage)?, layout };
        self.check_triangles(T::TYPE, a.stored)?;
        let unit_diagonal = a.stored.first.unit_diagonal;
        call.run(|planner| planner.solve_triangle(T::TYPE, triangles, unit_diagonal, b))
    }

    /// Waits to see that no diagonal has a zero.
    fn check_triangles(&self, element: ElementType, a: StoredBatch<'_>) -> Result<()> {
        match first_failure(&self.triangles_status(element, a)?)? {
            Some((matrix, pivot)) => Err(Error::Singular { matrix, pivot }),
            None => Ok(()),
        }
    }

    fn triangles_status(&self, element: ElementType, a: StoredBatch<'_>) -> Result<Vector<i32>> {
        let mut call = Call::new(self);
        let squares = call.operand("a", a)?;
        let statuses = Vector::zeros(self, [squares.layout.shape[0]])?;
        let status = one_each(&mut call, &statuses)?;
        if !a.first.unit_diagonal {
            call.run(|planner| planner.find_zero_pivots(element, squares, status))?;
        }
        Ok(statuses)
    }

    fn invert_triangles(&self, element: ElementType, a: StoredBatch<'_>) -> Result<()> {
        let mut call = Call::new(self);
        let triangles = call.half_matrix("a", a, a.squares().1.shape[0])?;
        call.run(|planner| planner.invert_triangle(element, triangles, a.first.unit_diagonal))
    }
}
