//! What a driver must leave as the program had it.

use std::{fs, mem, ptr};

use kilnblas::{Context, Matrix, ProgramSource, Vector};
use serde_json::Value;

use crate::jobs::multiply;
use crate::support::Sandbox;

fn handlers() -> Vec<usize> {
    // SAFETY: the action is plain data, and it is only read.
    let handler = |signal| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    };
    (1..32).map(handler).collect()
}

/// For each thread, whether it blocks SIGUSR1.
fn threads_block_sigusr1() -> Vec<bool> {
    let blocks = |thread: std::io::Result<fs::DirEntry>| {
        let status = fs::read_to_string(thread.ok()?.path().join("status")).ok()?;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:"))?;
        Some(u64::from_str_radix(mask.trim(), 16).unwrap() >> (libc::SIGUSR1 - 1) & 1 == 1)
    };
    fs::read_dir("/proc/self/task").unwrap().filter_map(blocks).collect()
}

#[test]
fn the_program_keeps_its_signals() {
    extern "C" fn own_handler(_: i32) {}
    let sandbox = Sandbox::new(|_| {
        // SAFETY: the handler does nothing.
        unsafe { libc::signal(libc::SIGUSR1, own_handler as *const () as usize) };
        let (before, own_threads) = (handlers(), threads_block_sigusr1());
        let ctx = Context::new().unwrap();
        let receivers = threads_block_sigusr1().into_iter().filter(|blocks| !blocks);
        assert_eq!(receivers.count(), own_threads.len());
        multiply(&ctx);
        assert_eq!(handlers(), before);
        Value::Null
    });
    // Without PoCL's own handler, LLVM installs its ones later.
    for (is_early, disk_cache) in [("1", "off"), ("0", "on"), ("0", "on")] {
        let job = sandbox.job("multiply").env("POCL_SIGFPE_HANDLER", is_early);
        job.env("KILNBLAS_DISK_CACHE", disk_cache).env("POCL_KERNEL_CACHE", "0").run();
    }
}

#[test]
fn the_loaders_lists_stay_whole() {
    const LAYERS: &str = "/no/first.so:/no/second.so:/no/third.so";
    let sandbox = Sandbox::new(|_| {
        kilnblas::devices().unwrap();
        std::env::var("OPENCL_LAYERS").unwrap().into()
    });
    let job = sandbox.job("list").faults("cut-list").env("OPENCL_LAYERS", LAYERS);
    assert_eq!(job.run().result, LAYERS);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_kernel_may_divide_by_zero_and_the_program_may_not() {
    use std::os::unix::process::ExitStatusExt;
    let sandbox = Sandbox::new(|_| {
        let ctx = Context::new().unwrap();
        let text = "kernel void divide(global int* x, int by) { *x /= by; }";
        let program = ctx.program(&ProgramSource::new("divide", text, "").unwrap()).unwrap();
        let (divide, mut x) = (program.kernel("divide"), Vector::<f32>::zeros(&ctx, [1]).unwrap());
        // SAFETY: the kernel writes the one element.
        unsafe { divide.unwrap().launch([1]).array_mut(&mut x).value(0).run() }.unwrap();
        ctx.finish().unwrap();
        println!("the kernel has ended");
        // SAFETY: it changes only the registers that are named.
        unsafe {
            std::arch::asm!("div {0:e}", in(reg) 0, inout("eax") 7 => _, inout("edx") 0 => _)
        };
        Value::Null
    });
    let output = sandbox.job("divide").spawn().wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("the kernel has ended"));
    assert_eq!(output.status.signal(), Some(libc::SIGFPE));
}

#[cfg(all(target_arch = "x86_64", target_env = "gnu"))]
#[test]
fn the_callers_traps_and_rounding_do_not_reach_the_driver() {
    const FE_INVALID: i32 = 1;
    const FE_UPWARD: i32 = 0x800;
    unsafe extern "C" {
        safe fn feenableexcept(exceptions: i32) -> i32;
        safe fn fedisableexcept(exceptions: i32) -> i32;
        safe fn fesetround(mode: i32) -> i32;
        safe fn fegetround() -> i32;
    }
    let sandbox = Sandbox::new(|_| {
        feenableexcept(FE_INVALID);
        fesetround(FE_UPWARD);
        let ctx = Context::new().unwrap();
        assert_eq!((fedisableexcept(FE_INVALID), fegetround()), (FE_INVALID, FE_UPWARD));
        fesetround(0);
        let a = Matrix::from_slice(&ctx, [2, 2], &[1.0, 1e-10, f32::INFINITY, 0.0]).unwrap();
        let b = Matrix::from_slice(&ctx, [2, 2], &[1.0, 0.0, 1.0, 0.0]).unwrap();
        let mut c = Matrix::zeros(&ctx, [2, 2]).unwrap();
        ctx.gemm(1.0, &a, &b, 0.0, &mut c).unwrap();
        let c = c.to_vec().unwrap();
        assert!(c[0] == 1.0 && c[3].is_nan(), "{c:?}");
        Value::Null
    });
    sandbox.job("multiply").run();
}
