//! The solvers against their definitions, evaluated on the host in double precision.
//!
//! Small blocks and work-groups let small matrices take every path, and any device but a GPU runs
//! both the CPU's kernels and the GPU's.

mod cholesky;
mod extremes;
mod lu;
mod operands;
mod qr;
mod spectra;
mod substitution;

use std::sync::LazyLock;

use fastrand::Rng;

use super::{CONTEXT, is_refused, is_simulated};
use crate::capabilities::DeviceKind;
use crate::context::Context;
use crate::element::{BlasElement, ElementType};
use crate::kernels::mail::Waiting;
use crate::kernels::solvers::Blocking;

/// Runs `check` with each way of blocking that the device is tested in.
fn in_each_context<T: BlasElement>(check: impl Fn(&Context, &mut Rng)) {
    fn with(is_serial: bool, leaf: Option<usize>, waiting: Option<Waiting>) -> Context {
        let is_serial = Some(is_serial && CONTEXT.device().kind != DeviceKind::Gpu);
        let blocking = Blocking { leaf, work_items: Some(32), is_serial, waiting };
        let builder = Context::builder().vendor_kernels(waiting.is_some());
        let builder = if leaf.is_some() { builder.scratch_limit(20_000) } else { builder };
        builder.build().unwrap().with_blocking(blocking)
    }
    static SERIAL: LazyLock<[Context; 2]> =
        LazyLock::new(|| [None, Some(3)].map(|it| with(true, it, None)));
    static PARALLEL: LazyLock<[Context; 2]> =
        LazyLock::new(|| [None, Some(3)].map(|it| with(false, it, None)));
    static WAITING: LazyLock<Vec<Context>> = LazyLock::new(|| {
        Vec::from_iter(waits().into_iter().map(|it| with(false, Some(3), Some(it))))
    });
    if is_refused(T::TYPE) {
        return;
    }
    // Compiling takes most of the time, so the narrowest and the widest type stand for all.
    let is_sample = matches!(T::TYPE, ElementType::F32 | ElementType::C64);
    let mut contexts = vec![&SERIAL[1]];
    if !is_simulated() {
        contexts.push(&CONTEXT);
    }
    if is_sample {
        contexts.extend(&*PARALLEL);
        contexts.extend(&*WAITING);
        contexts.extend(is_simulated().then(|| &SERIAL[0]));
    }
    if is_simulated_in_threads() {
        contexts = Vec::from_iter(&*WAITING);
    }
    for (index, context) in contexts.into_iter().enumerate() {
        println!("context {index}");
        check(context, &mut Rng::with_seed(index as u64));
    }
}

/// Whether Oclgrind was given a thread for each group that may wait. Only those kernels are then tested.
fn is_simulated_in_threads() -> bool {
    is_simulated() && std::env::var("OCLGRIND_NUM_THREADS").is_ok_and(|it| it == "8")
}

/// The ways in which this device can run the kernels whose work-groups wait for each other.
fn waits() -> Vec<Waiting> {
    let waiting = |most_groups, looks_at_roll_call| Waiting { most_groups, looks_at_roll_call };
    // With no patience, a roll call fails and one group does the work.
    let several = vec![waiting(8, i32::MAX), waiting(8, 0)];
    match is_simulated() {
        true if is_simulated_in_threads() => several,
        // Oclgrind looks for races on one thread, and would take every letter for one.
        true => vec![waiting(1, 0)],
        false if CONTEXT.device().compute_capability >= Some((8, 0)) => several,
        false => Vec::new(),
    }
}

/// Numbers of matrices, rows and columns.
fn shapes() -> Vec<[usize; 3]> {
    let mut shapes = vec![[1, 1, 1], [5, 4, 4], [1, 11, 11], [2, 3, 7], [1, 150, 4]];
    if !is_simulated() {
        shapes.extend([
            [3, 33, 33],
            [1, 16, 16],
            [70, 8, 8],
            [2, 170, 35],
            [1, 20, 150],
            [1, 161, 161],
        ]);
    }
    if CONTEXT.device().compute_capability.is_some() {
        // Several groups for a panel, and a batch of more matrices than multiprocessors.
        let many = CONTEXT.device().multiprocessors() + 1;
        shapes.extend([
            [1, 1100, 40],
            [2, 400, 70],
            [many, 12, 12],
            [many, 20, 20],
            [many, 40, 40],
        ]);
    }
    shapes
}

/// Defines a module of four tests that each call `$check` in every context.
macro_rules! for_each_type {
    ($name:ident, $check:ident) => {
        mod $name {
            crate::conformance::solvers::for_each_type!($check: in_f32 f32, in_f64 f64, in_c32 crate::Complex32, in_c64 crate::Complex64);
        }
    };
    ($check:ident: $($test:ident $type:ty),*) => {$(
        #[test]
        fn $test() {
            crate::conformance::solvers::in_each_context::<$type>(super::$check::<$type>);
        }
    )*};
}
use for_each_type;
