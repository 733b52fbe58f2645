//! Compiles the programs of the routines beyond BLAS ahead of use.

use crate::array::{Matrix, Vector};
use crate::context::Context;
use crate::element::{BlasElement, Element, ElementType, with_element};
use crate::error::Result;
use crate::kernels::level1::Map;
use crate::ops::call::Call;
use crate::ops::level1::run_steps;

impl Context {
    /// Compiles every program that the routines beyond BLAS can use for `element`, whatever the
    /// shape or layout. That includes converting it to and from every type of the device.
    pub(crate) fn warm_extras(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        self.device().require(element)?;
        let conversions = self.conversions_with(element);
        let mut report = |done, _| progress(done, conversions.len() + 2);
        with_element!(element, T => run_steps(
            &[
                (element == element.scalar(), &|| self.warm_reduce::<T>()),
                (element == element.scalar(), &|| self.warm_row_sums::<<T as Element>::Scalar>()),
            ],
            &mut report,
        ))?;
        // Large enough for one element of any type.
        let zeros = Vector::<f32>::zeros(self, [8])?;
        for (done, &(input, output)) in conversions.iter().enumerate() {
            let mut call = Call::new(self);
            let number = call.operand("a", zeros.view().element(0)?)?;
            call.run(|planner| planner.map(&Map { output, ..Map::copy(input, number, number) }))?;
            report(done + 3, 0);
        }
        Ok(())
    }

    /// The input and output types of the element-wise programs that involve `element`.
    fn conversions_with(&self, element: ElementType) -> Vec<(ElementType, ElementType)> {
        let others = ElementType::ALL.iter().filter(|&&other| self.device().supports(other));
        let both_ways = others.flat_map(|&other| [(element, other), (other, element)]);
        let mut programs: Vec<_> = both_ways
            .flat_map(|(from, to)| match (from.is_complex(), to.is_complex()) {
                (true, false) => vec![],
                (false, true) => vec![(to, to), (from, to.real())],
                _ => vec![(from, to)],
            })
            .collect();
        programs.sort();
        programs.dedup();
        programs
    }

    fn warm_row_sums<T: BlasElement>(&self) -> Result<()> {
        self.row_sums(&Matrix::<T>::zeros(self, [1, 1])?, &mut Vector::zeros(self, [1])?)
    }
}
