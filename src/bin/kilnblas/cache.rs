//! `kilnblas cache`.

use std::io::Write;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use indicatif::{BinaryBytes, HumanDuration};
use kilnblas::{ContextBuilder, DiskCache, DiskRemoval};
use serde_json::json;

use crate::cache_warm;
use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Options {
    /// The cache's directory [default: KILNBLAS_CACHE_DIR, else kilnblas in the user's cache
    /// directory]
    #[arg(long, global = true, value_name = "DIRECTORY")]
    dir: Option<PathBuf>,

    /// Print one JSON object per line
    #[arg(long, global = true)]
    json: bool,

    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show where the cache is and how full
    Stats,
    /// List the entries, most recently used first
    List,
    /// Check every entry, and fail if any would not be loaded
    Verify,
    /// Remove damaged entries, then the oldest until the rest fit KILNBLAS_DISK_CACHE_LIMIT
    Prune,
    /// Remove every entry; tuning results and bans stay
    Clear,
    /// Compile routines now, so that no later call of them compiles
    Warm(cache_warm::Options),
}

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    let cache = options.dir.as_ref().map_or_else(DiskCache::new, DiskCache::at)?;
    let json = options.json;
    match &options.action {
        Action::Stats => stats(&cache, json, out),
        Action::List => list(&cache, json, out),
        Action::Verify => verify(&cache, json, out),
        Action::Prune => removed(&cache.prune(cache.stats()?.limit)?, json, out),
        Action::Clear => removed(&cache.clear()?, json, out),
        Action::Warm(options) => cache_warm::run(options, builder, &cache, json, out),
    }
}

fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

fn stats(cache: &DiskCache, json: bool, out: &mut dyn Write) -> Outcome {
    let (stats, directory) = (cache.stats()?, cache.directory().to_string_lossy());
    if json {
        let object = json!({
            "directory": directory,
            "entries": stats.entries,
            "devices": stats.devices,
            "usage": stats.usage,
            "limit": stats.limit,
        });
        return Ok(writeln!(out, "{object}")?);
    }
    writeln!(out, "directory  {directory}")?;
    writeln!(out, "entries    {}", stats.entries)?;
    writeln!(out, "devices    {}", stats.devices)?;
    Ok(writeln!(out, "usage      {} of {}", BinaryBytes(stats.usage), BinaryBytes(stats.limit))?)
}

fn list(cache: &DiskCache, json: bool, out: &mut dyn Write) -> Outcome {
    let entries = cache.entries()?;
    let width = entries.iter().map(|entry| entry.name.len()).fold("name".len(), usize::max);
    if !json {
        writeln!(out, "{:width$}  {:14}  {:>10}  {:14}  device", "name", "holds", "size", "used")?;
    }
    for entry in entries {
        if json {
            let object = json!({
                "name": entry.name,
                "device": entry.device,
                "path": entry.path.to_string_lossy(),
                "size": entry.size,
                "last_used": entry.last_used.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
                "has_source": entry.has_source,
                "is_verdict": entry.is_verdict,
            });
            writeln!(out, "{object}")?;
            continue;
        }
        let holds = match (entry.is_verdict, entry.has_source) {
            (true, _) => "verdict",
            (false, false) => "binary",
            (false, true) if entry.path.exists() => "binary, source",
            (false, true) => "source",
        };
        let size = BinaryBytes(entry.size).to_string();
        let used = format!("{} ago", HumanDuration(entry.last_used.elapsed().unwrap_or_default()));
        writeln!(
            out,
            "{:width$}  {holds:14}  {size:>10}  {used:14}  {}",
            entry.name, entry.device
        )?;
    }
    Ok(())
}

fn verify(cache: &DiskCache, json: bool, out: &mut dyn Write) -> Outcome {
    let (checked, faults) = (cache.stats()?.entries, cache.verify()?);
    if json {
        let faults =
            faults.iter().map(|it| json!({"path": it.path.to_string_lossy(), "reason": it.reason}));
        writeln!(out, "{}", json!({"entries": checked, "faults": Vec::from_iter(faults)}))?;
    } else {
        for fault in &faults {
            writeln!(out, "{}: {}", fault.path.display(), fault.reason)?;
        }
        writeln!(out, "checked {}", entries(checked))?;
    }
    if faults.is_empty() {
        return Ok(());
    }
    let faulty = entries(faults.len());
    Err(format!("{faulty} would not be loaded; `kilnblas cache prune` removes damaged ones").into())
}

fn removed(removal: &DiskRemoval, json: bool, out: &mut dyn Write) -> Outcome {
    if json {
        return Ok(writeln!(out, "{}", json!({"entries": removal.entries, "size": removal.size}))?);
    }
    Ok(writeln!(out, "removed {}, {}", entries(removal.entries), BinaryBytes(removal.size))?)
}
