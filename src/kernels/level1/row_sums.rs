//! The sum of each row of a matrix: `cl/level1/row_sums.cl`.

use super::{Planner, Shape, Spec, flags};
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::Operand;

/// The most packs of sums that a CPU task holds.
const CPU_PACKS: usize = 256;
/// Where scratch allows, no more terms than this are added one after another.
const LONGEST_RUN: usize = 1024;

pub(super) fn source(shape: Shape) -> Source {
    let mut source = shape.source("row_sums");
    source.define("CPU_PACKS", CPU_PACKS).piece(pieces::LEVEL1_ROW_SUMS);
    source
}

impl Planner<'_> {
    /// `sums[i] = Σ x[i, j]`, where `sums` is one row.
    pub fn row_sums(&mut self, element: ElementType, x: Operand, sums: Operand) {
        let [_, rows, columns] = x.layout.shape;
        if rows == 0 {
            return;
        }
        let shape = self.shape(Spec::RowSums, [element; 2], 256);
        let along_rows = rows == 1 || (columns > 1 && x.runs_along_rows());
        let (task_rows, abreast) = match (shape.is_serial(), along_rows) {
            (true, true) => ((16384 / columns.max(1)).max(1), shape.width),
            (true, false) => (CPU_PACKS * shape.width, 1),
            (false, _) => {
                let team = match along_rows {
                    true => (columns / 16).clamp(1, shape.work_items).next_power_of_two(),
                    false => (shape.work_items / rows.min(64).next_power_of_two()).max(1),
                };
                (shape.work_items / team, team)
            }
        };
        let blocks = rows.div_ceil(task_rows);
        let busy = (16 * self.device.compute_units).div_ceil(blocks).min(columns / (64 * abreast));
        let room = self.scratch_left() / element.size() / rows;
        let parts = busy.max(columns.div_ceil(LONGEST_RUN * abreast)).min(room).max(1);
        let part_columns = columns.div_ceil(parts).max(1);
        let parts = columns.div_ceil(part_columns).max(1);

        self.scoped(|planner| {
            let partial = (parts > 1).then(|| planner.scratch(element, [1, parts, rows]));
            let partial = partial.flatten();
            let wide = planner.is_wide(shape, &if along_rows { x } else { x.transposed() });
            let groups = shape.groups(blocks * parts);
            planner.push(
                Launch::new(Spec::RowSums(shape), groups, shape.work_items)
                    .value([rows, columns, task_rows, part_columns].map(|size| size as i64))
                    .value(parts as i64)
                    .value(abreast.ilog2())
                    .value(flags([x.layout.conjugate, along_rows, wide]))
                    .operand(&x)
                    .operand(&partial.unwrap_or(sums))
                    .writing(partial.unwrap_or(sums).slot),
            );
            if let Some(partial) = partial {
                planner.row_sums(element, partial.transposed(), sums);
            }
        });
    }
}
