//! `kilnblas devices`.

use std::io::Write;

use indicatif::BinaryBytes;
use kilnblas::{ContextBuilder, Device, ElementType, KernelTable};
use serde_json::json;

use crate::outcome::Outcome;

#[derive(clap::Args)]
pub struct Options {
    /// Print one JSON object per device and line
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options, builder: ContextBuilder, out: &mut dyn Write) -> Outcome {
    let devices = kilnblas::devices()?;
    // A request that matches nothing is reported after the list, which is what mends it.
    let chosen = builder.chosen_device();
    for device in &devices {
        let is_default = chosen.as_ref().is_ok_and(|chosen| chosen.index == device.index);
        if options.json {
            writeln!(out, "{}", as_json(device, is_default))?;
        } else {
            describe(device, is_default, out)?;
        }
    }
    Ok(chosen.map(drop)?)
}

fn types(device: &Device) -> Vec<String> {
    let supported = ElementType::ALL.iter().filter(|&&element| device.supports(element));
    supported.map(ToString::to_string).collect()
}

fn origin(table: &KernelTable) -> &'static str {
    if table.is_measured { "measured" } else { "estimated" }
}

pub fn as_json(device: &Device, is_default: bool) -> serde_json::Value {
    let table = device.kernel_table();
    json!({
        "index": device.index,
        "default": is_default,
        "name": device.name,
        "vendor": device.vendor,
        "kind": device.kind.to_string(),
        "version": device.version,
        "driver_version": device.driver_version,
        "platform": device.platform,
        "platform_version": device.platform_version,
        "types": types(device),
        "compute_units": device.compute_units,
        "memory": device.memory,
        "max_allocation": device.max_allocation,
        "local_memory": device.local_memory,
        "max_work_group": device.max_work_group,
        "shares_host_memory": device.shares_host_memory,
        "sub_group_sizes": device.sub_group_sizes,
        "has_f16_arithmetic": device.has_f16_arithmetic,
        "has_dedicated_local_memory": device.has_dedicated_local_memory,
        "architecture": table.architecture,
        "families": table.families,
        "table": origin(&table),
    })
}

pub fn describe(device: &Device, is_default: bool, out: &mut dyn Write) -> Outcome {
    let mark = if is_default { ", default" } else { "" };
    writeln!(out, "{}: {} ({}{mark})", device.index, device.name, device.kind)?;
    writeln!(out, "   platform  {}, driver {}", device.platform, device.driver_version)?;
    writeln!(out, "   version   {}", device.version)?;
    let native = if device.has_f16_arithmetic { " (has f16 arithmetic)" } else { "" };
    writeln!(out, "   types     {}{native}", types(device).join(" "))?;
    let sizes: Vec<String> = device.sub_group_sizes.iter().map(ToString::to_string).collect();
    let sub_groups = match &sizes[..] {
        [] => String::new(),
        // PoCL 7.1 lists every size up to that of a work-group.
        [least, .., most] if sizes.len() > 8 => format!(", sub-groups of {least} to {most}"),
        _ => format!(", sub-groups of {}", sizes.join(" or ")),
    };
    writeln!(
        out,
        "   compute   {} units, work-groups up to {}{sub_groups}, {} of {}local memory",
        device.compute_units,
        device.max_work_group,
        BinaryBytes(device.local_memory as u64),
        if device.has_dedicated_local_memory { "" } else { "emulated " }
    )?;
    writeln!(
        out,
        "   memory    {}{}, arrays up to {}",
        BinaryBytes(device.memory),
        if device.shares_host_memory { " shared with the host" } else { "" },
        BinaryBytes(device.max_allocation)
    )?;
    let table = device.kernel_table();
    let (architecture, families) = (table.architecture, table.families.join(" "));
    writeln!(out, "   kernels   {architecture}, {} table: {families}", origin(&table))?;
    Ok(())
}
