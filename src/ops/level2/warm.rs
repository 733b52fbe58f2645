//! Compiles the programs of level 2 ahead of use.

use num_traits::One;

use crate::array::{Matrix, Vector};
use crate::context::Context;
use crate::element::{BlasElement, Element, ElementType, with_element};
use crate::error::Result;
use crate::kernels::level2::{Form, MatrixVector};
use crate::ops::call::Call;
use crate::ops::level1::run_steps;
use crate::problem::Triangle;

impl Context {
    /// Compiles every program that level 2 can use for `element`, whatever the shape or layout,
    /// except those of GEMV, which are [`warm_products`](Self::warm_products)'.
    pub(crate) fn warm_level2(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        if element != element.scalar() {
            return Ok(());
        }
        with_element!(element, T => self.warm_structured::<<T as Element>::Scalar>(progress))
    }

    /// The kernels that `trsv_batched` and `trsm` share with `trsv`, whose choice the order decides.
    pub(crate) fn warm_dense_solves<T: BlasElement>(&self) -> Result<()> {
        [1, 64, 128].into_iter().try_for_each(|order| {
            let a = Matrix::<T>::zeros(self, [order; 2])?;
            let triangle = a.view().triangular(Triangle::Lower)?.unit_diagonal();
            self.trsv_batched(triangle, &mut Matrix::zeros(self, [1, order])?)
        })
    }

    fn warm_structured<T: BlasElement>(
        &self,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        let (a, x) = (Matrix::<T>::zeros(self, [1, 1])?, Vector::<T>::zeros(self, [1])?);
        let output = || Vector::<T>::zeros(self, [1]);
        let symmetric = a.view().symmetric(Triangle::Lower)?;
        let triangular = a.view().triangular(Triangle::Lower)?.unit_diagonal();
        let tiles = || {
            let mut call = Call::new(self);
            let (a, x) = (call.stored_matrix(symmetric.stored)?, call.operand("x", x.view())?);
            let (element, form, one) = (T::TYPE, Form::General, One::one());
            let product = MatrixVector { element, form, alpha: one, a, x, beta: one, y: x };
            call.run(|planner| planner.idle_tiles(&product))
        };
        run_steps(
            &[
                (true, &|| self.warm_map::<T>()),
                (true, &tiles),
                (true, &|| self.symv(T::one(), symmetric, &x, T::one(), &mut output()?)),
                (true, &|| self.trsv(triangular, &mut output()?)),
                (true, &|| self.warm_dense_solves::<T>()),
                (true, &|| self.ger(T::one(), &x, &x, output()?.view_mut().into_column())),
            ],
            progress,
        )
    }
}
