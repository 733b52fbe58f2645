//! Level 3, on batches of matrices.
//!
//! Updates of one triangle are products with a band. Routines with a symmetric or triangular
//! operand halve it until the blocks on its diagonal are small, and every other block is a product.

mod half_matrix;
mod program;
mod symmetric;
mod triangle;
mod triangular;
mod update;

pub use half_matrix::{HalfMatrix, Symmetry};
pub use symmetric::SymmetricProduct;
pub use triangle::{Action, TriangleProblem};
pub use update::RankUpdate;

use super::{KernelSpec, Source};
use program::LoopingKernel;
use triangle::TriangleKernel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Looping(LoopingKernel),
    Triangle(TriangleKernel),
}

impl From<LoopingKernel> for KernelSpec {
    fn from(kernel: LoopingKernel) -> Self {
        Self::Level3(Spec::Looping(kernel))
    }
}

impl From<TriangleKernel> for KernelSpec {
    fn from(kernel: TriangleKernel) -> Self {
        Self::Level3(Spec::Triangle(kernel))
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match self {
            Self::Looping(kernel) => kernel.generate(),
            Self::Triangle(kernel) => kernel.generate(),
        }
    }
}
