//! The linker in NVIDIA's driver, which turns PTX into machine code. It needs no toolkit.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::{ptr, slice};

use libloading::Library;
use opencl3::device::{CL_DEVICE_UUID_KHR, get_device_data};

use super::Queue;

const CU_JIT_MAX_REGISTERS: c_int = 0;
const CU_JIT_INPUT_PTX: c_int = 1;
/// `CUDA_ERROR_INVALID_IMAGE`, `NO_BINARY_FOR_GPU`, `INVALID_PTX` and `UNSUPPORTED_PTX_VERSION`.
const REFUSALS: [c_int; 4] = [200, 209, 218, 222];

type Handle = *mut c_void;
/// What identifies a GPU to both OpenCL and CUDA, which may number it differently.
pub type Uuid = [u8; 16];

/// A failed call into CUDA.
#[derive(Debug, thiserror::Error)]
#[error("{call} failed with CUDA's error {code}")]
pub struct CudaError {
    call: &'static str,
    code: c_int,
}

impl CudaError {
    /// Whether the input is at fault, so that trying again is of no use.
    pub fn is_refusal(&self) -> bool {
        REFUSALS.contains(&self.code)
    }
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "system" fn($($parameter),*) -> c_int,)*
        }

        impl Functions {
            fn of(library: &'static Library) -> Option<Self> {
                // SAFETY: these are the functions' signatures.
                unsafe { Some(Self { $($name: *library.get(stringify!($name)).ok()?,)* }) }
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetUuid(*mut Uuid, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxSetCurrent(Handle);
    cuLinkCreate_v2(c_uint, *mut c_int, *mut usize, *mut Handle);
    cuLinkAddData_v2(Handle, c_int, *const u8, usize, *const c_char, c_uint, *mut c_int, *mut usize);
    cuLinkComplete(Handle, *mut *const u8, *mut usize);
    cuLinkDestroy(Handle);
}

macro_rules! call {
    ($functions:expr, $name:ident($($argument:expr),*)) => {
        match ($functions.$name)($($argument),*) {
            0 => Ok(()),
            code => Err(CudaError { call: stringify!($name), code }),
        }
    };
}

fn functions() -> Option<&'static Functions> {
    static FUNCTIONS: OnceLock<Option<Functions>> = OnceLock::new();
    let start = || {
        // SAFETY: the library comes with the OpenCL driver. It starts threads, so it is never closed.
        let library = unsafe { Library::new("libcuda.so.1") }.ok()?;
        let functions = Functions::of(Box::leak(Box::new(library)))?;
        // SAFETY: zero is the only value of the flags.
        unsafe { call!(functions, cuInit(0)) }.ok().map(|()| functions)
    };
    FUNCTIONS.get_or_init(start).as_ref()
}

impl Queue {
    /// The identity of an NVIDIA GPU, on a system where its linker is used. This does not start CUDA.
    pub fn nvidia_uuid(&self) -> Option<Uuid> {
        self.device().compute_capability.filter(|_| cfg!(target_os = "linux"))?;
        get_device_data(self.device.id, CL_DEVICE_UUID_KHR).ok()?.try_into().ok()
    }
}

/// A GPU as CUDA knows it.
pub struct CudaDevice {
    functions: &'static Functions,
    handle: c_int,
}

impl CudaDevice {
    /// Starts CUDA, whose threads inherit this one's signal mask, but makes no context.
    pub fn find(uuid: Uuid) -> Option<Self> {
        let functions = functions()?;
        let identify = |ordinal| {
            let (mut handle, mut found) = (0, Uuid::default());
            // SAFETY: each call writes one value, and refuses an ordinal past the last.
            unsafe {
                call!(functions, cuDeviceGet(&mut handle, ordinal)).ok()?;
                call!(functions, cuDeviceGetUuid(&mut found, handle)).ok()?;
            }
            Some((handle, found))
        };
        let (handle, _) = (0..).map_while(identify).find(|&(_, found)| found == uuid)?;
        Some(Self { functions, handle })
    }

    /// The linker needs a context. The primary one costs nothing if the application has it too.
    pub fn into_linker(self) -> Result<Linker, CudaError> {
        let (functions, mut context) = (self.functions, ptr::null_mut());
        // SAFETY: the device exists, and the linker releases the context.
        unsafe {
            call!(functions, cuDevicePrimaryCtxRetain(&mut context, self.handle))?;
            let linker = Linker { device: self, on_this_thread: PhantomData };
            call!(functions, cuCtxSetCurrent(context)).map(|()| linker)
        }
    }
}

/// It takes the place of its thread's CUDA context, so that thread must be one of ours.
pub struct Linker {
    device: CudaDevice,
    on_this_thread: PhantomData<Handle>,
}

impl Linker {
    /// An ELF file of the program, in which no kernel has more than `registers`.
    pub fn link(&self, ptx: &[u8], registers: Option<u32>) -> Result<Vec<u8>, CudaError> {
        let (functions, text) = (self.device.functions, [ptx, b"\0"].concat());
        let (mut option, mut value) = (CU_JIT_MAX_REGISTERS, registers.unwrap_or(0) as usize);
        let (option, value, count) = (&raw mut option, &raw mut value, registers.is_some().into());
        let (mut state, mut elf, mut length) = (ptr::null_mut(), ptr::null(), 0);
        // SAFETY: the text ends in a NUL, the option outlives the state, and the state's result is
        // copied before it is destroyed.
        unsafe {
            call!(functions, cuLinkCreate_v2(count, option, value, &mut state))?;
            let (start, size, name) = (text.as_ptr(), text.len(), c"program".as_ptr());
            let linked = call!(
                functions,
                cuLinkAddData_v2(state, CU_JIT_INPUT_PTX, start, size, name, count, option, value)
            )
            .and_then(|()| call!(functions, cuLinkComplete(state, &mut elf, &mut length)))
            .map(|()| slice::from_raw_parts(elf, length).to_vec());
            (functions.cuLinkDestroy)(state);
            linked
        }
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        let CudaDevice { functions, handle } = self.device;
        // SAFETY: this value holds one reference to the context.
        unsafe {
            (functions.cuCtxSetCurrent)(ptr::null_mut());
            (functions.cuDevicePrimaryCtxRelease_v2)(handle);
        }
    }
}
