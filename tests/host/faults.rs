//! The memory bound and failures, seen from the driver's side in a child process.

use std::sync::Barrier;
use std::thread;

use kilnblas::{Context, Error, GemmCl, Vector, f16};
use ndarray::{Array2, Axis, s};
use serde_json::json;

use crate::arrays::{bounded, integers};
use crate::support::{Sandbox, shim};

fn matrix(seed: u64, n: usize) -> Array2<f32> {
    integers(&mut fastrand::Rng::with_seed(seed), [1, n, n]).remove_axis(Axis(0))
}

#[test]
fn a_product_ten_times_the_bound_stays_within_it() {
    const BOUND: u64 = 1 << 20;
    let sandbox = Sandbox::new(|_| {
        let (context, a, b, mut c) =
            (bounded(BOUND), matrix(1, 940), matrix(2, 940), matrix(3, 940));
        assert!(3 * size_of::<f32>() * a.len() >= 10 * BOUND as usize);
        let expected = a.dot(&b.t()) + &c;
        a.gemm_cl_into_on(&context, 1.0, &b.t(), 1.0, &mut c).unwrap();
        // What one shape leaves in the pool must make way for the next.
        let (wide, narrow) = (a.slice(s![..9, ..]), b.slice(s![.., ..300]));
        json!(c == expected && wide.gemm_cl_on(&context, &narrow).unwrap() == wide.dot(&narrow))
    });
    // With this many cores the scratch takes all of its share.
    let report = sandbox.job("multiply").without_checks().env("POCL_MAX_PTHREAD_COUNT", "16").run();
    assert_eq!(report.result, true);
    let peak = report.driver["peak_buffer_bytes"].as_u64().unwrap();
    assert!((BOUND / 4..=BOUND).contains(&peak), "{peak}");
    assert_eq!(report.driver["live_handles"], 0);
}

#[test]
fn zeros_are_filled_in_wide_and_bounded_pieces() {
    let sandbox = Sandbox::new(|_| {
        let context = Context::new().unwrap();
        for length in [0, 3, 513, 100_001, (1 << 27) + 1003] {
            // The driver tends to hand the same memory out again.
            drop(Vector::from_slice(
                &context,
                [length % 200_000],
                &vec![f16::ONE; length % 200_000],
            ));
            let zeros = Vector::<f16>::zeros(&context, [length]).unwrap();
            let end = zeros.view().slice(0, length.saturating_sub(200_000)..).unwrap();
            assert!(end.to_vec().unwrap().iter().all(|value| value.to_bits() == 0));
        }
        json!(null)
    });
    let counts = sandbox.job("fill").run().driver;
    assert!(
        counts["narrow_fill_bytes"].as_u64().unwrap() < 64 && counts["largest_fill"] == 1 << 28
    );
}

#[test]
fn only_an_incomplete_call_has_touched_its_output() {
    let sandbox = Sandbox::new(|fault| {
        let (context, a) = (bounded(64 << 10), matrix(1, 200));
        let mut c = a.clone();
        shim::set_faults(fault);
        let error = a.gemm_cl_into_on(&context, 1.0, &a, 1.0, &mut c).unwrap_err();
        shim::set_faults("");
        json!([matches!(error, Error::Incomplete { .. }), c != a])
    });
    for (fault, touched) in
        [("failed-allocation", false), ("failed-launch", false), ("late-launch", true)]
    {
        let report = sandbox.job(fault).without_checks().run();
        assert_eq!(report.result, json!([touched, touched]), "{fault}");
        assert_eq!(report.driver["live_handles"], 0, "{fault}");
    }
}

#[test]
fn a_failed_opening_of_the_shared_context_is_tried_again() {
    let sandbox = Sandbox::new(|_| {
        let a = matrix(1, 3);
        let failed = a.gemm_cl(&a).is_err();
        shim::set_faults("");
        json!(failed && Context::shared().is_ok())
    });
    assert_eq!(sandbox.job("open").faults("failed-allocation").run().result, true);
}

#[test]
fn threads_that_make_the_first_call_together_share_one_context() {
    let sandbox = Sandbox::new(|_| {
        let (a, start) = (matrix(1, 3), Barrier::new(16));
        thread::scope(|scope| {
            for alpha in (0..16_u8).map(f32::from) {
                let (a, start, mut c) = (&a, &start, a.clone());
                scope.spawn(move || {
                    start.wait();
                    a.gemm_cl_into(alpha, a, 0.0, &mut c).unwrap();
                    assert_eq!(c, a.dot(a) * alpha);
                });
            }
        });
        json!(Context::shared().unwrap().cache().stats().entries)
    });
    let report = sandbox.job("race").run();
    assert_eq!(report.driver["programs_from_source"], report.result);
}
