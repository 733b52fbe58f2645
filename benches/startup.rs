//! The time from an open context to the first 256 x 256 result in a new process, with our cache and
//! the driver's own each empty or warm.
//!
//! It prints a table of interleaved runs. Under `cargo bench`, criterion then measures each case.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use half::f16;
use kilnblas::{Context, Element, Matrix, Result, Side, Triangle};
use tempfile::TempDir;

const SIZE: usize = 256;
const ROUNDS: usize = 5;
const CHILD: &str = "--first-result";
const ROUTINES: [&str; 3] = ["sgemm", "hgemm", "strsm"];

/// Each case's name, and whether our cache and the driver's are warm.
const CASES: [(&str, bool, bool); 4] = [
    ("cold", false, false),
    ("driver's cache only", false, true),
    ("our cache only", true, false),
    ("both caches", true, true),
];

/// A unit lower triangle, a square and their product. Every sum is exact, even in f16.
fn exact_product() -> [Vec<f32>; 3] {
    let small = |_| f32::from(fastrand::i8(-2..=2));
    let [mut a, b]: [Vec<f32>; 2] = [(); 2].map(|()| (0..SIZE * SIZE).map(small).collect());
    for (at, value) in a.iter_mut().enumerate() {
        let (row, column) = (at / SIZE, at % SIZE);
        // With only this corner filled, the inverse is as small as the triangle.
        if row < SIZE / 2 || column >= SIZE / 2 {
            *value = f32::from(row == column);
        }
    }
    let sum =
        |at: usize| (0..SIZE).map(|k| a[at / SIZE * SIZE + k] * b[k * SIZE + at % SIZE]).sum();
    let product = (0..SIZE * SIZE).map(sum).collect();
    [a, b, product]
}

fn multiply<T: Element<Scalar = f32>>(ctx: &Context, a: &[T], b: &[T]) -> Result<Vec<T>> {
    let [a, b] = [a, b].map(|data| Matrix::from_slice(ctx, [SIZE; 2], data));
    let mut c = Matrix::zeros(ctx, [SIZE; 2])?;
    ctx.gemm(1.0, &a?, &b?, 0.0, &mut c)?;
    c.to_vec()
}

fn solve(ctx: &Context, a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
    let (a, mut b) =
        (Matrix::from_slice(ctx, [SIZE; 2], a)?, Matrix::from_slice(ctx, [SIZE; 2], b)?);
    ctx.trsm(Side::Left, 1.0, a.view().triangular(Triangle::Lower)?, &mut b)?;
    b.to_vec()
}

/// Prints the seconds taken, and the number of programs compiled.
fn first_result(routine: &str) -> Result<()> {
    let singles @ [a, b, product] = &exact_product();
    let halves = singles.each_ref().map(|it| Vec::from_iter(it.iter().map(|&x| f16::from_f32(x))));
    let ctx = Context::new()?;

    let start = Instant::now();
    let is_right = match routine {
        "sgemm" => multiply(&ctx, a, b)? == *product,
        "hgemm" => multiply(&ctx, &halves[0], &halves[1])? == halves[2],
        _ => solve(&ctx, a, product)? == *b,
    };
    let seconds = start.elapsed().as_secs_f64();
    assert!(is_right);
    println!("{seconds} {}", ctx.cache().stats().source_builds);
    Ok(())
}

/// A routine, with the directories that its warm cases use.
struct Caches {
    routine: &'static str,
    ours: TempDir,
    drivers: TempDir,
}

impl Caches {
    fn warmed(routine: &'static str) -> Self {
        let [ours, drivers] = [(); 2].map(|()| TempDir::new().unwrap());
        let caches = Self { routine, ours, drivers };
        caches.run(true, true);
        caches
    }

    fn run(&self, ours: bool, drivers: bool) -> (Duration, u64) {
        let empty = TempDir::new().unwrap();
        let choose =
            |warm, cache: &TempDir, name| if warm { cache } else { &empty }.path().join(name);
        let output = Command::new(env::current_exe().unwrap())
            .args([CHILD, self.routine])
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
    println!("{:20} {:>9} {:>9} {:>9} {:>9}", caches.routine, "ms", "least", "most", "speed-up");
    for (case, (name, ..)) in CASES.iter().enumerate() {
        let (times @ [least, .., most], cold) = (sorted(case), sorted(0)[ROUNDS / 2]);
        let median = times[ROUNDS / 2];
        println!("{name:20} {median:9.1} {least:9.1} {most:9.1} {:8.1}x", cold / median);
    }
}

fn main() {
    if let Some(routine) = env::args().skip_while(|argument| argument != CHILD).nth(1) {
        return first_result(&routine).unwrap();
    }
    println!("{}, median of {ROUNDS} processes", Context::builder().chosen_device().unwrap().name);
    let all = ROUTINES.map(Caches::warmed);
    all.iter().for_each(print_table);
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let [caches, ..] = all;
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
