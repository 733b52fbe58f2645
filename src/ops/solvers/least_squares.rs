//! Least squares, and solutions of least norm.

use super::arguments::{first_failure, one_each, right_hand_sides};
use super::factored::Factored;
use super::in_place::InPlace;
use crate::array::{Batch, DeviceArray, Vector, View};
use crate::context::Context;
use crate::element::sealed::Widen;
use crate::element::{BlasElement, Element};
use crate::error::{Error, Result};
use crate::kernels::solvers::{Factors, LeastSquaresProblem};
use crate::ops::call::Call;
use crate::problem::Operand;

/// The result of a least-squares problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LeastSquares<Solution, Rank, Residuals> {
    /// X, with as many axes as B.
    pub solution: Solution,
    /// The rank of each matrix.
    pub rank: Rank,
    /// `‖A x - b‖²` for each right-hand side.
    pub residuals: Residuals,
}

pub(crate) type OnDevice<T, const M: usize> =
    LeastSquares<DeviceArray<T, M>, Vec<usize>, Vec<<T as Element>::Real>>;

/// Solvers, least squares.
impl Context {
    /// Waits for the X that minimises `‖A X - B‖`, or for a wide A the solution of least norm.
    /// A is overwritten. With one axis fewer than A, `b` is a vector, or has one in each row.
    ///
    /// A must have full rank, or the result is [`Error::RankDeficient`];
    /// [`least_squares_svd`](Self::least_squares_svd) takes any. Its columns, or the rows
    /// of a wide A, count as dependent if at unit length they have a singular value below
    /// `4 ε sqrt(longer side)`.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [4, 1], &[1.0_f32; 4])?;
    /// let fit = ctx.least_squares(a, &Vector::from_slice(&ctx, [4], &[1.0, 3.0, 1.0, 3.0])?)?;
    /// assert!((fit.solution.to_vec()?[0] - 2.0).abs() < 1e-5);
    /// assert!((fit.residuals[0] - 4.0).abs() < 1e-5);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "gels", alias = "lstsq")]
    pub fn least_squares<'a, 'b, T: BlasElement, const N: usize, const M: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
        b: impl Into<View<'b, T, M>>,
    ) -> Result<OnDevice<T, M>> {
        self.fit(a.into(), b.into())?.checked()
    }

    /// [`least_squares`](Self::least_squares) without waiting. It returns X, and a status for each
    /// matrix: 0, or 1 if it lacks full rank, so that its solution means nothing.
    pub fn least_squares_unchecked<'a, 'b, T: BlasElement, const N: usize, const M: usize>(
        &self,
        a: impl Into<InPlace<'a, T, N>>,
        b: impl Into<View<'b, T, M>>,
    ) -> Result<(DeviceArray<T, M>, Vector<i32>)> {
        self.fit(a.into(), b.into()).map(|fit| (fit.solution, fit.status))
    }

    /// Also gives each matrix's status. The results of those that lack full rank mean nothing.
    pub(crate) fn least_squares_of_any_rank<T: BlasElement>(
        &self,
        a: Batch<T>,
        b: View<'_, T, 3>,
    ) -> Result<(OnDevice<T, 3>, Vec<i32>)> {
        let fit = self.fit(a.into(), b)?;
        let status = fit.status.to_vec()?;
        Ok((fit.results()?, status))
    }

    fn fit<T: BlasElement, const N: usize, const M: usize>(
        &self,
        a: InPlace<'_, T, N>,
        b: View<'_, T, M>,
    ) -> Result<Fit<T, M>> {
        a.check()?;
        let mut call = Call::new(self);
        let operand = Operand { slot: call.slot("a", a.storage())?, layout: a.layout.lift() };
        Fit::queue(self, call, (operand, None), N, b)
    }
}

impl<T: BlasElement, const N: usize> Factored<'_, T, N> {
    pub fn least_squares<const M: usize>(&self, b: View<'_, T, M>) -> Result<OnDevice<T, M>> {
        let [_, rows, columns] = self.a.sizes();
        if rows < columns {
            let reason = format!(
                "it is {rows}x{columns}, and a wide matrix's QR gives no solution of least norm; \
                 call `least_squares` on the matrix"
            );
            return Err(Error::invalid("a", reason));
        }
        let (call, Factors { stored, .. }) = self.call()?;
        Fit::queue(self.context(), call, (stored.a, Some(stored.record)), N, b)?.checked()
    }
}

/// A problem that has been queued.
struct Fit<T, const M: usize> {
    solution: DeviceArray<T, M>,
    /// Their norms.
    residuals: Batch<T>,
    status: Vector<i32>,
    full_rank: usize,
}

impl<T: BlasElement, const M: usize> Fit<T, M> {
    /// `a` has `axes` axes for the caller, and is factored already if it comes with its `taus`.
    fn queue(
        context: &Context,
        call: Call<'_>,
        (a, taus): (Operand, Option<Operand>),
        axes: usize,
        b: View<'_, T, M>,
    ) -> Result<Self> {
        let [count, rows, columns] = a.layout.shape;
        let b_layout = right_hand_sides(b.layout, axes, [count, rows])?;
        let [systems, _, sides] = b_layout.shape;
        let sides = if systems == count { sides } else { systems * sides };
        let mut shape = b.shape();
        shape[if M < axes { M - 1 } else { M - 2 }] = columns;
        let solution = DeviceArray::<T, M>::unfilled(context, shape)?;
        let work = Batch::<T>::unfilled(context, [count, rows.max(columns), sides])?;
        let residuals = Batch::<T>::unfilled(context, [count, 1, sides])?;
        let status = Vector::zeros(context, [count])?;

        // The call now lives no longer than these arrays.
        let mut call = call;
        let x_layout = right_hand_sides(solution.layout, axes, [count, columns])?;
        let problem = LeastSquaresProblem {
            element: T::TYPE,
            a,
            taus,
            b: Operand { slot: call.slot("b", b.storage)?, layout: b_layout },
            work: call.operand("b", work.view())?,
            x: Operand { slot: call.slot("b", &solution.storage)?, layout: x_layout },
            residuals: call.operand("b", residuals.view())?,
        };
        let verdicts = one_each(&mut call, &status)?;
        call.run(|planner| {
            planner.least_squares(&problem);
            planner.find_dependence(T::TYPE, problem.r(), rows.max(columns), verdicts);
        })?;
        Ok(Self { solution, residuals, status, full_rank: rows.min(columns) })
    }

    fn checked(self) -> Result<OnDevice<T, M>> {
        if let Some((matrix, _)) = first_failure(&self.status)? {
            return Err(Error::RankDeficient { matrix });
        }
        self.results()
    }

    fn results(self) -> Result<OnDevice<T, M>> {
        let squared = |norm: T| Widen::narrow(norm.widen().norm_sqr().into());
        let residuals = self.residuals.to_vec()?.into_iter().map(squared).collect();
        let rank = vec![self.full_rank; self.status.shape()[0]];
        Ok(LeastSquares { solution: self.solution, rank, residuals })
    }
}
