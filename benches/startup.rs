//! The time from an open context to the first 256 x 256 product, in a new process, with our cache
//! and the driver's own each empty or warm.
//!
//! It prints a table of interleaved runs. Under `cargo bench`, criterion then measures each case.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use kilnblas::{Context, Matrix};
use tempfile::TempDir;

const SIZE: usize = 256;
const ROUNDS: usize = 5;
const CHILD: &str = "--first-product";

/// Each case's name, and whether our cache and the driver's are warm.
const CASES: [(&str, bool, bool); 4] = [
    ("cold", false, false),
    ("driver's cache only", false, true),
    ("our cache only", true, false),
    ("both caches", true, true),
];

/// Prints the seconds taken, and the number of programs compiled.
fn first_product() -> kilnblas::Result<()> {
    let values = |_| fastrand::i8(-4..=4).into();
    let [a, b]: [Vec<f32>; 2] = [(); 2].map(|()| (0..SIZE * SIZE).map(values).collect());
    let ctx = Context::new()?;

    let start = Instant::now();
    let [left, right] = [&a, &b].map(|data| Matrix::from_slice(&ctx, [SIZE; 2], data));
    let mut c = Matrix::zeros(&ctx, [SIZE; 2])?;
    ctx.gemm(1.0, &left?, &right?, 0.0, &mut c)?;
    let c: Vec<f32> = c.to_vec()?;
    let seconds = start.elapsed().as_secs_f64();

    for (at, value) in c.into_iter().enumerate() {
        let terms = (0..SIZE).map(|k| a[at / SIZE * SIZE + k] * b[k * SIZE + at % SIZE]);
        assert_eq!(value, terms.sum::<f32>());
    }
    println!("{seconds} {}", ctx.cache().stats().source_builds);
    Ok(())
}

/// The directories that the warm cases use.
struct Caches {
    ours: TempDir,
    drivers: TempDir,
}

impl Caches {
    fn warmed() -> Self {
        let caches = Self { ours: TempDir::new().unwrap(), drivers: TempDir::new().unwrap() };
        caches.run(true, true);
        caches
    }

    fn run(&self, ours: bool, drivers: bool) -> (Duration, u64) {
        let empty = TempDir::new().unwrap();
        let choose =
            |warm, cache: &TempDir, name| if warm { cache } else { &empty }.path().join(name);
        let output = Command::new(env::current_exe().unwrap())
            .arg(CHILD)
            .env("KILNBLAS_DISK_CACHE", "on")
            .env("KILNBLAS_CACHE_DIR", choose(ours, &self.ours, "kilnblas"))
            .env("POCL_CACHE_DIR", choose(drivers, &self.drivers, "pocl"))
            .env("CUDA_CACHE_PATH", choose(drivers, &self.drivers, "cuda"))
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout).unwrap();
        let (seconds, builds) = text.trim().split_once(' ').unwrap();
        (Duration::from_secs_f64(seconds.parse().unwrap()), builds.parse().unwrap())
    }

    fn time(&self, ours: bool, drivers: bool) -> Duration {
        let (time, builds) = self.run(ours, drivers);
        assert_eq!(builds == 0, ours, "{builds} programs were compiled");
        time
    }
}

fn print_table(caches: &Caches) {
    let rounds = [(); ROUNDS].map(|()| CASES.map(|(_, ours, drivers)| caches.time(ours, drivers)));
    let sorted = |case: usize| {
        let mut times = rounds.map(|round| round[case].as_secs_f64() * 1e3);
        times.sort_by(f64::total_cmp);
        times
    };
    println!("{}, median of {ROUNDS} processes", Context::builder().chosen_device().unwrap().name);
    println!("{:20} {:>9} {:>9} {:>9} {:>9}", "", "ms", "least", "most", "speed-up");
    for (case, (name, ..)) in CASES.iter().enumerate() {
        let (times @ [least, .., most], cold) = (sorted(case), sorted(0)[ROUNDS / 2]);
        let median = times[ROUNDS / 2];
        println!("{name:20} {median:9.1} {least:9.1} {most:9.1} {:8.1}x", cold / median);
    }
}

fn main() {
    let given = |flag| env::args().any(|argument| argument == flag);
    if given(CHILD) {
        return first_product().unwrap();
    }
    let caches = Caches::warmed();
    print_table(&caches);
    if !given("--bench") {
        return;
    }
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("startup");
    // Criterion plans by the time reported, which leaves out the start of each process.
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(100));
    for (name, ours, drivers) in CASES {
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|runs| (0..runs).map(|_| caches.time(ours, drivers)).sum());
        });
    }
    group.finish();
    criterion.final_summary();
}
