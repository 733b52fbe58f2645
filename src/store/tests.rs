//! The entry format against its golden file and against mutation.

use std::time::{Duration, Instant};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sha2::{Digest, Sha256};

use super::*;
use crate::settings::Explicit;

/// The example of `cache-format.md`, which a separate program wrote from that text.
const GOLDEN: &[u8] = include_bytes!("../../tests/golden/entry.bin");
const GOLDEN_PATH: &str = "v1/Example_GPU_rev_2-582060d6db796666/\
    nothing-fe56b527883f1a933e5fc9c0067f1248f26f47ce4d75d7b00ec10c166326c3c6.bin";

#[test]
fn the_golden_entry_is_what_is_written_and_read() {
    let directory = tempfile::tempdir().unwrap();
    let (cache_dir, disk_cache) = (Some(directory.path().into()), Some(DiskCacheMode::On));
    let settings = Explicit { cache_dir, disk_cache, ..Explicit::default() }.resolve().unwrap();
    let device = Device {
        platform: "Example Platform".into(),
        platform_version: "OpenCL 3.0".into(),
        name: "Example GPU (rev. 2)".into(),
        version: "OpenCL 1.2".into(),
        driver_version: "1.0".into(),
        ..Device::simulated_gpu()
    };
    let store = Store::new(&device, &settings).unwrap();
    let key = store.key("nothing", "kernel void nothing() {}", "-w", "");
    store.save(&key, Kind::Binary, b"not a real binary");
    assert_eq!(fs::read(directory.path().join(GOLDEN_PATH)).unwrap(), GOLDEN);
    assert_eq!(store.load(&key, Kind::Binary).unwrap(), b"not a real binary");

    // A mapping of the file itself would raise SIGBUS here.
    let path = store.path(&key, "bin");
    let overwritten = super::file::read_entry(&path, Kind::Binary, |_, record| {
        fs::write(&path, "").unwrap();
        Ok(record.payload.to_vec())
    });
    assert_eq!(overwritten.unwrap(), b"not a real binary");

    store.save(&key, Kind::Binary, b"not a real binary");
    fs::copy(store.path(&key, "bin"), store.path(&key, "verdict")).unwrap();
    assert_eq!(store.load(&key, Kind::Verdict), None);
}

#[test]
fn every_changed_byte_and_every_truncation_is_rejected() {
    assert!(Record::decode(GOLDEN).is_ok() && Record::decode(&[GOLDEN, &[0]].concat()).is_err());
    let mut bytes = GOLDEN.to_vec();
    for at in 0..GOLDEN.len() {
        assert!(Record::decode(&GOLDEN[..at]).is_err(), "cut at {at}");
        for change in 1..=u8::MAX {
            bytes[at] = GOLDEN[at] ^ change;
            assert!(Record::decode(&bytes).is_err(), "byte {at} changed by {change}");
        }
        bytes[at] = GOLDEN[at];
    }
}

/// Removes some bytes at a position, and puts others there: any, or a length worth trying.
fn edits() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let length = prop_oneof![0..300_u64, u64::MAX - 300.., Just(1 << 32), Just(1 << 63)];
    let edit = prop_oneof![
        any::<u8>().prop_map(|byte| (1, vec![byte])),
        length.prop_map(|length| (8, length.to_le_bytes().to_vec())),
        (0..40_usize, vec(any::<u8>(), 0..40)),
    ];
    vec((any::<Index>(), edit).prop_map(|(at, (removed, added))| (at, removed, added)), 0..4)
}

/// One seeded round, or as many as fit in `KILNBLAS_FUZZ_SECONDS`.
#[test]
fn a_mutated_entry_is_rejected_or_is_exactly_what_it_decodes_to() {
    let seconds = std::env::var("KILNBLAS_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    let golden = Record::decode(GOLDEN).unwrap();
    let entries = (vec(any::<u8>(), 1..40), any::<[String; 5]>(), any::<bool>());
    for seed in 0.. {
        let rng_seed = RngSeed::Fixed(seed);
        let config =
            Config { cases: 2000, rng_seed, failure_persistence: None, ..Config::default() };
        let cases = (&entries, edits(), any::<bool>());
        let outcome = TestRunner::new(config).run(&cases, |(entry, edits, reseal)| {
            let (kind, payload) = match &entry {
                (payload, _, true) => (Kind::Verdict, &[payload[0] % 2][..]),
                (payload, _, false) => (Kind::Binary, &payload[..]),
            };
            let record = Record { kind, payload, identity: Identity(entry.1.clone()), ..golden };
            let original = record.encode();
            prop_assert_eq!(Record::decode(&original), Ok(record));
            let mut bytes = original.clone();
            for (at, removed, added) in edits {
                let at = at.index(bytes.len() + 1);
                bytes.splice(at..(at + removed).min(bytes.len()), added);
            }
            // With a right checksum, a mutation reaches the checks that come after it.
            if reseal && let Some((body, checksum)) = bytes.split_last_chunk_mut::<32>() {
                *checksum = Sha256::digest(body).into();
            }
            if let Ok(decoded) = Record::decode(&bytes) {
                prop_assert!((reseal || bytes == original) && decoded.encode() == bytes);
            }
            Ok(())
        });
        outcome.unwrap();
        if Instant::now() >= end {
            println!("{} mutated entries", (seed + 1) * 2000);
            break;
        }
    }
}
