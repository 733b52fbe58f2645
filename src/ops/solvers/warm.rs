//! Compiling the solvers ahead of their use.

use super::Lu;
use crate::array::{Matrix, Vector};
use crate::context::Context;
use crate::element::{BlasElement, Element, ElementType, with_element};
use crate::error::Result;
use crate::problem::Triangle;

/// Too many rows for any panel to fit a GPU's local memory.
const TALL: usize = 10_000;

impl Context {
    /// Compiles every program that the solvers can use for `element`, which is not a half type.
    pub(crate) fn warm_solvers(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        self.warm_level3(element, &mut |done, total| progress(done, total + total / 4))?;
        with_element!(element, T => self.warm_own_kernels::<<T as Element>::Scalar>())
    }

    /// Sizes, layouts and options are all arguments of these kernels, so one call serves each.
    fn warm_own_kernels<T: BlasElement>(&self) -> Result<()> {
        let ones = |rows| Matrix::from_slice(self, [rows, 1], &vec![T::one(); rows]);
        // A survey of what is needed runs nothing, so no status may be believed.
        self.lu_unchecked(ones(TALL)?)?;
        self.qr_unchecked(ones(TALL)?)?;
        self.cholesky_unchecked(ones(1)?, Triangle::Lower)?.inverse()?;
        self.least_squares(ones(1)?, &ones(1)?)?;
        self.lu_unchecked(ones(1)?)?;
        let lu = Lu::from_parts(ones(1)?, &[1])?;
        lu.solve(&mut Vector::zeros(self, [1])?)
    }
}
