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

use super::{KernelSpec, Plan, Source};
use crate::capabilities::Device;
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

/// Adds the launches of vector routines to a plan.
pub struct Planner<'a> {
    pub plan: &'a mut Plan,
    pub device: &'a Device,
    /// Whether every buffer of the call starts at a multiple of 16 bytes.
    pub aligned: bool,
}

impl Planner<'_> {
    /// Runs `step`, then frees the scratch it set aside.
    pub fn scoped<R>(&mut self, step: impl FnOnce(&mut Planner) -> R) -> R {
        let (device, aligned) = (self.device, self.aligned);
        self.plan.scoped(|plan| step(&mut Planner { plan, device, aligned }))
    }
}

/// Bit `i` is set if `switches[i]` is.
pub fn flags<const N: usize>(switches: [bool; N]) -> i32 {
    switches.iter().rev().fold(0, |flags, &set| flags << 1 | i32::from(set))
}
