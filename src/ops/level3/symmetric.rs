//! Products with a symmetric or Hermitian matrix.

use num_complex::Complex64;

use super::{Call, ONE, Side, Symmetry, ZERO, middle, split_rows};
use crate::array::structure::SymmetricView;
use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::level3::{HalfMatrix, expand};
use crate::layout::Layout;
use crate::problem::{Operand, Triangle};

/// Level 3, symmetric and Hermitian matrices.
impl Context {
    /// `C = alpha A B + beta C` or, with A on the right, `C = alpha B A + beta C`, for a
    /// symmetric or Hermitian A.
    ///
    /// With `beta = 0`, C is not read; with `alpha = 0`, A and B are not read.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Side, Triangle};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, f32::NAN, 2.0, 3.0])?;
    /// let b = Matrix::from_slice(&ctx, [2, 1], &[1.0, 10.0])?;
    /// let mut c = Matrix::zeros(&ctx, [2, 1])?;
    /// ctx.symm(Side::Left, 1.0, a.view().symmetric(Triangle::Lower)?, &b, 0.0, &mut c)?;
    /// assert_eq!(c.to_vec()?, [21.0, 32.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "hemm")]
    pub fn symm<'a, T: BlasElement>(
        &self,
        side: Side,
        alpha: T,
        a: SymmetricView<'a, T>,
        b: impl Into<View<'a, T, 2>>,
        beta: T,
        c: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        let (mut call, b, c) = (Call::new(self, T::TYPE), b.into(), c.into());
        let symmetry = Symmetry::new(a.is_hermitian());
        let square = call.argument("a", a.square().storage, a.square().layout)?;
        let b = call.argument("b", b.storage, b.layout)?;
        let c = call.argument("c", c.storage, c.layout)?;
        let (a, on_left) = side.on_left(HalfMatrix { square, triangle: a.triangle() }, [b, c])?;
        let ([_, m, n], [_, rows, columns]) = (b.layout.shape, c.layout.shape);
        if (rows, columns) != (m, n) {
            let reason = format!("the product is {m}x{n}, but c is {rows}x{columns}");
            return Err(Error::invalid("c", reason));
        }
        multiply(call, symmetry, [alpha.widen(), beta.widen()], a, on_left)
    }
}

/// `C = alpha A B + beta C`.
fn multiply(
    call: Call<'_>,
    symmetry: Symmetry,
    [alpha, beta]: [Complex64; 2],
    a: HalfMatrix,
    [b, c]: [Operand; 2],
) -> Result<()> {
    if alpha == ZERO || c.layout.is_empty() {
        return call.product(ZERO, [a.square, b], beta, c, None);
    }
    let (context, size) = (call.context, call.element.size());
    // A GPU needs large products to fill it. On a CPU, few columns do not repay a large expansion.
    let best = match context.device().is_cpu() {
        true => c.layout.shape[2].clamp(256, 1024).next_power_of_two(),
        false => 2048,
    };
    let leaf = best.min(1 << (context.workspace_limit() / size).isqrt().ilog2());
    let pitch = leaf.min(a.order().next_multiple_of(32));
    context.with_workspace(pitch * pitch * size, |workspace| {
        let mut call: Call<'_> = call;
        let dense = call.operand(workspace, Layout::row_major([pitch; 2])?);
        Blocks { call, symmetry, alpha, beta, leaf, dense }.multiply(a, b, c)
    })
}

/// What all blocks of one product share.
struct Blocks<'a> {
    call: Call<'a>,
    symmetry: Symmetry,
    alpha: Complex64,
    beta: Complex64,
    /// The largest block that is expanded.
    leaf: usize,
    dense: Operand,
}

impl Blocks<'_> {
    fn multiply(&self, a: HalfMatrix, b: Operand, c: Operand) -> Result<()> {
        let Self { ref call, symmetry, alpha, beta, leaf, dense } = *self;
        let order = a.order();
        if order <= leaf {
            let dense = dense.narrow(1, 0..order).narrow(2, 0..order);
            let hermitian = symmetry == Symmetry::Hermitian;
            call.launch(expand(call.context.device(), call.element, a, hermitian, &dense))?;
            return call.product(alpha, [dense, b], beta, c, None);
        }
        let middle = middle(order, leaf);
        let (diagonal, stored) = a.split(middle);
        let (b, c) = (split_rows(b, middle), split_rows(c, middle));
        let beside = match a.triangle {
            Triangle::Lower => [symmetry.mirror(stored), stored],
            Triangle::Upper => [stored, symmetry.mirror(stored)],
        };
        for half in 0..2 {
            self.multiply(diagonal[half], b[half], c[half])?;
            call.product(alpha, [beside[half], b[1 - half]], ONE, c[half], None)?;
        }
        Ok(())
    }
}
