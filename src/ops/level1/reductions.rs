//! Dot products, norms and iamax.

use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, Element, ElementType};
use crate::error::Result;
use crate::kernels::level1::{Reduce, Reduction};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::problem::Operand;

/// Level 1, reductions. They give the same bits on every run. The plain forms wait for the result;
/// the `_into` forms only queue the work, and leave it on the device to serve as a
/// [`Factor`](crate::Factor).
impl Context {
    /// `Σ x[i] y[i]`. For the conjugated product, pass `x.conj()`.
    ///
    /// ```
    /// use kilnblas::{Complex32, Context, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let x = Vector::from_slice(&ctx, [2], &[Complex32::new(3.0, 0.0), Complex32::new(2.0, 2.0)])?;
    /// assert_eq!(ctx.dot(&x, &x)?, Complex32::new(9.0, 8.0));
    /// assert_eq!(ctx.dot(x.view().conj(), &x)?, Complex32::new(17.0, 0.0));
    /// assert_eq!(ctx.asum(&x)?, 7.0);
    /// assert_eq!(ctx.iamax(&x)?, Some(1));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "dotu", alias = "dotc")]
    pub fn dot<'a, T: BlasElement>(
        &self,
        x: impl Into<View<'a, T, 1>>,
        y: impl Into<View<'a, T, 1>>,
    ) -> Result<T> {
        let (x, y) = (x.into(), y.into());
        self.fetched(|result| self.dot_into(x, y, result))
    }

    /// `result = Σ x[i] y[i]`: [`dot`](Self::dot) without waiting.
    pub fn dot_into<'a, T: BlasElement>(
        &self,
        x: impl Into<View<'a, T, 1>>,
        y: impl Into<View<'a, T, 1>>,
        result: impl Into<ViewMut<'a, T, 0>>,
    ) -> Result<()> {
        self.dot_in(T::TYPE, 0.0, x.into(), y.into(), result.into())
    }

    /// `Σ x[i] y[i]`, multiplied and summed in f64, which the device must have.
    pub fn dsdot<'a>(
        &self,
        x: impl Into<View<'a, f32, 1>>,
        y: impl Into<View<'a, f32, 1>>,
    ) -> Result<f64> {
        let (x, y) = (x.into(), y.into());
        self.fetched(|result| self.dsdot_into(x, y, result))
    }

    /// `result = Σ x[i] y[i]`: [`dsdot`](Self::dsdot) without waiting.
    pub fn dsdot_into<'a>(
        &self,
        x: impl Into<View<'a, f32, 1>>,
        y: impl Into<View<'a, f32, 1>>,
        result: impl Into<ViewMut<'a, f64, 0>>,
    ) -> Result<()> {
        self.dot_in(ElementType::F64, 0.0, x.into(), y.into(), result.into())
    }

    /// `addend + Σ x[i] y[i]`, computed in f64, which the device must have, and rounded once.
    pub fn sdsdot<'a>(
        &self,
        addend: f32,
        x: impl Into<View<'a, f32, 1>>,
        y: impl Into<View<'a, f32, 1>>,
    ) -> Result<f32> {
        let (x, y) = (x.into(), y.into());
        self.fetched(|result| self.sdsdot_into(addend, x, y, result))
    }

    /// `result = addend + Σ x[i] y[i]`: [`sdsdot`](Self::sdsdot) without waiting.
    pub fn sdsdot_into<'a>(
        &self,
        addend: f32,
        x: impl Into<View<'a, f32, 1>>,
        y: impl Into<View<'a, f32, 1>>,
        result: impl Into<ViewMut<'a, f32, 0>>,
    ) -> Result<()> {
        self.dot_in(ElementType::F64, addend.into(), x.into(), y.into(), result.into())
    }

    /// `sqrt(Σ |x[i]|²)`, with no overflow or underflow on the way. For a matrix it is the
    /// Frobenius norm.
    pub fn nrm2<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
    ) -> Result<T::Real> {
        self.fetched(|result| self.reduce(Reduction::Norm, x.into(), result))
    }

    /// `result = sqrt(Σ |x[i]|²)`: [`nrm2`](Self::nrm2) without waiting.
    pub fn nrm2_into<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        result: impl Into<ViewMut<'a, T::Real, 0>>,
    ) -> Result<()> {
        self.reduce(Reduction::Norm, x.into(), result.into())
    }

    /// `Σ |Re x[i]| + |Im x[i]|`.
    pub fn asum<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
    ) -> Result<T::Real> {
        self.fetched(|result| self.reduce(Reduction::Absolute, x.into(), result))
    }

    /// `result = Σ |Re x[i]| + |Im x[i]|`: [`asum`](Self::asum) without waiting.
    pub fn asum_into<'a, T: BlasElement, const N: usize>(
        &self,
        x: impl Into<View<'a, T, N>>,
        result: impl Into<ViewMut<'a, T::Real, 0>>,
    ) -> Result<()> {
        self.reduce(Reduction::Absolute, x.into(), result.into())
    }

    /// The first `i`, counted from 0, with the largest `|Re x[i]| + |Im x[i]|`. If there is a NaN,
    /// it is the first NaN's; if x is empty, there is none.
    pub fn iamax<'a, T: BlasElement>(&self, x: impl Into<View<'a, T, 1>>) -> Result<Option<usize>> {
        let mut index = [0; size_of::<i64>()];
        let buffer = self.queue().allocate(index.len())?;
        let mut call = Call::new(self);
        let x = call.operand("x", x.into())?;
        let result = Operand { slot: call.buffer(&buffer), layout: Layout::row_major([1; 3])? };
        call.run(|planner| planner.reduce(&Reduce::of_one(Reduction::Peak, T::TYPE, x, result)))?;
        self.blocking(|queue| queue.read(&buffer, 0, &mut index))?;
        Ok(usize::try_from(i64::from_ne_bytes(index)).ok())
    }

    fn dot_in<T: Element, R: Element>(
        &self,
        accumulator: ElementType,
        addend: f64,
        x: View<T, 1>,
        y: View<T, 1>,
        result: ViewMut<R, 0>,
    ) -> Result<()> {
        self.device().require(accumulator)?;
        let mut call = Call::new(self);
        let (x, y) = (call.alike("x", x)?, call.alike("y", y)?);
        let plain = Reduce::of_one(Reduction::Dot, T::TYPE, x, call.operand("result", result)?);
        let dot =
            Reduce { accumulator, rounds_to_input: R::TYPE != accumulator, addend, y, ..plain };
        call.run(|planner| planner.reduce(&dot))
    }

    /// Queues a reduction of one array. `R` must be the type of its result.
    pub(crate) fn reduce<T: Element, R: Element, const N: usize>(
        &self,
        reduction: Reduction,
        x: View<T, N>,
        result: ViewMut<R, 0>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (x, result) = (call.operand("x", x)?, call.operand("result", result)?);
        call.run(|planner| planner.reduce(&Reduce::of_one(reduction, T::TYPE, x, result)))
    }
}
