//! Applying LU's pivots to the rows of a matrix.

use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::{Item, Planner};
use crate::problem::Operand;

/// The elements that a work-item of `cl/solvers/move_rows.cl` holds.
pub(super) const MOVED: usize = 16;

/// The pivots of the rows from `first` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Swaps {
    pub pivots: Operand,
    pub first: usize,
    pub backwards: bool,
}

impl Planner<'_> {
    /// `b` starts at the row of the first pivot.
    pub(super) fn swap_rows(&mut self, element: ElementType, swaps: Swaps, b: Operand) {
        let ([matrices, _, columns], count) = (b.layout.shape, swaps.pivots.layout.shape[2]);
        if b.layout.is_empty() || count == 0 {
            return;
        }
        let kernel = self.solver_kernel(Kind::SwapRows, element);
        if kernel.work_items > 1
            && count > kernel.work_items
            && self.try_moving_rows(element, swaps, b)
        {
            return;
        }
        let cores = self.device.compute_units;
        let width = match (kernel.work_items, b.runs_along_rows()) {
            (1, true) => columns.div_ceil(cores.div_ceil(matrices)).next_multiple_of(32).min(512),
            (1, false) => 4,
            _ => kernel.columns(),
        };
        let tasks = matrices * columns.div_ceil(width);
        let groups = if kernel.work_items == 1 { tasks.min(4 * cores) } else { tasks };
        let launch = kernel.launch(groups).operand(&b).operand(&swaps.pivots);
        self.push(
            launch
                .value(matrices as i64)
                .value(columns as i64)
                .value(count as i32)
                .value(swaps.first as i32)
                .value(i32::from(swaps.backwards))
                .value(width as i64),
        );
    }

    /// Many swaps on a GPU are turned into moves once, for all the columns. Along a dense column a
    /// round has many, since then they share cache lines.
    fn try_moving_rows(&mut self, element: ElementType, swaps: Swaps, b: Operand) -> bool {
        let ([matrices, _, columns], count) = (b.layout.shape, swaps.pivots.layout.shape[2]);
        let mover = self.solver_kernel(Kind::MoveRows, element);
        let finder = self.solver_kernel(Kind::FindMoves, ElementType::F32);
        let widest = if b.runs_along_rows() { 64 / element.size() } else { 1 };
        // A round need not be longer than the swaps, and must give the finder whole groups.
        let most_moves = MOVED * mover.work_items;
        if most_moves < finder.work_items {
            return false;
        }
        let moves = (most_moves / widest.min(columns.next_power_of_two()))
            .min(2 * count.next_power_of_two());
        let moves = moves.max(finder.work_items).max(MOVED);
        let (width, rounds) = (most_moves / moves, count.div_ceil(moves / 2));
        self.in_batches(matrices, rounds * moves * 8, |planner, range| {
            let [b, pivots] = [b, swaps.pivots].map(|it| it.narrow(0, range.clone()));
            let table = planner.workspace(Item::I32, [range.len(), rounds, 2 * moves]);
            let launch = finder.launch(range.len() * rounds * moves / finder.work_items);
            let launch = launch.operand(&pivots).operand(&table).writing(table.slot);
            let sizes = [count, swaps.first, swaps.backwards.into(), moves / 2];
            planner.push(sizes.into_iter().fold(launch, |launch, size| launch.value(size as i32)));
            let launch =
                mover.launch(range.len() * columns.div_ceil(width)).operand(&b).operand(&table);
            planner.push(launch.value(columns as i64).value(rounds as i32).value(width as i32));
        });
        true
    }
}
