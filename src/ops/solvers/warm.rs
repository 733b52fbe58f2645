//! Compiling the solvers ahead of their use.

use super::Lu;
use crate::array::{Batch, Matrix, Vector};
use crate::context::Context;
use crate::element::{BlasElement, Element, ElementType, with_element};
use crate::error::Result;
use crate::problem::Triangle;

/// Between them these heights take each kernel for the panels of a single matrix on a GPU.
const HEIGHTS: [usize; 5] = [100, 300, 600, 10_000, 40_000];
/// And these orders each one for a large batch.
const ORDERS: [usize; 5] = [8, 16, 32, 64, 128];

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

    /// Layouts and options are arguments of these kernels, and so are sizes within wide ranges.
    fn warm_own_kernels<T: BlasElement>(&self) -> Result<()> {
        let ones = |rows| Matrix::from_slice(self, [rows, 1], &vec![T::one(); rows]);
        // A survey of what is needed runs nothing, so no status may be believed.
        for height in HEIGHTS {
            self.lu_unchecked(ones(height)?)?;
            self.qr_unchecked(ones(height)?)?;
        }
        if !self.device().is_cpu() {
            self.warm_batches::<T>()?;
        }
        self.cholesky_unchecked(ones(1)?, Triangle::Lower)?.inverse()?;
        self.least_squares(ones(1)?, &ones(1)?)?;
        self.lu_unchecked(ones(1)?)?;
        let lu = Lu::from_parts(ones(1)?, &[1])?;
        lu.solve(&mut Vector::zeros(self, [1])?)
    }

    fn warm_batches<T: BlasElement>(&self) -> Result<()> {
        let many = self.device().multiprocessors() + 1;
        // The last has enough swaps for them to be turned into moves.
        for (count, order) in ORDERS.map(|order| (many, order)).into_iter().chain([(1, 300)]) {
            let zeros = |columns| Batch::<T>::zeros(self, [count, order, columns]);
            self.lu_unchecked(zeros(order + 64)?)?;
            self.lu_unchecked(zeros(order)?)?.solve(&mut zeros(1)?)?;
            self.lu_unchecked(zeros(order)?)?.solve_t(&mut zeros(1)?)?;
            self.qr_unchecked(zeros(order)?)?;
            self.qr_unchecked(zeros(1)?)?;
            self.cholesky_unchecked(zeros(order)?, Triangle::Lower)?;
        }
        Ok(())
    }
}
