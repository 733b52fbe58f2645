//! Contexts, test data and the reference product.

use std::sync::LazyLock;

use kilnblas::{Complex32, Complex64, Context, Element, bf16, f16};
use ndarray::{Array3, ArrayView3, ArrayViewMut3, Axis, Slice};

/// An element that can be made from, and turned into, the widest type.
pub trait Number: Element {
    fn of(value: Complex64) -> Self;
    fn wide(self) -> Complex64;

    fn real(value: f64) -> Self {
        Self::of(value.into())
    }
}

macro_rules! numbers {
    ($($type:ty: $of:expr, $wide:expr;)*) => {$(
        impl Number for $type {
            fn of(value: Complex64) -> Self {
                $of(value)
            }

            fn wide(self) -> Complex64 {
                $wide(self).into()
            }
        }
    )*};
}

numbers! {
    f16: |z: Complex64| f16::from_f64(z.re), f16::to_f64;
    bf16: |z: Complex64| bf16::from_f64(z.re), bf16::to_f64;
    f32: |z: Complex64| z.re as f32, f64::from;
    f64: |z: Complex64| z.re, f64::from;
    Complex32: |z: Complex64| Complex32::new(z.re as f32, z.im as f32),
        |z: Complex32| Complex64::new(z.re.into(), z.im.into());
    Complex64: Complex64::from, Complex64::from;
}

pub fn bounded(bytes: u64) -> Context {
    Context::builder().staging_limit(bytes).build().unwrap()
}

/// The default context, and one so tightly bounded that all but the smallest products are tiled.
pub fn contexts() -> [&'static Context; 2] {
    static TILED: LazyLock<Context> = LazyLock::new(|| bounded(8 << 10));
    [Context::shared().unwrap(), &TILED]
}

/// Small integers, whose products and sums are exact in every type's accumulator.
pub fn integers<T: Number>(random: &mut fastrand::Rng, shape: [usize; 3]) -> Array3<T> {
    let mut part = || f64::from(random.i8(-3..=3));
    Array3::from_shape_simple_fn(shape, || T::of(Complex64::new(part(), part())))
}

/// `alpha A B + beta C` by the definition, rounded once.
pub fn reference<T: Number, C: Number>(
    alpha: Complex64,
    a: ArrayView3<'_, T>,
    b: ArrayView3<'_, T>,
    beta: Complex64,
    c: ArrayView3<'_, C>,
) -> Array3<C> {
    Array3::from_shape_fn(c.dim(), |(at, i, j)| {
        let term = |l| a[[at % a.dim().0, i, l]].wide() * b[[at % b.dim().0, l, j]].wide();
        let sum: Complex64 = (0..a.dim().2).map(term).sum();
        C::of(alpha * sum + beta * c[[at, i, j]].wide())
    })
}

/// Random elements at random strides, with NaN in the gaps.
pub struct Scattered<T> {
    whole: Array3<T>,
    order: [usize; 3],
    slices: [Slice; 3],
}

impl<T: Number> Scattered<T> {
    pub fn new(random: &mut fastrand::Rng, shape: [usize; 3]) -> Self {
        let mut order = [0, 1, 2];
        random.shuffle(&mut order);
        let (mut stored, mut slices) = ([0; 3], [Slice::from(..); 3]);
        for axis in 0..3 {
            let step = [1_isize, 1, 1, -1, 2, -3][random.usize(..6)];
            let start = random.usize(..4) / 2;
            stored[order[axis]] = start + shape[axis] * step.unsigned_abs();
            slices[axis] = Slice::new(start as isize, None, step);
        }
        let mut scattered =
            Self { whole: Array3::from_elem(stored, T::real(f64::NAN)), order, slices };
        scattered.view_mut().assign(&integers(random, shape));
        scattered
    }

    pub fn view_mut(&mut self) -> ArrayViewMut3<'_, T> {
        let mut view = self.whole.view_mut().permuted_axes(self.order);
        (0..3).for_each(|axis| view.slice_axis_inplace(Axis(axis), self.slices[axis]));
        view
    }

    pub fn gaps_are_untouched(&mut self) -> bool {
        let gaps = self.whole.len() - self.view_mut().len();
        self.whole.iter().filter(|value| value.wide().is_nan()).count() == gaps
    }
}
