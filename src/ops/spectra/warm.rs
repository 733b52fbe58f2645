//! Compiling the eigensolver and the SVD ahead of their use.

use super::tree::Tree;
use crate::array::{Batch, Matrix, Vector};
use crate::context::Context;
use crate::divide_and_conquer::RIGHT;
use crate::element::{BlasElement, Element, ElementType, with_element};
use crate::error::Result;
use crate::kernels::solvers::{Chase, Condensation, Jacobi};
use crate::ops::call::Call;
use crate::ops::solvers::one_each;

impl Context {
    /// Compiles every program that they can use for `element`, which is not a half type.
    pub(crate) fn warm_spectra(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        self.warm_solvers(element, &mut |done, total| progress(done, 2 * total))?;
        // The vectors of the two diagonals are real.
        self.warm_products(element.real(), false, &mut |done, total| {
            progress(total + done, 2 * total)
        })?;
        with_element!(element, T => self.warm_spectral_kernels::<<T as Element>::Scalar>())
    }

    /// A survey of what is needed runs nothing, so this reads no result.
    fn warm_spectral_kernels<T: BlasElement>(&self) -> Result<()> {
        let real = Matrix::<T::Real>::zeros(self, [2, 2])?;
        self.copy(&real, &mut Matrix::zeros(self, [2, 2])?)?;
        self.convert(&real, &mut Matrix::<T>::zeros(self, [2, 2])?)?;

        let (element, band) = (T::TYPE, self.blocking_of_solvers().band());
        let chase = Chase { element, order: 2, band, is_hermitian: true };
        let small = self.blocking_of_solvers().small_order(self.device(), element);
        let (arrays, blocks) = (
            Batch::<T>::zeros(self, [3, small, small])?,
            Batch::<T>::zeros(self, chase.blocks_shape())?,
        );
        let status = Vector::<i32>::zeros(self, [1])?;
        let mut call = Call::new(self);
        let (all, status) = (call.operand("a", arrays.view())?, one_each(&mut call, &status)?);
        let blocks = Some(call.operand("a", blocks.view())?);
        let squares = |order| {
            [0, 1, 2].map(|index| {
                all.narrow(0, index..index + 1).narrow(1, 0..order).narrow(2, 0..order)
            })
        };
        call.run(|planner| {
            for [a, _, values] in [2, small.min(16), small].map(squares) {
                let none = a.narrow(2, 0..0);
                planner.jacobi(&Jacobi {
                    element,
                    is_hermitian: true,
                    a,
                    values,
                    u: none,
                    first_column: 0,
                    w: none,
                    status,
                });
            }
            let [a, taus, values] = squares(2);
            let problem = Condensation { chase, a, taus, blocks };
            planner.condense(&problem, values);
            planner.undo_condensation(&problem, RIGHT, values);
            // The largest orders take the chase that every GPU has.
            planner.vendor_kernels = false;
            planner.condense(&problem, values);
        })?;
        Tree::<T::Real>::new(self, 1, 2)?.warm()
    }
}
