//! The cost of finding a program in memory, and on disk among few and many entries.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use kilnblas::{Context, DiskCache, DiskCacheMode, ProgramSource};

fn source() -> ProgramSource {
    ProgramSource::new("put", "kernel void put(global float* x) { *x = 1; }", "").unwrap()
}

fn open(directory: &Path, memory: u64) -> Context {
    let builder = Context::builder().cache_dir(directory).disk_cache(DiskCacheMode::On);
    builder.keep_sources(false).memory_cache_limit(memory).build().unwrap()
}

fn memory_hit(criterion: &mut Criterion) {
    let (directory, source) = (tempfile::tempdir().unwrap(), source());
    let ctx = open(directory.path(), 1 << 30);
    println!("device: {}", ctx.device().name);
    ctx.program(&source).unwrap();
    criterion.bench_function("cache/memory hit", |bencher| {
        bencher.iter(|| ctx.program(black_box(&source)).unwrap());
    });
    assert_eq!(ctx.cache().stats().source_builds, 1);
}

/// With no room in memory, each request reads, verifies and loads the entry.
fn disk_hit(criterion: &mut Criterion) {
    let source = source();
    for entries in [10, 10_000] {
        let directory = tempfile::tempdir().unwrap();
        open(directory.path(), 0).program(&source).unwrap();
        let cache = DiskCache::at(directory.path()).unwrap();
        let entry = cache.entries().unwrap().remove(0).path;
        for index in 1..entries {
            fs::write(entry.with_file_name(format!("other-{index:064x}.bin")), "other").unwrap();
        }
        assert_eq!(cache.stats().unwrap().entries, entries);

        let ctx = open(directory.path(), 0);
        let id = BenchmarkId::new("disk hit", entries);
        criterion.benchmark_group("cache").bench_function(id, |bencher| {
            bencher.iter(|| ctx.program(black_box(&source)).unwrap());
        });
        let stats = ctx.cache().stats();
        assert_eq!([stats.memory_hits, stats.source_builds], [0, 0]);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(30)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    targets = memory_hit, disk_hit
}
criterion_main!(benches);
