//! Builds `shim.c`, and talks to it from inside a child process.

use std::ffi::{CStr, CString, c_char, c_int, c_long};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use libloading::Library;
use serde_json::Value;

/// The compiler, and the arguments that link the shim. Microsoft's compiler cannot read it.
const BUILD: (&str, &str) = if cfg!(windows) {
    ("gcc", "-static -pthread")
} else if cfg!(target_os = "macos") {
    ("cc", "")
} else {
    ("cc", "-fPIC -Wl,--no-as-needed -l:libOpenCL.so.1 -ldl")
};

/// The shim, compiled beside the test binary. Copy both to a machine that has no C compiler, or
/// name one that is built already in `SHIM_LIBRARY`.
pub fn library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        if let Some(built) = env::var_os("SHIM_LIBRARY") {
            return built.into();
        }
        let (text, mut hasher) = (include_str!("shim.c"), DefaultHasher::new());
        text.hash(&mut hasher);
        let name = format!("opencl-shim-{:x}{}", hasher.finish(), env::consts::DLL_SUFFIX);
        let library = env::current_exe().unwrap().with_file_name(name);
        if !library.exists() {
            let work = tempfile::tempdir_in(library.parent().unwrap()).unwrap();
            fs::write(work.path().join("shim.c"), text).unwrap();
            let (compiler, linking) = BUILD;
            let arguments = format!("-shared -O1 shim.c -o shim.out {linking}");
            let status = Command::new(compiler)
                .args(arguments.split_whitespace())
                .current_dir(&work)
                .status();
            assert!(
                status
                    .unwrap_or_else(|_| panic!("the tests need a C compiler, {compiler}"))
                    .success()
            );
            fs::rename(work.path().join("shim.out"), &library).unwrap();
        }
        library
    });
    &LIBRARY
}

static LOADED: LazyLock<Library> = LazyLock::new(|| {
    let path = env::var_os("OPENCL_DYLIB_PATH").expect("only a child process has the shim");
    // SAFETY: the shim and the loader run nothing when they are loaded.
    unsafe { Library::new(path) }.unwrap()
});

/// The counters that `shim.c` lists, as an object.
pub fn counts() -> Value {
    let mut text = [0_u8; 1024];
    // SAFETY: this is the function's signature, and it writes within the size it is given.
    unsafe {
        let counts = LOADED.get::<unsafe extern "C" fn(*mut u8, usize)>(b"shim_counts").unwrap();
        counts(text.as_mut_ptr(), text.len());
    }
    serde_json::from_slice(CStr::from_bytes_until_nul(&text).unwrap().to_bytes()).unwrap()
}

/// From now on, injects these faults and no others. `Job::faults` lists them.
pub fn set_faults(names: &str) {
    let names = CString::new(names).unwrap();
    // SAFETY: this is the function's signature, and it copies the string.
    unsafe {
        let set = LOADED.get::<unsafe extern "C" fn(*const c_char)>(b"shim_set_faults").unwrap();
        set(names.as_ptr());
    }
}

/// Makes one call of an OpenCL function fail with `code`, after `spared` more have passed. It serves
/// `clBuildProgram`, `clCreateKernel`, `clCreateBuffer` and `clEnqueueNDRangeKernel`.
pub fn fail_once(function: &str, spared: usize, code: i32) {
    type FailOnce = unsafe extern "C" fn(*const c_char, c_long, c_int);
    let function = CString::new(function).unwrap();
    // SAFETY: this is the function's signature, and it copies the string.
    unsafe {
        let fail = LOADED.get::<FailOnce>(b"shim_fail_once").unwrap();
        fail(function.as_ptr(), spared as c_long, code);
    }
}

/// Precedes starting a child. Khronos's loader has its list of drivers cut short in the environment
/// while another thread is starting it.
pub fn await_loader() {
    if env::var_os("OCL_ICD_FILENAMES").is_some() {
        let _ = kilnblas::devices();
    }
}
