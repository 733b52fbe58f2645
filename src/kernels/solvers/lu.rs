//! `P A = L U` with partial pivoting. L lies below the diagonal, without its ones, and U on and
//! above it. P swaps each row `i` in turn with row `pivots[i] - 1`.

use num_complex::Complex64;

use super::panel::{Halves, Method, Panel};
use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::level3::HalfMatrix;
use crate::problem::{Operand, Triangle};

const ONE: Complex64 = Complex64::ONE;

/// The pivots of the rows from `first` on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Swaps {
    pub pivots: Operand,
    pub first: usize,
    pub backwards: bool,
}

impl Panel {
    fn swaps(&self) -> Swaps {
        Swaps { pivots: self.record, first: self.first, backwards: false }
    }
}

impl Planner<'_> {
    pub(super) fn lu(&mut self, panel: &Panel) {
        if self.try_in_steps(Method::Lu, panel) {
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

    /// `b` starts at the row of the first pivot.
    pub(super) fn swap_rows(&mut self, element: ElementType, swaps: Swaps, b: Operand) {
        let ([matrices, _, columns], count) = (b.layout.shape, swaps.pivots.layout.shape[2]);
        if b.layout.is_empty() || count == 0 {
            return;
        }
        let kernel = self.solver_kernel(Kind::SwapRows, element);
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
}
