//! `P A = L U` with partial pivoting. L lies below the diagonal, without its ones, and U on and
//! above it. P swaps each row `i` in turn with row `pivots[i] - 1`.

use num_complex::Complex64;

use super::panel::{Halves, Method, Panel};
use super::program::{Kind, Spec, TINY_ORDER};
use super::swaps::Swaps;
use crate::kernels::level3::HalfMatrix;
use crate::kernels::{Launch, Planner};
use crate::problem::{Operand, Triangle};

const ONE: Complex64 = Complex64::ONE;

impl Panel {
    fn swaps(&self) -> Swaps {
        Swaps { pivots: self.record, first: self.first, backwards: false }
    }
}

impl Planner<'_> {
    pub(super) fn lu(&mut self, panel: &Panel) {
        if self.try_tiny_lu(panel) || self.try_in_steps(Method::Lu, panel) {
            return;
        }
        // P [A11 A12; A21 A22] = [L11 0; L21 L22] [U11 U12; 0 U22]
        let Some(Halves { left, right, rest }) = self.factor_or_split(Method::Lu, panel) else {
            return;
        };
        let (element, middle) = (panel.element, left.a.layout.shape[2]);
        let ([l11, l21], [a12, a22]) = (left.a.split_rows(middle), right.split_rows(middle));
        self.lu(&left);
        self.swap_rows(element, left.swaps(), right);
        self.solve_triangle(
            element,
            HalfMatrix { square: l11, triangle: Triangle::Lower },
            true,
            a12,
        );
        self.multiply(element, (-ONE, l21, a12), (ONE, a22), None);
        self.lu(&rest);
        self.swap_rows(element, rest.swaps(), l21);
    }

    /// Factors a large batch of tiny panels, for which teams would spend their time at barriers.
    fn try_tiny_lu(&mut self, panel: &Panel) -> bool {
        let [matrices, rows, columns] = panel.a.layout.shape;
        let kernel = Spec::new(Kind::TinyLu, panel.element, 32);
        let few = self.blocking.waiting.map_or(self.device.multiprocessors(), |_| 1);
        // Local memory would hold too few groups in complex f64.
        let suits = rows.max(columns) <= TINY_ORDER
            && matrices > few
            && panel.element.size() <= 8
            && self.holds_in_registers()
            && self.allows(kernel);
        if suits && !panel.a.layout.is_empty() {
            self.push(panel.launch(kernel, matrices.div_ceil(kernel.work_items)));
        }
        suits
    }

    /// `B = A⁻¹ B`, or with `inverts` `B = A⁻ᵀ`, in one launch, if the matrices are small enough.
    pub(super) fn try_small_lu_solve(
        &mut self,
        factors: &Panel,
        b: Operand,
        inverts: bool,
    ) -> bool {
        let ([matrices, order, columns], element) = (b.layout.shape, factors.element);
        let most = self.blocking.waiting.map_or(order.next_power_of_two().max(8), |_| 8);
        let kernel = Spec::new(Kind::SmallLuSolve(most), element, if most < 32 { 64 } else { 32 });
        // A column takes 64 registers at most.
        let is_small =
            order <= most && most * element.size() <= 256 && most <= 32 && columns <= most;
        let suits = is_small
            && self.holds_in_registers()
            && !factors.a.layout.conjugate
            && self.allows(kernel);
        if suits && !b.layout.is_empty() {
            let launch = kernel.launch(matrices.div_ceil(kernel.work_items / most));
            let launch = [factors.a, factors.record, b]
                .iter()
                .fold(launch, Launch::operand)
                .value(matrices as i64);
            self.push(launch.value(order as i32).value(columns as i32).value(i32::from(inverts)));
        }
        suits
    }
}
