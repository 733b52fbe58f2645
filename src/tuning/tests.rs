//! How records are shared between the tuning file and its extra file.

use std::fs;

use super::format::{file_text, parse};
use super::{Record, TuningFile};
use crate::capabilities::Device;

const TILED: &str = "'tiled', tile_m = 16, tile_n = 16, tile_k = 8, item_m = 2, item_n = 2";
const DIRECT: &str = "'direct', tile_m = 16, tile_n = 16, item_m = 2, item_n = 2";

fn product(side: usize, family: &str) -> String {
    format!(
        "[[product]]\ndevice = 'Simulated GPU'\ntype = 'f32'\nm = {side}\nn = {side}\nk = {side}\n\
         kernel = {{ family = {family} }}\n"
    )
}

fn record(side: usize, family: &str) -> Record {
    let text = file_text([product(side, family)]);
    parse(text.as_bytes(), &Device::simulated_gpu()).unwrap().unwrap().remove(0)
}

struct Files {
    file: TuningFile,
    directory: tempfile::TempDir,
}

impl Files {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self { file: TuningFile { path: directory.path().join("tuning.toml") }, directory }
    }

    fn tune(&self, side: usize, winner: Option<&str>) {
        let (class, winner) =
            (record(side, TILED).class().unwrap(), winner.map(|it| record(side, it)));
        self.file.update(&Device::simulated_gpu(), class, winner).unwrap();
    }

    fn records(&self) -> Vec<String> {
        let records = self.file.read(&Device::simulated_gpu()).unwrap();
        records.iter().map(|it| format!("{} {}", it.m, it.kernel.get_ref().name())).collect()
    }

    fn extra(&self) -> std::path::PathBuf {
        self.directory.path().join("tuning.toml.extra")
    }
}

#[test]
fn a_new_family_goes_in_the_extra_file_and_leaves_the_first_release_its_record() {
    let files = Files::new();
    files.tune(64, Some(TILED));
    let shared = fs::read_to_string(&files.file.path).unwrap();
    assert!(!files.extra().exists());

    files.tune(64, Some(DIRECT));
    files.tune(64, Some(DIRECT));
    assert_eq!(fs::read_to_string(&files.file.path).unwrap(), shared);
    assert_eq!(files.records(), ["64 tiled", "64 direct"], "the later one wins");

    files.tune(64, Some(TILED));
    assert_eq!(files.records(), ["64 tiled"]);
    files.tune(64, Some(DIRECT));
    files.tune(64, None);
    assert!(files.records().is_empty() && !files.extra().exists());
}

#[test]
fn so_do_the_new_forms_of_the_first_releases_families() {
    const MMA: &str = "'mma', tile_m = 64, tile_n = 64, warp_m = 32, warp_n = 32, stages = 4";
    let wgmma = |n| format!("'wgmma', tile_m = 128, tile_n = {n}, stages = 4, persistent = true");
    for (name, family, suits) in [
        ("f64", MMA.into(), true),
        ("tf32", MMA.into(), true),
        ("f32", MMA.into(), false),
        ("f16", wgmma(256), true),
        ("f16", wgmma(192), false),
    ] {
        let text = file_text([product(64, &family).replace("f32", name)]);
        let records = parse(text.as_bytes(), &Device::simulated_hopper()).unwrap().unwrap();
        assert_eq!(records[0].suits_first_release(), suits, "{name} {family}");
    }
}

#[test]
fn deleting_the_tuning_file_forgets_the_extra_records_too() {
    let files = Files::new();
    files.tune(64, Some(DIRECT));
    assert_eq!(files.records(), ["64 direct"]);
    fs::remove_file(&files.file.path).unwrap();
    assert!(files.records().is_empty());
    files.tune(256, Some(TILED));
    assert_eq!(files.records(), ["256 tiled"]);
}

#[test]
fn a_later_releases_records_are_passed_over_and_kept() {
    let files = Files::new();
    files.tune(64, Some(TILED));
    let products = [
        product(128, "'sparse', density = [1, 2]"),
        product(128, DIRECT).replace("f32", "fp8"),
        product(128, &format!("{DIRECT}, prefetch = true")),
        product(128, DIRECT) + "streams = 2\n",
        product(128, &DIRECT.replace("tile_m = 16", "tile_m = 512")),
        product(256, DIRECT),
    ];
    let text = format!("\u{feff}{}", file_text(products)).replace('\n', "\r\n");
    fs::write(files.extra(), text).unwrap();
    assert_eq!(files.records(), ["64 tiled", "256 direct"]);

    files.tune(256, None);
    assert_eq!(files.records(), ["64 tiled"]);
    let kept = fs::read_to_string(files.extra()).unwrap();
    for part in ["density = [1, 2]", "fp8", "prefetch = true", "streams = 2", "tile_m = 512"] {
        assert!(kept.contains(part), "{part} is not in {kept}");
    }

    fs::write(files.extra(), "version = 1\n[[product\n").unwrap();
    let error = files.file.read(&Device::simulated_gpu()).unwrap_err().to_string();
    assert!(error.contains("tuning.toml.extra") && error.contains('2'), "{error}");
}

#[test]
fn every_record_of_version_1_stays_in_the_tuning_file() {
    let text = include_bytes!("../../tests/tuning-v1.toml");
    let records = parse(text, &Device::simulated_gpu()).unwrap().unwrap();
    assert!(records.len() > 4 && records.iter().all(Record::suits_first_release));
}
