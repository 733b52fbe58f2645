//! From a band to two diagonals, and the way back for vectors: `cl/solvers/chase.cl`.
//!
//! The reflectors of one step of `band` sweeps make a block, stored as a QR's panel is: `2 band` rows,
//! column by column, and one more column with the scalar factors. The block of group g of sweeps and
//! step s starts at row `1 + (g + s) band`. The blocks with one value of `s - g` are a wave. They share
//! no row, so a GPU applies them as one batch, and they are stored side by side.

use super::panel::Blocking;
use super::program::{FUSED, Kind, Spec};
use super::qr::Reflectors;
use crate::element::ElementType;
use crate::kernels::level1::Map;
use crate::kernels::{Launch, Planner};
use crate::layout::Layout;
use crate::problem::Operand;

const LOAD: i32 = -1;

/// The sizes of one reduction, for an order of 2 or more.
#[derive(Clone, Copy, Debug)]
pub struct Chase {
    pub element: ElementType,
    pub order: usize,
    /// The diagonals beside the main one, a power of two.
    pub band: usize,
    pub is_hermitian: bool,
}

impl Blocking {
    /// A wider band makes the products faster and the chase slower. On a CPU, 64 gains nothing.
    pub fn band(&self) -> usize {
        self.leaf.map_or(32, usize::next_power_of_two)
    }
}

impl Chase {
    /// How many blocks start within the matrix, for the first sweeps.
    fn places(&self) -> usize {
        (self.order - 1).div_ceil(self.band)
    }

    fn block_count(&self) -> usize {
        self.places() * (self.places() + 1) / 2
    }

    /// The shape of the array that keeps the blocks, with a matrix for each side. It must start as zeros.
    pub fn blocks_shape(&self) -> [usize; 3] {
        [if self.is_hermitian { 1 } else { 2 }, self.block_count() * (self.band + 1), 2 * self.band]
    }
}

impl Planner<'_> {
    /// Reduces the lower band of `a`, and sets the two rows of `diagonals` to the main diagonal and the
    /// one below it.
    pub(super) fn chase(
        &mut self,
        chase: &Chase,
        a: Operand,
        blocks: Option<Operand>,
        diagonals: Operand,
    ) {
        let Chase { element, order, band, is_hermitian } = *chase;
        if let Some(kernel) = self.held_chase(chase) {
            return self.with_mailbox(element, [1, 4 * (band + 1) * chase.places()], |planner| {
                let operands = [a, diagonals, blocks.unwrap_or(diagonals)];
                let launch = operands.iter().fold(kernel.launch(chase.places()), Launch::operand);
                let launch = launch.value(order as i32).value(i32::from(is_hermitian));
                let launch = planner.with_mail(launch.value(i32::from(blocks.is_some())), None);
                planner.push(launch);
            });
        }
        let kernel = self.solver_kernel(Kind::Chase(band), element);
        self.scoped(|planner| {
            let room =
                planner.workspace(element, [1, 1, (order + band) * 3 * band + order * (band + 1)]);
            let launch = |groups: usize, wave: i32| {
                let launch = kernel
                    .looping_launch(groups)
                    .operand(&a)
                    .operand(&room)
                    .operand(&blocks.unwrap_or(room));
                let launch = launch.value(order as i32).value(i32::from(is_hermitian));
                launch.value(i32::from(blocks.is_some())).value(wave)
            };
            planner.push(launch(order.div_ceil(64), LOAD));
            if kernel.work_items == 1 {
                planner.push(launch(1, 0));
            } else {
                for wave in 0..=2 * (order - 2) {
                    let rows_left = order.saturating_sub(wave / 2 + 1 + wave % 2 * band);
                    planner.push(launch(
                        rows_left.div_ceil(2 * band - 1).min(wave / 2 + 1),
                        wave as i32,
                    ));
                }
            }
            let (offset, strides) = (room.layout.offset + band, [0, 1, 3 * band as isize]);
            let layout = Layout { offset, shape: [1, 2, order], strides, conjugate: false };
            planner.map(&Map::copy(element, Operand { layout, ..room }, diagonals));
        });
    }

    /// The kernel that chases in one launch, if all of its groups can run at once.
    fn held_chase(&self, chase: &Chase) -> Option<Spec> {
        let kernel = Spec::new(
            Kind::HeldChase { band: chase.band, warp: self.warp() },
            chase.element,
            4 * chase.band,
        );
        // Any multiprocessor has the registers and the local memory for this many.
        let each = if chase.element.size() > 8 { 2 } else { 4 };
        let most =
            self.blocking.waiting.map_or(each * self.device.multiprocessors(), |it| it.most_groups);
        (self.holds_in_registers() && chase.places() <= most && self.allows(kernel))
            .then_some(kernel)
    }

    /// `C = Q C`, where Q is the product of one side's `blocks`.
    pub(super) fn undo_chase(&mut self, chase: &Chase, blocks: Operand, c: Operand) {
        let (Chase { element, order, band, .. }, columns) = (*chase, c.layout.shape[2]);
        // As many teams as have room for their vectors in local memory.
        let teams = if element.size() > 4 { 4 } else { 8 };
        let held = Spec::new(Kind::HeldUndoChase(band), element, teams * band);
        // A column of a block takes 128 registers at most.
        if self.holds_in_registers() && 2 * band * element.size() <= 512 && self.allows(held) {
            let launch = held.launch(columns.div_ceil(band)).operand(&blocks).operand(&c);
            let conjugates = i32::from(blocks.layout.conjugate);
            self.push(launch.value(order as i32).value(columns as i64).value(conjugates));
        } else if self.solves_serially() {
            self.scoped(|planner| planner.undo_in_strips(chase, blocks, c));
        } else {
            self.undo_in_waves(chase, blocks, c);
        }
    }

    fn undo_in_strips(&mut self, chase: &Chase, blocks: Operand, c: Operand) {
        let (Chase { element, order, band, .. }, columns) = (*chase, c.layout.shape[2]);
        let kernel = self.solver_kernel(Kind::UndoChase(band), element);
        let width = kernel.vectors() * kernel.width;
        let workers = columns.div_ceil(width).min(self.device.compute_units);
        let couplings = self.workspace(element, [1, chase.block_count(), band * FUSED]);
        let strips = self.workspace(element, [workers, order + 2 * band, width]);
        for columns in [0, columns] {
            let launch =
                [blocks, couplings, strips, c].iter().fold(kernel.launch(workers), Launch::operand);
            let conjugates = i32::from(blocks.layout.conjugate);
            self.push(launch.value(order as i32).value(columns as i64).value(conjugates));
        }
    }

    fn undo_in_waves(&mut self, chase: &Chase, blocks: Operand, c: Operand) {
        let (Chase { element, order, band, .. }, places) = (*chase, chase.places());
        let Layout { shape: [.., columns], strides: [_, down, across], .. } = c.layout;
        let block_size = (band + 1) * 2 * band;
        let early = (1..=places).map(|length| (length, 0));
        let late = (1..places).rev().map(|length| (length, (places + 1).pow(2) / 4));
        for (length, skipped) in early.chain(late) {
            let (count, first_block) = (length.div_ceil(2), skipped + length * length / 4);
            let top = |member: usize| 1 + (places - length + 2 * member) * band;
            // Only the last block can reach past the matrix.
            let whole = count - usize::from(top(count - 1) + 2 * band > order);
            for members in [0..whole, whole..count].into_iter().filter(|it| !it.is_empty()) {
                let rows = (order - top(members.start)).min(2 * band);
                let offset = blocks.layout.offset + (first_block + members.start) * block_size;
                let (shape, strides) = (
                    [members.len(), 2 * band, band + 1],
                    [block_size as isize, 1, 2 * band as isize],
                );
                let stored = Operand {
                    layout: Layout { offset, shape, strides, ..blocks.layout },
                    ..blocks
                };
                let vectors = stored.narrow(1, 0..rows).narrow(2, 0..rows.min(band));
                let taus =
                    stored.narrow(2, band..band + 1).narrow(1, 0..rows.min(band)).transposed();

                let (shape, strides) =
                    ([members.len(), rows, columns], [down * 2 * band as isize, down, across]);
                let first_row = c.split_rows(top(members.start))[1];
                let c = Operand { layout: Layout { shape, strides, ..first_row.layout }, ..c };
                self.reflect_block(&Reflectors { element, vectors, taus }, false, c);
            }
        }
    }
}
