//! `kilnblas cache`.

use std::fs;

use serde_json::{Value, json};

use crate::jobs::perform;
use crate::support::{Sandbox, shim};

/// Whether it succeeded, and its two outputs. The shim hides every device.
fn cache(sandbox: &Sandbox, arguments: &str, settings: &[(&str, &str)]) -> (bool, String, String) {
    let mut command = sandbox.command(crate::program::kilnblas());
    command.env("OPENCL_DYLIB_PATH", shim::library()).env("SHIM_FAULTS", "no-platform");
    command.envs(settings.iter().copied()).arg("cache").args(arguments.split(' '));
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.success(), out, errors)
}

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_reports_and_the_trimming_need_no_device() {
    let sandbox = Sandbox::new(perform);
    let report = |action: &str| objects(&cache(&sandbox, &format!("{action} --json"), &[]).1);
    for action in ["stats", "list", "verify", "prune", "clear"] {
        assert!(cache(&sandbox, action, &[]).0 && !sandbox.cache().exists(), "{action}");
    }
    sandbox.job("1 2 3").checked();
    let listed = report("list");
    assert_eq!(
        Value::from_iter(listed.iter().map(|it| it["name"].clone())),
        json!(["put3", "put2", "put1"])
    );
    let size = |name| fs::metadata(sandbox.entry(name)).unwrap().len();
    assert_eq!(report("stats")[0]["usage"], size("put1") + size("put2") + size("put3"));
    assert!(cache(&sandbox, "list", &[]).1.contains("put2"));

    fs::write(sandbox.entry("put2"), "damaged").unwrap();
    let (passed, _, message) = cache(&sandbox, "verify", &[]);
    assert!(!passed && message.contains("prune"), "{message}");
    assert_eq!(report("verify")[0]["faults"][0]["path"], listed[1]["path"]);
    let (cleared, _, message) = cache(&sandbox, "clear", &[("KILNBLAS_DISK_CACHE", "read-only")]);
    assert!(!cleared && message.contains("read-only"), "{message}");
    assert_eq!(report("prune"), [json!({"entries": 1, "size": 7})]);
    assert!(cache(&sandbox, "verify", &[]).0);

    let limit = size("put3").to_string();
    assert!(cache(&sandbox, "prune", &[("KILNBLAS_DISK_CACHE_LIMIT", &limit)]).0);
    assert_eq!(sandbox.names(), ["put3"]);
    assert_eq!(report("clear")[0]["entries"], 1);
    assert_eq!(report("stats")[0]["entries"], 0);
}

#[test]
fn warming_reports_its_work_and_fails_unless_the_programs_are_stored() {
    let sandbox = Sandbox::new(perform);
    let warm = |arguments: &str, faults, limit| {
        let settings = [("SHIM_FAULTS", faults), ("KILNBLAS_DISK_CACHE_LIMIT", limit)];
        cache(&sandbox, &format!("warm {arguments}"), &settings)
    };
    let (_, first, progress) = warm("saxpy --json", "", "");
    assert!(progress.contains("compiling level1 f32"), "{progress}");
    let second = objects(&warm("--op AXPY,dot --type f32 --json", "", "").1).remove(0);
    assert_eq!(second["source_builds"], 0);
    assert_eq!(second["disk_hits"], objects(&first)[0]["source_builds"]);

    let too_small = (sandbox.disk().stats().unwrap().usage * 9 / 10).to_string();
    sandbox.disk().clear().unwrap();
    for ((succeeded, _, message), cause) in [
        (warm("gemmm", "", ""), "gemmm"),
        (warm("trsm --type f16", "", ""), "trsm"),
        (warm("saxpy dgemm", "no-f64", ""), "no f64"),
        (warm("saxpy", "no-binary", ""), "could be stored"),
        (warm("saxpy", "", &too_small), "KILNBLAS_DISK_CACHE_LIMIT"),
    ] {
        assert!(!succeeded && message.contains(cause), "{message}");
    }
}
