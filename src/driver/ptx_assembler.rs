//! The assembler in NVIDIA's driver, which turns PTX into machine code. It needs no toolkit, and no
//! CUDA context.
//!
//! The driver's linker, `cuLink`, would serve too, but its code is relocatable: that takes up to 70%
//! more registers than OpenCL's own.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;
use opencl3::device::{CL_DEVICE_VENDOR_ID, get_device_data};

use super::Queue;
use super::devices::text;
use crate::error::{Error, Result};

const NVIDIA: u32 = 0x10DE;
const NVPTXCOMPILE_ERROR_OUT_OF_MEMORY: c_int = 5;

type Handle = *mut c_void;
type SizeQuery = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type DataQuery = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

/// The functions of NVIDIA's PTX Compiler API.
pub struct PtxAssembler {
    create: unsafe extern "C" fn(*mut Handle, usize, *const u8) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, *const *const c_char) -> c_int,
    program: (SizeQuery, DataQuery),
    error_log: (SizeQuery, DataQuery),
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
}

impl Queue {
    /// What NVIDIA's OpenCL assembles for, on a system where kilnblas does so too.
    pub fn ptx_architecture(&self) -> Option<String> {
        let (major, minor) =
            self.device().compute_capability.filter(|_| cfg!(target_os = "linux"))?;
        let vendor = get_device_data(self.device.id, CL_DEVICE_VENDOR_ID).ok()?;
        // The suffix allows a chip's own instructions, and more than 48 KiB of local arrays.
        let suffix = if major >= 9 { "a" } else { "" };
        (vendor == NVIDIA.to_ne_bytes()).then(|| format!("sm_{major}{minor}{suffix}"))
    }
}

impl PtxAssembler {
    pub const LIBRARY: &str = "libnvidia-ptxjitcompiler.so.1";

    pub fn load() -> Option<&'static Self> {
        static LOADED: OnceLock<Option<PtxAssembler>> = OnceLock::new();
        // SAFETY: the driver loads the same library, and these are its functions' signatures.
        let load = || unsafe {
            let library = Box::leak(Box::new(Library::new(Self::LIBRARY).ok()?));
            let queries = |name: &str| {
                Some((*library.get(&*format!("{name}Size")).ok()?, *library.get(name).ok()?))
            };
            Some(Self {
                create: *library.get("nvPTXCompilerCreate").ok()?,
                compile: *library.get("nvPTXCompilerCompile").ok()?,
                program: queries("nvPTXCompilerGetCompiledProgram")?,
                error_log: queries("nvPTXCompilerGetErrorLog")?,
                destroy: *library.get("nvPTXCompilerDestroy").ok()?,
            })
        };
        LOADED.get_or_init(load).as_ref()
    }

    /// An ELF file with the instructions that OpenCL would make of `ptx`. `name` is only for the
    /// error message.
    pub fn assemble(
        &self,
        name: &str,
        ptx: &[u8],
        architecture: &str,
        registers: Option<u32>,
    ) -> Result<Vec<u8>> {
        // In OpenCL, no local array lies at the null pointer.
        let options = ["--reserve-null-pointer".into(), format!("--gpu-name={architecture}")];
        let limit = registers.map(|registers| format!("--maxrregcount={registers}"));
        let options = Vec::from_iter(options.into_iter().chain(limit).flat_map(CString::new));
        let options = Vec::from_iter(options.iter().map(AsRef::as_ref).map(CStr::as_ptr));
        let (terminated, mut handle) = ([ptx, b"\0"].concat(), ptr::null_mut());
        // SAFETY: the text and the options outlive the handle, which is used only if it was made.
        let (status, output) = unsafe {
            match (self.create)(&mut handle, ptx.len(), terminated.as_ptr()) {
                0 => {
                    let status = (self.compile)(handle, options.len() as c_int, options.as_ptr());
                    let output =
                        read(handle, if status == 0 { self.program } else { self.error_log });
                    (self.destroy)(&mut handle);
                    (status, output)
                }
                status => (status, Err(status)),
            }
        };
        match (status, output) {
            (0, Ok(elf)) => Ok(elf),
            (NVPTXCOMPILE_ERROR_OUT_OF_MEMORY, _) => {
                Err(Error::too_large(format!("NVIDIA's assembler ran out of memory for {name}")))
            }
            (_, log) => Err(Error::Build { program: name.into(), log: text(log) }),
        }
    }
}

/// # Safety
/// `handle` is live.
unsafe fn read(handle: Handle, (size, data): (SizeQuery, DataQuery)) -> Result<Vec<u8>, c_int> {
    let succeeded = |status| if status == 0 { Ok(()) } else { Err(status) };
    let mut length = 0;
    // SAFETY: there is room for as much as the first call says, and for the NUL after a log.
    unsafe {
        succeeded(size(handle, &mut length))?;
        let mut bytes = vec![0; length + 1];
        succeeded(data(handle, bytes.as_mut_ptr()))?;
        bytes.truncate(length);
        Ok(bytes)
    }
}
