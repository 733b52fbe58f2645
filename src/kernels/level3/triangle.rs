//! The kernels that multiply by a small triangle, or solve with it, in place.

use num_complex::Complex64;

use super::{CONJUGATE, HalfMatrix, SOLVE, Spec, UNIT_DIAGONAL, flags, start};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{Operand, Triangle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Multiply,
    Solve,
}

/// `B = alpha A B` or `B = alpha A⁻¹ B`, for a triangular A.
#[derive(Clone, Copy, Debug)]
pub struct TriangleProblem {
    pub action: Action,
    pub alpha: Complex64,
    pub a: HalfMatrix,
    pub unit_diagonal: bool,
    pub b: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TriangleKernel {
    element: ElementType,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    /// One work-item, with vectors of `width` elements.
    Vectors { width: usize },
    /// `side` x `side` work-items, with `columns` columns each.
    Grid { side: usize, columns: usize },
}

// The register tile of `Shape::Vectors`, which leaves room in 16 registers for complex operands.
const ROWS: usize = 4;
const VECTORS: usize = 2;
/// The rows of one work-item of `Shape::Grid`.
const BLOCKS: usize = 8;

impl TriangleKernel {
    pub fn new(device: &Device, element: ElementType) -> Self {
        let columns = if element.size() > 8 { 1 } else { 2 };
        let fits = |&side: &usize| {
            let local_bytes = (BLOCKS + columns) * side * (side * element.size() + 16);
            side * side <= device.max_work_group && local_bytes <= device.local_memory
        };
        let shape = match [16, 8].into_iter().find(fits) {
            Some(side) if !device.is_cpu() => Shape::Grid { side, columns },
            _ => Shape::Vectors { width: (device.vector_bytes.min(64) / element.size()).max(1) },
        };
        Self { element, shape }
    }

    /// The largest order that one launch takes.
    pub fn order(&self) -> usize {
        match self.shape {
            // The packed triangle lies on the stack, and takes at most 135 KB.
            Shape::Vectors { .. } if self.element.size() == 4 => 256,
            Shape::Vectors { .. } => 128,
            Shape::Grid { side, .. } => BLOCKS * side,
        }
    }

    pub(super) fn generate(&self) -> Source {
        let mut source = start("triangle", self.element);
        source.piece(pieces::DIVISION).piece(pieces::LEVEL3_TRIANGLE);
        match self.shape {
            Shape::Vectors { width } => source
                .lanes(width)
                .lane_access("element", self.element, false)
                .define("ORDER", self.order())
                .define("ROWS", ROWS)
                .define("VECTORS", VECTORS)
                .piece(pieces::LEVEL3_TRIANGLE_CPU),
            Shape::Grid { side, columns } => source
                .define("SIDE", side)
                .define("BLOCKS", BLOCKS)
                .define("COLUMNS", columns)
                .piece(pieces::LEVEL3_TRIANGLE_GPU),
        };
        source
    }

    pub fn launch(&self, device: &Device, problem: &TriangleProblem) -> Launch {
        let TriangleProblem { action, alpha, a, unit_diagonal, b } = *problem;
        let [_, order, b_columns] = b.layout.shape;
        // Read backwards, an upper triangle is a lower one.
        let (a, b) = match a.triangle {
            Triangle::Lower => (a.square, b),
            Triangle::Upper => (reversed(reversed(a.square, 1), 2), reversed(b, 1)),
        };
        let (strip, most_groups, work_items) = match self.shape {
            // Each work-item packs the triangle for itself, so there are few.
            Shape::Vectors { width } => (VECTORS * width, 2 * device.compute_units, 1),
            Shape::Grid { side, columns } => (side * columns, 1 << 16, side * side),
        };
        Launch::new(Spec::Triangle(*self), b_columns.div_ceil(strip).min(most_groups), work_items)
            .operand(&a)
            .operand(&b)
            .value(order as i32)
            .value(b_columns as i64)
            .number(self.element, alpha)
            .value(flags([
                (CONJUGATE, a.layout.conjugate),
                (UNIT_DIAGONAL, unit_diagonal),
                (SOLVE, action == Action::Solve),
            ]))
    }
}

/// The same elements with one axis, which is not empty, running backwards.
fn reversed(mut operand: Operand, axis: usize) -> Operand {
    let extent = operand.layout.shape[axis];
    operand.layout.offset = operand.layout.narrow(axis, extent - 1..extent).offset;
    operand.layout.strides[axis] *= -1;
    operand
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shape_follows_the_limits_of_the_device() {
        let shape = |device, element| TriangleKernel::new(&device, element).shape;
        let grid = |side, columns| Shape::Grid { side, columns };
        assert_eq!(shape(Device::simulated_hopper(), ElementType::C64), grid(16, 1));
        assert_eq!(shape(Device::simulated_gpu(), ElementType::F32), grid(8, 2));
        assert_eq!(shape(Device::simulated_gpu(), ElementType::C64), grid(8, 1));
        assert_eq!(shape(Device::simulated_cpu(), ElementType::C32), Shape::Vectors { width: 4 });
    }
}
