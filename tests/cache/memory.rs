//! The bound on memory, and the reports.

use kilnblas::{Context, ContextBuilder, DiskCacheMode, ProgramSource};

use crate::jobs::{put, putter, queue_put};

fn builder(directory: &tempfile::TempDir) -> ContextBuilder {
    Context::builder().cache_dir(directory.path()).disk_cache(DiskCacheMode::On).keep_sources(false)
}

fn names(ctx: &Context) -> Vec<String> {
    ctx.cache().entries().into_iter().map(|entry| entry.name).collect()
}

#[test]
fn an_entry_weighs_its_source_only_while_it_has_one() {
    let directory = tempfile::tempdir().unwrap();
    let padding = " ".repeat(1 << 20);
    let text = format!("kernel void put(global float* x) {{ *x = 1; }}{padding}");
    let source = ProgramSource::new("padded", &text, "").unwrap();
    let weights = [false, true].map(|keep| {
        let ctx = builder(&directory).keep_sources(keep).build().unwrap();
        let kernel = ctx.program(&source).unwrap().kernel("put").unwrap();
        let before = ctx.cache().entries().remove(0);
        assert!(before.has_source && before.weight > text.len() as u64);
        for _ in 0..2 {
            assert_eq!(queue_put(&ctx, &kernel).to_vec().unwrap(), [1.0]);
        }
        let after = ctx.cache().entries().remove(0);
        assert_eq!((after.has_source, after.weight), (keep, ctx.cache().stats().usage));
        after.weight
    });
    assert!(weights[0] < text.len() as u64 && weights[1] > text.len() as u64);
}

#[test]
fn the_least_recently_used_program_makes_room_and_its_holders_keep_it() {
    let directory = tempfile::tempdir().unwrap();
    let roomy = builder(&directory).build().unwrap();
    (1..=3).for_each(|value| put(&roomy, value));
    let limit = roomy.cache().stats().usage * 5 / 6;

    let ctx = builder(&directory).memory_cache_limit(limit).build().unwrap();
    let held = ctx.program(&putter(2)).unwrap().kernel("put").unwrap();
    [1, 2, 1, 3].into_iter().for_each(|value| put(&ctx, value));
    assert_eq!(names(&ctx), ["put3", "put1"]);
    let stats = ctx.cache().stats();
    assert_eq!([stats.memory_hits, stats.disk_hits, stats.source_builds], [2, 3, 0]);
    assert!(stats.evictions == 1 && stats.usage <= stats.limit && stats.limit == limit);
    assert_eq!(queue_put(&ctx, &held).to_vec().unwrap(), [2.0]);
}

#[test]
fn a_program_too_large_to_keep_is_used_compiled_once_and_stored() {
    let directory = tempfile::tempdir().unwrap();
    let ctx = builder(&directory).memory_cache_limit(100).build().unwrap();
    for _ in 0..3 {
        queue_put(&ctx, &ctx.program(&putter(1)).unwrap().kernel("put").unwrap());
        assert!(names(&ctx).is_empty() && ctx.cache().stats().usage == 0);
    }
    ctx.finish().unwrap();
    put(&ctx, 1);
    let stats = ctx.cache().stats();
    assert_eq!(
        [stats.source_builds, stats.disk_writes, stats.disk_hits, stats.usage],
        [1, 1, 1, 0]
    );
}

#[test]
fn a_memory_hit_touches_no_file() {
    let directory = tempfile::tempdir().unwrap();
    let ctx = builder(&directory).build().unwrap();
    put(&ctx, 1);
    std::fs::remove_dir_all(directory.path().join("v1")).unwrap();
    put(&ctx, 1);
    assert_eq!(ctx.cache().stats().source_builds, 1);
    assert!(!directory.path().join("v1").exists());
}
