//! The kernels that multiply by a small triangle, or solve with it, in place.

use num_complex::Complex64;

use super::half_matrix::HalfMatrix;
use super::program::{CONJUGATE, SOLVE, UNIT_DIAGONAL, flags, start};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{Operand, Triangle};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Multiply,
    Solve,
}

/// `B = alpha A B` or `B = alpha A⁻¹ B`, for a triangular A. Both have the same number of matrices.
#[derive(Clone, Copy, Debug)]
pub struct TriangleProblem {
    pub element: ElementType,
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
    /// `order` work-items, with a whole column each.
    Columns { order: usize },
}

// The register tile of `Shape::Vectors`, which leaves room in 16 registers for complex operands.
const ROWS: usize = 4;
const VECTORS: usize = 2;
/// The rows of one work-item of `Shape::Grid`.
const BLOCKS: usize = 8;

impl TriangleKernel {
    /// The kernel for the blocks on the diagonal of a triangle of `order`.
    pub fn choose(planner: &Planner, element: ElementType, order: usize) -> Self {
        let (device, size) = (planner.device, element.size());
        let kernel = |shape| Self { element, shape };
        if device.is_cpu() {
            return kernel(Shape::Vectors { width: (device.vector_bytes.min(64) / size).max(1) });
        }
        // A column of 256 bytes leaves room in the registers.
        let by_columns = |order| kernel(Shape::Columns { order });
        let by_columns = by_columns(planner.widest_group((256 / size).min(32), by_columns));
        let columns = if size > 8 { 1 } else { 2 };
        let grid = |side| kernel(Shape::Grid { side, columns });
        let fits = |&side: &usize| {
            let local_bytes = (BLOCKS + columns) * side * (side * size + 16) + 2 * side * size + 16;
            side * side <= device.max_work_group
                && local_bytes <= device.local_memory
                && planner.allows(grid(side))
        };
        match order <= by_columns.order() {
            true => by_columns,
            false => [16, 8].into_iter().find(fits).map_or(by_columns, grid),
        }
    }

    /// The largest order that one launch takes.
    pub fn order(&self) -> usize {
        match self.shape {
            // The packed triangle lies on the stack, and takes at most 135 KB.
            Shape::Vectors { .. } if self.element.size() == 4 => 256,
            Shape::Vectors { .. } => 128,
            Shape::Grid { side, .. } => BLOCKS * side,
            Shape::Columns { order } => order,
        }
    }

    pub(super) fn generate(&self) -> Source {
        let mut source = start("triangle", self.element);
        source.piece(pieces::DIVISION).piece(pieces::LEVEL3_TRIANGLE);
        match self.shape {
            Shape::Vectors { width } => source
                .lanes(width)
                .lane_access("element", self.element, false)
                .transposition()
                .define("ORDER", self.order())
                .define("ROWS", ROWS)
                .define("VECTORS", VECTORS)
                .piece(pieces::LEVEL3_TRIANGLE_VECTORS),
            Shape::Grid { side, columns } => source
                .define("SIDE", side)
                .define("BLOCKS", BLOCKS)
                .define("COLUMNS", columns)
                .piece(pieces::RECIPROCAL)
                .piece(pieces::LOCAL_VECTORS)
                .piece(pieces::LEVEL3_TRIANGLE_GRID),
            Shape::Columns { order } => source
                .define("ORDER", order)
                .piece(pieces::RECIPROCAL)
                .piece(pieces::LEVEL3_TRIANGLE_COLUMNS),
        };
        source
    }

    pub fn launch(&self, device: &Device, problem: &TriangleProblem) -> Launch {
        let TriangleProblem { action, alpha, a, unit_diagonal, b, .. } = *problem;
        let [matrices, order, b_columns] = b.layout.shape;
        // Read backwards, an upper triangle is a lower one.
        let (a, b) = match a.triangle {
            Triangle::Lower => (a.square, b),
            Triangle::Upper => (a.square.reversed(1).reversed(2), b.reversed(1)),
        };
        let (groups, work_items, last_argument) = match self.shape {
            Shape::Vectors { width } => {
                // Each share packs the triangle for itself, so there are few.
                let wanted = (2 * device.compute_units).div_ceil(matrices);
                let shares = b_columns.div_ceil(VECTORS * width).min(wanted);
                ((matrices * shares).min(32 * device.compute_units).min(1 << 15), 1, Some(shares))
            }
            Shape::Grid { side, columns } => {
                (matrices * b_columns.div_ceil(side * columns), side * side, None)
            }
            Shape::Columns { order: most } => {
                let team = order.max(b_columns).max(4).min(most).next_power_of_two();
                (
                    (matrices * b_columns.div_ceil(team)).div_ceil(most / team).min(1 << 20),
                    most,
                    Some(team),
                )
            }
        };
        let launch = Launch::new(*self, groups, work_items)
            .operand(&a)
            .operand(&b)
            .value(matrices as i64)
            .value(order as i32)
            .value(b_columns as i64)
            .number(self.element, alpha)
            .value(flags([
                (CONJUGATE, a.layout.conjugate),
                (UNIT_DIAGONAL, unit_diagonal),
                (SOLVE, action == Action::Solve),
            ]));
        last_argument.into_iter().fold(launch, |launch, count| launch.value(count as i32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::RuledOut;
    use crate::kernels::gemm::{Choice, Family};

    fn chosen(
        device: &Device,
        element: ElementType,
        order: usize,
        ruled_out: &RuledOut,
    ) -> TriangleKernel {
        let choice = Choice::from(Family::PLAIN);
        TriangleKernel::choose(&Planner::new(device, &choice, ruled_out, 0), element, order)
    }

    #[test]
    fn the_shape_follows_the_limits_of_the_device() {
        let shape = |device, element| chosen(&device, element, 100, &RuledOut::new()).shape;
        let grid = |side, columns| Shape::Grid { side, columns };
        assert_eq!(shape(Device::simulated_hopper(), ElementType::C64), grid(16, 1));
        assert_eq!(shape(Device::simulated_gpu(), ElementType::F32), grid(8, 2));
        assert_eq!(shape(Device::simulated_gpu(), ElementType::C64), grid(8, 1));
        assert_eq!(shape(Device::simulated_cpu(), ElementType::C32), Shape::Vectors { width: 4 });
    }

    #[test]
    fn each_refused_kernel_gives_way_to_a_smaller_one() {
        let mut ruled_out = RuledOut::new();
        let orders = [(); 4].map(|()| {
            let kernel = chosen(&Device::simulated_hopper(), ElementType::F64, 1000, &ruled_out);
            ruled_out.insert(kernel.into(), 8);
            kernel.order()
        });
        assert_eq!(orders, [128, 64, 32, 8]);
    }
}
