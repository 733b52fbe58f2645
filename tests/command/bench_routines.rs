//! `kilnblas bench` on routines other than GEMM and GEMV. A wrong answer fails the command.

use crate::{fails, json_lines, kilnblas};

const BRIEF: &str = "bench --time 1ms --rounds 1 --shape 23x7x4";

#[test]
fn every_routine_of_each_level_is_checked() {
    let levels = "--op level1,level2,level3 --transpose nn,tt";
    let lines = json_lines(&format!("{BRIEF} {levels} --type f32 --library kilnblas --json"));
    for (op, cases) in [("axpy", 1), ("tbsv", 2), ("spr2", 2), ("gemmt", 2), ("trsm", 2)] {
        assert_eq!(lines.iter().filter(|line| line["op"] == op).count(), cases, "{op}");
    }
    for line in lines {
        let level3 = line["unit"] == "GFLOP/s" && line["op"] != "gemm";
        assert_eq!(line["share_of_gemm"].is_f64(), level3, "{line}");
        assert_eq!(line["correct"], true, "{line}");
    }
}

/// Between them these pass scalars by value, by address and both at once, and return each kind of
/// result.
#[test]
fn openblas_gets_its_arguments() {
    let routines = "--op dotc,nrm2,iamax,her,her2k --type c32 --library openblas --json";
    let lines = json_lines(&format!("{BRIEF} {routines}"));
    assert!(lines.len() >= 6 && lines.iter().all(|line| line["correct"] == true), "{lines:?}");
}

#[test]
fn batches_are_checked_and_count_every_member() {
    let routines = "--op level3,trsv --type f32 --transpose nn,tt --library openblas --json";
    let lines = json_lines(&format!("{BRIEF},19@23x7x4 {routines}"));
    let work = |op: &str, batch: u32| -> Vec<f64> {
        let own = lines.iter().filter(|line| line["op"] == op && line["batch"] == batch);
        own.map(|line| line["rate"].as_f64().unwrap() * line["seconds"].as_f64().unwrap()).collect()
    };
    for op in ["symm", "syrk", "syr2k", "gemmt", "trmm", "trsm", "trsv"] {
        let (single, batch) = (work(op, 1), work(op, 19));
        assert!(batch.len() >= 2 && batch.len() == single.len(), "{op}");
        assert!((batch[0] / single[0] - 19.0).abs() < 1e-9, "{op}");
    }
    assert!(lines.iter().all(|line| line["correct"] == true), "{lines:?}");
}

#[test]
fn what_does_not_exist_is_refused() {
    fails(&mut kilnblas(&format!("{BRIEF} --op hemm --type f32")), &["hemm", "--type"]);
    fails(&mut kilnblas("bench --op tpsv --shape 3@8"), &["tpsv takes no batch"]);
}
