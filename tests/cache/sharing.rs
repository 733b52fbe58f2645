//! Contexts on one `cl_context`.

use kilnblas::{Context, ContextBuilder, DiskCache};
use serde_json::{Value, json};

use crate::jobs::{multiply, put, summary};
use crate::lifetimes::together;
use crate::support::{Sandbox, shim};

/// A context with a new queue in `other`'s `cl_context`.
fn beside(other: &Context, builder: ContextBuilder) -> Context {
    let (context, device) = (other.raw_context(), other.raw_device());
    // SAFETY: the handles are live, and the context retains the queue.
    unsafe {
        let queue = opencl3::command_queue::create_command_queue(context, device, 0).unwrap();
        let ctx = builder.build_on_queue(queue).unwrap();
        opencl3::command_queue::release_command_queue(queue).unwrap();
        ctx
    }
}

fn programs_made() -> [Value; 2] {
    ["programs_from_source", "programs_from_binary"].map(|name| shim::counts()[name].clone())
}

#[test]
fn programs_are_shared_while_limits_counts_sources_and_directories_are_not() {
    let sandbox = Sandbox::new(|job| {
        if job == "alone" {
            let ctx = Context::new().unwrap();
            multiply(&ctx);
            put(&ctx, 1);
            return summary(&ctx);
        }
        let first = Context::builder().cache_dir(format!("{job}/first")).build().unwrap();
        multiply(&first);
        put(&first, 1);
        let (made, stats) = (programs_made(), first.cache().stats());

        let second = beside(&first, Context::builder().memory_cache_limit(1));
        multiply(&second);
        put(&second, 1);
        assert_eq!((programs_made(), first.cache().stats()), (made, stats.clone()));
        let own = second.cache().stats();
        assert_eq!((own.source_builds, own.disk_hits, own.entries), (0, 0, 0));
        assert_eq!(own.disk_writes, stats.disk_writes);

        let third = beside(&first, Context::builder());
        put(&third, 1);
        assert_eq!(third.cache().stats().disk_writes, 0);

        for (ctx, builds) in [("kept", 1), ("kept again", 0)].map(|(name, builds)| {
            let directory = format!("{job}/{name}");
            let ctx = beside(&first, Context::builder().keep_sources(true).cache_dir(&directory));
            put(&ctx, 1);
            assert!(ctx.cache().entries()[0].has_source);
            assert!(DiskCache::at(directory).unwrap().entries().unwrap()[0].has_source);
            (ctx, builds)
        }) {
            assert_eq!(ctx.cache().stats().source_builds, builds);
        }
        assert!(first.cache().entries().iter().all(|entry| !entry.has_source));
        Value::Null
    });
    let report = sandbox.job(sandbox.path("").to_str().unwrap()).run();
    assert_eq!(report.driver["live_handles"], 0);
    sandbox.job("alone").builds_nothing();
}

#[test]
fn contexts_that_start_together_compile_once_and_a_new_cl_context_starts_afresh() {
    let sandbox = Sandbox::new(|_| {
        for round in 1..=3 {
            let owner = Context::new().unwrap();
            let contexts = [(); 4].map(|()| beside(&owner, Context::builder()));
            together(4, |thread| put(&contexts[usize::from(thread)], 1));
            assert_eq!(shim::counts()["programs_from_source"], round);
        }
        json!(shim::counts()["live_handles"])
    });
    assert_eq!(sandbox.job("race").env("KILNBLAS_DISK_CACHE", "off").run().result, 0);
}
