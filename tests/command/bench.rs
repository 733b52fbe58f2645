//! `kilnblas bench`.

use serde_json::json;

use crate::{fails, json_lines, kilnblas, succeeds};

const BRIEF: &str = "bench --time 1ms --rounds 2 --library kilnblas";

#[test]
fn each_case_is_one_checked_json_line() {
    for place in ["", "--host"] {
        let cases = "--op gemm,gemv --type f32 --shape 3@5x7x9 --transpose nn,nt --data scaled";
        let lines = json_lines(&format!("{BRIEF} {cases} {place} --json"));
        let keys = ["op", "batch", "m", "n", "k", "transpose"];
        let found: Vec<_> = lines.iter().map(|line| json!(keys.map(|key| &line[key]))).collect();
        let expected = json!([
            ["gemm", 3, 5, 7, 9, "nn"],
            ["gemm", 3, 5, 7, 9, "nt"],
            ["gemv", 3, 5, 7, 1, "nn"]
        ]);
        assert_eq!(json!(found), expected);
        for line in lines {
            assert_eq!([&line["library"], &line["type"]], ["kilnblas", "f32"]);
            assert!(line["device"].is_string() && line["seconds"].as_f64().unwrap() > 0.0);
            assert!(line["error"].as_f64().unwrap() < 1e-6);
        }
    }
}

#[test]
fn a_peer_runs_or_is_said_to_be_missing() {
    let cases = "--library openblas --type f32 --shape 5x7x9,5x7,3@5x7x9 --transpose nn,tt";
    let output = kilnblas(&format!("{BRIEF} {cases}")).output().unwrap();
    let (table, notes) = (crate::text(&output.stdout), crate::text(&output.stderr));
    assert!(output.status.success(), "{notes}");
    let summarised = table.contains("gemm f32 beside openblas: geometric mean")
        && table.contains("gemm f32 beside openblas in a loop: geometric mean")
        && notes.contains("openblas has no batched gemm in f32, so it runs a loop");
    assert_ne!(summarised, notes.contains("openblas is left out"), "{table}{notes}");
}

#[test]
fn the_table_names_the_device() {
    let device = kilnblas::Context::builder().chosen_device().unwrap();
    let table = succeeds(&mut kilnblas(&format!("{BRIEF} --type f32 --shape 5x7x9")));
    assert!(table.starts_with(&device.name) && table.contains("5x7x9 nn"), "{table}");
}

#[test]
fn bad_options_are_refused() {
    for (options, phrase) in [
        ("--shape 0x1x1", "not a size"),
        ("--shape 4x4 --op gemm", "MxNxK"),
        ("--shape 2000000000", "smaller shape"),
        ("--shape 2000000000 --host --type f32", "host memory"),
        ("--type i8", "bf16"),
        ("--transpose nc", "nn, nt"),
        ("--precision fast", "tf32"),
        ("--library mkl", "openblas"),
    ] {
        fails(&mut kilnblas(&format!("{BRIEF} {options}")), &[phrase]);
    }
}

#[test]
fn mixed_and_integer_products_are_checked_and_explained() {
    let cases = "--op gemv-mixed,gemm-i8 --shape 2@5x7x9 --transpose nt --json";
    let lines = json_lines(&format!("{BRIEF} {cases}"));
    let found = lines.iter().map(|line| json!([line["op"], line["type"], line["correct"]]));
    assert_eq!(
        json!(found.collect::<Vec<_>>()),
        json!([["gemv-mixed", "f16", true], ["gemm-i8", "i8", true]])
    );
    let plan = succeeds(&mut kilnblas("explain 64 --op gemm-i8"));
    assert!(plan.contains("i8 64x64x64") && plan.contains("gemm_i8_"), "{plan}");
    fails(&mut kilnblas("explain 8x8x131072 --op gemm-i8"), &["131071"]);
}
