//! Programs reach the disk although the application makes no blocking call and drops no context.

use std::sync::{OnceLock, mpsc};
use std::thread;

use kilnblas::{Context, Matrix, Vector};
use serde_json::Value;

use crate::jobs::{A, putter};
use crate::support::Sandbox;

static CONTEXT: OnceLock<Context> = OnceLock::new();

/// Queues a product and a kernel of the application's own, on a queue that it shares.
fn queue_work() {
    let ctx = CONTEXT.get_or_init(|| Context::new().unwrap());
    let [a, mut c] = [A; 2].map(|it| Matrix::from_slice(ctx, [2, 2], &it).unwrap());
    let mut x = Vector::<f32>::zeros(ctx, [1]).unwrap();
    assert!(!ctx.raw_queue().is_null());
    ctx.gemm(1.0, &a, &a, 0.0, &mut c).unwrap();
    let put = ctx.program(&putter(1)).unwrap().kernel("put").unwrap();
    // SAFETY: the kernel writes the one element.
    unsafe { put.launch([1]).array_mut(&mut x).run() }.unwrap();
    opencl3::command_queue::finish(ctx.raw_queue()).unwrap();
}

#[test]
fn launched_programs_are_stored_whoever_waits_and_whichever_thread_exits() {
    let sandbox = Sandbox::new(|_| {
        let (done, wait) = mpsc::channel();
        thread::spawn(move || {
            queue_work();
            done.send(()).unwrap();
            loop {
                thread::park();
            }
        });
        wait.recv().map(|()| Value::Null).unwrap()
    });
    assert!(sandbox.job("").run().driver["programs_from_source"].as_u64().unwrap() >= 2);
    assert_eq!(sandbox.job("").run().driver["programs_from_source"], 0);
}

/// Elsewhere, PoCL's are stored only when the context is dropped.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn programs_that_were_never_launched_are_stored() {
    let sandbox = Sandbox::new(|_| {
        let ctx = CONTEXT.get_or_init(|| Context::new().unwrap());
        let text = "kernel void put(global float* x) { *x = 1; } kernel void idle() {}";
        let pair = ctx.program(&kilnblas::ProgramSource::new("pair", text, "").unwrap()).unwrap();
        crate::jobs::queue_put(ctx, &pair.kernel("put").unwrap());
        ctx.program(&putter(2)).map(|_| Value::Null).unwrap()
    });
    assert_eq!(sandbox.job("").own_driver_cache().run().driver["programs_from_source"], 2);
    assert_eq!(sandbox.job("").run().driver["programs_from_source"], 0);
}
