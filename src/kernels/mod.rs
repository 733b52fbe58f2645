//! Kernels with their source, and the routines that plan their launches.

pub mod expression;
pub mod gemm;
pub mod level1;
pub mod level2;
pub mod level3;
pub mod mail;
mod plan;
mod planner;
pub mod solvers;
mod source;

pub use plan::{Argument, Launch, Plan};
pub use planner::{Item, Planner, RuledOut, SCRATCH_ALIGNMENT, Selection};
pub use source::Source;

/// The files of `cl/`.
mod pieces {
    include!(concat!(env!("OUT_DIR"), "/pieces.rs"));
}

/// Everything that decides a program's source. It is the key of the memory cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum KernelSpec {
    Expression(expression::Spec),
    Gemm(gemm::Spec),
    Level1(level1::Spec),
    Level2(level2::Spec),
    Level3(level3::Spec),
    Solver(solvers::Spec),
}

impl KernelSpec {
    pub fn generate(&self) -> Source {
        match self {
            Self::Expression(spec) => spec.generate(),
            Self::Gemm(spec) => spec.generate(),
            Self::Level1(spec) => spec.generate(),
            Self::Level2(spec) => spec.generate(),
            Self::Level3(spec) => spec.generate(),
            Self::Solver(spec) => spec.generate(),
        }
    }
}
