//! Building programs, and their kernel objects.

use std::ffi::{CString, c_void};
use std::mem::{self, ManuallyDrop};
use std::{io, ptr};

use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use opencl3::kernel as cl_kernel;
use opencl3::program as cl;

use super::devices::text;
use super::pocl::{self, Stage};
use super::process_state::compiling;
use super::{Buffer, Queue, failed, handle};
use crate::capabilities::DeviceKind;
use crate::error::{Error, Result};

handle!(
    /// A program built for one device.
    Program,
    cl::release_program
);
handle!(RawKernel, cl_kernel::release_kernel);

/// An entry point and its current arguments.
#[derive(Debug)]
pub struct Kernel {
    pub(super) raw: RawKernel,
    pub(super) pocl: pocl::KernelState,
    /// The bytes of each argument that was last set to a value; otherwise empty.
    values: Vec<Vec<u8>>,
}

/// The bytes of stack for a thread on which a driver's compiler may run: a main thread's.
pub const COMPILER_STACK: usize = 8 << 20;

/// What compilers and the C library say when the machine is at fault and not the source.
const SHORTAGES: [&str; 10] = [
    "out of memory",
    "out of host memory",
    "not enough memory",
    "cannot allocate memory",
    "memory allocation fail",
    "bad_alloc",
    "no space left",
    "quota exceeded",
    "too many open files",
    "resource temporarily unavailable",
];

/// Whether an error of the operating system's says the same.
fn is_system_shortage(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, OutOfMemory, QuotaExceeded, StorageFull};
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) {
        return true;
    }
    matches!(error.kind(), FileTooLarge | OutOfMemory | QuotaExceeded | StorageFull)
}

/// The error for a build that failed with this log, which may quote the source.
fn refusal(name: &str, source: &str, mut log: String, last_error: &io::Error) -> Error {
    let (said, quoted) = (log.to_lowercase(), source.to_lowercase());
    // When PoCL cannot write its files, the log says only that the build failed.
    let is_unexplained = !said.contains("error") && is_system_shortage(last_error);
    if is_unexplained {
        log += &format!("\n{last_error}");
    }
    if is_unexplained
        || SHORTAGES.iter().any(|words| said.contains(words) && !quoted.contains(words))
    {
        return Error::too_large(format!(
            "the OpenCL compiler ran short of memory, disk space or files while building {name}; \
             free some and try again:\n{log}"
        ));
    }
    Error::Build { program: name.to_owned(), log }
}

fn c_string(argument: &'static str, text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::invalid(argument, "it contains a NUL character"))
}

impl Queue {
    /// Whether several threads may be done sooner than one. PoCL's take turns at one lock, and
    /// Intel's CPU runtime does more work for each thread than that saves.
    pub fn builds_side_by_side(&self) -> bool {
        self.pocl.is_none() && self.device().kind == DeviceKind::Gpu
    }

    /// Compiles `source`. `name` is only for the error message.
    pub fn build_source(&self, name: &str, source: &str, options: &str) -> Result<Program> {
        self.require_headroom(Stage::Source)?;
        // A length of zero would tell the driver to look for a terminating NUL.
        let source = if source.is_empty() { "\n" } else { source };
        let program = cl::create_program_with_source(self.context.0, &[source])
            .map(Program)
            .map_err(failed("clCreateProgramWithSource"))?;
        self.build(program, name, source, options)
    }

    /// Loads a binary that this driver made. PoCL dies on a damaged one, so verify it first.
    pub fn build_binary(&self, name: &str, binary: &[u8], options: &str) -> Result<Program> {
        self.require_headroom(Stage::MachineCode)?;
        // SAFETY: the device belongs to the context, and there is one binary for it.
        let program =
            unsafe { cl::create_program_with_binary(self.context.0, &[self.device.id], &[binary]) }
                .map(Program)
                .map_err(failed("clCreateProgramWithBinary"))?;
        self.build(program, name, "", options)
    }

    fn build(&self, program: Program, name: &str, source: &str, options: &str) -> Result<Program> {
        let (device, options) = (self.device.id, c_string("options", options)?);
        // If a C++ exception passes through the driver, releasing the program would hang on its lock.
        let program = ManuallyDrop::new(program);
        let (built, last_error) = compiling(|| {
            let built = cl::build_program(program.0, &[device], &options, None, ptr::null_mut());
            (built, io::Error::last_os_error())
        });
        let program = ManuallyDrop::into_inner(program);
        match built {
            Ok(()) => Ok(program),
            Err(CL_BUILD_PROGRAM_FAILURE | CL_INVALID_BUILD_OPTIONS) => {
                let log = cl::get_program_build_data(program.0, device, cl::CL_PROGRAM_BUILD_LOG);
                Err(refusal(name, source, text(log), &last_error))
            }
            Err(code) => Err(failed("clBuildProgram")(code)),
        }
    }

    /// The driver's binary, if it offers one. On PoCL the first query compiles, and freezes it.
    pub fn binary(&self, program: &Program) -> Result<Option<Vec<u8>>> {
        self.require_headroom(Stage::BinaryQuery)?;
        let query = || compiling(|| cl::get_program_info(program.0, cl::CL_PROGRAM_BINARIES));
        let binaries = match self.pocl {
            Some(_) => pocl::while_idle(&program.kernel_names()?, query),
            None => query(),
        };
        let binaries: Vec<Vec<u8>> = binaries.map_err(failed("clGetProgramInfo"))?.into();
        Ok(binaries.into_iter().find(|binary| !binary.is_empty()))
    }

    /// The most work-items that a work-group of this kernel may have.
    pub fn work_group_limit(&self, kernel: &Kernel) -> Result<usize> {
        let property = cl_kernel::CL_KERNEL_WORK_GROUP_SIZE;
        cl_kernel::get_kernel_work_group_info(kernel.raw.0, self.device.id, property)
            .map(usize::from)
            .map_err(failed("clGetKernelWorkGroupInfo"))
    }

    /// The bytes of local memory that a work-group of this kernel takes, with the driver's own.
    pub fn local_memory_used(&self, kernel: &Kernel) -> Result<usize> {
        let property = cl_kernel::CL_KERNEL_LOCAL_MEM_SIZE;
        cl_kernel::get_kernel_work_group_info(kernel.raw.0, self.device.id, property)
            .map(|bytes| usize::try_from(u64::from(bytes)).unwrap_or(usize::MAX))
            .map_err(failed("clGetKernelWorkGroupInfo"))
    }
}

impl Program {
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let count = cl::get_program_info(self.0, cl::CL_PROGRAM_NUM_KERNELS)
            .map_err(failed("clGetProgramInfo"))?;
        // The names of no kernels are an empty answer, which not every driver can give.
        if usize::from(count) == 0 {
            return Ok(Vec::new());
        }
        let names = cl::get_program_data(self.0, cl::CL_PROGRAM_KERNEL_NAMES)
            .map_err(failed("clGetProgramInfo"))?;
        let names = text(Ok(names));
        Ok(names.split(';').filter(|name| !name.is_empty()).map(str::to_owned).collect())
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        cl_kernel::create_kernel(self.0, &c_string("name", name)?)
            .map(|raw| Kernel {
                raw: RawKernel(raw),
                pocl: pocl::KernelState::new(name),
                values: Vec::new(),
            })
            .map_err(failed("clCreateKernel"))
    }
}

impl Kernel {
    /// Puts the same kernel of an equal program in this one's place, and returns the old one.
    pub fn replace(&mut self, mut new: Self) -> Self {
        mem::swap(&mut self.pocl, &mut new.pocl);
        mem::replace(self, new)
    }

    pub fn parameter_count(&self) -> Result<usize> {
        cl_kernel::get_kernel_info(self.raw.0, cl_kernel::CL_KERNEL_NUM_ARGS)
            .map(|count| u32::from(count) as usize)
            .map_err(failed("clGetKernelInfo"))
    }

    /// Gives a `local` pointer this many bytes in each work-group.
    pub fn set_local_memory(&mut self, index: usize, bytes: usize) -> Result<()> {
        self.set(index, bytes, ptr::null())
    }

    pub fn set_value(&mut self, index: usize, bytes: &[u8]) -> Result<()> {
        // PoCL allocates for every argument that is set, and most stay the same from call to call.
        if !bytes.is_empty() && self.values.get(index).is_some_and(|last| last == bytes) {
            return Ok(());
        }
        self.set(index, bytes.len(), bytes.as_ptr().cast())?;
        if self.values.len() <= index {
            self.values.resize(index + 1, Vec::new());
        }
        self.values[index].extend_from_slice(bytes);
        Ok(())
    }

    pub fn set_buffer(&mut self, index: usize, buffer: &Buffer) -> Result<()> {
        self.set(index, size_of::<*mut c_void>(), (&raw const buffer.raw.0).cast())
    }

    fn set(&mut self, index: usize, size: usize, value: *const c_void) -> Result<()> {
        if let Some(last) = self.values.get_mut(index) {
            last.clear();
        }
        // SAFETY: callers pass null or `size` readable bytes, which the driver copies, and
        // `&mut self` keeps other threads off the kernel.
        unsafe { cl_kernel::set_kernel_arg(self.raw.0, index as u32, size, value) }
            .map_err(failed("clSetKernelArg"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_blames_the_machine_is_no_fault_of_the_source() {
        let full = io::ErrorKind::StorageFull.into();
        let refused = |source, log: &str| refusal("k", source, log.into(), &full);
        for log in ["LLVM ERROR: out of memory", "error: No space left on device", "it failed"] {
            assert!(matches!(refused("kernel", log), Error::TooLarge { .. }), "{log}");
        }
        for (source, log) in [
            ("#error Out of memory", "k.cl:1:2: error: Out of memory"),
            ("kernel", "ptxas error: Entry function 'k' uses too much shared data"),
        ] {
            assert!(matches!(refused(source, log), Error::Build { .. }), "{log}");
        }
    }
}
