//! General matrix products on device arrays.

use num_traits::{One, Zero};

use crate::array::{Storage, View, ViewMut};
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::sealed::Widen;
use crate::element::{Element, ElementType, OutputOf, Storable};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::problem::{
    Activation, Bias, Finish, GemmProblem, Int8Problem, Operand, Precision, Slot, Triangle,
};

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
    a: Factor<'a>,
    b: Factor<'a>,
    /// Set where A and B hold `i8`: the scales of C's rows, and of its columns.
    scales: Option<[View<'a, f32, 1>; 2]>,
    alpha: T::Scalar,
    beta: T::Scalar,
    bias: Option<BiasVector<'a>>,
    activation: Option<Activation>,
    precision: Option<Precision>,
    triangle: Option<Triangle>,
}

/// A or B, of any type.
#[derive(Clone, Copy, Debug)]
struct Factor<'a> {
    storage: &'a Storage,
    layout: Layout<4>,
    /// Absent for integers.
    element: Option<ElementType>,
}

impl<'a> Factor<'a> {
    fn new<S: Storable, const N: usize>(view: View<'a, S, N>) -> Self {
        Self { storage: view.storage, layout: as_batches(view.layout), element: S::NUMBER }
    }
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
        Self::of(Factor::new(a.into()), Factor::new(b.into()))
    }

    fn of(a: Factor<'a>, b: Factor<'a>) -> Self {
        Self {
            a,
            b,
            scales: None,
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

    /// How the product may be computed. The default is the context's.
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
        let Some([rows, columns]) = self.scales else {
            return match &problems[..] {
                [problem] => context.run_product(usize::MAX, &buffers, problem),
                _ => context
                    .run(&buffers, |planner| problems.iter().for_each(|it| planner.product(it))),
            };
        };
        let mut buffers = buffers.to_vec();
        let mut along = |name, axis, scales: View<'a, f32, 1>| {
            buffers.push(scales.storage.buffer_on(context, name)?);
            let layout = spread(name, scales.layout, axis, problems[0].c.layout.shape)?;
            Ok::<_, Error>(Operand { slot: Slot::Operand(buffers.len() - 1), layout })
        };
        let scales = [along("row_scales", 1, rows)?, along("column_scales", 2, columns)?];
        context.int8_products(&problems, Finish::Scaled(scales), &buffers)
    }

    /// Whether A and B hold `i8`.
    pub(super) fn is_quantized(&self) -> bool {
        self.scales.is_some()
    }

    /// One or more products of one shape, not yet checked, and the buffers that their slots stand for.
    pub(super) fn problems<'b, C: Storable, const N: usize>(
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
        // Two factors of one half type have that type's kernels, however they were given.
        let stored = [self.a.element, self.b.element];
        let input = stored[0].filter(|_| stored[0] == stored[1]).unwrap_or(T::TYPE);
        let problem = |[a, b, c]: [Layout<3>; 3]| {
            Ok(GemmProblem {
                narrowed: stored.map(|stored| stored.filter(|&stored| stored != input)),
                output: C::NUMBER.unwrap_or(ElementType::F32),
                precision: self.precision.unwrap_or(context.settings().precision),
                alpha: self.alpha.widen(),
                beta: self.beta.widen(),
                bias: self.bias.map(|bias| bias.over(c.shape)).transpose()?,
                activation: self.activation,
                band: self.triangle.map(Into::into),
                ..GemmProblem::new(input, a, b, c)
            })
        };
        let batches = single_batches([self.a.layout, self.b.layout, as_batches(c.layout)])?;
        Ok((batches.into_iter().map(problem).collect::<Result<_>>()?, buffers))
    }
}

impl<'a> Gemm<'a, f32> {
    /// The product `A B` in `f32`, where either may be stored as `f16` or `bf16`. They are widened as
    /// they are read, and never copied for that. With one row or one column, it is a GEMV. Two factors
    /// of one type are that type's ordinary product, which for `f32` has the context's precision.
    ///
    /// ```
    /// use kilnblas::{Context, Gemm, Matrix, f16};
    ///
    /// let ctx = Context::new()?;
    /// let x = Matrix::from_slice(&ctx, [1, 2], &[100_000.0_f32, 0.5])?;
    /// let weights = Matrix::from_slice(&ctx, [2, 2], &[1.0, 2.0, 3.0, 4.0].map(f16::from_f32))?;
    /// let mut y = Matrix::<f32>::zeros(&ctx, [1, 2])?;
    /// Gemm::mixed(&x, weights.t()).run(&ctx, &mut y)?;
    /// assert_eq!(y.to_vec()?, [100_001.0, 300_002.0]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn mixed<
        L: Element<Scalar = f32>,
        R: Element<Scalar = f32>,
        const A: usize,
        const B: usize,
    >(
        a: impl Into<View<'a, L, A>>,
        b: impl Into<View<'a, R, B>>,
    ) -> Self {
        Self::of(Factor::new(a.into()), Factor::new(b.into()))
    }
}

impl<'a, T: Element<Scalar = f32>> Gemm<'a, T> {
    /// The product of `i8`, summed exactly as by [`Context::gemm_i8`], with element `[i, j]` of each
    /// matrix then multiplied by `row_scales[i] * column_scales[j]` in `f32`. `T` is the type of
    /// the result and of a bias, as it is for a product of `T`.
    ///
    /// ```
    /// use kilnblas::{Context, Gemm, Matrix, Vector};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1_i8, 2, 3, -128])?;
    /// let scales = Vector::from_slice(&ctx, [2], &[1.0, 0.5])?;
    /// let mut c = Matrix::<f32>::zeros(&ctx, [2, 2])?;
    /// Gemm::<f32>::quantized(&a, &scales, a.t(), &scales).run(&ctx, &mut c)?;
    /// assert_eq!(c.to_vec()?, [5.0, -126.5, -126.5, 4098.25]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn quantized<const A: usize, const B: usize>(
        a: impl Into<View<'a, i8, A>>,
        row_scales: impl Into<View<'a, f32, 1>>,
        b: impl Into<View<'a, i8, B>>,
        column_scales: impl Into<View<'a, f32, 1>>,
    ) -> Self {
        let scales = Some([row_scales.into(), column_scales.into()]);
        Self { scales, ..Self::of(Factor::new(a.into()), Factor::new(b.into())) }
    }
}

/// The vector called `name` along one axis of a batch of C, and repeated along the others.
fn spread(
    name: &'static str,
    vector: Layout<1>,
    axis: usize,
    shape: [usize; 3],
) -> Result<Layout<3>> {
    let ([given], needed) = (vector.shape, shape[axis]);
    if given != needed {
        let axis = if axis == 1 { "rows" } else { "columns" };
        let reason = format!("it has {given} elements, but c has {needed} {axis}");
        return Err(Error::invalid(name, reason));
    }
    vector.lift::<3>().swap_axes(axis, 2).broadcast(shape)
}

impl BiasVector<'_> {
    fn over(self, shape: [usize; 3]) -> Result<Bias> {
        let layout = spread("bias", self.layout, self.axis, shape)?;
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

    /// `C = A B` exactly, for matrices or batches of them as [`Gemm`] takes them. A k over 131,071
    /// could overflow, and is refused. [`Gemm::quantized`] scales the sums to a float type.
    ///
    /// ```
    /// use kilnblas::{Context, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let a = Matrix::from_slice(&ctx, [2, 2], &[1_i8, 2, 3, -128])?;
    /// let mut c = Matrix::zeros(&ctx, [2, 2])?;
    /// ctx.gemm_i8(&a, a.t(), &mut c)?;
    /// assert_eq!(c.to_vec()?, [5, -253, -253, 16393]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    #[doc(alias = "int8")]
    pub fn gemm_i8<'a, const A: usize, const B: usize, const C: usize>(
        &self,
        a: impl Into<View<'a, i8, A>>,
        b: impl Into<View<'a, i8, B>>,
        c: impl Into<ViewMut<'a, i32, C>>,
    ) -> Result<()> {
        let gemm = Gemm::<f32>::of(Factor::new(a.into()), Factor::new(b.into()));
        let (products, buffers) = gemm.problems(self, c.into())?;
        self.int8_products(&products, Finish::Sums, &buffers)
    }

    /// Checks products of `i8` of one shape, and queues them.
    fn int8_products(
        &self,
        products: &[GemmProblem],
        finish: Finish,
        buffers: &[&Buffer],
    ) -> Result<()> {
        let problem = |&product: &GemmProblem| Int8Problem { product, finish };
        problem(&products[0]).check()?;
        self.run(buffers, |planner| {
            products.iter().for_each(|it| planner.int8_product(&problem(it)))
        })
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
        self.run_product(scratch_limit, buffers, &problem)
    }
}
