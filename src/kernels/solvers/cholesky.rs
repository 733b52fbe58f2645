//! `A = L Lᴴ`, in the lower triangle. Nothing above it is read or written.

use num_complex::Complex64;

use super::panel::{Halves, Method, Panel};
use crate::kernels::Planner;
use crate::kernels::level3::HalfMatrix;
use crate::problem::Triangle;

const ONE: Complex64 = Complex64::ONE;

impl Planner<'_> {
    pub(super) fn cholesky(&mut self, panel: &Panel) {
        if self.try_by_tiles(panel) || self.try_in_steps(Method::Cholesky, panel) {
            return;
        }
        // A = [L11 0; L21 L22] [L11 0; L21 L22]ᴴ
        let Some(Halves { left, rest, .. }) = self.factor_or_split(Method::Cholesky, panel) else {
            return;
        };
        let (element, [a11, a21]) = (panel.element, left.a.split_rows(left.a.layout.shape[2]));
        self.cholesky(&Panel { a: a11, ..left });
        // L21 = A21 L11⁻ᴴ, transposed.
        let l11 = HalfMatrix { square: a11.conjugated(element), triangle: Triangle::Lower };
        self.solve_triangle(element, l11, false, a21.transposed());
        let lower = Some(Triangle::Lower.into());
        self.multiply(element, (-ONE, a21, a21.adjoint(element)), (ONE, rest.a), lower);
        self.cholesky(&rest);
    }
}
