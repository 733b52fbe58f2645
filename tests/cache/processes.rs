//! Processes that follow one another, share a cache, fill the disk or are killed.

use std::io::{BufRead, BufReader};
#[cfg(unix)]
use std::os::unix::process::ExitStatusExt;

use kilnblas::{Context, DiskCache, ProgramSource};
use serde_json::Value;

use crate::jobs::{multiply, perform, product, putter, queue_put, summary, tree};
use crate::support::{Report, Sandbox};

fn is_pocl() -> bool {
    Context::builder().chosen_device().unwrap().platform_version.contains("PoCL")
}

/// PoCL's binary is complete only after a launch. Any other driver's is asked for at once.
#[track_caller]
fn assert_machine_code_was_awaited(report: &Report) {
    assert_eq!(report.driver["early_binary_queries"] == 0, is_pocl(), "{report:?}");
}

#[test]
fn a_second_process_builds_nothing() {
    let sandbox = Sandbox::new(perform);
    let first = sandbox.job("multiply 1 multiply 1").checked();
    let programs = first.count("built");
    assert!(programs >= 2 && first.count("written") == programs && first.warnings.is_empty());
    assert_eq!(first.count("with_source"), 0);
    assert_eq!(first.driver["binary_queries"], programs);
    assert_machine_code_was_awaited(&first);

    let second = sandbox.job("multiply 1 multiply 1").own_driver_cache().checked();
    assert_eq!(["built", "loaded"].map(|name| second.count(name)), [0, programs]);
    assert_eq!(second.driver["kernels_created"], programs);
    assert_eq!(second.driver["binary_queries"], 0);
}

#[test]
fn dropping_a_context_stores_what_no_blocking_call_did() {
    let sandbox = Sandbox::new(|job| {
        if job != "queue" {
            return perform(job);
        }
        let ctx = Context::new().unwrap();
        ctx.program(&putter(1)).unwrap();
        ctx.finish().unwrap();
        product(&ctx, 1.0).unwrap();
        summary(&ctx)
    });
    let report = sandbox.job("queue").checked();
    assert_machine_code_was_awaited(&report);
    sandbox.job("multiply 1").builds_nothing();
}

#[test]
fn one_changed_character_is_a_miss() {
    let sandbox = Sandbox::new(|job| {
        let (term, options) = job.split_once(' ').unwrap();
        let text = format!("kernel void put(global float* x) {{ *x = {term} + N; }}");
        let ctx = Context::new().unwrap();
        let program = ctx.program(&ProgramSource::new("sum", &text, options).unwrap()).unwrap();
        let sum = queue_put(&ctx, &program.kernel("put").unwrap()).to_vec().unwrap()[0];
        assert_eq!(sum, term.parse::<f32>().unwrap() + options[4..].parse::<f32>().unwrap());
        summary(&ctx)
    });
    for job in [
        sandbox.job("1 -DN=1"),
        sandbox.job("2 -DN=1"),
        sandbox.job("1 -DN=2"),
        sandbox.job("1 -DN=1").faults("other-driver"),
        sandbox.job("1 -DN=1").faults("other-platform"),
        sandbox.job("1 -DN=1").env("POCL_EXTRA_BUILD_FLAGS", "-DUNUSED"),
    ] {
        let report = job.checked();
        assert_eq!(["built", "rejected"].map(|name| report.count(name)), [1, 0]);
    }
    sandbox.job("1 -DN=1").builds_nothing();
}

/// Runs a new program, while no file may grow past 100 bytes. Trying raises a signal for `handler`.
#[cfg(unix)]
fn put_with_little_room(handler: libc::sighandler_t) -> Value {
    let ctx = Context::new().unwrap();
    // PoCL writes files as it builds. Any driver's own cache must be warm for it to need no more.
    if is_pocl() {
        ctx.program(&putter(1)).unwrap();
    }
    let limit = libc::rlimit { rlim_cur: 100, rlim_max: 100 };
    // SAFETY: the handler is a valid one, and the limit outlives the call.
    unsafe {
        libc::signal(libc::SIGXFSZ, handler);
        assert_eq!(libc::setrlimit(libc::RLIMIT_FSIZE, &limit), 0);
    }
    crate::jobs::put(&ctx, 1);
    summary(&ctx)
}

fn temporary_files(sandbox: &Sandbox) -> usize {
    tree(&sandbox.cache()).iter().filter(|path| path.extension() == Some("tmp".as_ref())).count()
}

#[cfg(unix)]
#[test]
fn a_full_disk_fails_no_call_and_leaves_no_part_of_an_entry() {
    let sandbox = Sandbox::new(|job| match job {
        "full" => put_with_little_room(libc::SIG_IGN),
        _ => perform(job),
    });
    sandbox.job("1").env("KILNBLAS_DISK_CACHE", "off").checked();
    let report = sandbox.job("full").checked();
    assert_eq!(report.count("unwritten"), report.count("built"));
    assert!(report.warnings.contains("cannot store"), "{report:?}");
    assert!(sandbox.names().is_empty() && temporary_files(&sandbox) == 0);
}

#[cfg(unix)]
extern "C" fn die(_: libc::c_int) {
    // SAFETY: `raise` may be called from a signal handler.
    unsafe { libc::raise(libc::SIGKILL) };
}

#[test]
fn eight_processes_share_an_empty_cache_while_some_die_and_one_clears_it() {
    let sandbox = Sandbox::new(|job| match job {
        #[cfg(unix)]
        "die writing" => put_with_little_room(die as *const () as libc::sighandler_t),
        "write until killed" => loop {
            multiply(&Context::builder().keep_sources(true).build().unwrap());
            println!("\nwriting");
        },
        "clear" => {
            for _ in 0..5 {
                multiply(&Context::new().unwrap());
                DiskCache::new().unwrap().clear().unwrap();
            }
            Value::Null
        }
        "repeat" => (0..5).map(|_| perform("multiply")).collect(),
        _ => perform(job),
    });
    let job = |name| sandbox.job(name).own_driver_cache();
    job("multiply 1").env("KILNBLAS_DISK_CACHE", "off").checked();
    #[cfg(unix)]
    {
        assert_eq!(job("die writing").spawn().wait().unwrap().signal(), Some(libc::SIGKILL));
        assert!(sandbox.names().is_empty() && temporary_files(&sandbox) == 1);
    }

    // Keeping sources makes a process write even if another's entry is already there.
    #[cfg(unix)]
    let mut dying = job("die writing").env("KILNBLAS_KEEP_SOURCES", "1").spawn();
    let doomed = [(); 2].map(|()| job("write until killed").spawn());
    let survivors = ["clear", "repeat", "repeat", "repeat", "repeat"].map(|it| job(it).spawn());
    for mut child in doomed {
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "writing"));
        child.kill().unwrap();
        // Windows gives a process that was killed the status 1.
        assert_eq!(child.wait().unwrap().code(), cfg!(windows).then_some(1));
    }
    #[cfg(unix)]
    assert_eq!(dying.wait().unwrap().signal(), Some(libc::SIGKILL));
    for child in survivors {
        let report = Report::of(child);
        // Windows may deny a write to an entry that others keep busy, which costs only that write.
        let is_denial = |line: &str| {
            cfg!(windows) && line.starts_with("cannot store") && line.ends_with("(os error 5)")
        };
        assert!(
            report.driver["unknown_binaries"] == 0 && report.warnings.lines().all(is_denial),
            "{report:?}"
        );
    }
    assert_eq!(sandbox.disk().verify().unwrap(), []);
    assert_eq!(job("multiply").checked().count("rejected"), 0);
    job("multiply").builds_nothing();
    sandbox.disk().clear().unwrap();
    assert_eq!(temporary_files(&sandbox), 0);
}
