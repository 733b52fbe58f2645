//! `kilnblas tune` and `kilnblas explain`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use kilnblas::{Context, ElementType, Workload};

use crate::{fails, kilnblas, succeeds};

fn with_file(words: &str, file: &Path) -> Command {
    let mut command = kilnblas(words);
    command.env("KILNBLAS_TUNING_FILE", file);
    command
}

#[test]
fn explain_shows_the_librarys_plan() {
    let context = Context::new().unwrap();
    for (words, workload) in [
        (
            "3@40x50x60 --type f16 --transpose nt",
            Workload::gemm(ElementType::F16, 40, 50, 60).batch(3).transposed(false, true),
        ),
        ("300x700", Workload::gemm(ElementType::F32, 300, 1, 700)),
    ] {
        let plan = context.explain(&workload).unwrap();
        let brief = succeeds(&mut kilnblas(&format!("explain {words}")));
        let full = succeeds(&mut kilnblas(&format!("explain {words} --source")));
        assert!(brief.contains(&workload.to_string()) && brief.contains(&plan.kernel), "{brief}");
        for launch in plan.launches {
            assert!(brief.contains(&launch.name) && !brief.contains(&launch.source));
            assert!(full.contains(&launch.source));
        }
    }
}

#[test]
fn explain_shows_any_routine() {
    let solve = succeeds(&mut kilnblas("explain 3@1000x50 --op trsm"));
    assert!(solve.contains("trsm f32 3@1000x50") && solve.contains("triangle_f32"), "{solve}");
    assert!(solve.contains("product   f32 3@") && solve.contains("family"), "{solve}");
    let sum = succeeds(&mut kilnblas("explain 100000 --op NRM2 --type c32"));
    assert!(sum.contains("reduce_c32") && !sum.contains("family"), "{sum}");
    fails(&mut kilnblas("explain 8 --op trsn"), &["trsn", "trsm"]);
    fails(&mut kilnblas("explain 8 --op trsm --type f16"), &["no trsm in f16"]);
    fails(&mut kilnblas("explain 2@8 --op symv"), &["no batch"]);
    fails(&mut kilnblas("explain 1000000 --op trsm"), &["too large"]);
}

#[test]
fn impossible_requests_are_refused() {
    let directory = tempfile::tempdir().unwrap();
    for (words, phrase) in [
        ("explain 1000000", "too large"),
        ("tune --shape 1000000", "too large"),
        ("tune --budget soon", "60s"),
        ("tune --transpose nt", "--shape"),
    ] {
        fails(&mut with_file(words, &directory.path().join("tuning.toml")), &[phrase]);
    }
}

#[test]
fn a_later_process_runs_the_kernel_that_tune_reports() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("tuning.toml");
    let table = succeeds(&mut with_file("tune --shape 48 --budget 1s", &file));
    let plan = succeeds(&mut with_file("explain 48", &file));
    let kernel = plan.lines().find_map(|line| line.strip_prefix("kernel")).unwrap().trim();
    assert!(table.contains("48x48x48") && table.contains(kernel), "{table}{plan}");
}

#[test]
fn a_killed_run_leaves_a_readable_file() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("tuning.toml");
    let shapes = ["48"; 1000].join(",");
    let mut tune = with_file(&format!("tune --shape {shapes} --budget 60s"), &file);
    let mut child = tune.stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    let got_far = progress.any(|line| line.unwrap().starts_with("[3/1000]"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(got_far && file.is_file());
    assert!(succeeds(&mut with_file("explain 48", &file)).contains("48x48x48"));
}
