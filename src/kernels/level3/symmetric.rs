//! Products with a symmetric or Hermitian matrix.

use num_complex::Complex64;

use super::half_matrix::{HalfMatrix, Symmetry};
use super::program::{CONJUGATE, HERMITIAN, Looping, TILE, flags};
use crate::element::ElementType;
use crate::kernels::{Launch, Planner};
use crate::problem::{Operand, Triangle};

/// Blocks on the diagonal are never cut below this order. Those that do not fit in scratch then are
/// multiplied as they lie, so a larger batch needs no more launches than this order does.
const SMALLEST_LEAF: usize = 32;

/// `C = alpha A B + beta C`. All three have the same number of matrices.
#[derive(Clone, Copy, Debug)]
pub struct SymmetricProduct {
    pub element: ElementType,
    pub symmetry: Symmetry,
    pub alpha: Complex64,
    pub a: HalfMatrix,
    pub b: Operand,
    pub beta: Complex64,
    pub c: Operand,
}

impl SymmetricProduct {
    /// The shape of the whole blocks on the diagonal, with aligned rows.
    fn expanded_shape(&self, leaf: usize) -> [usize; 3] {
        let (layout, order) = (self.a.square.layout, self.a.order().min(leaf));
        let matrices = if layout.strides[0] == 0 { 1 } else { layout.shape[0] };
        let step = if order < SMALLEST_LEAF { 16 / self.element.size() } else { SMALLEST_LEAF };
        [matrices, order, order.next_multiple_of(step)]
    }

    /// Appends A as the kernels take it: a lower triangle, and flags.
    fn with_a(&self, launch: Launch) -> Launch {
        let (upper, hermitian) =
            (self.a.triangle == Triangle::Upper, self.symmetry == Symmetry::Hermitian);
        let lower = if upper { self.symmetry.mirror(self.a.square) } else { self.a.square };
        launch
            .operand(&lower)
            .value(flags([(CONJUGATE, lower.layout.conjugate), (HERMITIAN, hermitian)]))
    }
}

impl Planner<'_> {
    pub fn symm(&mut self, product: &SymmetricProduct) {
        let SymmetricProduct { element, alpha, a, b, beta, c, .. } = *product;
        if alpha == Complex64::ZERO || c.layout.is_empty() {
            return self.multiply(element, (Complex64::ZERO, a.square, b), (beta, c), None);
        }
        // A GPU needs large products to fill it. On a CPU, few columns do not repay a large expansion.
        let mut leaf = match self.device.is_cpu() {
            true => c.layout.shape[2].clamp(256, 1024).next_power_of_two(),
            false => 2048,
        };
        // The products need scratch too.
        let room = self.scratch_left() / 2 / element.size();
        let length = |leaf| product.expanded_shape(leaf).into_iter().fold(1, usize::saturating_mul);
        while leaf > SMALLEST_LEAF && length(leaf) > room {
            leaf /= 2;
        }
        self.symm_in_blocks(product, leaf);
    }

    fn symm_in_blocks(&mut self, product: &SymmetricProduct, leaf: usize) {
        let SymmetricProduct { element, symmetry, alpha, a, b, c, .. } = *product;
        if a.order() <= leaf {
            return self.scoped(|planner| planner.symm_leaf(product));
        }
        // [C0; C1] = [A00 A01; A10 A11] [B0; B1], where one of A01 and A10 mirrors the other.
        let middle = a.middle(leaf);
        let ((diagonal, stored), b, c) =
            (a.split(middle), b.split_rows(middle), c.split_rows(middle));
        let beside = match a.triangle {
            Triangle::Lower => [symmetry.mirror(stored), stored],
            Triangle::Upper => [stored, symmetry.mirror(stored)],
        };
        for half in 0..2 {
            let block = SymmetricProduct { a: diagonal[half], b: b[half], c: c[half], ..*product };
            self.symm_in_blocks(&block, leaf);
            self.multiply(
                element,
                (alpha, beside[half], b[1 - half]),
                (Complex64::ONE, c[half]),
                None,
            );
        }
    }

    fn symm_leaf(&mut self, product: &SymmetricProduct) {
        let SymmetricProduct { element, alpha, a, b, beta, c, .. } = *product;
        let shape @ [matrices, order, _] = product.expanded_shape(a.order());
        let Some(dense) = self.scratch(element, shape) else {
            return self.symm_unexpanded(product);
        };
        let launch = Looping::Expand.launch(self, element, matrices * order.div_ceil(TILE).pow(2));
        let launch =
            product.with_a(launch).operand(&dense).value(matrices as i64).value(order as i32);
        self.push(launch.writing(dense.slot));
        self.multiply(element, (alpha, dense.narrow(2, 0..order), b), (beta, c), None);
    }

    /// One slow launch that needs no scratch.
    pub fn symm_unexpanded(&mut self, product: &SymmetricProduct) {
        let SymmetricProduct { element, alpha, b, beta, c, .. } = *product;
        let [batch, m, n] = c.layout.shape;
        let launch = Looping::SymmetricProduct.launch(self, element, c.layout.len().div_ceil(64));
        let sizes = [batch, m, n, usize::from(b.layout.conjugate)].map(|size| size as i64);
        let launch = product.with_a(launch).operand(&b).operand(&c).value(sizes);
        self.push(launch.number(element, alpha).number(element, beta));
    }
}
