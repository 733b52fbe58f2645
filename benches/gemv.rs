//! GEMV in both directions, as the rate at which the matrix is read.

mod timing;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kilnblas::Vector;

const SHAPES: [[usize; 2]; 3] = [[8192, 8192], [16, 1 << 20], [1 << 20, 16]];

fn gemv(criterion: &mut Criterion) {
    let context = timing::context();
    let mut group = criterion.benchmark_group("gemv/f32");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for [rows, columns] in SHAPES {
        let stored = timing::random::<f32, 2>(&context, [rows, columns]);
        group.throughput(Throughput::BytesDecimal((rows * columns * size_of::<f32>()) as u64));
        for (direction, a) in [("n", stored.view()), ("t", stored.view().t())] {
            let [m, n] = a.shape();
            let (x, mut y) = (timing::random(&context, [n]), Vector::zeros(&context, [m]).unwrap());
            group.bench_function(format!("{m}x{n}/{direction}"), |bencher| {
                timing::queued(bencher, &context, || context.gemv(1.0, a, &x, 0.0, &mut y));
            });
        }
    }
}

criterion_group!(benches, gemv);
criterion_main!(benches);
