//! The routines of level 3.
//!
//! Updates of one triangle are products with a band. Routines with a symmetric or triangular
//! operand halve it until the blocks on its diagonal are small, and every other block is a product.

mod symmetric;
mod triangular;
mod update;
mod warm;

use num_complex::Complex64;

use crate::array::Storage;
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::Launch;
use crate::kernels::level3::HalfMatrix;
use crate::layout::Layout;
use crate::problem::{Band, GemmProblem, Operand, Slot};

/// Where the symmetric or triangular matrix A stands in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// `A B`.
    Left,
    /// `B A`.
    Right,
}

impl Side {
    /// Checks that A fits B, and puts A on the left: `B A` is the transpose of `Aᵀ Bᵀ`.
    fn on_left<const N: usize>(
        self,
        a: HalfMatrix,
        b_and_others: [Operand; N],
    ) -> Result<(HalfMatrix, [Operand; N])> {
        let (order, [_, rows, columns]) = (a.order(), b_and_others[0].layout.shape);
        let (given, side, axis) = match self {
            Self::Left => (rows, "left", "rows"),
            Self::Right => (columns, "right", "columns"),
        };
        if given != order {
            let reason = format!(
                "a is {order}x{order} and on the {side}, so b needs {order} {axis}, \
                 but it is {rows}x{columns}"
            );
            return Err(Error::invalid("b", reason));
        }
        Ok(match self {
            Self::Left => (a, b_and_others),
            Self::Right => (a.transposed(), b_and_others.map(Operand::transposed)),
        })
    }
}

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

/// One call of a routine: where it runs, on what type, and the buffers of its operands.
struct Call<'a> {
    context: &'a Context,
    element: ElementType,
    buffers: Vec<&'a Buffer>,
}

impl<'a> Call<'a> {
    fn new(context: &'a Context, element: ElementType) -> Self {
        Self { context, element, buffers: Vec::with_capacity(4) }
    }

    /// Adds the argument called `name`.
    fn argument(
        &mut self,
        name: &'static str,
        storage: &'a Storage,
        layout: Layout<2>,
    ) -> Result<Operand> {
        Ok(self.operand(storage.buffer_on(self.context, name)?, layout))
    }

    fn operand(&mut self, buffer: &'a Buffer, layout: Layout<2>) -> Operand {
        self.buffers.push(buffer);
        Operand { slot: Slot::Operand(self.buffers.len() - 1), layout: layout.lift() }
    }

    /// `C = alpha A B + beta C`, within `band` if there is one.
    fn product(
        &self,
        alpha: Complex64,
        [a, b]: [Operand; 2],
        beta: Complex64,
        c: Operand,
        band: Option<Band>,
    ) -> Result<()> {
        let precision = self.context.settings().precision;
        let plain = GemmProblem::new(self.element, a.layout, b.layout, c.layout);
        let problem = GemmProblem { precision, alpha, beta, a, b, c, band, ..plain };
        self.context.product(problem, &self.buffers)
    }

    fn launch(&self, launch: Launch) -> Result<()> {
        let mut plan = self.context.plan();
        plan.push(launch);
        self.context.run(&plan, &self.buffers)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symmetry {
    Symmetric,
    Hermitian,
}

impl Symmetry {
    fn new(hermitian: bool) -> Self {
        if hermitian { Self::Hermitian } else { Self::Symmetric }
    }

    /// The block that faces `block` across the diagonal.
    fn mirror(self, mut block: Operand) -> Operand {
        block.layout.conjugate ^= self == Self::Hermitian;
        block.transposed()
    }
}

/// Where to halve an order above `leaf`, so that only the last block is less than a whole leaf.
fn middle(order: usize, leaf: usize) -> usize {
    order.div_ceil(leaf) / 2 * leaf
}

/// The rows before `index`, and those from it on.
fn split_rows(matrix: Operand, index: usize) -> [Operand; 2] {
    [matrix.narrow(1, 0..index), matrix.narrow(1, index..matrix.layout.shape[1])]
}
