//! OpenBLAS, on the host's cores.

use std::alloc::{self, Layout};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

use kilnblas::Device;

use super::locations;
use super::peer::{Library, Memory, Peer};
use super::symbols::Symbols;
use crate::outcome::Outcome;

pub fn open(_: &Device) -> Outcome<Peer> {
    let symbols = Symbols::load(locations::openblas())?;
    // SAFETY: these are the prototypes in cblas.h. The text is a static C string.
    let (configuration, threads) = unsafe {
        let configuration: extern "C" fn() -> *const c_char = symbols.get("openblas_get_config")?;
        let threads: extern "C" fn() -> c_int = symbols.get("openblas_get_num_threads")?;
        (CStr::from_ptr(configuration()).to_string_lossy(), threads())
    };
    if configuration.contains("USE64BITINT") {
        return Err("this build takes 64-bit integers; install one with 32-bit integers".into());
    }
    let library = Library::Openblas;
    // Its threads also spin when they start.
    library.let_threads_idle();
    let description = format!("{configuration}, {threads} threads");
    Ok(Peer {
        library,
        handle: ptr::null_mut(),
        description,
        symbols,
        companion: None,
        memory: Box::new(Host),
    })
}

/// Host memory, aligned like an OpenCL buffer so that neither library has an advantage.
struct Host;

const ALIGNMENT: usize = 128;

impl Memory for Host {
    fn allocate(&self, bytes: usize) -> Outcome<*mut c_void> {
        // SAFETY: the size is not zero.
        let address = unsafe { alloc::alloc(Layout::from_size_align(bytes.max(1), ALIGNMENT)?) };
        if address.is_null() {
            return Err(format!("{bytes} bytes for OpenBLAS do not fit in host memory").into());
        }
        Ok(address.cast())
    }

    unsafe fn free(&self, address: *mut c_void, bytes: usize) {
        // SAFETY: this is the layout that `allocate` checked and used.
        unsafe {
            alloc::dealloc(
                address.cast(),
                Layout::from_size_align_unchecked(bytes.max(1), ALIGNMENT),
            );
        }
    }

    unsafe fn write(&self, address: *mut c_void, data: &[u8]) -> Outcome {
        // SAFETY: the caller vouches for the length.
        unsafe { ptr::copy_nonoverlapping(data.as_ptr(), address.cast(), data.len()) };
        Ok(())
    }

    unsafe fn read(&self, address: *mut c_void, offset: usize, data: &mut [u8]) -> Outcome {
        // SAFETY: the caller vouches for the range.
        unsafe {
            ptr::copy_nonoverlapping(address.byte_add(offset).cast(), data.as_mut_ptr(), data.len())
        };
        Ok(())
    }

    fn wait(&self) -> Outcome {
        Ok(())
    }
}
