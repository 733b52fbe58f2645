//! The builder for products of host arrays.

use ndarray::{ArrayRef, ArrayView, Dimension};

use super::matrices;
use crate::context::Context;
use crate::element::sealed::Widen;
use crate::element::{Element, OutputOf};
use crate::error::Result;
use crate::host::{HostProduct, Options};
use crate::problem::Precision;

/// `C = alpha A B + beta C` for host matrices or batches of them, with more options than
/// [`GemmCl`](crate::GemmCl) takes. It is to ndarray's arrays what [`Gemm`](crate::Gemm) is to
/// device arrays.
///
/// ```
/// use kilnblas::{Complex32, Context, HostGemm};
/// use ndarray::{Array2, array};
///
/// let a = array![[Complex32::new(3.0, 4.0)], [Complex32::new(0.0, 1.0)]];
/// let mut gram = Array2::<Complex32>::zeros((1, 1));
/// HostGemm::new(&a.t(), &a).conj_a().run(Context::shared()?, &mut gram)?;
/// assert_eq!(gram[[0, 0]], Complex32::new(26.0, 0.0));
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HostGemm<'a, T> {
    a: ArrayView<'a, T, ndarray::IxDyn>,
    b: ArrayView<'a, T, ndarray::IxDyn>,
    options: Options,
}

impl<'a, T: Element> HostGemm<'a, T> {
    /// The product `A B`.
    pub fn new<A: Dimension, B: Dimension>(a: &'a ArrayRef<T, A>, b: &'a ArrayRef<T, B>) -> Self {
        Self { a: a.view().into_dyn(), b: b.view().into_dyn(), options: Options::default() }
    }

    /// The factor of the product. The default is 1. With 0, A and B are not read.
    pub fn alpha(mut self, alpha: T::Scalar) -> Self {
        self.options.alpha = alpha.widen();
        self
    }

    /// The factor of C's old values. With 0, the default, they are not read.
    pub fn beta(mut self, beta: T::Scalar) -> Self {
        self.options.beta = beta.widen();
        self
    }

    /// Uses the complex conjugate of A. For real types it changes nothing.
    pub fn conj_a(mut self) -> Self {
        self.options.conjugate[0] = true;
        self
    }

    /// Uses the complex conjugate of B. For real types it changes nothing.
    pub fn conj_b(mut self) -> Self {
        self.options.conjugate[1] = true;
        self
    }

    /// How a product of `f32` may be computed. The default is the context's.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.options.precision = Some(precision);
        self
    }

    /// Computes the product on `context` and waits for it. Only the elements of `c` are written.
    /// A product of a half type may be written as `f32`.
    pub fn run<C: OutputOf<T>, D: Dimension>(
        &self,
        context: &Context,
        c: &mut ArrayRef<C, D>,
    ) -> Result<()> {
        let inputs = [matrices("a", self.a.view())?, matrices("b", self.b.view())?];
        HostProduct { inputs, options: self.options }.run(context, matrices("c", c.view_mut())?)
    }
}
