//! A plan falls back whole: whatever the driver refuses, the result is right or B is untouched.

use fastrand::Rng;
use kilnblas::{
    Context, DiskCacheMode, ElementType, Error, GemmCl, LinalgCl, Matrix, Result, Side, Triangle,
    Vector, ViewMut, Workload,
};
use ndarray::{Array3, Axis};
use serde_json::json;

use crate::CONTEXT;
use crate::case::Case;
use crate::case::Routine::*;
use crate::conformance_batches::run_batched;
use crate::limits::under_kernel_limits;
use crate::support::{Sandbox, shim};

#[test]
fn every_routine_is_right_when_kernels_allow_less_than_the_device() {
    under_kernel_limits(|| {
        let rng = &mut Rng::with_seed(5);
        for routine in [Symm, Syrk, Syr2k, Trmm, Trsm, Gemmt] {
            let cases = Case::all_options(routine);
            for [count, order, other] in [[5, 7, 3], [1, 150, 37], [2, 40, 1], [1, 9, 1500]] {
                let case = Case { order, other, ..cases[rng.usize(..cases.len())] };
                case.check_batch::<f32>(&CONTEXT, rng, [count; 3], |a, b, c| {
                    run_batched(&case, a, b, c)
                });
            }
        }
    });
}

#[test]
#[ignore = "it is slow, and `.ci/run kernel_limits` runs it"]
fn the_solvers_are_right_when_kernels_allow_less_than_the_device() {
    under_kernel_limits(|| {
        let rng = &mut Rng::with_seed(6);
        for [count, rows, columns] in [[9, 5, 5], [1, 90, 90], [1, 1500, 20]] {
            let a = Array3::from_shape_simple_fn((count, rows, columns), || rng.f32() - 0.5);
            let (b, mut gram) =
                (a.sum_axis(Axis(2)), a.view().permuted_axes([0, 2, 1]).gemm_cl(&a).unwrap());
            gram.outer_iter_mut().for_each(|mut it| it.diag_mut().mapv_inplace(|it| it + 1.0));
            let sums = gram.sum_axis(Axis(2));
            let ones = [
                a.least_squares_cl(&b).unwrap().solution,
                gram.solve_cl(&sums).unwrap(),
                gram.factorizec_cl(Triangle::Lower).unwrap().solve(&sums).unwrap(),
            ];
            assert!(ones.iter().flatten().all(|x| (x - 1.0).abs() < 1e-2), "{ones:?}");
        }
    });
}

const ORDER: usize = 600;
const COLUMNS: usize = 40;

/// Solves `L X = B`, where L is all ones and so is X, after `inject`. Returns whether that failed.
fn solve_or_leave(context: &Context, inject: impl FnOnce()) -> Result<bool> {
    let a = Matrix::from_slice(context, [ORDER; 2], &vec![1.0_f32; ORDER * ORDER])?;
    let given = Vec::from_iter((0..ORDER * COLUMNS).map(|at| (at / COLUMNS + 1) as f32));
    let mut b = Matrix::from_slice(context, [ORDER, COLUMNS], &given)?;
    inject();
    let outcome = context.trsm(Side::Left, 1.0, a.view().triangular(Triangle::Lower)?, &mut b);
    shim::fail_once("", 0, 0);
    let expected = if outcome.is_ok() { vec![1.0; given.len()] } else { given };
    assert!(b.to_vec()? == expected, "{outcome:?}");
    assert!(!matches!(outcome, Err(Error::Incomplete { .. })));
    Ok(outcome.is_err())
}

#[test]
fn a_failure_at_any_point_of_a_solve_leaves_b_right_or_untouched() {
    const BUILD_FAILURE: i32 = -11;
    const ALLOCATION_FAILURE: i32 = -4;
    const OUT_OF_RESOURCES: i32 = -5;
    const OUT_OF_HOST_MEMORY: i32 = -6;
    let sandbox = Sandbox::new(|_| {
        let solve = Workload::routine("trsm", ElementType::F32, ORDER, COLUMNS, 0).unwrap();
        let kernel = |context: &Context| context.explain(&solve).unwrap().kernel;
        let (usual, mut points) = (kernel(&CONTEXT), Vec::new());
        for (function, code) in [
            ("clBuildProgram", OUT_OF_HOST_MEMORY),
            ("clCreateKernel", OUT_OF_RESOURCES),
            ("clCreateBuffer", ALLOCATION_FAILURE),
            ("clEnqueueNDRangeKernel", ALLOCATION_FAILURE),
            ("clEnqueueNDRangeKernel", OUT_OF_RESOURCES),
            ("clBuildProgram", BUILD_FAILURE),
        ] {
            let fails_after = |spared: &usize| {
                // With no disk, a refused build is not just done again from source.
                let disk =
                    if code == BUILD_FAILURE { DiskCacheMode::Off } else { DiskCacheMode::On };
                let context = Context::builder().disk_cache(disk).build().unwrap();
                let failures = shim::counts()["scheduled_failures"].clone();
                solve_or_leave(&context, || shim::fail_once(function, *spared, code)).unwrap();
                assert!(!solve_or_leave(&context, || ()).unwrap(), "the context does not recover");
                assert!(
                    code == BUILD_FAILURE || kernel(&context) == usual,
                    "a shortage was held against a kernel"
                );
                shim::counts()["scheduled_failures"] != failures
            };
            points.push((0..).take_while(fails_after).count());
        }
        json!(points)
    });
    for faults in ["", "small-gpu"] {
        let points: Vec<usize> =
            serde_json::from_value(sandbox.job("solve").faults(faults).run().result).unwrap();
        assert!(points[0] >= 2 && points[3] >= 5, "{points:?}");
    }
}

#[test]
fn only_the_kernel_that_exceeds_its_limit_is_given_up() {
    let sandbox = Sandbox::new(|_| {
        let product = Workload::gemm(ElementType::F32, 16, 16, 8192);
        let a = Matrix::from_slice(&CONTEXT, [16, 8192], &vec![1.0_f32; 16 * 8192]).unwrap();
        let mut c = Matrix::zeros(&CONTEXT, [16, 16]).unwrap();
        let before = CONTEXT.explain(&product.transposed(false, true)).unwrap();
        CONTEXT.gemm(1.0, &a, a.view().t(), 0.0, &mut c).unwrap();
        assert_eq!(c.to_vec().unwrap(), [8192.0; 256]);
        let after = CONTEXT.explain(&product.transposed(false, true)).unwrap();
        assert_eq!(before.kernel, after.kernel);
        json!([before, after].map(|plan| plan.launches[1].work_group_size))
    });
    let job = sandbox.job("multiply").faults("small-gpu").env("SHIM_KERNEL_WORK_ITEMS", "32");
    assert_eq!(job.env("SHIM_LIMITED_KERNELS", "gemm_reduce").run().result, json!([256, 32]));
}

#[test]
fn a_launch_that_fails_after_only_scratch_was_written_is_not_incomplete() {
    let sandbox = Sandbox::new(|_| {
        let x = Vector::from_slice(&CONTEXT, [1 << 20], &vec![1.0_f32; 1 << 20]).unwrap();
        shim::fail_once("clEnqueueNDRangeKernel", 1, -9999);
        json!(matches!(CONTEXT.dot(&x, &x), Err(Error::Driver { .. })))
    });
    assert_eq!(sandbox.job("dot").run().result, true);
}

#[test]
fn explain_shows_as_many_launches_as_a_call_makes() {
    let sandbox = Sandbox::new(|_| {
        let (ctx, lower) = (&*CONTEXT, Triangle::Lower);
        let a = Matrix::<f32>::zeros(ctx, [ORDER; 2]).unwrap();
        let (triangle, symmetric) =
            (a.view().triangular(lower).unwrap(), a.view().symmetric(lower).unwrap());
        let x = a.view().row(0).unwrap();
        type Call<'a> = &'a dyn Fn(ViewMut<f32, 2>) -> Result<()>;
        let calls: [(&str, Call); 8] = [
            ("trsm", &|c| ctx.trsm(Side::Left, 1.0, triangle, c)),
            ("symm", &|c| ctx.symm(Side::Left, 1.0, symmetric, &a, 1.0, c)),
            ("syr2k", &|c| ctx.syr2k(1.0, &a, &a, 1.0, c.symmetric(lower)?)),
            ("trsv", &|c| ctx.trsv(triangle, c.row(0)?)),
            ("symv", &|c| ctx.symv(1.0, symmetric, x, 1.0, c.row(0)?)),
            ("ger", &|c| ctx.ger(1.0, x, x, c)),
            ("column_sums", &|c| ctx.column_sums(&a, c.row(0)?)),
            ("nrm2", &|_| ctx.nrm2(x).map(drop)),
        ];
        let mut c = Matrix::zeros(ctx, [ORDER; 2]).unwrap();
        let launches = || shim::counts()["launches"].as_u64().unwrap() as usize;
        for (name, call) in calls {
            let workload = Workload::routine(name, ElementType::F32, ORDER, ORDER, ORDER).unwrap();
            // The first call also launches the checks of a vendor's kernels.
            call(c.view_mut()).unwrap();
            let before = launches();
            call(c.view_mut()).unwrap();
            assert_eq!(
                launches() - before,
                ctx.explain(&workload).unwrap().launches.len(),
                "{name}"
            );
        }
        json!(null)
    });
    sandbox.job("count").run();
}
