//! `kilnblas cache`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use indicatif::{BinaryBytes, HumanDuration};
use kilnblas::{ContextBuilder, DiskCache, DiskMiss, DiskRemoval, MissCause};
use serde_json::json;

use crate::outcome::Outcome;
use crate::terminal::entries;
use crate::{cache_verify, cache_warm};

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
    /// Show where the cache is, how full, and why programs were last compiled
    Stats,
    /// List the entries, most recently used first
    List,
    /// Check every entry, and fail if any would not be loaded
    Verify {
        /// Also fail if the directory does not exist, or has no entry for the device
        #[arg(long)]
        strict: bool,
    },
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
        Action::Verify { strict } => cache_verify::run(&cache, builder, *strict, json, out),
        Action::Prune => removed(&cache.prune(cache.stats()?.limit)?, json, out),
        Action::Clear => removed(&cache.clear()?, json, out),
        Action::Warm(warming) => {
            // A directory that is named is being filled to stand alone, perhaps as a shipped one.
            let alone = builder.clone().shipped_caches(None::<PathBuf>);
            let builder = if options.dir.is_some() { alone } else { builder };
            cache_warm::run(warming, builder, &cache, json, out)
        }
    }
}

fn stats(cache: &DiskCache, json: bool, out: &mut dyn Write) -> Outcome {
    let (stats, directory) = (cache.stats()?, cache.directory().to_string_lossy());
    let mut misses = BTreeMap::<MissCause, Vec<DiskMiss>>::new();
    cache.misses().into_iter().for_each(|miss| misses.entry(miss.cause).or_default().push(miss));
    if json {
        let counts = misses.iter().map(|(cause, list)| (cause.to_string(), list.len()));
        let object = json!({
            "misses": BTreeMap::from_iter(counts),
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
    writeln!(out, "usage      {} of {}", BinaryBytes(stats.usage), BinaryBytes(stats.limit))?;
    for (cause, list) in misses {
        let (name, age) =
            (&list[0].name, HumanDuration(list[0].time.elapsed().unwrap_or_default()));
        writeln!(out, "misses     {cause}: {}, the last {name} {age} ago", list.len())?;
    }
    Ok(())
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

fn removed(removal: &DiskRemoval, json: bool, out: &mut dyn Write) -> Outcome {
    if json {
        return Ok(writeln!(out, "{}", json!({"entries": removal.entries, "size": removal.size}))?);
    }
    Ok(writeln!(out, "removed {}, {}", entries(removal.entries), BinaryBytes(removal.size))?)
}
