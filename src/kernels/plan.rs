//! A plan: the launches that carry out one operation, and the scratch they need.

use num_complex::Complex64;

use super::KernelSpec;
use crate::element::ElementType;
use crate::element::sealed::Widen;
use crate::layout::Layout;
use crate::problem::{Operand, Slot};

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
}

impl Launch {
    pub fn new(spec: impl Into<KernelSpec>, groups: usize, group_size: usize) -> Self {
        Self { spec: spec.into(), groups, group_size, arguments: Vec::with_capacity(20) }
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
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub launches: Vec<Launch>,
    /// The most scratch in use at once, in bytes.
    pub scratch_bytes: usize,
    pub scratch_limit: usize,
    scratch_in_use: usize,
}

impl Plan {
    /// Every part of the scratch starts at a multiple of this, a GPU's cache line.
    pub const SCRATCH_ALIGNMENT: usize = 128;

    pub fn new(scratch_limit: usize) -> Self {
        Self { launches: Vec::new(), scratch_bytes: 0, scratch_limit, scratch_in_use: 0 }
    }

    /// Adds a launch, unless it has nothing to do.
    pub fn push(&mut self, launch: Launch) {
        if launch.groups > 0 {
            self.launches.push(launch);
        }
    }

    /// The bytes that [`scratch`](Self::scratch) can still give.
    pub fn scratch_left(&self) -> usize {
        self.scratch_limit.saturating_sub(self.scratch_in_use)
    }

    /// Sets aside a row-major array with unspecified contents, if the bound allows it.
    pub fn scratch(&mut self, element: ElementType, shape: [usize; 3]) -> Option<Operand> {
        let mut layout = Layout::row_major(shape).ok()?;
        let bytes = layout.len().checked_mul(element.size())?;
        if bytes > self.scratch_left() {
            return None;
        }
        layout.offset = self.scratch_in_use / element.size();
        self.scratch_bytes = self.scratch_bytes.max(self.scratch_in_use + bytes);
        self.scratch_in_use += bytes.next_multiple_of(Self::SCRATCH_ALIGNMENT);
        Some(Operand { slot: Slot::Scratch, layout })
    }

    /// Runs `step`, then frees the scratch it set aside for later launches to reuse.
    pub fn scoped<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        let in_use = self.scratch_in_use;
        let result = step(self);
        self.scratch_in_use = in_use;
        result
    }
}
