//! Least squares, and solutions of least norm.

use super::arguments::{one_each, right_hand_sides};
use super::factored::Factored;
use super::in_place::InPlace;
use crate::array::{Batch, DeviceArray, Vector, View};
use crate::context::Context;
use crate::element::sealed::Widen;
use crate::element::{BlasElement, Element, ElementType};
use crate::error::{Error, Result};
use crate::kernels::solvers::LeastSquaresProblem;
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

pub(super) type OnDevice<T, const M: usize> =
    LeastSquares<DeviceArray<T, M>, Vec<usize>, Vec<<T as Element>::Real>>;

/// Solvers, least squares.
impl Context {
    /// Waits for the X that minimises `‖A X - B‖`, or for a wide A the solution of least norm.
    /// A is overwritten. With one axis fewer than A, `b` is a vector, or has one in each row.
    ///
    /// A must have full rank, or the result is [`Error::RankDeficient`]. Its columns, or the rows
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
        let (a, b) = (a.into(), b.into());
        a.check()?;
        let [count, rows, _] = a.sizes();
        let systems = right_hand_sides(b.layout, N, [count, rows])?.shape[0];
        if systems != count {
            let reason =
                format!("it has {systems} systems, and a only one; keep a's factors with `qr`");
            return Err(Error::invalid("b", reason));
        }
        let mut call = Call::new(self);
        let operand = Operand { slot: call.slot("a", a.storage())?, layout: a.layout.lift() };
        fit(self, call, (operand, None), N, b)
    }
}

impl<T: BlasElement, const N: usize> Factored<'_, T, N> {
    pub fn least_squares<const M: usize>(&self, b: View<'_, T, M>) -> Result<OnDevice<T, M>> {
        let [_, rows, columns] = self.a.sizes();
        if rows < columns {
            let reason = format!(
                "it is {rows}x{columns}, and a wide matrix's QR gives no solution of least norm; call `least_squares` on the matrix"
            );
            return Err(Error::invalid("a", reason));
        }
        let (call, factors) = self.call()?;
        fit(self.context(), call, (factors.stored.a, Some(factors.stored.record)), N, b)
    }
}

/// `a` has `axes` axes for the caller, and is factored already if it comes with its `taus`.
fn fit<T: BlasElement, const M: usize>(
    context: &Context,
    call: Call<'_>,
    (a, taus): (Operand, Option<Operand>),
    axes: usize,
    b: View<'_, T, M>,
) -> Result<OnDevice<T, M>> {
    let [count, rows, columns] = a.layout.shape;
    let b_layout = right_hand_sides(b.layout, axes, [count, rows])?;
    let [systems, _, sides] = b_layout.shape;
    let mut shape = b.shape();
    shape[if M < axes { M - 1 } else { M - 2 }] = columns;
    let solution = DeviceArray::<T, M>::unfilled(context, shape)?;
    let work = Batch::<T>::unfilled(context, [systems, rows.max(columns), sides])?;
    let residuals = Batch::<T>::unfilled(context, [systems, 1, sides])?;
    let dependences = Vector::<T::Real>::zeros(context, [count])?;

    let mut call = call;
    let x_layout = right_hand_sides(solution.layout, axes, [count, columns])?;
    let problem = LeastSquaresProblem {
        element: T::TYPE,
        a: a.repeated(systems),
        taus: taus.map(|taus| taus.repeated(systems)),
        b: Operand { slot: call.slot("b", b.storage)?, layout: b_layout },
        work: call.operand("b", work.view())?,
        x: Operand { slot: call.slot("b", &solution.storage)?, layout: x_layout },
        residuals: call.operand("b", residuals.view())?,
    };
    let dependence = one_each(&mut call, &dependences)?;
    call.run(|planner| {
        planner.least_squares(&problem);
        planner.estimate_dependence(T::TYPE, LeastSquaresProblem { a, ..problem }.r(), dependence);
    })?;

    let epsilon =
        if T::TYPE.real() == ElementType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
    let tolerance = 4.0 * epsilon * (rows.max(columns) as f64).sqrt();
    let is_deficient = |inverse_norm: &T::Real| inverse_norm.widen().re * tolerance >= 1.0;
    if let Some(matrix) = dependences.to_vec()?.iter().position(is_deficient) {
        return Err(Error::RankDeficient { matrix });
    }
    let squared = |norm: T| Widen::narrow(norm.widen().norm_sqr().into());
    let residuals = residuals.to_vec()?.into_iter().map(squared).collect();
    Ok(LeastSquares { solution, rank: vec![rows.min(columns); count], residuals })
}
