//! Child processes for tests, each with a shim between it and the OpenCL driver.
//!
//! Include it with `#[path = "../support/mod.rs"] mod support;`. A child is the test binary
//! running the same test again, where [`Sandbox::new`] does the child's job and exits.

// Each test binary uses a different part.
#![allow(dead_code)]

pub mod shim;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::sync::Mutex;
use std::{env, fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

const JOB: &str = "SANDBOX_JOB";
const REPORT_MARK: &str = "sandbox report: ";

/// A temporary directory that holds the cache of one test's children.
pub struct Sandbox {
    directory: TempDir,
    test: String,
}

impl Sandbox {
    /// Call it first in a test. In a child it does not return: it gives `work` the job's name,
    /// and reports the result to the parent.
    pub fn new(work: impl FnOnce(&str) -> Value) -> Self {
        if let Ok(job) = env::var(JOB) {
            log::set_logger(&WARNINGS).unwrap();
            log::set_max_level(log::LevelFilter::Warn);
            let result = work(&job);
            let warnings = WARNINGS.0.lock().unwrap().clone();
            let counts = env::var_os("OPENCL_DYLIB_PATH").map(|_| shim::counts());
            println!("\n{REPORT_MARK}{}", json!([result, counts, warnings]));
            process::exit(0);
        }
        let test = thread::current().name().expect("a test's thread has its name").to_owned();
        let sandbox = Self { directory: TempDir::new().unwrap(), test };
        fs::create_dir(sandbox.path("ledger")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// The children's `KILNBLAS_CACHE_DIR`. It does not exist at first.
    pub fn cache(&self) -> PathBuf {
        self.path("cache")
    }

    /// A command that has this cache, and of the caller's settings only the device.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        shim::await_loader();
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"KILNBLAS_") && name != "KILNBLAS_DEVICE" {
                command.env_remove(name);
            }
        }
        command.env("KILNBLAS_CACHE_DIR", self.cache());
        command
    }

    pub fn job(&self, name: &str) -> Job<'_> {
        let mut command = self.command(env::current_exe().unwrap());
        command.args(["--exact", &self.test, "--include-ignored", "--nocapture"]).env(JOB, name);
        command.env("OPENCL_DYLIB_PATH", shim::library()).env("SHIM_LEDGER", self.path("ledger"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Job { sandbox: self, command }
    }
}

/// A child process that has not started.
#[must_use]
pub struct Job<'a> {
    sandbox: &'a Sandbox,
    command: Command,
}

impl Job<'_> {
    /// Leaves out vendors' kernels, whose first use allocates, launches and reads for a check.
    pub fn without_checks(self) -> Self {
        self.env("KILNBLAS_VENDOR_KERNELS", "off")
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Any of `no-platform`, `no-device`, `no-f64`, `other-driver`, `other-platform`,
    /// `failed-allocation`, `failed-build`, `failed-kernel`, `failed-launch`, `late-launch` (which
    /// spares launches before the first read), `cut-list`, `no-binary`, `rejected-binary` and `small-gpu`,
    /// which makes the device pose as a GPU of no vendor, with 256 work-items and 32 KiB.
    /// `wrong-kernel`, `crashing-kernel` and `hanging-build` strike the kernels whose names contain
    /// `SHIM_FAULTY_KERNELS`.
    ///
    /// No machine code is made except with `real-assembler`, or with `nvidia`, which makes the device pose
    /// as that vendor's and may come with `refused-machine-code` or `wrong-driver-check`.
    /// `no-pocl` hides PoCL's name, and `paired-builds` holds a build back until another has begun.
    pub fn faults(self, names: &str) -> Self {
        self.env("SHIM_FAULTS", names)
    }

    /// Keeps the driver's own cache in the sandbox, so that it starts empty and harms no other.
    pub fn own_driver_cache(self) -> Self {
        let directory = self.sandbox.path("driver");
        self.env("POCL_CACHE_DIR", &directory).env("CUDA_CACHE_PATH", &directory)
    }

    pub fn spawn(mut self) -> Child {
        self.command.spawn().unwrap()
    }

    /// Runs the child, which must succeed.
    #[track_caller]
    pub fn run(self) -> Report {
        Report::of(self.spawn())
    }
}

/// What a child did.
#[derive(Debug)]
pub struct Report {
    /// What its job returned.
    pub result: Value,
    /// The shim's counters when the job had ended.
    pub driver: Value,
    /// The warnings that it logged, one on each line.
    pub warnings: String,
}

impl Report {
    /// Waits for a child, which must succeed.
    #[track_caller]
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        assert!(output.status.success(), "the child ended with {}\n{out}\n{errors}", output.status);
        let line = out.lines().find_map(|line| line.strip_prefix(REPORT_MARK));
        let (result, driver, warnings) = serde_json::from_str(line.expect(&out)).unwrap();
        Self { result, driver, warnings }
    }
}

struct Warnings(Mutex<String>);

static WARNINGS: Warnings = Warnings(Mutex::new(String::new()));

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push_str(&format!("{}\n", record.args()));
    }

    fn flush(&self) {}
}
