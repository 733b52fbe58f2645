//! `kilnblas check`, on kernels that are right and on kernels that the shim spoils.

use std::fs;
use std::process::{Command, Stdio};

use kilnblas::{Context, ElementType, Matrix};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{fails, kilnblas, shim, succeeds, text};

/// Every device has the family `gemv`, and the routine of that name can do without it.
const CHECK_GEMV: &str = "check --quick --type f32 --only gemv";
const GEMV_FAMILY: &str = r#"{ family = "gemv" }"#;

/// The command on a cache of its own, with the shim's `faults` in the kernels of `gemv`.
fn command(cache: &TempDir, words: &str, faults: &str) -> Command {
    let mut command = kilnblas(words);
    command.env("KILNBLAS_CACHE_DIR", cache.path()).env("OPENCL_DYLIB_PATH", shim::library());
    command.env("SHIM_FAULTS", faults).env("SHIM_FAULTY_KERNELS", "gemv_");
    command
}

fn chooses_gemv(cache: &TempDir, arguments: &str, faults: &str) -> bool {
    succeeds(&mut command(cache, &format!("explain 64x64 {arguments}"), faults))
        .contains(GEMV_FAMILY)
}

/// The output of a check that must fail.
fn failure(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", text(&output.stderr));
    text(&output.stdout)
}

/// Requires that the family failed for `reason` and is banned, and that the routine then passed.
fn only_the_family_fails(cache: &TempDir, faults: &str, reason: &str) -> Value {
    let report = failure(&mut command(cache, &format!("{CHECK_GEMV} --json"), faults));
    let report: Value = serde_json::from_str(&report).unwrap();
    let [family, routine] = &report["checks"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(json!([family["kernel"], family["status"]]), json!([GEMV_FAMILY, "failed"]));
    assert!(family["input"].as_str().unwrap().starts_with("shape 264x1x200, transpose nn"));
    assert!(family["reason"].as_str().unwrap().contains(reason), "{family}");
    assert_eq!(json!([routine["status"], report["correct"]]), json!(["passed", false]));
    assert!(!chooses_gemv(cache, "", ""));
    family.clone()
}

#[test]
fn right_routines_pass_and_the_report_names_the_device() {
    let words = "check --quick --json --type f32 --only plain,trsm,rotmg,hadamard,sum";
    let report: Value = serde_json::from_str(&succeeds(&mut kilnblas(words))).unwrap();
    let device = Context::builder().chosen_device().unwrap();
    assert_eq!(report["device"]["name"], device.name);
    assert_eq!(report["device"]["driver_version"], device.driver_version);
    let checks = report["checks"].as_array().unwrap();
    assert!(checks.len() == 5 && checks.iter().all(|it| it["status"] == "passed"), "{report}");
    assert_eq!(report["correct"], true);
}

#[test]
fn a_wrong_family_is_banned_until_its_file_is_deleted() {
    let cache = TempDir::new().unwrap();
    assert!(chooses_gemv(&cache, "", ""));
    let family = only_the_family_fails(&cache, "wrong-kernel", ", not ");
    assert!(chooses_gemv(&cache, "--type c32", "") && chooses_gemv(&cache, "", "other-driver"));

    for words in ["cache prune", "cache clear"] {
        succeeds(command(&cache, words, "").env("KILNBLAS_DISK_CACHE_LIMIT", "0"));
        assert!(!chooses_gemv(&cache, "", ""), "{words}");
    }
    let file = family["ban_file"].as_str().unwrap();
    let report = succeeds(&mut command(&cache, CHECK_GEMV, ""));
    for phrase in ["delete its file", "passed this time", file, "2 passed, 0 failed"] {
        assert!(report.contains(phrase), "no {phrase:?} in {report}");
    }
    fs::remove_file(file).unwrap();
    assert!(chooses_gemv(&cache, "", ""));
}

#[test]
fn a_product_that_fails_bans_the_family_that_was_chosen_for_it() {
    let (cache, words) = (TempDir::new().unwrap(), "check --quick --type f32 --only gemv_batched");
    let report = failure(&mut command(&cache, words, "crashing-kernel"));
    assert!(report.contains("FAILED: gemv_batched in f32\n   input     shape 5@13x6"), "{report}");
    assert!(report.contains(GEMV_FAMILY) && !chooses_gemv(&cache, "", ""), "{report}");
}

#[test]
fn a_family_that_crashes_the_driver_is_banned_and_the_check_goes_on() {
    only_the_family_fails(&TempDir::new().unwrap(), "crashing-kernel", "crashed");
}

/// The build hangs, so that however slow the machine, nothing else can use up the short timeout.
#[test]
fn a_family_that_hangs_is_banned() {
    let cache = TempDir::new().unwrap();
    let words = "check --type f32 --only plain --timeout 1s";
    let report =
        failure(command(&cache, words, "hanging-build").env("SHIM_FAULTY_KERNELS", "plain"));
    for phrase in ["FAILED: { family = \"plain\" } in f32", "264x280x200", "hung", "Banned"] {
        assert!(report.contains(phrase), "no {phrase:?} in {report}");
    }
}

#[test]
fn a_failed_build_or_allocation_fails_the_check_and_bans_nothing() {
    let cache = TempDir::new().unwrap();
    let report = failure(&mut command(&cache, CHECK_GEMV, "failed-build"));
    assert!(report.contains("0 passed, 2 failed"), "{report}");
    failure(&mut command(&cache, CHECK_GEMV, "failed-allocation"));
    assert!(!cache.path().join("banned").exists());

    let mut unread = command(&cache, CHECK_GEMV, "failed-build");
    let mut child = unread.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_product_that_only_banned_families_take_is_an_error() {
    let cache = TempDir::new().unwrap();
    let open = || Context::builder().cache_dir(cache.path()).build().unwrap();
    for family in open().kernel_families().into_iter().filter(|it| it.element == ElementType::F32) {
        let file = family.ban_file.unwrap();
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    let context = open();
    let a = Matrix::from_slice(&context, [2, 2], &[1.0_f32; 4]).unwrap();
    let mut c = Matrix::from_slice(&context, [2, 2], &[7.0; 4]).unwrap();
    let error = context.gemm(1.0, &a, &a, 0.0, &mut c).unwrap_err();
    assert!(error.to_string().contains("kilnblas check"), "{error}");
    assert_eq!(c.to_vec().unwrap(), [7.0; 4]);
}

#[test]
fn what_cannot_be_checked_is_an_error() {
    let cache = TempDir::new().unwrap();
    fails(&mut command(&cache, "check --only trsn", ""), &["\"trsn\"", "trsm", "plain"]);
    fails(&mut command(&cache, "check --type f32,c64", "no-f64"), &["no f64"]);
    fails(&mut command(&cache, "check", "no-device"), &["no OpenCL device"]);
}
