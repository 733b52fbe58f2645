//! `kilnblas cache warm`.

use std::io::Write;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kilnblas::{Context, ContextBuilder, DiskCache, DiskCacheMode, ElementType};
use serde_json::json;

use crate::outcome::Outcome;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// Routines such as gemm, dgemv, axpy or trsm, or the groups level1, level2, level3, extras,
    /// solvers, fused (products with a bias or an activation) and all [default: gemm]
    #[arg(value_delimiter = ',', value_name = "ROUTINE")]
    routines: Vec<String>,

    /// More routines, as `kilnblas bench` takes them
    #[arg(long = "op", value_delimiter = ',', value_name = "ROUTINE")]
    more: Vec<String>,

    /// f16, bf16, f32, f64, c32, c64, or all that the device has [default: f32, and f64 if the
    /// device has it]
    #[arg(long = "type", value_delimiter = ',', value_name = "TYPE")]
    types: Vec<String>,
}

impl Options {
    fn types(&self, ctx: &Context) -> Outcome<Vec<ElementType>> {
        let mut types = match &self.types[..] {
            [] => vec![ElementType::F32, ElementType::F64],
            named if named.iter().any(|name| name.eq_ignore_ascii_case("all")) => {
                ElementType::ALL.to_vec()
            }
            named => return Ok(named.iter().map(|name| name.parse()).collect::<Result<_, _>>()?),
        };
        types.retain(|&element| ctx.device().supports(element));
        Ok(types)
    }
}

/// A bar on a terminal, and in a log a line for each group and type.
fn warm_showing_progress(ctx: &Context, routines: &[&str], types: &[ElementType]) -> Outcome {
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}% {elapsed}")?;
    let bar = ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(ctx.warm(routines, types, |progress| {
        let message = format!("compiling {} {}", progress.group, progress.element);
        if bar.is_hidden() && message != bar.message() {
            terminal::note(format_args!("{:3.0}% {message}", 100.0 * progress.fraction));
        }
        bar.set_message(message);
        bar.set_position((1000.0 * progress.fraction) as u64);
    })?)
}

pub fn run(
    options: &Options,
    builder: ContextBuilder,
    cache: &DiskCache,
    json: bool,
    out: &mut dyn Write,
) -> Outcome {
    // An image that will be read-only often has that setting already when it is warmed.
    let builder = builder.cache_dir(cache.directory()).disk_cache(DiskCacheMode::On);
    let mut routines: Vec<&str> =
        options.routines.iter().chain(&options.more).map(|it| &**it).collect();
    if routines.is_empty() {
        routines.push("gemm");
    }
    // With every program held in memory, each is counted once.
    let (ctx, start) = (builder.memory_cache_limit(u64::MAX).build()?, Instant::now());
    warm_showing_progress(&ctx, &routines, &options.types(&ctx)?)?;

    let (stats, directory) = (ctx.cache().stats(), cache.directory().to_string_lossy());
    if stats.failed_disk_writes > 0 {
        return Err(format!("not every program could be stored in {directory}").into());
    }
    // These are the newest entries, so if one of them was evicted, no older one is left.
    let stored = cache.entries()?.iter().filter(|entry| !entry.is_verdict).count();
    if stored < stats.entries && stats.usage > cache.stats()?.limit {
        return Err(
            "these programs do not fit in the cache; raise KILNBLAS_DISK_CACHE_LIMIT".into()
        );
    }
    let (device, seconds) = (&ctx.device().name, start.elapsed().as_secs_f64());
    let (built, found) = (stats.source_builds, stats.disk_hits);
    if json {
        let object = json!({
            "device": device,
            "directory": directory,
            "source_builds": built,
            "disk_hits": found,
            "seconds": seconds,
        });
        return Ok(writeln!(out, "{object}")?);
    }
    let time = terminal::seconds(seconds);
    Ok(writeln!(out, "{device}: {built} compiled and {found} already in {directory}, in {time}")?)
}
