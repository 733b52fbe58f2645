//! The families that compute matrix products, and the planner that combines their launches.

mod epilogue;
mod family;
pub mod gemv;
pub mod nvidia;
pub mod packed;
mod plain;
mod planner;
mod reduce;
mod repack;
pub mod tiled;

pub use family::{Arithmetic, Choice, Family};
pub use planner::plan_product;

use super::{KernelSpec, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Plain(plain::Spec),
    Packed(packed::Spec),
    Tiled(tiled::Spec),
    Gemv(gemv::Spec),
    Nvidia(nvidia::Spec),
    Reduce(reduce::Spec),
    Repack(repack::Spec),
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Gemm(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match self {
            Self::Plain(spec) => spec.generate(),
            Self::Packed(spec) => spec.generate(),
            Self::Tiled(spec) => spec.generate(),
            Self::Gemv(spec) => spec.generate(),
            Self::Nvidia(spec) => spec.generate(),
            Self::Reduce(spec) => spec.generate(),
            Self::Repack(spec) => spec.generate(),
        }
    }
}
