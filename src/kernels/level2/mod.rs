//! The kernels of level 2, apart from GEMV.

mod dense_solve;
mod product;
mod stored_matrix;
mod triangular;
mod update;

pub use dense_solve::DenseSolve;
pub use product::{Form, MatrixVector};
pub use stored_matrix::StoredMatrix;
pub use triangular::Triangular;
pub use update::Term;

use super::level1::Shape;
use super::{KernelSpec, Source, pieces};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Tiles { shape: Shape, step: usize },
    Collect(Shape),
    Substitute(Shape),
    SolveStep(Shape),
    SolveChain(Shape),
    Update(Shape),
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Level2(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match *self {
            Self::Tiles { shape, step } => product::tiles_source(shape, step),
            Self::Collect(shape) => product::collect_source(shape),
            Self::Substitute(shape) => triangular::source(shape),
            Self::SolveStep(shape) => dense_solve::step_source(shape),
            Self::SolveChain(shape) => dense_solve::chain_source(shape),
            Self::Update(shape) => update::source(shape),
        }
    }
}

/// Starts a program with `cl/level2/stored_matrix.cl`.
fn source_with_stored_matrix(shape: Shape, family: &str) -> Source {
    let mut source = shape.source(family);
    source.piece(pieces::LEVEL2_STORED_MATRIX);
    source
}
