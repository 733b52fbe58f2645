//! Threads, and contexts that come, go, or outlive `main`.

use std::cell::OnceCell;
use std::sync::{Barrier, OnceLock};
use std::thread;

use kilnblas::{Context, GemmCl, Matrix, ProgramSource, Vector};
use ndarray::array;
use serde_json::Value;

#[cfg_attr(not(target_os = "linux"), allow(unused_imports))]
use crate::jobs::{A, AB, B, multiply, product, put, putter, queue_put, summary};
use crate::support::Sandbox;
#[cfg(target_os = "linux")]
use crate::support::shim;

/// Runs `work` on threads that start at the same moment.
pub fn together(threads: u16, work: impl Fn(u16) + Sync) {
    let (barrier, work) = (&Barrier::new(threads.into()), &work);
    thread::scope(|scope| {
        for thread in 0..threads {
            scope.spawn(move || {
                barrier.wait();
                work(thread);
            });
        }
    });
}

#[test]
fn sixteen_first_calls_find_the_device_and_compile_each_kernel_once() {
    let sandbox = Sandbox::new(|_| {
        together(16, |thread| {
            if thread % 2 == 0 {
                assert!(!kilnblas::devices().unwrap().is_empty());
            }
            let c = array![[1.0_f32, 2.0], [3.0, 4.0]].gemm_cl(&array![[5.0, 6.0], [7.0, 8.0]]);
            assert_eq!(c.unwrap(), array![[19.0, 22.0], [43.0, 50.0]]);
        });
        let ctx = Context::shared().unwrap();
        let stats = ctx.cache().stats();
        assert_eq!(stats.source_builds + stats.disk_hits, stats.entries as u64);
        summary(ctx)
    });
    let first = sandbox.job("multiply").run();
    assert_eq!(first.driver["programs_from_source"], first.count("written"));
    // The default context is never dropped, yet it has stored everything.
    assert_eq!(sandbox.job("multiply").run().driver["programs_from_source"], 0);
}

#[test]
fn each_of_eight_threads_gets_its_own_results_with_any_room() {
    let directory = tempfile::tempdir().unwrap();
    let builder = Context::builder().cache_dir(directory.path());
    let run = |ctx: &Context| {
        together(8, |thread| {
            let [a, b, mut c] = [A, B, A].map(|it| Matrix::from_slice(ctx, [2, 2], &it).unwrap());
            for call in 0..1000 {
                let alpha = f32::from(thread * 1000 + call);
                ctx.gemm(alpha, &a, &b, 0.0, &mut c).unwrap();
                assert_eq!(c.to_vec().unwrap(), AB.map(|value| alpha * value));
                // A second program, to evict the first from under the other threads.
                if call % 100 == thread {
                    put(ctx, 1);
                }
            }
        });
        ctx.cache().stats()
    };
    let roomy = builder.clone().build().unwrap();
    assert_eq!(run(&roomy).evictions, 0);
    let one_entry = roomy.cache().entries().iter().map(|entry| entry.weight).max().unwrap();
    let stats = run(&builder.memory_cache_limit(one_entry).build().unwrap());
    assert!(stats.evictions > 0 && stats.usage <= one_entry && stats.source_builds == 0);
}

#[test]
fn a_binary_can_be_fetched_while_another_context_runs_the_same_kernel() {
    const N: usize = 512;
    let sandbox = Sandbox::new(|queue| {
        let square = |ctx: &Context, times| {
            let a = Matrix::from_slice(ctx, [N, N], &vec![1.0_f32; N * N]).unwrap();
            let mut c = Matrix::zeros(ctx, [N, N]).unwrap();
            (0..times).for_each(|_| ctx.gemm(1.0, &a, &a, 0.0, &mut c).unwrap());
            c
        };
        let (fetching, running) = (Context::new().unwrap(), Context::new().unwrap());
        assert!(queue == "own" || !running.raw_queue().is_null());
        let results = [square(&fetching, 1), square(&running, 100)];
        results.iter().all(|c| c.to_vec().unwrap() == vec![N as f32; N * N]).into()
    });
    for queue in ["own", "shared"] {
        assert_eq!(sandbox.job(queue).env("KILNBLAS_DISK_CACHE", "off").run().result, true);
    }
}

/// PoCL 5.0 aborts if a launch on a wider grid than any before starts while another is running.
#[test]
fn contexts_may_run_one_kernel_on_different_grids() {
    let sandbox = Sandbox::new(|queue| {
        let text = "kernel void spin(global float* x, int turns) {
            if (get_global_id(0) == 0) for (; turns; --turns) *(volatile global float*)x = turns;
        }";
        let source = ProgramSource::new("spin", text, "").unwrap();
        let mut runners = [(); 2].map(|()| {
            let ctx = Context::new().unwrap();
            assert!(queue == "own" || !ctx.raw_queue().is_null());
            (
                ctx.program(&source).unwrap().kernel("spin").unwrap(),
                Vector::<f32>::zeros(&ctx, [1]).unwrap(),
            )
        });
        for width in 1..=8 {
            let (spin, x) = &mut runners[width % 2];
            // SAFETY: the kernel writes the one element.
            unsafe { spin.launch([width]).work_group([1]).array_mut(x).value(50_000_000).run() }
                .unwrap();
        }
        runners.map(|(_, x)| x.to_vec().unwrap()[0]).into()
    });
    for queue in ["own", "shared"] {
        let report = sandbox.job(queue).env("POCL_MAX_PTHREAD_COUNT", "4").run();
        assert_eq!(report.result, Value::from([1.0, 1.0]));
        if Context::builder().chosen_device().unwrap().platform_version.contains("PoCL") {
            assert_eq!(report.driver["most_unwaited_launches"], 1, "{queue}");
        }
    }
}

#[cfg(target_os = "linux")]
fn resident_kib() -> i64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

/// How much memory grows over 100 rounds, once the first few have filled the driver's pools.
#[cfg(target_os = "linux")]
fn growth_kib(mut round: impl FnMut()) -> Value {
    (0..10).for_each(|_| round());
    let before = (resident_kib(), shim::counts()["live_handles"].clone());
    (0..100).for_each(|_| round());
    assert_eq!(shim::counts()["live_handles"], before.1);
    (resident_kib() - before.0).into()
}

#[cfg(target_os = "linux")]
#[test]
fn many_contexts_and_many_calls_leave_no_handle_and_keep_memory_flat() {
    let sandbox = Sandbox::new(|job| {
        if job == "contexts" {
            return growth_kib(|| multiply(&Context::new().unwrap()));
        }
        let ctx = Context::new().unwrap();
        let [a, b, mut c] = [A, B, A].map(|it| Matrix::from_slice(&ctx, [2, 2], &it).unwrap());
        growth_kib(|| {
            (0..1000).for_each(|_| ctx.gemm(1.0, &a, &b, 0.0, &mut c).unwrap());
            assert_eq!(c.to_vec().unwrap(), AB);
        })
    });
    for job in ["contexts", "calls"] {
        let report = sandbox.job(job).run();
        assert_eq!(report.driver["live_handles"], 0);
        assert!(report.result.as_i64().unwrap() < 4096, "{job}: {report:?}");
    }
}

#[test]
fn a_process_may_exit_with_a_context_alive_and_work_queued() {
    static SHARED: OnceLock<Context> = OnceLock::new();
    thread_local!(static LOCAL: OnceCell<Context> = const { OnceCell::new() });
    let sandbox = Sandbox::new(|job| {
        let open = || Context::new().unwrap();
        let ctx = match job {
            "thread-local" => LOCAL.with(|cell| cell.get_or_init(open).clone()),
            _ => SHARED.get_or_init(open).clone(),
        };
        if job == "own kernel" {
            let kernel = ctx.program(&putter(1)).unwrap().kernel("put").unwrap();
            let mut x = queue_put(&ctx, &kernel);
            // SAFETY: every work-item writes the one element.
            unsafe { kernel.launch([2]).work_group([2]).array_mut(&mut x).run() }.unwrap();
            return Value::Null;
        }
        let c = product(&ctx, 1.0).unwrap();
        let mut d = Matrix::zeros(&ctx, [2, 2]).unwrap();
        (0..200).for_each(|_| ctx.gemm(1.0, &c, &c, 0.0, &mut d).unwrap());
        Value::Null
    });
    // With no cache of its own, PoCL compiles on another thread after a launch.
    for job in ["static", "thread-local", "static", "thread-local", "own kernel"] {
        let report = sandbox.job(job).own_driver_cache().run();
        assert!(report.driver["live_handles"].as_i64().unwrap() > 0);
    }
}
