//! Solving in double precision with factors in single.

use num_complex::{Complex32, Complex64};

use super::arguments::right_hand_sides;
use super::factored::Factored;
use super::in_place::InPlace;
use crate::array::{Batch, DeviceArray, View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level1::Map;
use crate::kernels::solvers::{ColumnNorm, Form, Method};
use crate::ops::call::Call;
use crate::problem::{Operand, Precision, Triangle};

const ONE: Complex64 = Complex64::ONE;
/// LAPACK's limit.
const MOST_ITERATIONS: usize = 30;

/// The result of [`Context::solve_refined`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Refined<T, const N: usize> {
    /// X, with the shape of B.
    pub solution: DeviceArray<T, N>,
    /// How many corrections followed the first solution. `None` if refinement stalled, and A was
    /// factored in double precision instead.
    pub iterations: Option<usize>,
}

/// Solvers, mixed precision.
impl Context {
    /// Waits for the solution of `A X = B` in double precision, from an LU in single precision whose
    /// products may be lowered to `precision`. This pays where f64 is slow, as on consumer GPUs.
    ///
    /// X is corrected until each column has `‖b - A x‖ ≤ ε sqrt(order) ‖A‖ ‖x‖` in the infinity
    /// norm. If that stalls, as it does for a condition number near 10⁷ or elements outside f32's
    /// range, A is factored in double precision. A batch is refined, or falls back, as a whole.
    ///
    /// A and B are only read. With one axis fewer than A, `b` is a vector, or has one in each row.
    ///
    /// ```
    /// use kilnblas::{Context, ElementType, Matrix, Precision, Vector};
    ///
    /// let ctx = Context::new()?;
    /// # if !ctx.device().supports(ElementType::F64) { return Ok(()) }
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[3.0, 1.0, 1.0, 2.0])?;
    /// let b = Vector::from_slice(&ctx, [2], &[0.5, 0.5])?;
    /// let x = ctx.solve_refined(&a, &b, Precision::Ieee)?.solution.to_vec()?;
    /// assert!((x[0] - 0.1_f64).abs() < 1e-15);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "dsgesv", alias = "zcgesv")]
    pub fn solve_refined<'a, T: BlasElement<Real = f64>, const N: usize, const M: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        b: impl Into<View<'a, T, M>>,
        precision: Precision,
    ) -> Result<Refined<T, M>> {
        let (a, b) = (a.into(), b.into());
        let shapes = InPlace::from(ViewMut::<T, N>::new(a.storage, a.layout));
        shapes.check()?;
        let sides = [shapes.sizes()[0], shapes.order()?];
        let b_batch = View::new(b.storage, right_hand_sides(b.layout, N, sides)?);
        let solution = DeviceArray::<T, M>::unfilled(self, b.shape())?;
        let system = System {
            context: self,
            a: View::new(a.storage, a.layout.lift()),
            b: b_batch,
            x: View::new(&solution.storage, right_hand_sides(solution.layout, N, sides)?),
        };
        let refined = match T::TYPE.is_complex() {
            true => system.refine::<Complex32>(precision),
            false => system.refine::<f32>(precision),
        };
        let iterations = match refined {
            Err(Error::Singular { .. }) => None,
            outcome => outcome?,
        };
        if iterations.is_none() {
            system.convert("b", system.b, system.x)?;
            system.factored::<T>(Precision::Ieee)?.solve(Form::PLAIN, writable(system.x))?;
        }
        Ok(Refined { solution, iterations })
    }
}

struct System<'a, T> {
    context: &'a Context,
    a: View<'a, T, 3>,
    b: View<'a, T, 3>,
    x: View<'a, T, 3>,
}

/// For arrays of this module's own.
fn writable<T: BlasElement>(view: View<'_, T, 3>) -> ViewMut<'_, T, 3> {
    ViewMut::new(view.storage, view.layout)
}

impl<T: BlasElement> System<'_, T> {
    /// The number of corrections, unless refinement stalls.
    fn refine<S: BlasElement>(&self, precision: Precision) -> Result<Option<usize>> {
        let (factors, [_, order, sides]) = (self.factored::<S>(precision)?, self.b.shape());
        let mut correction = Batch::<S>::unfilled(self.context, self.b.shape())?;
        let residual = Batch::<T>::unfilled(self.context, self.b.shape())?;
        let row_sums = self.norms(ColumnNorm::Sum, self.a.t())?;
        let a_norms = Vec::from_iter(
            row_sums.chunks(order.max(1)).map(|sums| sums.iter().copied().fold(0.0, f64::max)),
        );
        let tolerance = f64::EPSILON / 2.0 * (order as f64).sqrt();
        let mut last = f64::INFINITY;
        for iteration in 0..=MOST_ITERATIONS {
            let is_first = iteration == 0;
            self.convert("b", if is_first { self.b } else { residual.view() }, correction.view())?;
            factors.solve(Form::PLAIN, correction.view_mut())?;
            self.convert("b", correction.view(), residual.view())?;
            self.correct(is_first, residual.view())?;

            let [misses, sizes] =
                [residual.view(), self.x].map(|it| self.norms(ColumnNorm::Largest, it));
            let mut worst = 0.0_f64;
            for (column, (miss, size)) in
                misses?.into_iter().zip(sizes?).enumerate().filter(|(_, (miss, _))| *miss != 0.0)
            {
                let error = miss / size / a_norms[column / sides % a_norms.len()];
                worst = worst.max(if error.is_nan() { f64::INFINITY } else { error });
            }
            if worst <= tolerance {
                return Ok(Some(iteration));
            }
            if worst >= last / 2.0 {
                break;
            }
            last = worst;
        }
        Ok(None)
    }

    fn factored<S: BlasElement>(&self, precision: Precision) -> Result<Factored<'static, S, 3>> {
        let copy = Batch::<S>::unfilled(self.context, self.a.shape())?;
        self.convert("a", self.a, copy.view())?;
        let factors =
            Factored::new(self.context, Method::Lu, copy.into(), Triangle::Lower, precision)?;
        factors.check().map(|()| factors)
    }

    fn convert<X: BlasElement, Z: BlasElement>(
        &self,
        name: &'static str,
        from: View<'_, X, 3>,
        to: View<'_, Z, 3>,
    ) -> Result<()> {
        let mut call = Call::new(self.context);
        let copy = Map::copy(X::TYPE, call.operand(name, from)?, call.operand(name, to)?);
        call.run(|planner| planner.map(&Map { output: Z::TYPE, ..copy }))
    }

    /// Adds the contents of `residual` to X, and replaces them with `B - A X`.
    fn correct(&self, is_first: bool, residual: View<'_, T, 3>) -> Result<()> {
        let mut call = Call::new(self.context);
        let a = call.batch("a", self.a, self.b.shape()[0])?;
        let [b, x, r] =
            [call.operand("b", self.b)?, call.operand("b", self.x)?, call.operand("b", residual)?];
        let beta = if is_first { 0.0 } else { 1.0 }.into();
        call.run(|planner| {
            planner.map(&Map { beta, y: x, ..Map::copy(T::TYPE, r, x) });
            planner.map(&Map::copy(T::TYPE, b, r));
            planner.multiply(T::TYPE, (-ONE, a, x), (ONE, r), None);
        })
    }

    /// Waits for the norm of every column.
    fn norms(&self, norm: ColumnNorm, matrices: View<'_, T, 3>) -> Result<Vec<f64>> {
        let [count, _, columns] = matrices.shape();
        let norms = Batch::<T>::unfilled(self.context, [count, 1, columns])?;
        let mut call = Call::new(self.context);
        let [a, results]: [Operand; 2] =
            [call.operand("a", matrices)?, call.operand("a", norms.view())?];
        call.run(|planner| planner.column_norms(T::TYPE, norm, a, results))?;
        Ok(norms.to_vec()?.into_iter().map(|norm| norm.widen().re).collect())
    }
}
