//! The kernels of level 3.

use super::{KernelSpec, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Level3(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match *self {}
    }
}
