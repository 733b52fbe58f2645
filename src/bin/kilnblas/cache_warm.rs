//! `kilnblas cache warm`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kilnblas::{
    Context, ContextBuilder, DiskCache, DiskCacheMode, ElementType, ProgramSource, WarmProgress,
};
use serde_json::json;

use crate::outcome::{Outcome, about};
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// Routines such as gemm, dgemv, axpy or trsm, or the groups level1, level2, level3, extras,
    /// solvers, spectra, fused (products with a bias, an activation, mixed types or int8) and all
    /// [default: gemm]
    #[arg(value_delimiter = ',', value_name = "ROUTINE")]
    routines: Vec<String>,

    /// More routines, as `kilnblas bench` takes them
    #[arg(long = "op", value_delimiter = ',', value_name = "ROUTINE")]
    more: Vec<String>,

    /// f16, bf16, f32, f64, c32, c64, or all that the device has [default: f32, and f64 if the
    /// device has it]
    #[arg(long = "type", value_delimiter = ',', value_name = "TYPE")]
    types: Vec<String>,

    /// OpenCL C files of your own. With these, no routine is compiled unless it is named
    #[arg(long = "source", value_name = "FILE")]
    sources: Vec<PathBuf>,

    /// Their compiler options, exactly as the application gives them
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        allow_hyphen_values = true,
        requires = "sources"
    )]
    options: String,

    /// The name that the application gives them [default: each file's, less its extension]
    #[arg(long, requires = "sources")]
    name: Option<String>,

    /// Compile nothing; list the missing programs, and fail if there are any
    #[arg(long)]
    check: bool,

    /// The processes that compile side by side [default: one for each core, up to 16]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,

    /// Makes this process one of those, which does its share of so many and prints its count.
    #[arg(long, hide = true, num_args = 2)]
    share: Vec<usize>,
}

impl Options {
    fn routines(&self) -> Vec<&str> {
        let named = Vec::from_iter(self.routines.iter().chain(&self.more).map(|it| &**it));
        if named.is_empty() && self.sources.is_empty() { vec!["gemm"] } else { named }
    }

    fn own_programs(&self) -> Outcome<Vec<ProgramSource>> {
        let read = |path: &PathBuf| {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let name = self.name.as_deref().unwrap_or(&stem);
            about(path, || Ok(ProgramSource::new(name, &fs::read_to_string(path)?, &self.options)?))
        };
        self.sources.iter().map(read).collect()
    }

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
fn show_progress() -> Outcome<impl FnMut(WarmProgress)> {
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}% {elapsed}")?;
    let bar = ProgressBar::new(1000).with_style(style).with_finish(ProgressFinish::AndClear);
    Ok(move |progress: WarmProgress| {
        let message = format!("compiling {} {}", progress.group, progress.element);
        if bar.is_hidden() && message != bar.message() {
            terminal::note(format_args!("{:3.0}% {message}", 100.0 * progress.fraction));
        }
        bar.set_message(message);
        bar.set_position((1000.0 * progress.fraction) as u64);
    })
}

/// Shares the work with copies of this command, and returns how many programs they all stored.
/// What a copy fails at is left for the last pass, which reports it.
fn warm_side_by_side(
    ctx: &Context,
    routines: &[&str],
    types: &[ElementType],
    jobs: usize,
) -> Outcome<u64> {
    let start = |share: usize| {
        let mut command = Command::new(env::current_exe()?);
        command.args(env::args_os().skip(1)).args([
            "--share",
            &share.to_string(),
            &jobs.to_string(),
        ]);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    };
    let others = Vec::from_iter((1..jobs).flat_map(start));
    let own = ctx.warm_share(routines, types, [0, jobs], show_progress()?);
    let count = |other: Child| {
        String::from_utf8(other.wait_with_output().ok()?.stdout).ok()?.trim().parse::<u64>().ok()
    };
    Ok(others.into_iter().filter_map(count).sum::<u64>() + own?.source_builds)
}

fn report_missing(ctx: &Context, missing: &[String], json: bool, out: &mut dyn Write) -> Outcome {
    let device = &ctx.device().name;
    if json {
        writeln!(out, "{}", json!({"device": device, "missing": missing}))?;
    } else if missing.is_empty() {
        writeln!(out, "{device}: the cache is warm")?;
    }
    for names in missing.chunk_by(|left, right| left == right).filter(|_| !json) {
        writeln!(out, "missing  {} of {}", names.len(), names[0])?;
    }
    match missing.len() {
        0 => Ok(()),
        count => Err(format!(
            "the cache lacks {count} of these programs for {device}; run this without --check"
        )
        .into()),
    }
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
    let (routines, own_programs) = (options.routines(), options.own_programs()?);
    // With every program held in memory, each is counted once.
    let (ctx, start) = (builder.memory_cache_limit(u64::MAX).build()?, Instant::now());
    let types = options.types(&ctx)?;
    if let [share, shares] = options.share[..] {
        let stats = ctx.warm_share(&routines, &types, [share, shares], |_| {})?;
        return Ok(writeln!(out, "{}", stats.source_builds)?);
    }
    let missing = ctx.missing_programs(&routines, &types, &own_programs)?;
    if options.check {
        return report_missing(&ctx, &missing, json, out);
    }
    let cores = thread::available_parallelism().map_or(1, usize::from).min(16);
    let jobs = options
        .jobs
        .map_or(cores, usize::from)
        .min(missing.len().saturating_sub(own_programs.len()));
    let by_shares = if jobs > 1 { warm_side_by_side(&ctx, &routines, &types, jobs)? } else { 0 };
    own_programs.iter().try_for_each(|source| ctx.program(source).map(drop))?;
    match jobs > 1 {
        true => ctx.warm(&routines, &types, |_| {})?,
        false => ctx.warm(&routines, &types, show_progress()?)?,
    }

    let (stats, directory) = (ctx.cache().stats(), cache.directory().to_string_lossy());
    // Nothing is even tried in a directory that is also named as a shipped one.
    if stats.failed_disk_writes > 0 || (stats.source_builds > 0 && stats.disk_writes == 0) {
        return Err(format!("not every program could be stored in {directory}").into());
    }
    // These are the newest entries, so if one of them was evicted, no older one is left.
    let stored = cache.entries()?.iter().filter(|entry| !entry.is_verdict).count();
    if (stored as u64) + stats.shipped_hits < stats.entries as u64
        && stats.usage > cache.stats()?.limit
    {
        return Err(
            "these programs do not fit in the cache; raise KILNBLAS_DISK_CACHE_LIMIT".into()
        );
    }
    let (device, seconds) = (&ctx.device().name, start.elapsed().as_secs_f64());
    // Two shares may each have compiled a program that both needed.
    let by_shares = by_shares.min(missing.len() as u64).min(stats.disk_hits);
    let (built, found) = (stats.source_builds + by_shares, stats.disk_hits - by_shares);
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
    let shipped = if stats.shipped_hits > 0 { " or a shipped cache" } else { "" };
    Ok(writeln!(
        out,
        "{device}: {built} compiled and {found} already in {directory}{shipped}, in {time}"
    )?)
}
