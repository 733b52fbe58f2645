//! Compiling level 3 ahead of its use.

use super::Side;
use crate::array::Matrix;
use crate::context::Context;
use crate::element::{Element, ElementType, with_element};
use crate::error::Result;
use crate::kernels::level3::{HalfMatrix, SymmetricProduct, Symmetry};
use crate::ops::call::Call;
use crate::problem::Triangle;

impl Context {
    /// Compiles every program that level 3 can use for `element`. Half types have none. `progress`
    /// is told how many of how many steps are done.
    pub(crate) fn warm_level3(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        if element.scalar() != element {
            return Ok(());
        }
        // Each stage learns its own length only as it starts, so each gets an equal share.
        const STAGE: usize = 100;
        const ALL: usize = 2 * STAGE + 1;
        for (stage, fused) in [false, true].into_iter().enumerate() {
            self.warm_products(element, fused, &mut |done, total| {
                progress(stage * STAGE + done * STAGE / total.max(1), ALL);
            })?;
        }
        with_element!(element, T => self.warm_diagonal_kernels::<T>())?;
        progress(ALL, ALL);
        Ok(())
    }

    /// Sizes, layouts and options are all arguments of these kernels, so one call serves each.
    fn warm_diagonal_kernels<T: Element>(&self) -> Result<()> {
        // A GPU has one kernel for the smallest triangles, and one for the others.
        const LARGER: usize = 33;
        let one = num_traits::one::<T::Scalar>();
        let a = Matrix::zeros(self, [LARGER; 2])?;
        let mut c = Matrix::zeros(self, [LARGER; 2])?;
        for order in [1, LARGER] {
            let (a, mut c) =
                (a.view().block(..order, ..order)?, c.view_mut().block(..order, ..order)?);
            self.symm(Side::Left, one, a.symmetric(Triangle::Lower)?, a, one, &mut c)?;
            self.trmm(Side::Left, one, a.triangular(Triangle::Lower)?, &mut c)?;
            self.syrk(one, a, one, c.hermitian(Triangle::Lower)?)?;
        }
        self.warm_dense_solves::<T::Scalar>()?;
        let mut call = Call::new(self);
        let number = call.operand("c", c.view().block(..1, ..1)?)?;
        let product = SymmetricProduct {
            element: T::TYPE,
            symmetry: Symmetry::Symmetric,
            alpha: 1.0.into(),
            a: HalfMatrix { square: number, triangle: Triangle::Lower },
            b: number,
            beta: 0.0.into(),
            c: number,
        };
        call.run(|planner| planner.symm_unexpanded(&product))?;
        self.finish()
    }
}
