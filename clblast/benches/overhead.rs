//! The host time that queueing a tiny GEMM takes through the C interface, and from Rust.

use std::ffi::{c_int, c_void};
use std::ptr;
use std::time::Instant;

use kilnblas::{Context, Matrix};
use kilnblas_clblast as _;
use opencl3::command_queue::{enqueue_barrier_with_wait_list, finish};
use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};

type Handle = *mut c_void;

#[rustfmt::skip]
unsafe extern "C" {
    fn CLBlastSgemm(
        layout: c_int, a_transpose: c_int, b_transpose: c_int, m: usize, n: usize, k: usize, alpha: f32,
        a: Handle, a_offset: usize, a_ld: usize, b: Handle, b_offset: usize, b_ld: usize, beta: f32,
        c: Handle, c_offset: usize, c_ld: usize, queue: *mut Handle, event: *mut Handle,
    ) -> c_int;
}

const ROW_MAJOR: c_int = 101;
const NO: c_int = 111;
const BURST: u32 = 64;
const ROUNDS: usize = 301;

/// Microseconds for one call. The queue is held meanwhile, so the driver's threads take no core.
fn held_burst(context: &Context, mut call: impl FnMut()) -> f64 {
    let gate = Event::new(create_user_event(context.raw_context()).unwrap());
    // SAFETY: the queue and the event are live.
    Event::new(
        unsafe { enqueue_barrier_with_wait_list(context.raw_queue(), 1, &gate.get()) }.unwrap(),
    );
    let start = Instant::now();
    (0..BURST).for_each(|_| call());
    let elapsed = start.elapsed();
    set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
    finish(context.raw_queue()).unwrap();
    1e6 * elapsed.as_secs_f64() / f64::from(BURST)
}

fn main() -> kilnblas::Result<()> {
    let context = Context::new()?;
    println!("device: {}", context.device().name);
    let (a, mut c) =
        (Matrix::<f32>::zeros(&context, [16, 16])?, Matrix::zeros(&context, [16, 16])?);
    let (input, output, mut queue) = (a.raw_buffer(), c.raw_buffer(), context.raw_queue());
    let mut from_rust = || context.gemm(1.0, &a, &a, 0.0, &mut c).unwrap();
    let mut from_c = || {
        let event = ptr::null_mut();
        // SAFETY: the handles are live.
        #[rustfmt::skip]
        let status = unsafe {
            CLBlastSgemm(ROW_MAJOR, NO, NO, 16, 16, 16, 1.0, input, 0, 16, input, 0, 16, 0.0, output, 0, 16, &mut queue, event)
        };
        assert_eq!(status, 0);
    };
    from_rust();
    from_c();
    let round = |_| (held_burst(&context, &mut from_rust), held_burst(&context, &mut from_c));
    let (rust, c): (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(round).unzip();
    for (name, mut times) in [("from Rust", rust), ("through CLBlastSgemm", c)] {
        times.sort_by(f64::total_cmp);
        println!("{name}: {:.2} µs", times[ROUNDS / 2]);
    }
    Ok(())
}
