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

#[test]
fn a_check_compiles_nothing_and_passes_only_when_the_cache_is_warm() {
    let sandbox = Sandbox::new(perform);
    let source = sandbox.path("put1.cl");
    fs::write(&source, "\u{feff}kernel void put(global float* x) { *x = 1; }").unwrap();
    let warm = |more: &str, faults| {
        let arguments = format!("warm saxpy --json --source {} {more}", source.display());
        cache(&sandbox, arguments.trim_end(), &[("SHIM_FAULTS", faults)])
    };
    let (is_warm, listed, _) = warm("--check", "");
    let missing = objects(&listed).remove(0)["missing"].as_array().unwrap().clone();
    assert!(!is_warm && missing.contains(&"put1".into()) && missing.contains(&"map_f32".into()));
    assert!(!sandbox.cache().exists());

    assert_eq!(objects(&warm("--jobs 2", "").1)[0]["source_builds"], missing.len());
    assert!(warm("--check", "").0 && !warm("--check", "other-driver").0);
    assert!(!warm("--check --options -DOTHER", "").0 && !warm("--check --name other", "").0);
    assert_eq!(sandbox.job("1").run().driver["programs_from_source"], 0);
    fs::write(sandbox.entry("map_f32"), "damaged").unwrap();
    assert_eq!(objects(&warm("--check", "").1)[0]["missing"], json!(["map_f32"]));
    assert!(warm("", "").0);
    let stats = cache(&sandbox, "stats", &[]).1;
    assert!(stats.contains("damaged entry: 1, the last map_f32") && stats.contains("new kernel"));
}

#[test]
fn verifying_warns_of_a_cache_that_would_serve_nothing() {
    let sandbox = Sandbox::new(perform);
    let verify = |faults, phrase: &str| {
        let [lenient, strict] =
            ["verify", "verify --strict"].map(|it| cache(&sandbox, it, &[("SHIM_FAULTS", faults)]));
        assert!(
            lenient.0 && lenient.2.contains(phrase) && strict.2.contains(phrase),
            "{lenient:?}"
        );
        strict.0
    };
    assert!(!verify("", "there is no directory"));
    sandbox.job("1").checked();
    assert!(verify("", "") && !verify("other-driver", "has no entry for"));
    assert!(!verify("no-platform", "no device"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(sandbox.entry("put1"), fs::Permissions::from_mode(0o666)).unwrap();
        let (passed, _, advice) = cache(&sandbox, "verify", &[]);
        assert!(!passed && advice.contains("permission") && !advice.contains("prune"), "{advice}");
    }
}
