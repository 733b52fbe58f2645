//! Expressions against ndarray, on random views.
//!
//! Any device but a GPU runs both the CPU's kernels and the GPU's.

mod functions;
mod random;
mod reductions;
mod rows;

use std::sync::LazyLock;

use fastrand::Rng;
use ndarray::ArrayD;
use num_complex::Complex64;

use super::{CONTEXT, is_simulated};
use crate::capabilities::DeviceKind;
use crate::element::Element;
use crate::kernels::solvers::Blocking;
use crate::layout::Layout;
use crate::{Context, Vector, View, ViewMut};

/// The device's own context, and then one with small groups of the GPU's form and little scratch.
fn contexts() -> [&'static Context; 2] {
    static OTHER: LazyLock<Context> = LazyLock::new(|| {
        // Oclgrind's own form is the GPU's.
        let is_serial = Some(is_simulated() && CONTEXT.device().kind != DeviceKind::Cpu);
        let context = Context::builder().scratch_limit(2000).build().unwrap();
        context.with_blocking(Blocking { work_items: Some(16), is_serial, ..Blocking::default() })
    });
    [&CONTEXT, &OTHER]
}

/// Four lengths, of which one may be long enough for several tiles.
fn random_shape(rng: &mut Rng) -> [usize; 4] {
    let mut shape = [(); 4].map(|()| rng.choice([1, 1, 2, 3, 5]).unwrap());
    let long = if is_simulated() { [8, 17, 70] } else { [16, 133, 2052] };
    shape[rng.choice([0, 2, 2, 3, 3, 3]).unwrap()] = rng.choice(long).unwrap();
    shape
}

/// Elements with random strides, among others that must stay as they are.
struct Strided<T> {
    buffer: Vector<T>,
    before: Vec<T>,
    layout: Layout<4>,
}

impl<T: Element> Strided<T> {
    fn new(
        context: &Context,
        rng: &mut Rng,
        shape: [usize; 4],
        mut value: impl FnMut(&mut Rng) -> Complex64,
    ) -> Self {
        let mut order = [3, 2, 1, 0];
        let is_plain = rng.bool();
        if !is_plain {
            rng.shuffle(&mut order);
        }
        let (mut strides, mut offset) = ([0; 4], if is_plain { 0 } else { rng.usize(..3) });
        let mut reach = if is_plain { 1 } else { rng.usize(1..3) };
        for axis in order {
            let is_reversed = !is_plain && rng.u8(..4) == 0;
            strides[axis] = if is_reversed { -(reach as isize) } else { reach as isize };
            offset += usize::from(is_reversed) * reach * (shape[axis] - 1);
            reach = reach * shape[axis] + usize::from(!is_plain && rng.bool());
        }
        let before: Vec<_> = (0..reach + 3).map(|_| T::narrow(value(rng))).collect();
        let buffer = Vector::from_slice(context, [before.len()], &before).unwrap();
        Self { buffer, before, layout: Layout { offset, shape, strides, conjugate: false } }
    }

    /// Small integers, on which arithmetic is exact.
    fn integers(context: &Context, rng: &mut Rng, shape: [usize; 4]) -> Self {
        Self::new(context, rng, shape, |rng| {
            Complex64::new(rng.i8(-3..4).into(), rng.i8(-3..4).into())
        })
    }

    fn view(&self) -> View<'_, T, 4> {
        self.buffer.strided(self.layout.offset, self.layout.shape, self.layout.strides).unwrap()
    }

    fn view_mut(&mut self) -> ViewMut<'_, T, 4> {
        self.buffer.strided_mut(self.layout.offset, self.layout.shape, self.layout.strides).unwrap()
    }

    fn elements_of(&self, buffer: &[T]) -> ArrayD<Complex64> {
        let values = self.layout.positions().map(|position| buffer[position].widen());
        ArrayD::from_shape_vec(&self.layout.shape[..], values.collect()).unwrap()
    }

    fn complex(&self) -> ArrayD<Complex64> {
        self.elements_of(&self.before)
    }

    fn real(&self) -> ArrayD<f64> {
        self.complex().mapv(|z| z.re)
    }

    /// The elements as they are now. It checks that nothing around them has changed.
    fn written(&self) -> ArrayD<Complex64> {
        let mut after = self.buffer.to_vec().unwrap();
        let elements = self.elements_of(&after);
        self.layout.positions().for_each(|position| after[position] = self.before[position]);
        let bytes = bytemuck::cast_slice::<T, u8>;
        assert!(bytes(&after) == bytes(&self.before), "a gap of {:?} was written", self.layout);
        elements
    }
}

/// Equal, both NaN, or within `tolerance` of the larger of 1 and the right value.
fn is_near(found: f64, right: f64, tolerance: f64) -> bool {
    found == right
        || (found.is_nan() && right.is_nan())
        || (right.is_finite() && (found - right).abs() <= tolerance * right.abs().max(1.0))
}
