//! Scaled copies, sums and products of arrays, and type conversion.

use crate::array::{View, ViewMut};
use crate::context::Context;
use crate::element::Element;
use crate::error::Result;
use crate::kernels::level1::{Map, MapOperation};
use crate::layout::Layout;
use crate::ops::call::Call;
use crate::ops::level1::Factor;
use crate::problem::Operand;

/// Beyond BLAS, element by element. These take arrays of one shape with up to three axes. An
/// operand whose factor is zero is not read.
impl Context {
    /// `B = alpha A`. To transpose, pass `a.t()`.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 3], &[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// let mut b = Matrix::zeros(&ctx, [3, 2])?;
    /// ctx.scaled_copy(10.0, a.view().t(), &mut b)?;
    /// assert_eq!(b.to_vec()?, [10.0, 40.0, 20.0, 50.0, 30.0, 60.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "omatcopy", alias = "transpose")]
    pub fn scaled_copy<'a, T: Element, const N: usize>(
        &self,
        alpha: impl Into<Factor<'a, T::Scalar>>,
        a: impl Into<View<'a, T, N>>,
        b: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let copy = Map::copy(T::TYPE, call.alike("a", a.into())?, call.alike("b", b.into())?);
        let map = Map { alpha: call.factor("alpha", alpha.into())?, ..copy };
        call.run(|planner| planner.map(&map))
    }

    /// `y = alpha x + beta y`.
    pub fn axpby<'a, T: Element, const N: usize>(
        &self,
        alpha: impl Into<Factor<'a, T::Scalar>>,
        x: impl Into<View<'a, T, N>>,
        beta: impl Into<Factor<'a, T::Scalar>>,
        y: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let (x, y) = (call.alike("x", x.into())?, call.alike("y", y.into())?);
        let (alpha, beta) =
            (call.factor("alpha", alpha.into())?, call.factor("beta", beta.into())?);
        call.run(|planner| planner.map(&Map { alpha, beta, y, ..Map::copy(T::TYPE, x, y) }))
    }

    /// `C = alpha A + beta B`.
    #[doc(alias = "geam", alias = "omatadd")]
    pub fn add<'a, T: Element, const N: usize>(
        &self,
        alpha: impl Into<Factor<'a, T::Scalar>>,
        a: impl Into<View<'a, T, N>>,
        beta: impl Into<Factor<'a, T::Scalar>>,
        b: impl Into<View<'a, T, N>>,
        c: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let map = of_two(&mut call, a.into(), b.into(), c.into())?;
        let (alpha, beta) =
            (call.factor("alpha", alpha.into())?, call.factor("beta", beta.into())?);
        call.run(|planner| planner.map(&Map { alpha, beta, ..map }))
    }

    /// `C[i] = A[i] B[i]`, the element-wise product.
    pub fn hadamard<'a, T: Element, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        b: impl Into<View<'a, T, N>>,
        c: impl Into<ViewMut<'a, T, N>>,
    ) -> Result<()> {
        let mut call = Call::new(self);
        let map = of_two(&mut call, a.into(), b.into(), c.into())?;
        call.run(|planner| planner.map(&Map { operation: MapOperation::Multiply, ..map }))
    }

    /// `B = A` in another type, rounded to nearest, ties to even. What is too large becomes an
    /// infinity.
    ///
    /// ```
    /// use kilnblas::{Context, Vector, f16};
    ///
    /// let ctx = Context::new()?;
    /// let a = Vector::from_slice(&ctx, [2], &[0.5_f32, 1e6])?;
    /// let mut b = Vector::<f16>::zeros(&ctx, [2])?;
    /// ctx.convert(&a, &mut b)?;
    /// assert_eq!(b.to_vec()?, [f16::from_f32(0.5), f16::INFINITY]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    ///
    /// Real numbers convert to complex ones, but not the reverse:
    ///
    /// ```compile_fail
    /// # use kilnblas::{Complex32, Context, Vector};
    /// # let ctx = Context::new()?;
    /// let a = Vector::<Complex32>::zeros(&ctx, [2])?;
    /// ctx.convert(&a, &mut Vector::<f32>::zeros(&ctx, [2])?)?;
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn convert<'a, T: Element, U: Element, const N: usize>(
        &self,
        a: impl Into<View<'a, T, N>>,
        b: impl Into<ViewMut<'a, U, N>>,
    ) -> Result<()> {
        const {
            let drops_a_part = T::TYPE.is_complex() && !U::TYPE.is_complex();
            assert!(!drops_a_part, "complex numbers do not convert to real ones");
        };
        let mut call = Call::new(self);
        let (a, b) = (call.alike("a", a.into())?, call.alike("b", b.into())?);
        call.run(|planner| {
            if T::TYPE.is_complex() == U::TYPE.is_complex() {
                return planner.map(&Map { output: U::TYPE, ..Map::copy(T::TYPE, a, b) });
            }
            planner.map(&Map { alpha: 0.0.into(), ..Map::copy(U::TYPE, b, b) });
            planner.map(&Map { output: U::TYPE.real(), ..Map::copy(T::TYPE, a, real_parts(b)) });
        })
    }
}

fn of_two<'a, T: Element, const N: usize>(
    call: &mut Call<'a>,
    a: View<'a, T, N>,
    b: View<'a, T, N>,
    c: ViewMut<'a, T, N>,
) -> Result<Map> {
    let (x, y) = (call.alike("a", a)?, call.alike("b", b)?);
    Ok(Map { y, ..Map::copy(T::TYPE, x, call.alike("c", c)?) })
}

/// The real parts of complex elements, counted in real numbers.
fn real_parts(Operand { slot, layout }: Operand) -> Operand {
    let strides = layout.strides.map(|stride| 2 * stride);
    Operand { slot, layout: Layout { offset: 2 * layout.offset, strides, ..layout } }
}
