//! The host time that queueing a tiny GEMM takes, beside a bare `clEnqueueNDRangeKernel`.

use std::ptr;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use kilnblas::{Context, Matrix};
use opencl3::command_queue::CommandQueue;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::platform::get_platforms;
use opencl3::program::Program;

/// Calls between waits: few enough that no driver's queue fills and blocks the caller.
const BURST: u32 = 64;

/// Drivers copy and track each argument, so a fair launch has as many as a GEMM's: on a CPU that
/// is five buffers and fourteen values.
const LIKE_A_GEMM: &str = "
    kernel void bare(global float* a, global float* b, global float* c, global float* d, global float* e,
                     long4 v0, long4 v1, long4 v2, long4 v3, long4 v4, long4 v5, long4 v6, long4 v7,
                     long4 v8, long4 v9, long4 v10, long4 v11, long4 v12, long4 v13) {
        c[0] = a[0] * b[0];
    }";

/// A kernel whose arguments are already set, on a queue of its own.
struct Bare {
    kernel: Kernel,
    queue: CommandQueue,
    _buffers: Vec<Buffer<f32>>,
}

impl Bare {
    fn on(wanted: &kilnblas::Device, source: &str) -> Self {
        let platforms = get_platforms().unwrap().into_iter();
        let id = platforms
            .filter(|platform| platform.name().is_ok_and(|name| name.trim() == wanted.platform))
            .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default())
            .find(|&id| Device::new(id).name().is_ok_and(|name| name.trim() == wanted.name))
            .unwrap();
        let context = opencl3::context::Context::from_device(&Device::new(id)).unwrap();
        let program = Program::create_and_build_from_source(&context, source, "").unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        let kernel = Kernel::create(&program, "bare").unwrap();
        let mut buffers = Vec::new();
        for index in 0..kernel.num_args().unwrap() {
            // SAFETY: no host memory is lent, and the types are those of `LIKE_A_GEMM`.
            unsafe {
                if index < 5 {
                    buffers.push(
                        Buffer::create(&context, CL_MEM_READ_WRITE, 256, ptr::null_mut()).unwrap(),
                    );
                    kernel.set_arg(index, &buffers[index as usize].get()).unwrap();
                } else {
                    kernel.set_arg(index, &[0_i64; 4]).unwrap();
                }
            }
        }
        Self { kernel, queue, _buffers: buffers }
    }

    /// opencl3's own call asks for an event, which would make the baseline slower than it need be.
    fn launch(&self) {
        let (runtime, one) = (cl3::load_library().as_ref().unwrap(), &1);
        let (queue, kernel, event) = (self.queue.get(), self.kernel.get(), ptr::null_mut());
        let status = runtime.clEnqueueNDRangeKernel(
            queue,
            kernel,
            1,
            ptr::null(),
            one,
            one,
            0,
            ptr::null(),
            event,
        );
        assert_eq!(status, Some(0));
    }
}

/// The time of one call in a burst, without the wait that follows.
fn burst(mut call: impl FnMut(), wait: impl Fn()) -> Duration {
    let start = Instant::now();
    (0..BURST).for_each(|_| call());
    let elapsed = start.elapsed();
    wait();
    elapsed / BURST
}

fn overhead(criterion: &mut Criterion) {
    let context = Context::new().unwrap();
    let [empty, bare] =
        ["kernel void bare() {}", LIKE_A_GEMM].map(|source| Bare::on(context.device(), source));
    let a = Matrix::from_slice(&context, [16, 16], &[1.0_f32; 256]).unwrap();
    let mut c = Matrix::zeros(&context, [16, 16]).unwrap();
    let mut launch = || burst(|| bare.launch(), || bare.queue.finish().unwrap());
    let mut gemm =
        || burst(|| context.gemm(1.0, &a, &a, 0.0, &mut c).unwrap(), || context.finish().unwrap());

    // Criterion times one after the other; a difference this small needs them interleaved.
    let rounds: Vec<_> = (0..301)
        .map(|_| [burst(|| empty.launch(), || empty.queue.finish().unwrap()), launch(), gemm()])
        .collect();
    let [empty_time, bare_time, gemm_time] = [0, 1, 2].map(|contestant| {
        let mut times: Vec<_> = rounds.iter().map(|round| round[contestant]).collect();
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    });
    println!(
        "{}: queueing a 16x16x16 GEMM takes {gemm_time:.2} us, a bare launch with as many arguments \
 {bare_time:.2} us, and one with none {empty_time:.2} us",
        context.device().name
    );

    let mut group = criterion.benchmark_group("overhead");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let contestants: [(_, &mut dyn FnMut() -> Duration); 2] =
        [("bare launch", &mut launch), ("gemm", &mut gemm)];
    for (name, time) in contestants {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|calls| {
                let bursts = calls.div_ceil(BURST.into());
                (0..bursts).map(|_| time()).sum::<Duration>().mul_f64(calls as f64 / bursts as f64)
            });
        });
    }
}

criterion_group!(benches, overhead);
criterion_main!(benches);
