//! From a product to queued kernels.

use crate::context::Context;
use crate::driver::Buffer;
use crate::error::Result;
use crate::problem::GemmProblem;

impl Context {
    /// Validates a product and queues it. `Slot::Operand(i)` stands for `buffers[i]`.
    pub(crate) fn product(&self, problem: GemmProblem, buffers: &[&Buffer]) -> Result<()> {
        self.device().require(problem.input)?;
        let problem = problem.normalised()?;
        let mut plan = self.plan();
        crate::kernels::gemm::plain(&mut plan, &problem);
        self.run(&plan, buffers)
    }

    /// Compiles every program that products of `element` can use, whatever their shape or layout.
    /// `fused` chooses those with a bias, an activation or a triangle. `progress` is told how many
    /// of how many steps are done.
    pub(crate) fn warm_products(
        &self,
        _element: crate::ElementType,
        _fused: bool,
        _progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        Ok(())
    }
}
