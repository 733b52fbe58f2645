//! Which device a context opens.

use std::cmp::Reverse;

use crate::capabilities::{Device, DeviceKind};
use crate::driver::{self, DeviceHandle};
use crate::error::{Error, Result};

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
        if first.iter().any(|it| it.info.kind == DeviceKind::Gpu && !it.info.shares_host_memory) {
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

/// The index of the best device that matches. Local ranks take turns among GPUs of its class.
fn pick(devices: &[Device], request: &str, rank: usize) -> Result<usize> {
    if devices.is_empty() {
        let reason = "no driver reports one; install your GPU's OpenCL driver, or PoCL for the \
                      CPU (Debian: apt install pocl-opencl-icd). PoCL also hides its device when \
                      it cannot create POCL_CACHE_DIR";
        return Err(Error::NoDevice { reason: reason.into() });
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
    found.sort_by_key(|device| {
        Reverse((class(device), device.compute_units as u64 * u64::from(device.clock_mhz)))
    });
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
    if best.kind != DeviceKind::Gpu {
        return Ok(best.index);
    }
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
        let devices = [Device::simulated_cpu(), integrated, hopper(), hopper()];
        devices.into_iter().enumerate().map(|(index, device)| Device { index, ..device }).collect()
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
