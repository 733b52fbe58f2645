//! The tuner and its file, as users meet them.

use std::fs;
use std::path::Path;
use std::time::Duration;

use kilnblas::{Context, ElementType, Error, Matrix, TuneOptions, Workload};

fn open(file: &Path) -> kilnblas::Result<Context> {
    Context::builder().tuning_file(file).build()
}

fn open_text(text: impl AsRef<[u8]>) -> kilnblas::Result<Context> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("my tuning é.toml");
    fs::write(&file, text).unwrap();
    open(&file)
}

/// Version 1 of the format, which every later release must read.
fn sample() -> String {
    let device = Context::builder().chosen_device().unwrap().name;
    include_str!("tuning-v1.toml")
        .replace("\"This device\"", &toml::Value::from(device).to_string())
}

fn workload(side: usize) -> Workload {
    Workload::gemm(ElementType::F32, side, side, 256)
}

#[test]
fn a_record_serves_its_class_and_no_other() -> kilnblas::Result<()> {
    let context = open_text(sample())?;
    let plan = context.explain(&workload(68))?;
    assert!(plan.tuned && plan.kernel.contains("tile_m = 16") && plan.splits == 2, "{plan:?}");
    assert!(!context.explain(&workload(128))?.tuned);
    assert!(!context.explain(&workload(64).transposed(true, false))?.tuned);

    let a = Matrix::from_slice(&context, [64, 256], &[2.0_f32; 64 * 256])?;
    let b = Matrix::from_slice(&context, [256, 64], &[3.0; 64 * 256])?;
    let mut c = Matrix::zeros(&context, [64, 64])?;
    context.gemm(1.0, &a, &b, 0.0, &mut c)?;
    assert_eq!(c.to_vec()?, [1536.0; 64 * 64]);
    Ok(())
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let text = sample();
    for saved in [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.trim_end().to_owned(),
        text.replace("f32", "F32"),
    ] {
        assert!(open_text(saved).unwrap().explain(&workload(64)).unwrap().tuned);
    }
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(open_text(utf16).unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (right, wrong, line, words) in [
        ("m = 64", "m = sixty", 7, ""),
        ("splits = 2", "split = 2", 11, "unknown field `split`"),
        ("type = \"f32\"", "type = \"float\"", 6, "unknown type"),
        ("\"tiled\"", "\"tile\"", 10, "unknown variant"),
        ("tile_m = 16", "tile_m = 17", 10, "tile_m is 17"),
        ("item_m = 2", "item_m = 0", 10, "item_m is 0"),
        ("splits = 2", "splits = 0", 4, "splits is 0"),
        ("version = 1", "version = 0", 2, "version"),
    ] {
        let error = open_text(sample().replacen(right, wrong, 1)).unwrap_err();
        assert!(matches!(error, Error::TuningFile { line: named, .. } if named == line), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_later_version_is_ignored_and_never_overwritten() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("tuning.toml");
    fs::write(&file, "version = 2\nnews = true\n").unwrap();
    let error = open(&file).unwrap().tune(&TuneOptions::default(), |_| {}).unwrap_err();
    assert!(error.to_string().contains("upgrade"), "{error}");
    assert_eq!(fs::read_to_string(&file).unwrap(), "version = 2\nnews = true\n");
}

#[test]
fn tuning_keeps_only_winners_and_leaves_other_records_alone() -> kilnblas::Result<()> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("tuning.toml");
    fs::write(&file, sample()).unwrap();
    let options = TuneOptions::default().budget(Duration::from_secs(4)).workload(workload(96));
    let mut reports = 0;
    let results = open(&file)?.tune(&options, |_| reports += 1)?;
    let [result] = &results[..] else { panic!("{results:?}") };
    assert!(reports > 0 && result.tuned_time.is_none_or(|time| time < result.default_time));

    let later = open(&file)?;
    let plan = later.explain(&workload(96))?;
    assert_eq!((plan.tuned, &plan.kernel), (result.tuned_time.is_some(), &result.kernel));
    assert!(later.explain(&workload(64))?.tuned);
    assert_eq!(fs::read_to_string(&file).unwrap().matches("Another ").count(), 4);
    Ok(())
}
