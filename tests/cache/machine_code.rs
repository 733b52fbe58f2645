//! NVIDIA's machine code. The shim makes another device pose as that GPU, with a mock assembler.

use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, thread};

use kilnblas::{Context, ElementType, ProgramSource};
use serde_json::{Value, json};

use crate::jobs::{multiply, put, putter, queue_put, summary, tree};
use crate::support::{Job, Report, Sandbox, shim};

const LIBRARY: &str = "libnvidia-ptxjitcompiler.so.1";

fn is_nvidia() -> bool {
    Context::builder().chosen_device().unwrap().platform.contains("NVIDIA")
}

fn await_assembler() {
    let log = env::var_os("MOCK_PTX_LOG").unwrap();
    while fs::read(&log).unwrap_or_default().is_empty() {
        thread::sleep(Duration::from_millis(1));
    }
}

/// As [`crate::jobs::perform`], with more words. A job that starts with `static` drops nothing.
fn perform(job: &str) -> Value {
    static KEPT: OnceLock<Context> = OnceLock::new();
    let ctx = Context::new().unwrap();
    for word in job.split(' ') {
        match word {
            "static" => KEPT.set(ctx.clone()).unwrap(),
            "multiply" => multiply(&ctx),
            "open-gate" => fs::write(env::var_os("MOCK_PTX_GATE").unwrap(), "").unwrap(),
            "await-assembler" => await_assembler(),
            "warm" => ctx.warm(&["axpy"], &[ElementType::F32], drop).unwrap(),
            "check" => {
                let missing = |routines: &[&str], own: &[ProgramSource]| {
                    ctx.missing_programs(routines, &[ElementType::F32], own).unwrap()
                };
                return json!([missing(&[], &[putter(1)]), missing(&["axpy"], &[])]);
            }
            "unwelcome" => {
                let text = "kernel void unwelcome(global float* x) { *x = 7; }";
                let program = ctx.program(&ProgramSource::new(word, text, "").unwrap()).unwrap();
                assert_eq!(
                    queue_put(&ctx, &program.kernel(word).unwrap()).to_vec().unwrap(),
                    [7.0]
                );
            }
            number => put(&ctx, number.parse().unwrap()),
        }
    }
    summary(&ctx)
}

struct Nvidia(Sandbox);

impl Nvidia {
    fn new() -> Self {
        let sandbox = Sandbox::new(perform);
        fs::write(sandbox.path("mock.c"), include_str!("../support/ptx_assembler.c")).unwrap();
        let arguments = ["-shared", "-fPIC", "mock.c", "-o", LIBRARY];
        let status = Command::new("cc").args(arguments).current_dir(sandbox.path("")).status();
        assert!(status.unwrap().success());
        Self(sandbox)
    }

    fn job(&self, name: &str) -> Job<'_> {
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let libraries = [self.0.path("")].into_iter().chain(env::split_paths(&inherited));
        let job = self.0.job(name).faults("nvidia");
        // A real driver needs its real assembler.
        let job = if is_nvidia() { job.env("KILNBLAS_DEVICE", "cpu") } else { job };
        let job = job.env("LD_LIBRARY_PATH", env::join_paths(libraries).unwrap());
        job.env("MOCK_PTX_LOG", self.0.path("assembler.log"))
    }

    /// Runs a job while the library has none of its functions.
    fn without_assembler(&self, name: &str) -> Report {
        let (library, aside) = (self.0.path(LIBRARY), self.0.path("aside"));
        fs::rename(&library, &aside).unwrap();
        fs::copy(shim::library(), &library).unwrap();
        let report = self.job(name).run();
        fs::rename(&aside, &library).unwrap();
        report
    }

    /// How many programs the assembler has been given since the last time.
    fn attempts(&self) -> usize {
        let log = fs::read_to_string(self.0.path("assembler.log")).unwrap_or_default();
        fs::write(self.0.path("assembler.log"), "").unwrap();
        assert!(
            log.lines().all(|line| line == "--reserve-null-pointer --gpu-name=sm_90a"),
            "{log}"
        );
        log.lines().count()
    }

    fn machine_code(&self) -> Vec<PathBuf> {
        let is_wanted = |path: &PathBuf| path.extension().is_some_and(|it| it == "cubin");
        tree(&self.0.cache()).into_iter().filter(is_wanted).collect()
    }
}

/// The programs that the driver got as source, as machine code, and to check it.
fn given(report: &Report) -> [u64; 3] {
    ["programs_from_source", "programs_from_machine_code", "driver_checks"]
        .map(|name| report.driver[name].as_u64().unwrap())
}

#[test]
fn machine_code_is_made_after_the_first_result_and_serves_the_next_process() {
    let gpu = Nvidia::new();
    let first = gpu.job("1 2 open-gate").env("MOCK_PTX_GATE", gpu.0.path("gate")).checked();
    assert_eq!(given(&first), [2, 3, 1]);
    assert_eq!(gpu.attempts(), 3);

    let second = gpu.job("1 2").checked();
    assert!(given(&second) == [0, 2, 0] && second.driver["programs_from_binary"] == 2);
    let turned_off = gpu.job("1 2 3").env("KILNBLAS_VENDOR_KERNELS", "off").checked();
    assert!(given(&turned_off) == [1, 0, 0] && gpu.attempts() == 0);

    // What has only PTX gains machine code, and the driver is not checked again.
    assert_eq!(given(&gpu.job("3").checked()), [0, 1, 0]);
    assert_eq!(gpu.attempts(), 1);
    let entries = gpu.0.disk().entries().unwrap();
    assert!(entries.len() == 4 && entries.iter().all(|entry| !entry.has_source));
    assert_eq!(gpu.machine_code().len(), 3);
    gpu.0.disk().clear().unwrap();
    assert!(gpu.machine_code().is_empty());
}

#[test]
fn an_exit_waits_for_the_assembler_whether_or_not_it_has_begun() {
    let gpu = Nvidia::new();
    for (value, ending) in [(1, " await-assembler"), (2, "")] {
        gpu.job(&format!("static {value}{ending}")).env("MOCK_PTX_FAULTS", "slow").run();
        assert_ne!(gpu.attempts(), 0);
        assert_eq!(gpu.machine_code().len(), value);
    }
}

#[test]
fn damaged_machine_code_is_withheld_from_the_driver_and_made_again() {
    let gpu = Nvidia::new();
    gpu.job("1").checked();
    let path = &gpu.machine_code()[0];
    let sound = fs::read(path).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    let ptx = fs::read(path.with_extension("bin")).unwrap();
    for damaged in [&flipped[..], &sound[..sound.len() / 2], &[], &ptx] {
        fs::write(path, damaged).unwrap();
        assert_eq!(gpu.0.disk().verify().unwrap()[0].path, *path);
        let report = gpu.job("1").checked();
        assert!(report.count("built") == 0 && report.warnings.contains("cubin"), "{report:?}");
        assert!(fs::read(path).unwrap() == sound);
    }
    fs::write(path, flipped).unwrap();
    assert_eq!(gpu.0.disk().prune(u64::MAX).unwrap().entries, 1);
    assert_eq!(gpu.0.disk().verify().unwrap(), []);
}

#[test]
fn a_driver_that_refuses_machine_code_or_runs_it_wrongly_is_tried_once() {
    let gpu = Nvidia::new();
    let shipped = gpu.0.path("shipped");
    gpu.job("1 2").env("KILNBLAS_CACHE_DIR", &shipped).checked();
    for (faults, shipped) in [
        ("nvidia refused-machine-code", PathBuf::new()),
        ("nvidia wrong-driver-check", PathBuf::new()),
        ("nvidia refused-machine-code", shipped),
    ] {
        let run =
            |job| gpu.job(job).faults(faults).env("KILNBLAS_SHIPPED_CACHES", &shipped).checked();
        let first = run("1 2");
        assert!(given(&first)[1] == 1 && gpu.machine_code().is_empty(), "{first:?}");
        gpu.attempts();
        assert!(given(&run("1 2 3")) == [1, 0, 0] && gpu.attempts() == 0, "{faults}");
        gpu.0.disk().clear().unwrap();
    }
}

#[test]
fn a_program_that_cannot_be_assembled_is_tried_once_and_a_shortage_is_not_remembered() {
    let gpu = Nvidia::new();
    assert_eq!(gpu.without_assembler("unwelcome 1").warnings, "");
    gpu.job("unwelcome 1").env("MOCK_PTX_FAULTS", "no-memory").checked();
    assert!(gpu.attempts() == 1 && gpu.machine_code().is_empty());
    assert_eq!(given(&gpu.job("unwelcome 1").checked()), [0, 2, 1]);
    gpu.attempts();
    assert!(given(&gpu.job("unwelcome 1").checked()) == [0, 1, 0] && gpu.attempts() == 0);
}

#[test]
fn nothing_is_assembled_that_could_not_be_stored() {
    let gpu = Nvidia::new();
    gpu.job("1").env("KILNBLAS_VENDOR_KERNELS", "off").checked();
    gpu.job("1").env("KILNBLAS_DISK_CACHE", "read-only").builds_nothing();
    let unusable = gpu.job("1").env("KILNBLAS_CACHE_DIR", gpu.0.path("mock.c/cache"));
    unusable.env("KILNBLAS_SHIPPED_CACHES", gpu.0.cache()).builds_nothing();
    assert!(gpu.attempts() == 0);
}

#[test]
fn a_cache_is_warm_only_with_the_machine_code_that_can_be_made() {
    let gpu = Nvidia::new();
    gpu.job("1 warm").env("KILNBLAS_VENDOR_KERNELS", "off").checked();
    let missing = gpu.job("check").run().result;
    assert!(missing[0] == json!(["put1"]) && missing[1][0].is_string(), "{missing}");
    assert_eq!(gpu.without_assembler("check").result, json!([[], []]));
    assert!(gpu.attempts() == 0);

    let hindered = gpu.job("warm").env("MOCK_PTX_FAULTS", "no-memory").checked();
    assert!(hindered.warnings.contains("only as PTX"), "{hindered:?}");

    // The counts are taken before the context is dropped.
    let warmed = gpu.job("1 warm").env("MOCK_PTX_FAULTS", "slow").checked();
    assert_eq!(warmed.count("written"), warmed.count("loaded") + 1);
    assert_eq!(gpu.job("check").run().result, json!([[], []]));
}

/// Other devices have none, and must get by with what they have.
#[test]
fn the_real_assembler_serves_a_real_nvidia_gpu() {
    let sandbox = Sandbox::new(perform);
    let run = || sandbox.job("multiply 1").faults("real-assembler").checked();
    let (first, second) = (run(), run());
    assert_eq!(given(&second), [0, u64::from(is_nvidia()) * first.count("built"), 0]);
}
