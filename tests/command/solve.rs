//! `kilnblas solve`, and the solvers in the other subcommands.

use std::fs;

use crate::gemm::without_data;
use crate::{fails, json_lines, kilnblas, succeeds};

fn file(shape: &str, values: &[f32]) -> Vec<u8> {
    [&without_data("'<f4'", shape), bytemuck::cast_slice(values)].concat()
}

#[test]
fn systems_batches_and_fits_are_printed_or_saved() {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in [
        ("a", file("(2, 2)", &[0.0, 2.0, 4.0, 1.0])),
        ("b", file("(2,)", &[4.0, 6.0])),
        ("sides", file("(2, 2)", &[4.0, 2.0, 6.0, 1.0])),
        ("batch", file("(2, 2, 2)", &[2.0, 0.0, 0.0, 2.0, 1.0, 1.0, 1.0, 1.0])),
        ("tall", file("(2, 1)", &[0.0, 2.0])),
        ("three", file("(3,)", &[1.0; 3])),
        ("double", without_data("'<f8'", "(2, 0)")),
    ] {
        fs::write(directory.path().join(name), bytes).unwrap();
    }
    let solve = |words: &str| {
        let mut command = kilnblas(&format!("solve {words}"));
        command.current_dir(directory.path());
        command
    };
    assert_eq!(succeeds(&mut solve("a b")), "1\n2\n");
    assert_eq!(succeeds(&mut solve("a sides")), "1 0\n2 1\n");
    assert_eq!(succeeds(&mut solve("tall b")), "3\n");
    assert_eq!(succeeds(&mut solve("a b -o x")), "");
    let saved = fs::read(directory.path().join("x")).unwrap();
    assert!(saved.ends_with(bytemuck::cast_slice(&[1.0_f32, 2.0])));
    assert!(String::from_utf8_lossy(&saved).contains("'shape': (2,)"));

    fails(&mut solve("batch sides -o x"), &["matrix 1 is singular", "pivot 1"]);
    fails(&mut solve("a three -o x"), &["shape (3,)", "needs 2 elements"]);
    fails(&mut solve("b b -o x"), &["must be a matrix"]);
    fails(&mut solve("a double -o x"), &["types differ"]);
    assert_eq!(fs::read(directory.path().join("x")).unwrap(), saved);
}

#[test]
fn the_benchmark_checks_each_solver() {
    let brief = "bench --time 1ms --rounds 1 --type f32 --library openblas --json";
    let all = "--op lu,cholesky,qr,inverse,solve,eigh,svd --shape 40,7@5 --transpose n,t";
    for (words, count) in [(all, 28), ("--op lu,qr,solve --shape 50x9,9x50", 6)] {
        let lines = json_lines(&format!("{brief} {words}"));
        assert_eq!(lines.iter().filter(|line| line["library"] == "kilnblas").count(), count);
        assert!(lines.iter().all(|line| line["correct"] == true), "{lines:?}");
    }
    fails(&mut kilnblas("bench --op cholesky --shape 9x5"), &["square"]);
}

#[test]
fn explain_shows_a_solvers_launches() {
    let plan = succeeds(&mut kilnblas("explain --op lu 2000"));
    assert!(["lu_", "_rows", "gemm"].iter().all(|name| plan.contains(name)), "{plan}");
    fails(&mut kilnblas("explain --op eigh 64"), &["eigh has no one plan", "gemm_i8"]);
}
