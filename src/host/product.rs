//! A product of host arrays: in place where the device shares their memory, else through copies.

use ndarray::{ArrayView3, ArrayViewMut3, Axis, Slice};
use num_complex::Complex64;

use super::tiling::Budget;
use super::transfer::incomplete;
use crate::context::Context;
use crate::driver::{Loan, host_layout};
use crate::element::{Element, ElementType};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::problem::{GemmProblem, Precision};

/// Everything about a product but its arrays.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub alpha: Complex64,
    pub beta: Complex64,
    /// Of A and of B.
    pub conjugate: [bool; 2],
    /// `None` stands for the context's.
    pub precision: Option<Precision>,
}

impl Default for Options {
    fn default() -> Self {
        Self { alpha: 1.0.into(), beta: 0.0.into(), conjugate: [false; 2], precision: None }
    }
}

impl Options {
    /// The product of operands in slots 0, 1 and 2.
    pub(super) fn problem(
        &self,
        context: &Context,
        [input, output]: [ElementType; 2],
        [mut a, mut b, c]: [Layout<3>; 3],
    ) -> GemmProblem {
        [a.conjugate, b.conjugate] = self.conjugate;
        GemmProblem {
            output,
            precision: self.precision.unwrap_or(context.settings().precision),
            alpha: self.alpha,
            beta: self.beta,
            ..GemmProblem::new(input, a, b, c)
        }
    }
}

/// `C = alpha A B + beta C` for batches of host matrices, still without its output.
#[derive(Clone, Copy, Debug)]
pub struct HostProduct<'a, T> {
    pub inputs: [ArrayView3<'a, T>; 2],
    pub options: Options,
}

impl<T: Element> HostProduct<'_, T> {
    /// Refuses a product that cannot have an output of this shape.
    pub fn check(&self, context: &Context, shape: [usize; 3]) -> Result<()> {
        context.device().require(T::TYPE)?;
        let [a, b] = &self.inputs;
        let layouts = [host_layout(a)?, host_layout(b)?, Layout::row_major(shape)?];
        self.options.problem(context, [T::TYPE; 2], layouts).normalised().map(drop)
    }

    /// Computes the product and waits for it. Only the elements of `c` are written.
    pub fn run<C: Element>(mut self, context: &Context, mut c: ArrayViewMut3<'_, C>) -> Result<()> {
        self.check(context, c.dim().into())?;
        if c.is_empty() {
            return Ok(());
        }
        if self.options.alpha == 0.0.into() {
            self.inputs[0].slice_axis_inplace(Axis(2), Slice::from(..0));
            self.inputs[1].slice_axis_inplace(Axis(1), Slice::from(..0));
        }

        let (device, limit) = (context.device(), context.settings().staging_limit);
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let (taken, allocation) = (context.fixed_bytes(), size(device.max_allocation));
        let budget = |bytes| Budget::new(bytes, taken, context.scratch_limit(), allocation);
        let whole = budget(limit.map_or(usize::MAX, size))?;
        let in_place = |loan: &mut Loan<'_>| {
            let problem = self.options.problem(context, [T::TYPE, C::TYPE], loan.layouts());
            run_in_place(context, problem, loan, whole.scratch)
        };
        let lent = context.queue().lend(self.inputs, c.view_mut(), whole.tiles, in_place)?;
        if let Some(result) = lent {
            return result;
        }

        let mut bytes = size(limit.unwrap_or(device.memory / 2).min(device.memory));
        loop {
            match self.run_staged(context, c.view_mut(), budget(bytes)?) {
                // Others hold part of the device's memory, and OpenCL cannot say how much.
                Err(Error::TooLarge { reason }) if bytes >= 128 << 20 => {
                    log::debug!("staging within {bytes} bytes failed, so trying less: {reason}");
                    bytes /= 4;
                }
                result => return result,
            }
        }
    }
}

fn run_in_place(
    context: &Context,
    problem: GemmProblem,
    loan: &mut Loan<'_>,
    scratch: usize,
) -> Result<()> {
    context.product_within(problem, &loan.buffers(), scratch)?;
    context.blocking(|_| loan.collect()).map_err(incomplete)
}
