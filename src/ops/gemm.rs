//! General matrix products on device arrays.

use num_traits::{One, Zero};

use crate::array::{Storage, View, ViewMut};
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::sealed::Widen;
use crate::element::{Element, ElementType, OutputOf};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::problem::{Activation, Bias, GemmProblem, Operand, Precision, Slot, Triangle};

/// `C = activation(alpha A B + beta C + bias)`, for matrices or batches of them.
///
/// Where C is a batch, an operand that is one matrix, or a batch of one, is used for every product.
/// A batch has one axis or two, as attention's `[batch, head, row, column]` does, and they broadcast
/// as in NumPy.
/// With `beta = 0`, the default, C is not read; with `alpha = 0`, A and B are not read.
///
/// ```
/// use kilnblas::{Activation, Context, Gemm, Matrix, Vector, f16};
///
/// let ctx = Context::new()?;
/// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, 2.0, 3.0, 4.0].map(f16::from_f32))?;
/// let bias = Vector::from_slice(&ctx, [2], &[-20.0_f32, 1.0])?;
/// let mut c = Matrix::<f32>::zeros(&ctx, [2, 2])?;
/// Gemm::new(&a, &a).alpha(2.0).bias(&bias).activation(Activation::Relu).run(&ctx, &mut c)?;
/// assert_eq!(c.to_vec()?, [0.0, 21.0, 10.0, 45.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Gemm<'a, T: Element> {
    a: View<'a, T, 4>,
    b: View<'a, T, 4>,
    alpha: T::Scalar,
    beta: T::Scalar,
    bias: Option<BiasVector<'a>>,
    activation: Option<Activation>,
    precision: Option<Precision>,
    triangle: Option<Triangle>,
}

#[derive(Clone, Copy, Debug)]
struct BiasVector<'a> {
    storage: &'a Storage,
    layout: Layout<1>,
    element: ElementType,
    /// The axis of a batch of C that the values run along.
    axis: usize,
}

/// Matrices have two axes and batches three; anything else does not compile.
fn as_batch<const N: usize>(layout: Layout<N>) -> Layout<3> {
    const { assert!(N == 2 || N == 3, "a product takes matrices or batches of them") };
    layout.lift()
}

/// The same where a batch may have two axes.
fn as_batches<const N: usize>(layout: Layout<N>) -> Layout<4> {
    const { assert!(N >= 2 && N <= 4, "a product takes matrices, or batches with up to two axes") };
    layout.lift()
}

/// A, B and C as batches of one axis: one of each if the strides let the two axes be joined, and
/// otherwise one for each index of the shorter. There is at least one, so that shapes get checked.
fn single_batches([a, b, c]: [Layout<4>; 3]) -> Result<Vec<[Layout<3>; 3]>> {
    if [a, b, c].iter().all(|layout| layout.shape[0] == 1) {
        return Ok(vec![[a, b, c].map(Layout::last_axes)]);
    }
    let [first, second, ..] = c.shape;
    let repeated = |name: &'static str, layout: Layout<4>| {
        let [given @ .., rows, columns] = layout.shape;
        if [0, 1].into_iter().any(|axis| given[axis] != 1 && given[axis] != c.shape[axis]) {
            let reason =
                format!("its batch is {given:?}, but the output's is {:?}", [first, second]);
            return Err(Error::invalid(name, reason));
        }
        layout.broadcast([first, second, rows, columns])
    };
    let all = [repeated("a", a)?, repeated("b", b)?, c];
    let orders = [all, all.map(|layout| layout.swap_axes(0, 1))];
    for order in orders {
        if let [Some(a), Some(b), Some(c)] = order.map(|layout| layout.merged(0)) {
            return Ok(vec![[a, b, c].map(Layout::last_axes)]);
        }
    }
    let order = orders[usize::from(first > second)];
    if c.is_empty() {
        return Ok(vec![order.map(|layout| layout.narrow(1, 0..0).last_axes())]);
    }
    let at = |index: usize| order.map(|layout| layout.narrow(0, index..index + 1).last_axes());
    Ok((0..first.min(second)).map(at).collect())
}

impl<'a, T: Element> Gemm<'a, T> {
    /// The product `A B`.
    pub fn new<const A: usize, const B: usize>(
        a: impl Into<View<'a, T, A>>,
        b: impl Into<View<'a, T, B>>,
    ) -> Self {
        let (a, b) = (a.into(), b.into());
        Self {
            a: View::new(a.storage, as_batches(a.layout)),
            b: View::new(b.storage, as_batches(b.layout)),
            alpha: T::Scalar::one(),
            beta: T::Scalar::zero(),
            bias: None,
            activation: None,
            precision: None,
            triangle: None,
        }
    }

    /// The factor of the product. The default is 1.
    pub fn alpha(self, alpha: T::Scalar) -> Self {
        Self { alpha, ..self }
    }

    /// The factor of C's old values. The default is 0.
    pub fn beta(self, beta: T::Scalar) -> Self {
        Self { beta, ..self }
    }

    /// Adds `bias[j]` to every element of column `j`. It replaces any earlier bias.
    pub fn bias<B: OutputOf<T>>(self, bias: impl Into<View<'a, B, 1>>) -> Self {
        self.bias_along(2, bias.into())
    }

    /// Adds `bias[i]` to every element of row `i`. It replaces any earlier bias.
    pub fn bias_per_row<B: OutputOf<T>>(self, bias: impl Into<View<'a, B, 1>>) -> Self {
        self.bias_along(1, bias.into())
    }

    fn bias_along<B: Element>(self, axis: usize, bias: View<'a, B, 1>) -> Self {
        let (storage, layout) = (bias.storage, bias.layout);
        Self { bias: Some(BiasVector { storage, layout, element: B::TYPE, axis }), ..self }
    }

    /// Applies a function to each element last. The type must be real.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation: Some(activation), ..self }
    }

    /// How a product of `f32` may be computed. The default is the context's.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// Reads and writes only one triangle of C.
    pub(crate) fn triangle(self, triangle: Triangle) -> Self {
        Self { triangle: Some(triangle), ..self }
    }

    /// Queues the product on `context`, with `c` as its output.
    pub fn run<'c, C: OutputOf<T>, const N: usize>(
        &self,
        context: &Context,
        c: impl Into<ViewMut<'c, C, N>>,
    ) -> Result<()> {
        let (problems, buffers) = self.problems(context, c.into())?;
        context.device().require(T::TYPE)?;
        problems[0].check()?;
        context.run(&buffers, |planner| problems.iter().for_each(|it| planner.product(it)))
    }

    /// One or more products of one shape, not yet checked, and the buffers that their slots stand for.
    pub(super) fn problems<'b, C: Element, const N: usize>(
        &'b self,
        context: &Context,
        c: ViewMut<'b, C, N>,
    ) -> Result<(Vec<GemmProblem>, [&'b Buffer; 4])> {
        let c_buffer = c.storage.buffer_on(context, "c")?;
        let buffers = [
            self.a.storage.buffer_on(context, "a")?,
            self.b.storage.buffer_on(context, "b")?,
            c_buffer,
            self.bias.map_or(Ok(c_buffer), |bias| bias.storage.buffer_on(context, "bias"))?,
        ];
        let problem = |[a, b, c]: [Layout<3>; 3]| {
            Ok(GemmProblem {
                output: C::TYPE,
                precision: self.precision.unwrap_or(context.settings().precision),
                alpha: self.alpha.widen(),
                beta: self.beta.widen(),
                bias: self.bias.map(|bias| bias.over(c.shape)).transpose()?,
                activation: self.activation,
                band: self.triangle.map(Into::into),
                ..GemmProblem::new(T::TYPE, a, b, c)
            })
        };
        let batches = single_batches([self.a.layout, self.b.layout, as_batches(c.layout)])?;
        Ok((batches.into_iter().map(problem).collect::<Result<_>>()?, buffers))
    }
}

impl BiasVector<'_> {
    fn over(self, shape: [usize; 3]) -> Result<Bias> {
        let ([given], needed) = (self.layout.shape, shape[self.axis]);
        if given != needed {
            let axis = if self.axis == 1 { "rows" } else { "columns" };
            let reason = format!("it has {given} elements, but c has {needed} {axis}");
            return Err(Error::invalid("bias", reason));
        }
        let layout = self.layout.lift::<3>().swap_axes(self.axis, 2).broadcast(shape)?;
        Ok(Bias { values: Operand { slot: Slot::Operand(3), layout }, element: self.element })
    }
}

/// General products, of levels 2 and 3.
impl Context {
    /// `C = alpha A B + beta C`, for matrices or batches of them. [`Gemm`] has the details, and
    /// more options.
    #[doc(alias = "matmul", alias = "gemm_batched", alias = "gemm_strided_batched")]
    pub fn gemm<'a, T: Element, const A: usize, const B: usize, const C: usize>(
        &self,
        alpha: T::Scalar,
        a: impl Into<View<'a, T, A>>,
        b: impl Into<View<'a, T, B>>,
        beta: T::Scalar,
        c: impl Into<ViewMut<'a, T, C>>,
    ) -> Result<()> {
        Gemm::new(a, b).alpha(alpha).beta(beta).run::<T, C>(self, c)
    }

    /// `y = alpha A x + beta y`. With `beta = 0`, y is not read; with `alpha = 0`, A and x are not.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
    /// let x = Vector::from_slice(&ctx, [2], &[1.0, 1.0])?;
    /// let mut y = Vector::zeros(&ctx, [2])?;
    /// ctx.gemv(1.0, &a, &x, 0.0, &mut y)?;
    /// assert_eq!(y.to_vec()?, [3.0, 7.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn gemv<'a, T: Element>(
        &self,
        alpha: T::Scalar,
        a: impl Into<View<'a, T, 2>>,
        x: impl Into<View<'a, T, 1>>,
        beta: T::Scalar,
        y: impl Into<ViewMut<'a, T, 1>>,
    ) -> Result<()> {
        let y = y.into();
        self.gemv_batched(alpha, a, x, beta, ViewMut::new(y.storage, y.layout.lift()))
    }

    /// `y[i] = alpha A[i] x[i] + beta y[i]`, where row `i` of `x` and of `y` is the `i`-th vector.
    /// A single matrix `a`, or a single vector `x`, is used for every product.
    pub fn gemv_batched<'a, T: Element, const A: usize, const X: usize>(
        &self,
        alpha: T::Scalar,
        a: impl Into<View<'a, T, A>>,
        x: impl Into<View<'a, T, X>>,
        beta: T::Scalar,
        y: impl Into<ViewMut<'a, T, 2>>,
    ) -> Result<()> {
        let (a, x, y) = (a.into(), x.into(), y.into());
        let (a_layout, x_layout) = (as_batch(a.layout), x.layout.lift::<2>().as_columns());
        let y_layout = y.layout.as_columns();
        let ([_, m, k], count) = (a_layout.shape, y_layout.shape[0]);
        for (name, [vectors, given, _], needed) in
            [("x", x_layout.shape, k), ("y", y_layout.shape, m)]
        {
            if given != needed {
                let reason = format!("a is {m}x{k}, so it needs {needed} elements, not {given}");
                return Err(Error::invalid(name, reason));
            }
            if vectors != count && vectors != 1 {
                let reason = format!("it has {vectors} vectors; it needs 1, or y's {count}");
                return Err(Error::invalid(name, reason));
            }
        }
        let buffers = [
            a.storage.buffer_on(self, "a")?,
            x.storage.buffer_on(self, "x")?,
            y.storage.buffer_on(self, "y")?,
        ];
        let problem = GemmProblem {
            alpha: alpha.widen(),
            beta: beta.widen(),
            ..GemmProblem::new(T::TYPE, a_layout, x_layout, y_layout)
        };
        self.product_within(problem, &buffers, usize::MAX)
    }

    /// Checks a product and queues it, with no more scratch than `scratch_limit`.
    /// `Slot::Operand(i)` stands for `buffers[i]`.
    pub(crate) fn product_within(
        &self,
        problem: GemmProblem,
        buffers: &[&Buffer],
        scratch_limit: usize,
    ) -> Result<()> {
        self.device().require(problem.input)?;
        problem.check()?;
        self.run_within(scratch_limit, buffers, &mut |planner| {
            planner.plan(|planner| planner.product(&problem))
        })
    }
}
