//! The pseudo-inverse, and least squares of any rank.

use num_complex::Complex64;

use super::decomposition::{matrices, shaped_like};
use super::scaling::{copy_in_range, narrowed, times};
use crate::array::{Batch, DeviceArray, View};
use crate::context::Context;
use crate::element::sealed::Widen;
use crate::element::{BlasElement, ElementType};
use crate::error::{Error, Result};
use crate::kernels::level1::Map;
use crate::kernels::solvers::ColumnNorm;
use crate::ops::call::Call;
use crate::ops::solvers::{LeastSquares, OnDevice, right_hand_sides};
use crate::problem::Operand;

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

/// `A⁺ = V diag(reciprocals) Uᴴ scale`. The values of A itself, or their reciprocals, may be out of
/// range where a solution is not.
struct PseudoInverse<T: BlasElement> {
    scales: Batch<T>,
    u: Batch<T>,
    /// A column for each matrix, with zeros past its rank.
    reciprocals: Batch<T>,
    vh: Batch<T>,
    values: Vec<T::Real>,
    ranks: Vec<usize>,
}

impl<T: BlasElement> PseudoInverse<T> {
    fn new(context: &Context, a: View<'_, T, 3>, cutoff: Option<f64>) -> Result<Self> {
        let [count, rows, columns] = a.shape();
        let epsilon =
            if T::TYPE.real() == ElementType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let cutoff = cutoff.unwrap_or(4.0 * epsilon * (rows.max(columns) as f64).sqrt());
        if cutoff.is_nan() || cutoff < 0.0 {
            return Err(Error::invalid("cutoff", format!("it is {cutoff}, and must be 0 or more")));
        }
        let (mut scales, mut powers) = (Batch::zeros(context, [count, 1, 1])?, Vec::new());
        let mut scaled = Batch::unfilled(context, a.shape())?;
        if !a.layout.is_empty() {
            powers = copy_in_range(context, a, false, scaled.view_mut())?;
            scales.copy_from_slice(&narrowed(powers.clone()))?;
        }
        let ((u, values, vh), short) = (context.svd(&scaled)?, rows.min(columns));
        let mut values = Vec::from_iter(values.into_iter().map(|value| value.widen().re));
        let (mut ranks, mut reciprocals) = (vec![0; count], vec![0.0; values.len()]);
        for (index, value) in values.iter().enumerate() {
            if *value > cutoff * values[index - index % short] {
                ranks[index / short] += 1;
                reciprocals[index] = value.recip();
            }
        }
        let reciprocals = Batch::from_slice(context, [count, short, 1], &narrowed(reciprocals))?;
        values.iter_mut().enumerate().for_each(|(index, value)| *value /= powers[index / short]);
        Ok(Self { scales, u, reciprocals, vh, values: narrowed(values), ranks })
    }

    /// Each matrix's scale, for every element of `like`.
    fn scales_for<'a>(&'a self, call: &mut Call<'a>, like: Operand) -> Result<Operand> {
        let ([own, ..], [count, rows, columns]) = (self.scales.shape(), like.layout.shape);
        call.batch("a", self.scales.broadcast([own, rows, columns])?, count)
    }

    /// Uᴴ, the reciprocals and V, each as `count` matrices. The reciprocals have `columns`.
    fn factors<'a>(
        &'a self,
        call: &mut Call<'a>,
        count: usize,
        columns: usize,
    ) -> Result<[Operand; 3]> {
        let [own, short, _] = self.reciprocals.shape();
        let reciprocals =
            call.batch("a", self.reciprocals.view().broadcast([own, short, columns])?, count)?;
        let [u, vh] =
            [call.batch("a", self.u.view(), count)?, call.batch("a", self.vh.view(), count)?];
        Ok([u.adjoint(T::TYPE), reciprocals, vh.adjoint(T::TYPE)])
    }
}

/// Solvers for any rank. A singular value counts as zero unless it is more than `cutoff` times the
/// largest. Without one, that is `4 ε sqrt(longer side)`.
impl Context {
    /// The pseudo-inverse of a matrix or a batch.
    pub fn pinv<'a, T: BlasElement, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        cutoff: Option<f64>,
    ) -> Result<DeviceArray<T, N>> {
        let (a, element) = (a.into(), T::TYPE);
        let batch = matrices(self, a)?;
        let [count, rows, columns] = batch.shape();
        let result = shaped_like(self, a, [columns, rows])?;
        let inverse = PseudoInverse::new(self, batch, cutoff)?;
        let mut call = Call::new(self);
        let ([uh, y, v], x) =
            (inverse.factors(&mut call, count, rows)?, call.operand("a", result.view())?);
        // The reciprocals are real, so they scale U as they would its conjugate.
        let (stored, scales) = (uh.conjugated(element), inverse.scales_for(&mut call, x)?);
        call.run(|planner| {
            planner.map(&times(element, stored, y, stored));
            planner.multiply(element, (ONE, v, uh), (ZERO, x), None);
            planner.map(&times(element, x, scales, x));
        })?;
        Ok(result)
    }

    /// Of the X that minimise `‖A X - B‖`, the one of least norm, and A's singular values. `b` is as for
    /// [`least_squares`](Self::least_squares), which is faster but needs full rank.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32; 4])?;
    /// let (fit, _) = ctx.least_squares_svd(&a, &Vector::from_slice(&ctx, [2], &[1.0, 3.0])?, None)?;
    /// assert_eq!(fit.rank, [1]);
    /// assert!(fit.solution.to_vec()?.iter().all(|x| (x - 1.0).abs() < 1e-5));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "gelsd", alias = "gelss")]
    pub fn least_squares_svd<'a, T: BlasElement, const N: usize, const M: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        b: impl Into<View<'a, T, M>>,
        cutoff: Option<f64>,
    ) -> Result<(OnDevice<T, M>, Vec<T::Real>)> {
        let (a, b, element) = (matrices(self, a.into())?, b.into(), T::TYPE);
        let [count, rows, columns] = a.shape();
        let b_layout = right_hand_sides(b.layout, N, [count, rows])?;
        let ([systems, _, sides], mut shape) = (b_layout.shape, b.shape());
        b.storage.buffer_on(self, "b")?;
        shape[if M < N { M - 1 } else { M - 2 }] = columns;
        let solution = DeviceArray::<T, M>::unfilled(self, shape)?;
        let work = Batch::<T>::unfilled(self, [systems, rows, sides])?;
        let parts = Batch::<T>::unfilled(self, [systems, rows.min(columns), sides])?;
        let norms = Batch::<T>::unfilled(self, [systems, 1, sides])?;
        let inverse = PseudoInverse::new(self, a, cutoff)?;

        let mut call = Call::new(self);
        let ([uh, y, v], a) =
            (inverse.factors(&mut call, systems, sides)?, call.batch("a", a, systems)?);
        let b = Operand { slot: call.slot("b", b.storage)?, layout: b_layout };
        let x = Operand {
            slot: call.slot("b", &solution.storage)?,
            layout: right_hand_sides(solution.layout, N, [count, columns])?,
        };
        let (errors, lengths) = (call.operand("b", work.view())?, call.operand("b", norms.view())?);
        let (along_u, scales) =
            (call.operand("b", parts.view())?, inverse.scales_for(&mut call, b)?);
        call.run(|planner| {
            planner.map(&times(element, b, scales, errors));
            planner.multiply(element, (ONE, uh, errors), (ZERO, along_u), None);
            planner.map(&times(element, along_u, y, along_u));
            planner.multiply(element, (ONE, v, along_u), (ZERO, x), None);
            planner.map(&Map::copy(element, b, errors));
            planner.multiply(element, (-ONE, a, x), (ONE, errors), None);
            planner.column_norms(element, ColumnNorm::Euclidean, errors, lengths);
        })?;
        let residuals =
            narrowed(norms.to_vec()?.into_iter().map(|norm| norm.widen().norm_sqr()).collect());
        Ok((LeastSquares { solution, rank: inverse.ranks, residuals }, inverse.values))
    }
}
