//! Which device a context opens.

use std::cmp::Reverse;

use crate::capabilities::{Architecture, Device, DeviceKind};
use crate::driver::{self, DeviceHandle};
use crate::error::{Error, Result};

const GET_DRIVER: &str = if cfg!(windows) {
    "install your GPU's driver from its maker, or Intel's CPU Runtime for OpenCL"
} else if cfg!(target_os = "macos") {
    "install PoCL (brew install pocl) and name its loader, libOpenCL.dylib, in OPENCL_DYLIB_PATH"
} else if cfg!(target_os = "android") {
    "only the device's maker can supply it"
} else {
    "install your GPU's OpenCL driver, or PoCL for the CPU (Debian: apt install pocl-opencl-icd)"
};

/// Every OpenCL device of every platform. The list is empty if a loader is installed but no driver.
pub fn devices() -> Result<Vec<Device>> {
    Ok(described(driver::devices()?))
}

fn described(handles: &[DeviceHandle]) -> Vec<Device> {
    handles.iter().map(|handle| handle.info.clone()).collect()
}

pub(super) fn choose(request: Option<&str>) -> Result<&'static DeviceHandle> {
    let request = request.unwrap_or_default();
    let handles = candidates(request)?;
    Ok(&handles[pick(&described(handles), request, local_rank())?])
}

/// PoCL is not started if a GPU that comes before it is going to be chosen.
fn candidates(request: &str) -> Result<&'static [DeviceHandle]> {
    if ["", "gpu"].contains(&request.trim().to_lowercase().as_str()) {
        let first = driver::devices_before_pocl()?;
        let is_discrete = |it: &Device| it.kind == DeviceKind::Gpu && !it.shares_host_memory;
        if first.iter().any(|it| is_discrete(&it.info) && lack(&it.info).is_none()) {
            return Ok(first);
        }
    }
    driver::devices()
}

/// This process's rank among those on its machine, under Open MPI, MVAPICH, MPICH or Slurm.
fn local_rank() -> usize {
    // Slurm comes last: its variable is also inherited by the ranks that mpirun starts in a job.
    ["OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"]
        .iter()
        .find_map(|name| std::env::var(name).ok()?.trim().parse().ok())
        .unwrap_or(0)
}

/// What a device lacks that the kernels need.
fn lack(device: &Device) -> Option<&'static str> {
    let needs = [
        (device.has_compiler, "a compiler"),
        (device.has_opencl_1_2(), "OpenCL 1.2"),
        (device.has_64_bit_integers, "64-bit integers"),
    ];
    needs.into_iter().find_map(|(is_met, need)| (!is_met).then_some(need))
}

/// Millions of f32 multiply-adds a second, roughly. It serves only to rank devices of one kind.
fn peak_speed(device: &Device) -> u64 {
    // Each vendor means something else by a compute unit.
    let lanes_in_a_unit = match device.architecture {
        _ if device.kind != DeviceKind::Gpu => 1,
        Architecture::Nvidia => match device.compute_capability {
            Some((6 | 8, 0) | (7, _)) => 64,
            _ => 128,
        },
        // AMD's own driver, which names a device after its target, counts pairs of units on RDNA.
        Architecture::AmdRdna(_) if device.name.starts_with("gfx") => 128,
        Architecture::AmdCdna(2..) | Architecture::Apple | Architecture::Adreno => 128,
        Architecture::AmdGcn | Architecture::AmdRdna(_) | Architecture::AmdCdna(_) => 64,
        Architecture::IntelXe => 8,
        Architecture::IntelXe2 => 16,
        _ => 32,
    };
    (device.compute_units as u64).saturating_mul(lanes_in_a_unit * u64::from(device.clock_mhz))
}

/// The index of the best device that matches. Local ranks take turns among GPUs of its class.
fn pick(devices: &[Device], request: &str, rank: usize) -> Result<usize> {
    if devices.is_empty() {
        let reason = format!(
            "no driver reports one; {GET_DRIVER}. PoCL also hides its device when it cannot create \
             POCL_CACHE_DIR"
        );
        return Err(Error::NoDevice { reason });
    }
    let wanted = request.trim().to_lowercase();
    let index = wanted.parse::<usize>().ok();
    let matches = |device: &&Device| match (index, wanted.as_str()) {
        (Some(index), _) if index < devices.len() => device.index == index,
        // A small number is a mistaken index; a larger one may be a model, such as 4090.
        (Some(..100), _) => false,
        (_, "gpu") => device.kind == DeviceKind::Gpu,
        (_, "cpu") => device.kind == DeviceKind::Cpu,
        (_, "pocl") => device.is_pocl(),
        _ => [&device.name, &device.platform]
            .iter()
            .any(|name| name.to_lowercase().contains(&wanted)),
    };
    let class = |device: &Device| match device.kind {
        DeviceKind::Gpu if !device.shares_host_memory => 3,
        DeviceKind::Gpu => 2,
        DeviceKind::Cpu => 1,
        DeviceKind::Other => 0,
    };
    let mut found: Vec<&Device> = devices.iter().filter(matches).collect();
    found
        .sort_by_key(|device| Reverse((lack(device).is_none(), class(device), peak_speed(device))));
    let Some(&best) = found.first() else {
        let listed: Vec<String> = devices
            .iter()
            .map(|device| format!("{}: {} ({})", device.index, device.name, device.kind))
            .collect();
        let reason = format!(
            "none matches {request:?}; set KILNBLAS_DEVICE to gpu, cpu, or an index or part of a \
             name from this list: {}",
            listed.join(", ")
        );
        return Err(Error::NoDevice { reason });
    };
    if let Some(lack) = lack(best) {
        let reason = format!(
            "{} lacks {lack}, which kilnblas needs; update its driver, or choose another device \
             with KILNBLAS_DEVICE",
            best.name
        );
        return Err(Error::NoDevice { reason });
    }
    if best.kind != DeviceKind::Gpu {
        return Ok(best.index);
    }
    found.retain(|device| lack(device).is_none());
    // Two platforms may list the same GPU.
    found.retain(|device| class(device) == class(best) && device.platform == best.platform);
    Ok(found[rank % found.len()].index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine() -> Vec<Device> {
        let integrated = Device { shares_host_memory: true, ..Device::simulated_gpu() };
        let hopper = Device::simulated_hopper;
        numbered([Device::simulated_cpu(), integrated, hopper(), hopper()])
    }

    fn numbered(devices: impl IntoIterator<Item = Device>) -> Vec<Device> {
        devices.into_iter().enumerate().map(|(index, device)| Device { index, ..device }).collect()
    }

    #[test]
    fn a_device_that_cannot_run_the_kernels_is_passed_over_and_keeps_its_index() {
        let hopper = Device::simulated_hopper;
        for (lacking, lack) in [
            (Device { has_compiler: false, ..hopper() }, "a compiler"),
            (Device { version: "OpenCL 1.1 Mesa".into(), ..hopper() }, "OpenCL 1.2"),
            (Device { has_64_bit_integers: false, ..hopper() }, "64-bit integers"),
        ] {
            let devices = numbered([lacking, Device::simulated_cpu(), hopper()]);
            assert_eq!([0, 1].map(|rank| pick(&devices, "", rank).unwrap()), [2, 2]);
            assert_eq!(["", "1"].map(|request| pick(&devices[..2], request, 0).unwrap()), [1, 1]);
            for (count, request) in [(3, "0"), (2, "gpu"), (2, "h100"), (1, "")] {
                let message = pick(&devices[..count], request, 0).unwrap_err().to_string();
                assert!(message.contains("H100") && message.contains(lack), "{message}");
            }
        }
    }

    #[test]
    fn gpus_of_different_vendors_rank_by_their_lanes() {
        let sized = |compute_units, clock_mhz, model| Device { compute_units, clock_mhz, ..model };
        let rtx = || Device { compute_capability: Some((8, 9)), ..Device::simulated_hopper() };
        let slowest_first = [
            sized(24, 2460, rtx()),                            // RTX 4060
            sized(512, 2400, Device::simulated_intel_xe()),    // Arc A770
            sized(40, 2250, Device::simulated_amd("gfx1030")), // RX 6900 XT
            sized(46, 2475, rtx()),                            // RTX 4070
        ];
        for pair in slowest_first.windows(2) {
            assert_eq!(pick(&numbered(pair.to_vec()), "", 0).unwrap(), 1, "{pair:?}");
            assert_eq!(pick(&numbered(pair.iter().rev().cloned()), "", 0).unwrap(), 0);
        }
    }

    #[test]
    fn requests_choose_by_index_kind_or_name() {
        for (request, index) in
            [("", 2), ("1", 1), (" CPU ", 0), ("gpu", 2), ("h100", 2), ("100", 2)]
        {
            assert_eq!(pick(&machine(), request, 0).unwrap(), index, "{request}");
        }
        for request in ["8", "radeon"] {
            let message = pick(&machine(), request, 0).unwrap_err().to_string();
            assert!(message.contains("KILNBLAS_DEVICE") && message.contains("0: Simulated CPU"));
        }
    }

    #[test]
    fn local_ranks_take_turns_among_the_best_gpus() {
        let picks = |request| [0, 1, 2].map(|rank| pick(&machine(), request, rank).unwrap());
        assert_eq!(picks(""), [2, 3, 2]);
        assert_eq!(picks("3"), [3, 3, 3]);
        assert_eq!(picks("cpu"), [0, 0, 0]);
    }
}
