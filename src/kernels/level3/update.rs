//! Products that update one triangle of a symmetric or Hermitian matrix.

use num_complex::Complex64;

use super::half_matrix::{HalfMatrix, Symmetry};
use super::program::Looping;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::problem::Operand;

/// `C = alpha A A' + beta C`, or with B, `C = alpha A B' + alpha' B A' + beta C`, where the prime
/// is the transpose, or for a Hermitian C the adjoint. The result must be Hermitian if C is.
#[derive(Clone, Copy, Debug)]
pub struct RankUpdate {
    pub element: ElementType,
    pub symmetry: Symmetry,
    pub alpha: Complex64,
    pub a: Operand,
    pub b: Option<Operand>,
    pub beta: Complex64,
    pub c: HalfMatrix,
}

impl Planner<'_> {
    pub fn syrk(&mut self, update: &RankUpdate) {
        let RankUpdate { element, symmetry, alpha, a, b, beta, c } = *update;
        let (hermitian, band, c) =
            (symmetry == Symmetry::Hermitian, Some(c.triangle.into()), c.square);
        if beta == Complex64::ONE && (alpha == Complex64::ZERO || a.layout.shape[2] == 0) {
            return;
        }
        self.multiply(element, (alpha, a, symmetry.mirror(b.unwrap_or(a))), (beta, c), band);
        if let Some(b) = b.filter(|_| alpha != Complex64::ZERO) {
            let alpha = if hermitian { alpha.conj() } else { alpha };
            self.multiply(element, (alpha, b, symmetry.mirror(a)), (Complex64::ONE, c), band);
        }
        // beta is real, so what the imaginary parts held has not reached the real ones.
        if hermitian {
            let [matrices, order, _] = c.layout.shape;
            let launch =
                Looping::RealDiagonal.launch(self, element, (matrices * order).div_ceil(64));
            self.push(launch.operand(&c).value(matrices as i64).value(order as i64));
        }
    }
}
