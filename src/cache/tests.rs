//! What only the crate's own kernels can reach: rewritten binaries and verdicts.

use std::cell::Cell;
use std::fs;

use tempfile::TempDir;

use super::{Key, Recipe};
use crate::context::Context;
use crate::error::{Error, Result};

use crate::{DiskCache, DiskCacheMode, Vector};

const PUTS_ONE: Recipe<'static> = Recipe {
    name: "put",
    text: "kernel void put(global float* x) { *x = 1; }",
    options: "",
    entry_point: Some("put"),
    rewrite: None,
};

fn open(directory: &TempDir, keep_sources: bool) -> Context {
    let builder = Context::builder().cache_dir(directory.path()).disk_cache(DiskCacheMode::On);
    builder.keep_sources(keep_sources).build().unwrap()
}

/// Runs a program as the memory cache's key number `id`, and returns what it wrote.
fn run(ctx: &Context, id: u8, recipe: &Recipe<'_>) -> Result<f32> {
    let (x, entry) = (Vector::<f32>::zeros(ctx, [1])?, ctx.cache().get_user([id; 32], recipe)?);
    ctx.cache().launch(&entry, |kernel| {
        kernel.set_buffer(0, &x.storage.buffer)?;
        ctx.queue().launch(kernel, &[1], Some(&[1]))
    })?;
    Ok(x.to_vec()?[0])
}

#[test]
fn only_the_rewritten_binary_is_run_and_stored() {
    let directory = TempDir::new().unwrap();
    let ctx = open(&directory, true);
    let other = ctx.queue().build_source("put", &PUTS_ONE.text.replace('1', "2"), "").unwrap();
    let other = ctx.queue().binary(&other).unwrap().unwrap();
    let rewritten = Recipe { rewrite: Some(&|_| Some(other.clone())), ..PUTS_ONE };

    let refused = run(&ctx, 0, &Recipe { rewrite: Some(&|_| None), ..PUTS_ONE });
    assert!(matches!(refused, Err(Error::Build { .. })));
    assert_eq!(ctx.cache().stats().disk_writes, 0);

    assert_eq!(run(&ctx, 0, &rewritten).unwrap(), 2.0);
    assert!(!ctx.cache().entries()[0].has_source);
    let stored = DiskCache::at(directory.path()).unwrap().entries().unwrap();
    assert!(stored.len() == 1 && stored[0].path.with_extension("cl").exists());
    let kept = fs::read(stored[0].path.with_extension("ptx")).unwrap();
    assert!(other.starts_with(&kept) && kept.len() + 1 >= other.len());

    let later = open(&directory, false);
    assert_eq!(run(&later, 0, &rewritten).unwrap(), 2.0);
    assert_eq!(later.cache().stats().source_builds, 0);
    assert_eq!(run(&later, 1, &PUTS_ONE).unwrap(), 1.0);
}

#[test]
fn a_verdict_is_reached_once_for_each_source_and_an_error_is_none() {
    let (directory, checks) = (TempDir::new().unwrap(), Cell::new(0));
    let verdict = |ctx: &Context, id, recipe: &Recipe<'_>| {
        let check = || {
            checks.set(checks.get() + 1);
            Ok(run(ctx, id, recipe)? == 1.0)
        };
        let cache = ctx.cache();
        cache.recall_or_check(Key::User([id; 32]), || cache.builder.place(recipe), check).ok()
    };
    let wrong = Recipe { text: &PUTS_ONE.text.replace('1', "2"), ..PUTS_ONE };
    let broken = Recipe { options: "-no-such-option", ..PUTS_ONE };
    for expected_checks in [2, 0] {
        let ctx = open(&directory, false);
        checks.set(0);
        for _ in 0..2 {
            assert_eq!(verdict(&ctx, 0, &PUTS_ONE), Some(true));
            assert_eq!(verdict(&ctx, 1, &wrong), Some(false));
            assert_eq!(verdict(&ctx, 2, &broken), None);
        }
        assert_eq!(checks.get(), expected_checks + 2);
    }
}
