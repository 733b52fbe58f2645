//! A plan: the launches that carry out one operation, and the scratch they need.

use num_complex::Complex64;

use super::KernelSpec;
use super::gemm::Choice;
use crate::element::ElementType;
use crate::element::sealed::Widen;
use crate::problem::{GemmProblem, Operand, Slot};

/// One kernel argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    Buffer(Slot),
    Value { bytes: [u8; 32], size: usize },
}

/// One kernel on a one-dimensional grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub spec: KernelSpec,
    pub groups: usize,
    /// Fixed by the spec, since PoCL compiles again for each work-group size.
    pub group_size: usize,
    pub arguments: Vec<Argument>,
    /// If so, a plan that fails after this launch may start again.
    pub writes_only_scratch: bool,
}

impl Launch {
    pub fn new(spec: impl Into<KernelSpec>, groups: usize, group_size: usize) -> Self {
        let arguments = Vec::with_capacity(20);
        Self { spec: spec.into(), groups, group_size, arguments, writes_only_scratch: false }
    }

    /// Says which buffer the kernel writes, if it is only one.
    pub fn writing(self, slot: Slot) -> Self {
        Self { writes_only_scratch: slot == Slot::Scratch, ..self }
    }

    /// Appends a `global` pointer to the start of a buffer.
    pub fn buffer(mut self, slot: Slot) -> Self {
        self.arguments.push(Argument::Buffer(slot));
        self
    }

    /// Appends a value of at most 32 bytes: `i64` is `long`, `[i32; 4]` is `int4`.
    pub fn value<V: bytemuck::Pod>(mut self, value: V) -> Self {
        const { assert!(size_of::<V>() <= 32) };
        let (mut bytes, size) = ([0; 32], size_of::<V>());
        bytes[..size].copy_from_slice(bytemuck::bytes_of(&value));
        self.arguments.push(Argument::Value { bytes, size });
        self
    }

    /// Appends a `Number` of a program that computes with `element`.
    pub fn number(self, element: ElementType, value: Complex64) -> Self {
        crate::element::with_element!(element.scalar(), T => self.value(T::narrow(value)))
    }

    /// Appends a `global` pointer and a `Layout`.
    pub fn operand(self, operand: &Operand) -> Self {
        let [batch, row, column] = operand.layout.strides.map(|stride| stride as i64);
        self.buffer(operand.slot).value([operand.layout.offset as i64, batch, row, column])
    }
}

/// Launches that run in order, with no other use of the scratch buffer in between.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub launches: Vec<Launch>,
    /// The most scratch in use at once, in bytes.
    pub scratch_bytes: usize,
    /// The product with the most arithmetic, normalised, and how it is computed.
    pub main_product: Option<(GemmProblem, Choice)>,
    /// The type of a product that only a banned family takes. Such a plan must not run.
    pub needs_banned: Option<ElementType>,
    /// Set by a check that judges the kernels itself.
    pub skips_vetting: bool,
}

impl Plan {
    pub fn uses(&self, spec: &KernelSpec) -> bool {
        self.launches.iter().any(|launch| launch.spec == *spec)
    }
}
