//! The kernels of level 1 and of the element-wise routines and sums beyond BLAS.

mod map;
mod reduce;
mod rotation;
mod row_sums;
mod shape;
mod walk;

pub use map::{DeviceNumber, Map, MapOperation, Multiplier};
pub use reduce::{Reduce, Reduction};
pub use shape::Shape;
pub use walk::Walk;

use super::{KernelSpec, Planner, Source};
use crate::element::ElementType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Map(Shape),
    Reduce(Shape),
    RowSums(Shape),
    Rotation(ElementType),
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Level1(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match *self {
            Self::Map(shape) => map::source(shape),
            Self::Reduce(shape) => reduce::source(shape),
            Self::RowSums(shape) => row_sums::source(shape),
            Self::Rotation(element) => rotation::source(element),
        }
    }
}

/// Bit `i` is set if `switches[i]` is.
pub fn flags<const N: usize>(switches: [bool; N]) -> i32 {
    switches.iter().rev().fold(0, |flags, &set| flags << 1 | i32::from(set))
}
