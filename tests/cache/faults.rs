//! Drivers that misbehave, or are not there.

use kilnblas::{Complex64, Context, Error, Matrix};
use serde_json::Value;

use crate::jobs::{A, multiply, perform, put, putter, summary};
use crate::support::{Job, Sandbox, shim};

#[test]
fn a_driver_that_rejects_its_own_binary_runs_from_source() {
    let sandbox = Sandbox::new(perform);
    let programs = sandbox.job("multiply").checked().count("built");
    let report = sandbox.job("multiply multiply").faults("rejected-binary").checked();
    assert_eq!(["rejected", "built", "with_source"].map(|it| report.count(it)), [programs; 3]);
    assert!(report.warnings.contains("rejects") && sandbox.names().is_empty());
}

#[test]
fn a_driver_that_offers_no_binary_runs_from_source_and_is_asked_once() {
    let sandbox = Sandbox::new(perform);
    let report = sandbox.job("multiply multiply").faults("no-binary").checked();
    assert_eq!(report.count("with_source"), report.count("built"));
    assert_eq!(report.driver["binary_queries"], report.count("built"));
    assert!(report.driver["programs_from_binary"] == 0 && sandbox.names().is_empty());
}

#[test]
fn a_failed_build_or_launch_is_an_error_that_leaves_the_output_alone() {
    let sandbox = Sandbox::new(|fault| {
        let ctx = Context::new().unwrap();
        let [a, mut c] = [(); 2].map(|()| Matrix::from_slice(&ctx, [2, 2], &A).unwrap());
        shim::set_faults(fault);
        let error = ctx.gemm(1.0, &a, &a, 0.0, &mut c).unwrap_err();
        if fault == "failed-launch" {
            assert!(matches!(error, Error::Driver { .. }), "{error}");
        } else {
            assert!(matches!(error, Error::Build { .. }), "{error}");
            assert!(matches!(ctx.program(&putter(1)), Err(Error::Build { .. })));
            ctx.finish().unwrap();
            assert_eq!(ctx.cache().stats().disk_writes, 0);
        }
        assert_eq!(c.to_vec().unwrap(), A);
        shim::set_faults("");
        multiply(&ctx);
        summary(&ctx)
    });
    for fault in ["failed-build", "failed-kernel", "failed-launch"] {
        assert!(sandbox.job(fault).checked().count("written") > 0);
        sandbox.disk().clear().unwrap();
    }
}

#[test]
fn a_shortage_in_a_build_blames_neither_the_source_nor_the_entry() {
    let sandbox = Sandbox::new(|job| {
        let ctx = Context::new().unwrap();
        for function in ["clBuildProgram", "clCreateKernel"] {
            // Allocation failure, out of resources, out of host memory.
            for code in [-4, -6, -5] {
                shim::fail_once(function, 0, code);
                match ctx.program(&putter(1)) {
                    Err(Error::TooLarge { .. }) if code != -5 => {}
                    Err(Error::Build { log, .. }) if log.contains("CL_OUT_OF_RESOURCES") => {}
                    Ok(_) if job == "warm" && code == -5 => return summary(&ctx),
                    other => panic!("{function}, {code}: {:?}", other.err()),
                }
            }
        }
        put(&ctx, 1);
        summary(&ctx)
    });
    assert_eq!(sandbox.job("cold").checked().count("written"), 1);
    assert_eq!(sandbox.job("warm").checked().count("rejected"), 0);
}

#[test]
fn a_failed_allocation_is_an_error_that_the_context_survives() {
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::new().unwrap();
        shim::set_faults("failed-allocation");
        let error = Matrix::<f32>::zeros(&ctx, [2, 2]).unwrap_err();
        assert!(matches!(error, Error::TooLarge { .. }) && error.to_string().contains("free"));
        assert!(matches!(Context::new(), Err(Error::TooLarge { .. })));
        shim::set_faults("");
        multiply(&ctx);
        summary(&ctx)
    });
    sandbox.job("allocate").checked();
}

#[test]
fn a_device_without_f64_says_so_and_still_does_f32() {
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::new().unwrap();
        let real = Matrix::<f64>::zeros(&ctx, [2, 2]).unwrap_err();
        for error in [real, Matrix::<Complex64>::zeros(&ctx, [2, 2]).unwrap_err()] {
            assert!(matches!(error, Error::Unsupported { .. }));
            assert!(error.to_string().contains("no f64"), "{error}");
        }
        multiply(&ctx);
        summary(&ctx)
    });
    sandbox.job("allocate").faults("no-f64").checked();
}

#[test]
fn a_missing_loader_or_device_is_an_error_with_its_remedy() {
    let sandbox = Sandbox::new(|_| Value::from(Context::new().unwrap_err().to_string()));
    let remedy = match std::env::consts::OS {
        "windows" => "Intel's CPU Runtime",
        "macos" => "brew install",
        _ => "pocl-opencl-icd",
    };
    let fails = |job: Job<'_>, cause| {
        let message = job.run().result.to_string();
        assert!(message.contains(cause) && message.contains(remedy), "{message}");
    };
    fails(sandbox.job("open").faults("no-platform"), "no OpenCL device");
    fails(sandbox.job("open").faults("no-device"), "no OpenCL device");
    if cfg!(target_os = "linux") {
        // The system's loader is never reached, as the search ends at the first file of that name.
        std::fs::write(sandbox.path("libOpenCL.so.1"), "").unwrap();
        let no_loader = sandbox.job("open").without("OPENCL_DYLIB_PATH");
        fails(no_loader.env("LD_LIBRARY_PATH", sandbox.path("")), "OpenCL loader");
    }
}
