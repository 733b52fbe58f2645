//! GEMM on device arrays and from host arrays. An element of throughput is one floating-point
//! operation. `kilnblas bench` compares with other libraries.

mod timing;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use kilnblas::{Context, ElementType, GemmCl, Matrix, RealElement};

const SHAPES: [[usize; 3]; 4] =
    [[256, 256, 256], [1024, 1024, 1024], [8, 3200, 3200], [64, 64, 65536]];

fn products<T: RealElement + From<f32>>(criterion: &mut Criterion, context: &Context) {
    let mut group = criterion.benchmark_group(format!("gemm/{}", T::TYPE));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    for [m, n, k] in SHAPES {
        let (a, b) = (timing::random::<T, 2>(context, [m, k]), timing::random(context, [k, n]));
        let mut c = Matrix::zeros(context, [m, n]).unwrap();
        group.throughput(Throughput::Elements((2 * m * n * k) as u64));
        group.bench_function(format!("{m}x{n}x{k}/device"), |bencher| {
            timing::queued(bencher, context, || context.gemm(T::one(), &a, &b, T::zero(), &mut c));
        });
        let (a, b) = (a.to_ndarray().unwrap(), b.to_ndarray().unwrap());
        group.bench_function(format!("{m}x{n}x{k}/host"), |bencher| {
            timing::queued(bencher, context, || a.gemm_cl_on(context, &b).map(drop));
        });
    }
}

fn gemm(criterion: &mut Criterion) {
    let context = timing::context();
    products::<f32>(criterion, &context);
    if context.device().supports(ElementType::F64) {
        products::<f64>(criterion, &context);
    }
}

criterion_group!(benches, gemm);
criterion_main!(benches);
