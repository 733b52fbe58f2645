//! Calls in a process that has little memory.

use kilnblas::{Context, Error, Matrix, ProgramSource, Side, Triangle, Vector};
use serde_json::{Value, json};

use crate::support::{Sandbox, shim};

const MIB: usize = 1 << 20;

fn status_bytes(field: &str) -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
}

/// Lets the address space grow by `bytes`, or without them by any amount.
fn leave(bytes: Option<usize>) {
    let most = bytes.map_or(libc::RLIM_INFINITY, |bytes| (status_bytes("VmSize:") + bytes) as _);
    let limit = libc::rlimit { rlim_cur: most, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only reads the limit.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
}

#[test]
fn results_that_are_dropped_do_not_pile_up() {
    let sandbox = Sandbox::new(|job| {
        let ctx = Context::new().unwrap();
        let a = Matrix::from_slice(&ctx, [1024, 32], &vec![1.0_f32; 1024 * 32]).unwrap();
        let product = || {
            let mut c = Matrix::zeros(&ctx, [1024, 1024]).unwrap();
            ctx.gemm(1.0, &a, a.view().t(), 0.0, &mut c).unwrap();
            c
        };
        let mut last = product();
        ctx.finish().unwrap();
        let before = status_bytes("VmSize:");
        // Intel's CPU runtime crashes when an allocation fails.
        let device = ctx.device();
        if job == "tight" && device.shares_host_memory && !device.platform.contains("Intel") {
            leave(Some(40 * MIB));
        }
        let mut most = 0;
        for _ in 0..150 {
            last = product();
            most = most.max(status_bytes("VmSize:").saturating_sub(before));
        }
        leave(None);
        assert_eq!(last.to_vec().unwrap()[5], 32.0);
        json!(most / MIB)
    });
    for job in ["roomy", "tight"] {
        // Each thread's own heap would reserve 64 MiB, and freed arrays would stay in the heap.
        let child = sandbox.job(job).env("MALLOC_ARENA_MAX", "1");
        let growth = child.env("MALLOC_MMAP_THRESHOLD_", "131072").run().result;
        assert!(growth.as_u64().unwrap() < 128, "{job}: {growth}");
    }
}

#[test]
fn commands_do_not_pile_up() {
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::new().unwrap();
        let mut x = Vector::<f32>::zeros(&ctx, [1]).unwrap();
        (0..10_000).for_each(|_| ctx.scal(2.0, &mut x).unwrap());
        Value::Null
    });
    let most = sandbox.job("scale").run().driver["most_unwaited_launches"].as_u64().unwrap();
    assert!((1000..5000).contains(&most), "{most}");
}

#[test]
fn on_pocl_a_build_without_memory_is_an_error_and_succeeds_later() {
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::builder().device("pocl").build().unwrap();
        let text = "kernel void put(global float* x) { *x = exp(*x); }";
        let source = ProgramSource::new("put", text, "").unwrap();
        let mut x = Vector::<f32>::zeros(&ctx, [1]).unwrap();
        let mut refusals = 0;
        loop {
            leave(Some((refusals + 1) * 8 * MIB));
            let outcome = ctx.program(&source).and_then(|program| {
                // SAFETY: the kernel writes the one element.
                unsafe { program.kernel("put")?.launch([1]).array_mut(&mut x).run() }
            });
            match outcome {
                Err(Error::TooLarge { .. }) => refusals += 1,
                other => break other.unwrap(),
            }
        }
        json!([refusals > 0, x.to_vec().unwrap()])
    });
    assert_eq!(sandbox.job("build").own_driver_cache().run().result, json!([true, [1.0]]));
}

#[test]
fn on_pocl_a_build_that_cannot_write_its_files_does_not_blame_the_source() {
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::builder().device("pocl").build().unwrap();
        let source = ProgramSource::new("nothing", "kernel void nothing() {}", "").unwrap();
        let limit = libc::rlimit { rlim_cur: 0, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the calls take plain values.
        unsafe {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
        }
        matches!(ctx.program(&source), Err(Error::TooLarge { .. })).into()
    });
    assert_eq!(sandbox.job("build").own_driver_cache().run().result, true);
}

#[test]
fn reading_a_view_moves_little_more_than_its_elements() {
    const N: usize = 1500;
    let sandbox = Sandbox::new(|_| {
        let values: Vec<f32> = (0..N * N).map(|index| index as f32).collect();
        let a = Matrix::from_slice(Context::shared().unwrap(), [N, N], &values).unwrap();
        let bytes_read = || shim::counts()["bytes_read"].as_u64().unwrap() as usize;
        let row = N as isize;
        for (offset, shape, strides) in [
            (N - 1, [1, 1, N], [0, 0, row]),
            (N * N - 1, [1, 3, N], [0, 0, -row - 1]),
            (7, [1, N / 10, N / 20], [0, 10 * row, 20]),
            (N - 1, [N / 4, 2, 3], [4 * row, row, -1]),
            (N - 2, [1, 5, N - 1], [0, 1, row]),
            (0, [9, 9, 9], [7 * row, 5 * row, 11]),
        ] {
            let view = a.strided(offset, shape, strides).unwrap();
            let at = |(i, j, k): (usize, usize, usize)| {
                let steps = [i, j, k].into_iter().zip(strides).map(|(at, step)| at as isize * step);
                values[offset.wrapping_add_signed(steps.sum())]
            };
            let (expected, before) = (ndarray::Array3::from_shape_fn(shape, at), bytes_read());
            assert!(view.to_vec().unwrap().iter().eq(&expected), "{strides:?}");
            assert!(view.to_ndarray().unwrap() == expected, "{strides:?}");
            assert!(bytes_read() - before <= 2 * 2 * 4 * expected.len(), "{strides:?}");
        }
        Value::Null
    });
    sandbox.job("read").run();
}

/// PoCL needs 48 MiB at a kernel's first launch, and the scratch takes some of what was free.
#[test]
fn a_solve_that_is_short_of_memory_does_not_start() {
    let sandbox = Sandbox::new(|_| {
        let given = Vec::from_iter((0..600 * 2048).map(|at| (at / 2048 + 1) as f32));
        let rooms = (0..12).map(|step| Some(48 * MIB + step * MIB / 4));
        for room in [None].into_iter().chain(rooms) {
            let ctx = Context::new().unwrap();
            let a = Matrix::from_slice(&ctx, [600; 2], &vec![1.0_f32; 600 * 600]).unwrap();
            let mut b = Matrix::from_slice(&ctx, [600, 2048], &given).unwrap();
            let lower = |order| a.view().block(..order, ..order)?.triangular(Triangle::Lower);
            let first_row = b.view_mut().block(..1, ..).unwrap();
            ctx.trsm(Side::Left, 1.0, lower(1).unwrap(), first_row).unwrap();
            ctx.finish().unwrap();
            leave(room.filter(|_| ctx.device().shares_host_memory));
            let outcome = ctx.trsm(Side::Left, 1.0, lower(600).unwrap(), &mut b);
            leave(None);
            let expected = if outcome.is_ok() { &vec![1.0; given.len()] } else { &given };
            assert!(b.to_vec().unwrap() == *expected, "{room:?}: {outcome:?}");
        }
        Value::Null
    });
    let child = sandbox.job("solve").env("MALLOC_ARENA_MAX", "1");
    child.env("MALLOC_MMAP_THRESHOLD_", "131072").run();
}
