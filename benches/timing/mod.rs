//! What the benchmarks of routines share.

use std::time::Instant;

use criterion::Bencher;
use kilnblas::{Context, DeviceArray, Element};

/// The default context. Its device is printed, since a figure means nothing without it.
pub fn context() -> Context {
    let context = Context::new().unwrap();
    println!("device: {}", context.device().name);
    context
}

/// An array of values between -1 and 1. Zeros would let a chip run cooler, and so faster.
pub fn random<T: Element + From<f32>, const N: usize>(
    context: &Context,
    shape: [usize; N],
) -> DeviceArray<T, N> {
    let mut rng = fastrand::Rng::with_seed(1);
    let values: Vec<T> =
        (0..shape.iter().product()).map(|_| (2.0 * rng.f32() - 1.0).into()).collect();
    DeviceArray::from_slice(context, shape, &values).unwrap()
}

/// Times calls that are queued together and waited for once, after one that may compile.
pub fn queued(
    bencher: &mut Bencher<'_>,
    context: &Context,
    mut call: impl FnMut() -> kilnblas::Result<()>,
) {
    call().and_then(|()| context.finish()).unwrap();
    bencher.iter_custom(|calls| {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call()).and_then(|()| context.finish()).unwrap();
        start.elapsed()
    });
}
