//! What each system calls a peer's library, where it keeps it, and how a user gets it.

use std::env::{self, consts::OS};
use std::path::PathBuf;

pub struct Location {
    /// In order of preference.
    pub names: &'static [&'static str],
    /// Searched after the system's own path.
    pub folders: Vec<PathBuf>,
    pub remedy: &'static str,
}

pub fn openblas() -> Location {
    let (names, remedy): (&[_], _) = match OS {
        "windows" => (
            &["libopenblas.dll", "openblas.dll"],
            "install OpenBLAS, and add the folder of its DLL to PATH",
        ),
        "macos" => (&["libopenblas.dylib"], "brew install openblas"),
        "android" => (&["libopenblas.so"], "add its folder to LD_LIBRARY_PATH"),
        _ => {
            (&["libopenblas.so.0", "libopenblas.so"], "on Debian, apt install libopenblas0-pthread")
        }
    };
    Location { names, folders: homebrew_folders("openblas"), remedy }
}

pub fn clblast() -> Location {
    let (names, remedy): (&[_], _) = match OS {
        "windows" => (
            &["clblast.dll", "libclblast.dll"],
            "install CLBlast, and add the folder of its DLL to PATH",
        ),
        "macos" => (&["libclblast.dylib"], "brew install clblast"),
        "android" => (&["libclblast.so"], "add its folder to LD_LIBRARY_PATH"),
        _ => (&["libclblast.so.1", "libclblast.so"], "on Debian, apt install libclblast1"),
    };
    Location { names, folders: homebrew_folders("clblast"), remedy }
}

pub fn cuda_driver() -> Location {
    let names: &[_] = if OS == "windows" { &["nvcuda.dll"] } else { &["libcuda.so.1"] };
    Location { names, folders: cuda_folders(), remedy: "install NVIDIA's driver" }
}

pub fn cublas() -> Location {
    let (names, remedy): (&[_], _) = match OS {
        "windows" => (
            &["cublas64_13.dll", "cublas64_12.dll", "cublas64_11.dll"],
            "install the CUDA toolkit, or add cuBLAS's folder to PATH",
        ),
        _ => (
            &["libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so"],
            "install the CUDA toolkit, or add cuBLAS's folder to LD_LIBRARY_PATH",
        ),
    };
    Location { names, folders: cuda_folders(), remedy }
}

pub fn cusolver() -> Location {
    let names: &[_] = match OS {
        "windows" => &["cusolver64_12.dll", "cusolver64_11.dll"],
        _ => &["libcusolver.so.12", "libcusolver.so.11", "libcusolver.so"],
    };
    Location { names, folders: cuda_folders(), remedy: "install the CUDA toolkit" }
}

/// Homebrew's, on Apple's processors and on Intel's. macOS searches neither.
fn homebrew_folders(formula: &str) -> Vec<PathBuf> {
    let prefixes = ["/opt/homebrew", "/usr/local"].iter().filter(|_| OS == "macos");
    prefixes.map(|prefix| format!("{prefix}/opt/{formula}/lib").into()).collect()
}

fn cuda_folders() -> Vec<PathBuf> {
    let chosen = ["CUDA_HOME", "CUDA_PATH"].iter().filter_map(env::var_os).map(PathBuf::from);
    let usual = ["/usr/local/cuda", "/opt/cuda", "/usr/local/nvidia"].map(PathBuf::from);
    let inside = if OS == "windows" { [r"bin\x64", "bin"] } else { ["lib64", "lib"] };
    let roots = chosen.chain(usual).filter(|root| root.is_absolute());
    roots.flat_map(|root| inside.map(|folder| root.join(folder))).collect()
}
