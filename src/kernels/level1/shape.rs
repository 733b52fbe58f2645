//! The types, pack width and group size of a vector kernel.

use super::Planner;
use crate::element::ElementType;
use crate::kernels::{KernelSpec, Source, pieces};
use crate::problem::Operand;

/// What a vector kernel is compiled for. It depends on the device and types, never on sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub input: ElementType,
    pub output: ElementType,
    /// Elements in a pack.
    pub width: usize,
    /// A power of two; 1 on a CPU.
    pub work_items: usize,
}

impl Shape {
    /// The type that the kernel computes in: the wider of its two.
    pub fn number(&self) -> ElementType {
        self.input.scalar().max(self.output.scalar())
    }

    /// Whether the kernel has the CPU's form: groups of one, and no barriers.
    pub fn is_serial(&self) -> bool {
        self.work_items == 1
    }

    /// How many groups to launch for tasks that groups take in turn.
    pub fn groups(&self, tasks: usize) -> usize {
        // PoCL compiles a kernel again for a grid of 65535 or more.
        tasks.min(if self.is_serial() { 1 << 15 } else { 1 << 22 })
    }

    /// Starts a program with `input_t`, `output_t` and `cl/level1/packs.cl`.
    pub fn source(&self, family: &str) -> Source {
        let mut source = match self.input == self.output && self.input == self.number() {
            true => Source::new(family, self.input),
            false => {
                Source::new(&format!("{family}_{}_{}_in", self.input, self.output), self.number())
            }
        };
        source.define("WORK_ITEMS", self.work_items).lanes(self.width);
        for (name, element) in [("input", self.input), ("output", self.output)] {
            source.storage(name, element).lane_access(name, element, !self.is_serial());
        }
        source.piece(pieces::DIVISION).piece(pieces::LEVEL1_TEAM).piece(pieces::LEVEL1_PACKS);
        source
    }
}

impl Planner<'_> {
    /// The shape of `kernel` for this device, with at most `work_items` in a GPU's group.
    pub fn shape<S: Into<KernelSpec>>(
        &self,
        kernel: impl Fn(Shape) -> S,
        [input, output]: [ElementType; 2],
        work_items: usize,
    ) -> Shape {
        if self.device.is_cpu() {
            let bytes = self.device.vector_bytes.next_power_of_two().clamp(16, 64);
            let width = bytes / input.scalar().size().max(output.scalar().size());
            return Shape { input, output, width, work_items: 1 };
        }
        let width = 16 / input.size().max(output.size());
        let shape = |work_items| Shape { input, output, width, work_items };
        shape(self.widest_group(work_items, |work_items| kernel(shape(work_items))))
    }

    /// Whether the packs of each row can be moved by one access.
    pub fn is_wide(&self, shape: Shape, operand: &Operand) -> bool {
        match shape.is_serial() {
            true => operand.has_aligned_rows(1),
            false => self.aligned && operand.has_aligned_rows(shape.width),
        }
    }
}
