//! Eigenproblems and SVDs of small matrices, in one launch: `cl/solvers/jacobi.cl`.

use super::panel::Blocking;
use super::program::{Kind, Spec};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner};
use crate::problem::Operand;

/// The order of the matrices that are held in registers. Smaller ones are padded.
pub(super) const HELD_ORDER: usize = 16;

/// `A = U diag(values) Wᵀ`, where A has no more columns than rows.
#[derive(Clone, Copy, Debug)]
pub struct Jacobi {
    pub element: ElementType,
    /// If so, A is read from its lower triangle, and W has no columns.
    pub is_hermitian: bool,
    pub a: Operand,
    /// A row of A's type for each matrix.
    pub values: Operand,
    /// Any number of the columns of U, from `first_column` on.
    pub u: Operand,
    pub first_column: usize,
    pub w: Operand,
    /// An `i32` for each matrix: 0, or 1 if it is not finite, or 2 if it did not converge.
    pub status: Operand,
}

/// Three matrices must fit the local memory.
fn kernel_order(device: &Device, element: ElementType) -> usize {
    if 3 * 32 * 33 * element.size() + 4096 <= device.local_memory { 32 } else { 16 }
}

impl Blocking {
    /// The most rows that [`Planner::jacobi`] is given.
    pub fn small_order(&self, device: &Device, element: ElementType) -> usize {
        self.leaf.unwrap_or(kernel_order(device, element))
    }
}

impl Planner<'_> {
    pub fn jacobi(&mut self, problem: &Jacobi) {
        let Jacobi { element, is_hermitian, a, values, u, first_column, w, status } = *problem;
        let [matrices, rows, columns] = a.layout.shape;
        // A GPU runs more groups at once if each takes less local memory.
        let is_tiny = rows <= 16 && !self.solves_serially();
        let order = if is_tiny { 16 } else { kernel_order(self.device, element) };
        let held = Spec::new(Kind::HeldJacobi { warp: self.warp() }, element, 32);
        // The registers have no room for complex f64, and padding a matrix to twice its order does not pay.
        let is_held = is_tiny
            && is_hermitian
            && element.size() <= 8
            && self.holds_in_registers()
            && (2 * rows > HELD_ORDER || self.blocking.waiting.is_some())
            && self.allows(held);
        let (kernel, teams) = match is_held {
            true => (held, held.work_items / (HELD_ORDER / 2)),
            false => (self.solver_kernel(Kind::Jacobi(order), element), 1),
        };
        let operands = [a, values, u, w, status];
        let launch =
            operands.iter().fold(kernel.looping_launch(matrices.div_ceil(teams)), Launch::operand);
        let kept = [first_column, u.layout.shape[2], w.layout.shape[2], 0].map(|it| it as i32);
        let launch =
            launch.value(matrices as i64).value(rows as i32).value(columns as i32).value(kept);
        self.push(launch.value(i32::from(is_hermitian)).value(i32::from(a.layout.conjugate)));
    }
}
