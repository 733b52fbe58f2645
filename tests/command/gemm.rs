//! `kilnblas gemm`, on files that NumPy wrote and on damaged ones.

use std::fs;
use std::process::Command;

use kilnblas::{Context, ElementType};
use tempfile::TempDir;

use crate::{fails, kilnblas, succeeds};

macro_rules! numpy_files {
    ($($name:literal)*) => {
        [$(($name, include_bytes!(concat!("numpy/", $name, ".npy")).as_slice())),*]
    };
}

/// A directory that holds NumPy's files, and an earlier result in `c`.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        let files = Self(tempfile::Builder::new().prefix("größe ").tempdir().unwrap());
        for (name, bytes) in numpy_files!(
            "a_f2" "b_f2" "ab_f2" "a_f4" "b_f4" "ab_f4" "a_f8" "b_f8" "ab_f8"
            "a_c8" "b_c8" "ab_c8" "a_c16" "b_c16" "ab_c16"
            "x" "ax" "xb" "xx" "batch" "batch_b" "batch_x"
        ) {
            files.write(name, bytes);
        }
        files.write("c", b"earlier");
        files
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn gemm(&self, words: &str) -> Command {
        let mut command = kilnblas(&format!("gemm {words}"));
        command.current_dir(self.0.path());
        command
    }

    /// The products are of small integers, so the whole file must be the one that NumPy wrote.
    #[track_caller]
    fn gives(&self, inputs: &str, expected: &str) {
        succeeds(&mut self.gemm(&format!("{inputs} -o c")));
        assert_eq!(self.read("c"), self.read(expected), "{inputs}");
    }

    #[track_caller]
    fn refuses(&self, inputs: &str, phrases: &[&str]) {
        let count = || fs::read_dir(self.0.path()).unwrap().count();
        let before = (count(), self.read("c"));
        fails(&mut self.gemm(&format!("{inputs} -o c")), phrases);
        assert_eq!((count(), self.read("c")), before);
    }
}

fn npy(header: &str) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat()
}

pub fn without_data(code: &str, shape: &str) -> Vec<u8> {
    npy(&format!("{{'descr': {code}, 'fortran_order': False, 'shape': {shape}}}"))
}

#[test]
fn every_type_order_and_version_gives_numpys_file() {
    let files = Files::new();
    let has_f64 = Context::builder().chosen_device().unwrap().supports(ElementType::F64);
    for code in ["f2", "f4", "f8", "c8", "c16"] {
        let inputs = format!("a_{code} b_{code}");
        if has_f64 || !["f8", "c16"].contains(&code) {
            files.gives(&inputs, &format!("ab_{code}"));
        } else {
            files.refuses(&inputs, &["f64"]);
        }
    }
}

#[test]
fn vectors_and_batches_follow_matmul() {
    let files = Files::new();
    for (inputs, expected) in [
        ("a_f4 x", "ax"),
        ("x b_f4", "xb"),
        ("x x", "xx"),
        ("batch b_f4", "batch_b"),
        ("batch x", "batch_x"),
    ] {
        files.gives(inputs, expected);
    }
}

#[test]
fn empty_arrays_multiply() {
    let files = Files::new();
    for (name, shape) in [("wide", "(0, 3)"), ("tall", "(2, 0)")] {
        files.write(name, &without_data("'<f4'", shape));
    }
    for (inputs, shape, bytes) in [("tall wide", "(2, 3)", 24), ("wide b_f4", "(0, 4)", 0)] {
        succeeds(&mut files.gemm(&format!("{inputs} -o c")));
        let result = files.read("c");
        assert!(crate::text(&result).contains(shape));
        assert_eq!(result[128..], vec![0; bytes]);
    }
}

#[test]
fn operands_that_do_not_fit_are_refused() {
    let files = Files::new();
    files.refuses("a_f4 a_f4", &["a_f4", "(2, 3)", "3 columns"]);
    files.refuses("a_f4 b_f8", &["float32", "float64", "astype"]);
    files.refuses("a_f4 absent", &["absent"]);
    files.write("three", &without_data("'<f4'", "(3, 3, 0)"));
    files.refuses("batch three", &["(4, 2, 3)", "(3, 3, 0)", "count"]);
    files.write("tall", &without_data("'<f4'", "(1000000000, 0)"));
    files.write("wide", &without_data("'<f4'", "(0, 1000000000)"));
    files.refuses("tall wide", &["too large"]);
}

#[test]
fn damaged_and_unsupported_files_are_refused() {
    let files = Files::new();
    let good = files.read("a_f4");
    for (bytes, phrase) in [
        (Vec::new(), "empty"),
        (b"1,2,3\n4,5,6\n".to_vec(), "not a .npy file"),
        (b"PK\x03\x04....".to_vec(), ".npz"),
        (b"\x93NUMPY\x09\x00....".to_vec(), "version 9.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "limit"),
        (good[..40].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        (npy(&"{".repeat(60_000)), "damaged"),
        (npy("{'descr': '<f4', 'shape': (2, 3)}"), "fortran_order"),
        (without_data("'<f4'", &"(".repeat(60_000)), "damaged"),
        (without_data("'<f4'", "(-2, 3)"), "damaged"),
        (without_data("'<f4'", "(1000000000000, 3)"), "truncated"),
        (without_data("'<f4'", "(9223372036854775807, 3)"), "too large"),
        (without_data("'<f4'", "()"), "0 axes"),
        (without_data("'<f4'", "(0, 1, 2, 3)"), "4 axes"),
        (without_data("'<i8'", "(2, 3)"), "astype"),
        (without_data("'|O'", "(2, 3)"), "unsupported type"),
        (without_data("'\x1b[2J'", "(2, 3)"), "\\u{1b}"),
        (without_data("[('x', '<f4')]", "(2, 3)"), "structured"),
    ] {
        files.write("suspect", &bytes);
        files.refuses("suspect b_f4", &["suspect", phrase]);
    }
}

#[test]
fn the_output_may_be_an_input_but_needs_its_directory() {
    let files = Files::new();
    fails(&mut files.gemm("a_f4 b_f4 -o absent/c"), &["absent"]);
    fails(&mut files.gemm("a_f4 b_f4 -o ."), &["directory"]);
    succeeds(&mut files.gemm("a_f4 b_f4 -o a_f4"));
    assert_eq!(files.read("a_f4"), files.read("ab_f4"));
}

#[test]
fn the_output_may_be_thrown_away() {
    let null = if cfg!(windows) { "NUL" } else { "/dev/null" };
    succeeds(&mut Files::new().gemm(&format!("a_f4 b_f4 -o {null}")));
}

#[cfg(unix)]
#[test]
fn the_output_keeps_links_and_has_ordinary_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let files = Files::new();
    let path = |name| files.0.path().join(name);
    let mode = |name| fs::metadata(path(name)).unwrap().permissions().mode() & 0o777;
    succeeds(&mut files.gemm("a_f4 b_f4 -o new"));
    assert_eq!(mode("new"), mode("a_f4"));

    fs::set_permissions(path("c"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("c", path("link")).unwrap();
    succeeds(&mut files.gemm("a_f4 b_f4 -o link"));
    assert!(path("link").is_symlink());
    assert_eq!((mode("c"), files.read("c")), (0o640, files.read("ab_f4")));
}

#[cfg(unix)]
#[test]
fn pipes_serve_as_files() {
    use std::io::Write;

    let files = Files::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(&files.read("a_f4")).unwrap();
    drop(writer);
    let output = files.gemm("/dev/stdin b_f4 -o /dev/stdout").stdin(reader).output().unwrap();
    assert_eq!(output.stdout, files.read("ab_f4"));
}
