//! Finding devices and reading their properties.

use std::sync::{Mutex, OnceLock};

use opencl3::device::{self as cl, get_device_data, get_device_ids};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, DLOPEN_FUNCTION_NOT_AVAILABLE};
use opencl3::platform::platform::{
    CL_PLATFORM_NAME, CL_PLATFORM_VERSION, get_platform_data, get_platform_ids,
};
use opencl3::types::{cl_device_id, cl_platform_id};

use super::failed;
use super::process_state::starting_driver;
use crate::capabilities::{Architecture, Device, DeviceKind, is_pocl_version};
use crate::error::{Error, Result};

/// The files that opencl3 tries before the system's loader, with `;` between them.
const LOADER_VARIABLE: &str = "OPENCL_DYLIB_PATH";
/// opencl3 has no name for this query.
const CL_DEVICE_SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

/// A device and what is known of it.
#[derive(Clone, Debug)]
pub struct DeviceHandle {
    pub(super) id: cl_device_id,
    pub(super) platform: cl_platform_id,
    pub info: Device,
}

// SAFETY: platforms and root devices are immutable and live as long as the process.
unsafe impl Send for DeviceHandle {}
// SAFETY: as for `Send`.
unsafe impl Sync for DeviceHandle {}

/// Every usable device of every platform.
pub fn devices() -> Result<&'static [DeviceHandle]> {
    static DEVICES: Listing = OnceLock::new();
    list_once(&DEVICES, |_| true)
}

/// The start of [`devices`], without PoCL's if they come last. PoCL: asking for its devices, of any
/// kind, starts its threads.
pub fn devices_before_pocl() -> Result<&'static [DeviceHandle]> {
    static DEVICES: Listing = OnceLock::new();
    list_once(&DEVICES, |platform| {
        !is_pocl_version(&text(get_platform_data(platform, CL_PLATFORM_VERSION)))
    })
}

type Listing = OnceLock<Result<Vec<DeviceHandle>, i32>>;

/// The devices of the platforms up to the last that `is_needed`.
fn list_once(
    listing: &'static Listing,
    is_needed: fn(cl_platform_id) -> bool,
) -> Result<&'static [DeviceHandle]> {
    let listed = listing.get_or_init(|| starting_driver(|| list(is_needed))).as_deref();
    listed.map_err(|&code| match std::env::var_os(LOADER_VARIABLE) {
        Some(value) if code == DLOPEN_FUNCTION_NOT_AVAILABLE => Error::setting(
            LOADER_VARIABLE,
            &value.to_string_lossy(),
            "an OpenCL library that can be loaded; correct it, or unset it to use the system's",
        ),
        _ => failed("clGetPlatformIDs")(code),
    })
}

/// Whether a loader was named and cannot be had. opencl3 would use the system's without a word.
fn named_loader_is_missing() -> bool {
    // SAFETY: opencl3 is about to load the same file, and never closes it either.
    let loads =
        |path: &str| unsafe { libloading::Library::new(path) }.map(std::mem::forget).is_ok();
    std::env::var_os(LOADER_VARIABLE)
        .is_some_and(|paths| !paths.to_str().is_some_and(|paths| paths.split(';').any(loads)))
}

fn list(is_needed: fn(cl_platform_id) -> bool) -> Result<Vec<DeviceHandle>, i32> {
    // PoCL: threads that list devices together for the first time see none.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    if named_loader_is_missing() {
        return Err(DLOPEN_FUNCTION_NOT_AVAILABLE);
    }
    let platforms = match get_platform_ids() {
        Err(CL_PLATFORM_NOT_FOUND_KHR) => Vec::new(),
        other => other?,
    };
    let mut found = Vec::new();
    let needed = platforms.iter().rposition(|&it| is_needed(it)).map_or(0, |last| last + 1);
    for &platform in &platforms[..needed] {
        // One broken platform must not hide the others.
        for id in get_device_ids(platform, cl::CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            if number(id, cl::CL_DEVICE_AVAILABLE) != 0 {
                found.push(describe(platform, id, found.len()));
            }
        }
    }
    Ok(found)
}

/// An integer property of either width, or 0 if the driver does not have it.
fn number(id: cl_device_id, property: u32) -> u64 {
    let bytes = get_device_data(id, property).unwrap_or_default();
    match bytes.len() {
        4 => bytemuck::pod_read_unaligned::<u32>(&bytes).into(),
        8.. => bytemuck::pod_read_unaligned(&bytes[..8]),
        _ => 0,
    }
}

/// A driver's string. On Windows, the bytes after its NUL may be anything.
pub(super) fn text(bytes: Result<Vec<u8>, i32>) -> String {
    let bytes = bytes.unwrap_or_default();
    let string = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(string).trim().to_owned()
}

/// Each vendor has a query of its own, which comes with an extension.
fn sub_group_sizes(id: cl_device_id, has: impl Fn(&str) -> bool) -> Vec<usize> {
    let mut sizes = if has("cl_intel_required_subgroup_size") {
        let bytes = get_device_data(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL).unwrap_or_default();
        bytes.chunks_exact(size_of::<usize>()).map(bytemuck::pod_read_unaligned).collect()
    } else if has("cl_amd_device_attribute_query") {
        vec![number(id, cl::CL_DEVICE_WAVEFRONT_WIDTH_AMD) as usize]
    } else if has("cl_nv_device_attribute_query") {
        vec![number(id, cl::CL_DEVICE_WARP_SIZE_NV) as usize]
    } else {
        Vec::new()
    };
    sizes.retain(|&size| size > 0);
    sizes.sort_unstable();
    sizes
}

pub(super) fn describe(platform: cl_platform_id, id: cl_device_id, index: usize) -> DeviceHandle {
    let string = |property| text(get_device_data(id, property));
    let count = |property| usize::try_from(number(id, property)).unwrap_or(usize::MAX);
    let extensions = string(cl::CL_DEVICE_EXTENSIONS);
    let has = |name: &str| extensions.split_whitespace().any(|listed| listed == name);
    // Oclgrind claims to be every kind at once.
    let kind = match number(id, cl::CL_DEVICE_TYPE) & !cl::CL_DEVICE_TYPE_DEFAULT {
        cl::CL_DEVICE_TYPE_GPU => DeviceKind::Gpu,
        cl::CL_DEVICE_TYPE_CPU => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    };
    let info = Device {
        index,
        name: string(cl::CL_DEVICE_NAME),
        vendor: string(cl::CL_DEVICE_VENDOR),
        kind,
        version: string(cl::CL_DEVICE_VERSION),
        driver_version: string(cl::CL_DRIVER_VERSION),
        platform: text(get_platform_data(platform, CL_PLATFORM_NAME)),
        platform_version: text(get_platform_data(platform, CL_PLATFORM_VERSION)),
        compute_units: count(cl::CL_DEVICE_MAX_COMPUTE_UNITS).max(1),
        memory: number(id, cl::CL_DEVICE_GLOBAL_MEM_SIZE),
        max_allocation: number(id, cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        local_memory: count(cl::CL_DEVICE_LOCAL_MEM_SIZE),
        // Work-groups are one-dimensional, so the first axis's limit counts too.
        max_work_group: count(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)
            .min(count(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES))
            .max(1),
        shares_host_memory: kind == DeviceKind::Cpu
            || number(id, cl::CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
        sub_group_sizes: sub_group_sizes(id, has),
        has_f16_arithmetic: has("cl_khr_fp16"),
        has_dedicated_local_memory: number(id, cl::CL_DEVICE_LOCAL_MEM_TYPE)
            == u64::from(cl::CL_LOCAL),
        architecture: Architecture::Unknown,
        matrix_instructions: None,
        has_2d_block_reads: has("cl_intel_subgroup_2d_block_io"),
        has_compiler: number(id, cl::CL_DEVICE_COMPILER_AVAILABLE) != 0,
        has_64_bit_integers: string(cl::CL_DEVICE_PROFILE) != "EMBEDDED_PROFILE"
            || has("cles_khr_int64"),
        has_f64: has("cl_khr_fp64"),
        clock_mhz: number(id, cl::CL_DEVICE_MAX_CLOCK_FREQUENCY) as u32,
        vector_bytes: 4 * count(cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT).clamp(1, 16),
        compute_capability: has("cl_nv_device_attribute_query").then(|| {
            let major = number(id, cl::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
            (major as u32, number(id, cl::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) as u32)
        }),
    };
    DeviceHandle { id, platform, info: info.recognised(&extensions) }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn a_string_ends_at_its_first_nul() {
        assert_eq!(
            text(Ok(b" cl_khr_icd cl_khr_fp64\0\xffleft over\0".into())),
            "cl_khr_icd cl_khr_fp64"
        );
        assert_eq!(text(Ok(b"no terminator ".into())), "no terminator");
    }
}
