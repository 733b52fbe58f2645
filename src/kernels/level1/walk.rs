//! How a grid covers arrays of one shape: the host's side of `cl/level1/walk.cl`.

use super::{Planner, Shape};
use crate::kernels::{KernelSpec, Launch};
use crate::problem::Operand;

/// As in `cl/level1/packs.cl`.
const DEPTH: usize = 4;

/// Tiles over a batch of matrices.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    size: [usize; 3],
    tile: [usize; 2],
    team: usize,
}

impl Walk {
    /// Where an operand runs down the columns, which calls for taller tiles, `crossing` is the
    /// distance between its columns.
    pub fn new(planner: &Planner, shape: Shape, size: [usize; 3], crossing: Option<isize>) -> Self {
        let (columns, run) = (size[2].max(1), DEPTH * shape.width);
        if !shape.is_serial() {
            // With four to a team, a warp reads and writes whole 32-byte sectors either way.
            let widest = crossing.map_or(shape.work_items, |_| shape.work_items.min(4));
            let team = columns.div_ceil(run).min(widest).next_power_of_two();
            return Self { size, tile: [shape.work_items / team, team * run], team };
        }
        if let Some(stride) = crossing {
            // Columns a multiple of 1 KiB apart share cache sets, so only a few can be in use.
            let collide = stride.trailing_zeros() + shape.input.size().ilog2() >= 10;
            let tile = if collide { [512, shape.width] } else { [128, 256] };
            return Self { size, tile, team: 1 };
        }
        let share = size.iter().product::<usize>() / (8 * planner.device.compute_units.max(1));
        let [least, most] = [64 << 10, 256 << 10].map(|bytes| bytes / shape.number().size());
        let elements = share.clamp(least, most).next_multiple_of(run);
        Self { size, tile: [elements.div_ceil(columns), elements], team: 1 }
    }

    /// For a CPU that transposes in registers. The tiles are a few cache lines wide, and long in the
    /// direction that the transposed operand runs.
    pub fn of_squares(shape: Shape, size: [usize; 3]) -> Self {
        Self { size, tile: [512, 4 * shape.width], team: 1 }
    }

    /// `team` is a power of two, and tiles start at multiples of the pack's width.
    pub fn of_tiles(size: [usize; 3], tile: [usize; 2], team: usize) -> Self {
        Self { size, tile, team }
    }

    pub fn with_whole_rows(self) -> Self {
        Self { tile: [self.tile[0], self.size[2].max(1)], ..self }
    }

    /// A batch as one tall matrix, if each alone would leave most of a tile empty.
    pub fn stacked(self) -> Option<Self> {
        let [batch, rows, columns] = self.size;
        let suits = batch > 1 && 2 * rows <= self.tile[0] && u32::try_from(batch * rows).is_ok();
        suits.then_some(Self { size: [1, batch * rows, columns], ..self })
    }

    fn counts(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.size[axis + 1].div_ceil(self.tile[axis]))
    }

    pub fn tiles(&self) -> usize {
        self.size[0] * self.counts().iter().product::<usize>()
    }

    /// A launch whose first arguments are `size` and `tiling`.
    pub fn launch(&self, spec: impl Into<KernelSpec>, shape: Shape, groups: usize) -> Launch {
        let ([batch, rows, columns], [down, across]) = (self.size, self.counts());
        Launch::new(spec, groups, shape.work_items)
            .value([batch, rows, columns, self.team.ilog2() as usize].map(|size| size as i64))
            .value([self.tile[0], self.tile[1], down, across].map(|size| size as i64))
    }
}

/// Reverses, reorders and merges the axes of non-empty operands of one shape, all alike, so that
/// the first operand runs forwards through memory in rows as long as possible.
pub fn simplify<const N: usize>(mut operands: [Operand; N]) -> [Operand; N] {
    let lead = operands[0].layout;
    let mut order = [0, 1, 2];
    order.sort_by_key(|&axis| {
        let moves = lead.shape[axis] > 1 && lead.strides[axis] != 0;
        (lead.shape[axis] > 1, moves, std::cmp::Reverse(lead.strides[axis].unsigned_abs()))
    });
    for Operand { layout, .. } in &mut operands {
        let backwards = lead.strides.map(|stride| stride < 0);
        let corner = [0, 1, 2].map(|axis| usize::from(backwards[axis]) * (lead.shape[axis] - 1));
        layout.offset = layout.position(corner);
        layout.shape = order.map(|axis| lead.shape[axis]);
        layout.strides =
            order.map(|axis| layout.strides[axis] * if backwards[axis] { -1 } else { 1 });
    }
    for outer in [0, 1, 0, 1] {
        let inner = outer + 1;
        let joins = |Operand { layout, .. }: &Operand| {
            let (count, stride) = (layout.shape[inner], layout.strides[inner]);
            count == 1 || stride.checked_mul(count as isize) == Some(layout.strides[outer])
        };
        if operands.iter().all(joins) {
            for Operand { layout, .. } in &mut operands {
                if layout.shape[inner] == 1 {
                    layout.strides[inner] = layout.strides[outer];
                }
                layout.shape[inner] *= std::mem::replace(&mut layout.shape[outer], 1);
            }
        }
    }
    operands
}
