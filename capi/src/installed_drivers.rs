//! Which OpenCL drivers the loader would find, read from its configuration.
//!
//! OpenCL cannot be asked: PoCL starts its threads and takes over signals at the first
//! `clGetDeviceIDs`, whichever kind of device that asks for, and with two drivers installed ocl-icd
//! makes that call itself to sort them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::settings::variable;

/// Parts of the file names of PoCL and of Intel's CPU runtime.
const CPU_DRIVERS: [&str; 2] = ["pocl", "intelocl"];

/// Whether the device that a context would open is known to be the host's own processor.
pub fn offer_only_the_cpu() -> bool {
    // Some builds of PoCL drive GPUs, and a user who has one can name it.
    if let Some(request) = variable("KILNBLAS_DEVICE") {
        return request.eq_ignore_ascii_case("cpu");
    }
    // Other systems' loaders have drivers that these files do not name.
    if !cfg!(any(target_os = "linux", target_os = "freebsd")) {
        return false;
    }
    let is_for_cpu = |driver: &String| {
        let file = driver.rsplit('/').next().unwrap_or_default();
        CPU_DRIVERS.iter().any(|name| file.contains(name))
    };
    // A library in the loader's place, or one that is a driver itself, has no configuration.
    let drivers = configured_drivers();
    variable("OPENCL_DYLIB_PATH").is_none() && !drivers.is_empty() && drivers.iter().all(is_for_cpu)
}

/// The libraries that ocl-icd, Khronos's loader or conda's would open.
fn configured_drivers() -> Vec<String> {
    let chosen = variable("OCL_ICD_VENDORS").or_else(|| variable("OPENCL_VENDOR_PATH"));
    let defaults = [Some(String::new()), variable("CONDA_PREFIX")].into_iter().flatten();
    let places = match chosen {
        Some(place) => vec![place],
        None => defaults.map(|prefix| prefix + "/etc/OpenCL/vendors").collect(),
    };
    let named = variable("OCL_ICD_FILENAMES").unwrap_or_default();
    let named = named.split(':').filter(|name| !name.is_empty()).map(String::from);
    let files = places.into_iter().flat_map(|place| icd_files(Path::new(&place)));
    named.chain(files.map(|file| driver_named_in(&file))).collect()
}

/// ocl-icd takes one file, or a driver's library, in place of a directory.
fn icd_files(place: &Path) -> Vec<PathBuf> {
    match fs::read_dir(place) {
        Ok(entries) => {
            entries.flatten().map(|entry| entry.path()).filter(|it| is_icd(it)).collect()
        }
        Err(_) => place.extension().map(|_| place.to_owned()).into_iter().collect(),
    }
}

fn driver_named_in(file: &Path) -> String {
    let contents = is_icd(file).then(|| fs::read_to_string(file).ok()).flatten();
    contents.unwrap_or_else(|| file.to_string_lossy().into_owned())
}

fn is_icd(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "icd")
}
