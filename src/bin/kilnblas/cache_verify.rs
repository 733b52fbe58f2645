//! `kilnblas cache verify`.

use std::io::Write;

use kilnblas::{ContextBuilder, DiskCache, DiskFault};
use serde_json::json;

use crate::outcome::Outcome;
use crate::terminal::{entries, note};

pub fn run(
    cache: &DiskCache,
    builder: ContextBuilder,
    strict: bool,
    json: bool,
    out: &mut dyn Write,
) -> Outcome {
    let (checked, faults, warning) =
        (cache.stats()?.entries, cache.verify()?, doubt(cache, &builder)?);
    if json {
        let faults = faults.iter().map(|it| json!({"path": it.path.to_string_lossy(), "reason": it.reason, "is_damaged": it.is_damaged}));
        writeln!(
            out,
            "{}",
            json!({"entries": checked, "faults": Vec::from_iter(faults), "warning": warning})
        )?;
    } else {
        for fault in &faults {
            writeln!(out, "{}: {}", fault.path.display(), fault.reason)?;
        }
        writeln!(out, "checked {}", entries(checked))?;
    }
    match warning {
        Some(warning) if strict && faults.is_empty() => return Err(warning.into()),
        Some(warning) => note(format_args!("warning: {warning}")),
        None => {}
    }
    match faults.len() {
        0 => Ok(()),
        count => {
            Err(format!("{} would not be loaded; {}", entries(count), advice(cache, &faults))
                .into())
        }
    }
}

/// Why the cache would serve nothing here, even if its entries are sound.
fn doubt(cache: &DiskCache, builder: &ContextBuilder) -> Outcome<Option<String>> {
    let directory = cache.directory().display();
    if !cache.directory().is_dir() {
        return Ok(Some(format!("there is no directory {directory}")));
    }
    Ok(match builder.chosen_device() {
        Ok(device) if cache.serves(&device)? => None,
        Ok(device) => Some(format!(
            "{directory} has no entry for {} with driver {}; run `kilnblas cache warm` on this device",
            device.name, device.driver_version
        )),
        Err(error) => Some(format!("no device to compare {directory} with: {error}")),
    })
}

fn advice(cache: &DiskCache, faults: &[DiskFault]) -> String {
    let mut remedies = Vec::new();
    if faults.iter().any(|fault| fault.is_damaged) {
        remedies.push(format!(
            "to remove the damaged ones, run `kilnblas cache prune --dir {:?}` as a user who may \
             write there, with KILNBLAS_DISK_CACHE=on",
            cache.directory()
        ));
    }
    if faults.iter().any(|fault| !fault.is_damaged) {
        remedies.push("where the reason is an owner or a permission, correct that".into());
    }
    remedies.join("; ")
}
