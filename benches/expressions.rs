//! Expressions beside a copy, as the rate at which their arrays are read and written.

mod timing;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kilnblas::{Matrix, Result, Vector};

const SHAPE: [usize; 2] = [16384, 4096];

fn expressions(criterion: &mut Criterion) {
    let ctx = timing::context();
    let mut group = criterion.benchmark_group("expression/f32/16384x4096");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let [x, y] = [(); 2].map(|()| timing::random::<f32, 2>(&ctx, SHAPE));
    let gains = timing::random::<f32, 1>(&ctx, [SHAPE[1]]);
    let mut z = Matrix::<f32>::zeros(&ctx, SHAPE).unwrap();
    let mut bench = |name: &str, arrays: usize, call: &mut dyn FnMut() -> Result<()>| {
        let bytes = arrays * SHAPE[0] * SHAPE[1] * size_of::<f32>();
        group.throughput(Throughput::BytesDecimal(bytes as u64));
        group.bench_function(name, |bencher| timing::queued(bencher, &ctx, &mut *call));
    };
    bench("copy", 2, &mut || ctx.copy(&x, &mut z));
    bench("five operations", 3, &mut || z.assign((2.0 * &x + &y * &x - 1.0).maximum(0.0)));
    bench("softmax", 2, &mut || z.assign(x.expr().softmax()));
    bench("layer norm", 2, &mut || z.assign(x.expr().layer_norm(1e-5) * &gains));
    for (name, axis) in [("column sums", 0), ("row sums", 1)] {
        let mut sums = Vector::<f32>::zeros(&ctx, [SHAPE[1 - axis]]).unwrap();
        bench(name, 1, &mut || sums.assign(x.expr().sum_axis(axis)));
    }
}

criterion_group!(benches, expressions);
criterion_main!(benches);
