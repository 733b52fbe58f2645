//! `kilnblas devices`.

use std::io::Write;

use indicatif::BinaryBytes;
use kilnblas::{ContextBuilder, Device, ElementType};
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

fn as_json(device: &Device, is_default: bool) -> serde_json::Value {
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
    })
}

fn describe(device: &Device, is_default: bool, out: &mut dyn Write) -> Outcome {
    let mark = if is_default { ", default" } else { "" };
    writeln!(out, "{}: {} ({}{mark})", device.index, device.name, device.kind)?;
    writeln!(out, "   platform  {}, driver {}", device.platform, device.driver_version)?;
    writeln!(out, "   version   {}", device.version)?;
    writeln!(out, "   types     {}", types(device).join(" "))?;
    writeln!(
        out,
        "   compute   {} units, work-groups up to {}, {} of local memory",
        device.compute_units,
        device.max_work_group,
        BinaryBytes(device.local_memory as u64)
    )?;
    writeln!(
        out,
        "   memory    {}{}, arrays up to {}",
        BinaryBytes(device.memory),
        if device.shares_host_memory { " shared with the host" } else { "" },
        BinaryBytes(device.max_allocation)
    )?;
    Ok(())
}
