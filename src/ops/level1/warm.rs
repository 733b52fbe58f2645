//! Compiles the programs of level 1 ahead of use.

use crate::array::Vector;
use crate::context::Context;
use crate::element::{Element, ElementType, with_element};
use crate::error::Result;
use crate::kernels::level1::Reduction;
use crate::ops::call::Call;

/// Runs the steps that apply, and tells `progress` how many of how many are done.
pub(crate) fn run_steps(
    steps: &[(bool, &dyn Fn() -> Result<()>)],
    progress: &mut dyn FnMut(usize, usize),
) -> Result<()> {
    let wanted: Vec<_> = steps.iter().filter(|(applies, _)| *applies).collect();
    for (done, (_, step)) in wanted.iter().enumerate() {
        step()?;
        progress(done + 1, wanted.len());
    }
    Ok(())
}

impl Context {
    /// Compiles every program that level 1 can use for `element`, whatever the shape or layout.
    pub(crate) fn warm_level1(
        &self,
        element: ElementType,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        let is_blas = element == element.scalar();
        let has_dsdot = element == ElementType::F32 && self.device().supports(ElementType::F64);
        let dsdot = || {
            let x = Vector::zeros(self, [1])?;
            self.dsdot(&x, &x).map(drop)
        };
        with_element!(element, T => run_steps(
            &[
                (true, &|| self.warm_map::<T>()),
                (is_blas, &|| self.warm_reduce::<T>()),
                (is_blas, &|| self.warm_rotation::<T>()),
                (has_dsdot, &dsdot),
            ],
            progress,
        ))
    }

    pub(crate) fn warm_map<T: Element>(&self) -> Result<()> {
        self.copy(&Vector::<T>::zeros(self, [1])?, &mut Vector::zeros(self, [1])?)
    }

    pub(crate) fn warm_reduce<T: Element>(&self) -> Result<()> {
        let x = Vector::<T>::zeros(self, [1])?;
        self.fetched::<T>(|result| self.reduce(Reduction::Sum, x.view(), result)).map(drop)
    }

    fn warm_rotation<T: Element>(&self) -> Result<()> {
        let zeros = Vector::<T>::zeros(self, [1])?;
        let mut call = Call::new(self);
        let number = call.operand("a", zeros.view())?;
        call.run(|planner| planner.rotation(T::TYPE, [number; 4], None))
    }
}
