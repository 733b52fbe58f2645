//! Symmetric, Hermitian and triangular operands.

use crate::problem::{Operand, Triangle};

/// Square matrices of which one triangle is stored.
#[derive(Clone, Copy, Debug)]
pub struct HalfMatrix {
    pub square: Operand,
    pub triangle: Triangle,
}

impl HalfMatrix {
    pub fn order(&self) -> usize {
        self.square.layout.shape[1]
    }

    pub fn transposed(self) -> Self {
        Self { square: self.square.transposed(), triangle: self.triangle.transposed() }
    }

    /// Where to halve an order above `leaf`, so that only the last block is less than a whole leaf.
    pub fn middle(&self, leaf: usize) -> usize {
        self.order().div_ceil(leaf) / 2 * leaf
    }

    /// The two blocks on the diagonal that meet at `index`, and the stored block between them.
    pub fn split(self, index: usize) -> ([Self; 2], Operand) {
        let halves = [0..index, index..self.order()];
        let block = |row: usize, column: usize| {
            self.square.narrow(1, halves[row].clone()).narrow(2, halves[column].clone())
        };
        let between = match self.triangle {
            Triangle::Lower => block(1, 0),
            Triangle::Upper => block(0, 1),
        };
        ([0, 1].map(|half| Self { square: block(half, half), ..self }), between)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    Symmetric,
    Hermitian,
}

impl Symmetry {
    pub fn new(hermitian: bool) -> Self {
        if hermitian { Self::Hermitian } else { Self::Symmetric }
    }

    /// The block that faces `block` across the diagonal.
    pub(super) fn mirror(self, mut block: Operand) -> Operand {
        block.layout.conjugate ^= self == Self::Hermitian;
        block.transposed()
    }
}
