//! The kernels of level 3. They handle the blocks on a diagonal, and GEMM does the rest.

mod mirror;
mod triangle;

pub use mirror::{expand, real_diagonal};
pub use triangle::{Action, TriangleKernel, TriangleProblem};

use super::{KernelSpec, Source};
use crate::element::ElementType;
use crate::problem::{Operand, Triangle};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Expand { element: ElementType, work_items: usize },
    RealDiagonal { element: ElementType, work_items: usize },
    Triangle(TriangleKernel),
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Level3(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        match *self {
            Self::Expand { element, work_items } => mirror::expand_source(element, work_items),
            Self::RealDiagonal { element, work_items } => {
                mirror::real_diagonal_source(element, work_items)
            }
            Self::Triangle(kernel) => kernel.generate(),
        }
    }
}

/// A square matrix of which one triangle is stored.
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

// The bits of the kernels' `flags` argument.
const CONJUGATE: i32 = 1;
const HERMITIAN: i32 = 2;
const UNIT_DIAGONAL: i32 = 4;
const SOLVE: i32 = 8;

fn flags<const N: usize>(switches: [(i32, bool); N]) -> i32 {
    switches.iter().map(|&(bit, set)| if set { bit } else { 0 }).sum()
}

/// Starts a program with `element_t` and the flags.
fn start(family: &str, element: ElementType) -> Source {
    let mut source = Source::new(family, element);
    source
        .storage("element", element)
        .define("CONJUGATE", CONJUGATE)
        .define("HERMITIAN", HERMITIAN)
        .define("UNIT_DIAGONAL", UNIT_DIAGONAL)
        .define("SOLVE", SOLVE);
    source
}
