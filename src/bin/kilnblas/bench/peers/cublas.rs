//! cuBLAS, on the same GPU as kilnblas. Memory comes from the CUDA driver, which every NVIDIA
//! machine has, so the toolkit's run-time library is not needed.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;

use kilnblas::{Device, DeviceKind};

use super::locations;
use super::peer::{Library, Memory, Peer};
use super::symbols::Symbols;
use crate::outcome::Outcome;

type Pointer = *mut c_void;

pub fn suits(device: &Device) -> bool {
    device.kind == DeviceKind::Gpu && device.vendor.contains("NVIDIA")
}

fn checked(call: &str, status: c_int) -> Outcome {
    match status {
        0 => Ok(()),
        _ => Err(format!("{call} failed with CUDA status {status}").into()),
    }
}

pub fn open(device: &Device) -> Outcome<Peer> {
    if !suits(device) {
        return Err(format!("it runs only beside an NVIDIA GPU, not {}", device.name).into());
    }
    // NVIDIA's OpenCL lists its GPUs in CUDA's order.
    let earlier = kilnblas::devices()?.into_iter().take(device.index);
    let ordinal = earlier.filter(|other| other.platform == device.platform).count();
    let driver = Symbols::load(locations::cuda_driver())?;
    let (cuda, name) = Cuda::open(&driver, ordinal as c_int)?;

    let symbols = Symbols::load(locations::cublas())?;
    let (mut handle, mut version) = (ptr::null_mut(), 0);
    // SAFETY: these are the prototypes in cublas_api.h. The handle binds to the current context.
    unsafe {
        let create: unsafe extern "C" fn(*mut Pointer) -> c_int = symbols.get("cublasCreate_v2")?;
        checked("cublasCreate", create(&mut handle))?;
        let get_version: unsafe extern "C" fn(Pointer, *mut c_int) -> c_int =
            symbols.get("cublasGetVersion_v2")?;
        checked("cublasGetVersion", get_version(handle, &mut version))?;
    }
    let description = format!("{}, version {version}, on {name}", symbols.path.display());
    Ok(Peer {
        library: Library::Cublas,
        handle,
        description,
        symbols,
        companion: None,
        memory: Box::new(cuda),
    })
}

/// A GPU's primary CUDA context. A `CUdeviceptr` is passed as the pointer that it is.
struct Cuda {
    context: Pointer,
    set_current: unsafe extern "C" fn(Pointer) -> c_int,
    synchronize: unsafe extern "C" fn() -> c_int,
    allocate: unsafe extern "C" fn(*mut Pointer, usize) -> c_int,
    free: unsafe extern "C" fn(Pointer) -> c_int,
    upload: unsafe extern "C" fn(Pointer, *const u8, usize) -> c_int,
    download: unsafe extern "C" fn(*mut u8, Pointer, usize) -> c_int,
}

impl Cuda {
    /// Opens a GPU, and returns its name too.
    fn open(driver: &Symbols, ordinal: c_int) -> Outcome<(Self, String)> {
        let (mut device, mut context, mut name) = (0, ptr::null_mut(), [0_u8; 256]);
        // SAFETY: these are the prototypes in cuda.h, and every result has room.
        let cuda = unsafe {
            let init: unsafe extern "C" fn(c_uint) -> c_int = driver.get("cuInit")?;
            checked("cuInit", init(0))?;
            let get: unsafe extern "C" fn(*mut c_int, c_int) -> c_int =
                driver.get("cuDeviceGet")?;
            checked("cuDeviceGet", get(&mut device, ordinal))?;
            let get_name: unsafe extern "C" fn(*mut c_char, c_int, c_int) -> c_int =
                driver.get("cuDeviceGetName")?;
            checked("cuDeviceGetName", get_name(name.as_mut_ptr().cast(), 255, device))?;
            let retain: unsafe extern "C" fn(*mut Pointer, c_int) -> c_int =
                driver.get("cuDevicePrimaryCtxRetain")?;
            checked("cuDevicePrimaryCtxRetain", retain(&mut context, device))?;
            Self {
                context,
                set_current: driver.get("cuCtxSetCurrent")?,
                synchronize: driver.get("cuCtxSynchronize")?,
                allocate: driver.get("cuMemAlloc_v2")?,
                free: driver.get("cuMemFree_v2")?,
                upload: driver.get("cuMemcpyHtoD_v2")?,
                download: driver.get("cuMemcpyDtoH_v2")?,
            }
        };
        cuda.enter()?;
        Ok((cuda, CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned()))
    }

    /// Makes the context current again, in case the OpenCL driver has used this thread since.
    fn enter(&self) -> Outcome {
        // SAFETY: the context is never released.
        checked("cuCtxSetCurrent", unsafe { (self.set_current)(self.context) })
    }
}

impl Memory for Cuda {
    fn allocate(&self, bytes: usize) -> Outcome<Pointer> {
        self.enter()?;
        let mut address = ptr::null_mut();
        // SAFETY: the result has room.
        checked("cuMemAlloc", unsafe { (self.allocate)(&mut address, bytes) })?;
        Ok(address)
    }

    unsafe fn free(&self, address: Pointer, _: usize) {
        if self.enter().is_ok() {
            // SAFETY: the caller owns the allocation.
            unsafe { (self.free)(address) };
        }
    }

    unsafe fn write(&self, address: Pointer, data: &[u8]) -> Outcome {
        self.enter()?;
        // SAFETY: the caller vouches for the length. `data` is read before the call returns.
        checked("cuMemcpyHtoD", unsafe { (self.upload)(address, data.as_ptr(), data.len()) })
    }

    unsafe fn read(&self, address: Pointer, offset: usize, data: &mut [u8]) -> Outcome {
        self.wait()?;
        let from = address.wrapping_byte_add(offset);
        // SAFETY: the caller vouches for the range, and the call blocks.
        checked("cuMemcpyDtoH", unsafe { (self.download)(data.as_mut_ptr(), from, data.len()) })
    }

    fn wait(&self) -> Outcome {
        self.enter()?;
        // SAFETY: a context is current.
        checked("cuCtxSynchronize", unsafe { (self.synchronize)() })
    }
}
