//! Programs reach the disk although the application makes no blocking call and drops no context.

use std::sync::{OnceLock, mpsc};
use std::thread;

use kilnblas::{Context, Matrix, Vector};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};
use serde_json::Value;

use crate::jobs::{A, putter};
use crate::support::Sandbox;

static CONTEXT: OnceLock<Context> = OnceLock::new();

/// Queues a product and a kernel of the application's own, on a queue that it shares.
fn queue_work(is_held: bool) {
    let ctx = CONTEXT.get_or_init(|| Context::new().unwrap());
    let [a, mut c] = [A; 2].map(|it| Matrix::from_slice(ctx, [2, 2], &it).unwrap());
    let mut x = Vector::<f32>::zeros(ctx, [1]).unwrap();
    assert!(!ctx.raw_queue().is_null());
    let gate = Event::new(create_user_event(ctx.raw_context()).unwrap());
    let gates = Vec::from_iter(is_held.then(|| gate.get()));
    // SAFETY: the event is live.
    unsafe { ctx.queue_after(&gates) }.unwrap();
    ctx.gemm(1.0, &a, &a, 0.0, &mut c).unwrap();
    let put = ctx.program(&putter(1)).unwrap().kernel("put").unwrap();
    // SAFETY: the kernel writes the one element.
    unsafe { put.launch([1]).array_mut(&mut x).run() }.unwrap();
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    opencl3::command_queue::finish(ctx.raw_queue()).unwrap();
}

#[test]
fn launched_programs_are_stored_whoever_waits_and_whichever_thread_exits() {
    let sandbox = Sandbox::new(|job| {
        let ((done, wait), is_held) = (mpsc::channel(), job == "held");
        thread::spawn(move || {
            if is_held {
                queue_work(true);
            }
            queue_work(false);
            done.send(()).unwrap();
            loop {
                thread::park();
            }
        });
        wait.recv().map(|()| Value::Null).unwrap()
    });
    for first in ["free", "held"] {
        let built = |job| {
            let report = sandbox.job(job).env("KILNBLAS_CACHE_DIR", sandbox.path(first)).run();
            report.driver["programs_from_source"].as_u64().unwrap()
        };
        assert!(built(first) >= 2);
        assert_eq!(built("free"), 0, "{first}");
    }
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
