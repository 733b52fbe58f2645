//! Finding the BLAS that the program would have used without this library.

use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStringExt;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use crate::process::say;

/// The address of a function in another library.
pub type Function = NonNull<c_void>;

/// Loaded when the program brought no BLAS of its own.
const INSTALLED: [&CStr; 4] =
    [c"libblas.so.3", c"libopenblas.so.0", c"libblis.so.4", c"libcblas.so.3"];

/// Each of these is exported by a BLAS that already uses the processor well.
const TUNED: [&CStr; 6] = [
    c"openblas_get_config",
    c"bli_info_get_version_str",
    c"MKL_Get_Version",
    c"flexiblas_get_version",
    c"armplversion",
    c"ATL_buildinfo",
];

const NOT_SOUGHT: *mut c_void = ptr::dangling_mut();

/// A routine of the host's BLAS, looked up on first use.
pub struct HostRoutine {
    pub symbol: &'static CStr,
    address: AtomicPtr<c_void>,
}

impl HostRoutine {
    pub const fn new(symbol: &'static CStr) -> Self {
        Self { symbol, address: AtomicPtr::new(NOT_SOUGHT) }
    }

    pub fn get(&self) -> Option<Function> {
        let mut address = self.address.load(Acquire);
        if address == NOT_SOUGHT {
            address = find(self.symbol).map_or(ptr::null_mut(), NonNull::as_ptr);
            self.address.store(address, Release);
        }
        NonNull::new(address)
    }
}

#[cold]
fn find(symbol: &CStr) -> Option<Function> {
    let chosen = std::env::var_os("KILNBLAS_HOST_BLAS");
    if let Some(name) = chosen.filter(|name| !name.to_string_lossy().trim().is_empty()) {
        if name.to_string_lossy().trim().eq_ignore_ascii_case("none") {
            return None;
        }
        match CString::new(name.clone().into_vec()).ok().and_then(|name| open(&name, 0)) {
            Some(library) => return foreign(library, symbol),
            None => {
                static REPORTED: AtomicBool = AtomicBool::new(false);
                if !REPORTED.swap(true, Relaxed) {
                    say(format_args!(
                        "cannot load KILNBLAS_HOST_BLAS {name:?}; looking for another"
                    ));
                }
            }
        }
    }
    // Python loads NumPy's BLAS privately, where `RTLD_NEXT` does not look.
    let private = || {
        let mut later = loaded_later().into_iter();
        later.find_map(|name| foreign(open(&name, libc::RTLD_NOLOAD)?, symbol))
    };
    let installed = || INSTALLED.iter().find_map(|name| foreign(open(name, 0)?, symbol));
    foreign(libc::RTLD_NEXT, symbol).or_else(private).or_else(installed)
}

/// Whether the library that holds `function` is one of the well-known fast ones.
pub fn is_tuned(function: Function) -> bool {
    // SAFETY: the name is that of a library that stays loaded.
    let name = describe(function.as_ptr()).map(|info| unsafe { CStr::from_ptr(info.dli_fname) });
    let library = name.and_then(|name| open(name, libc::RTLD_NOLOAD));
    library.is_some_and(|library| TUNED.iter().any(|symbol| foreign(library, symbol).is_some()))
}

/// A library's handle. It is never closed, so addresses in it stay valid.
fn open(name: &CStr, flags: c_int) -> Option<*mut c_void> {
    // SAFETY: these are libraries that are loaded already, or a BLAS that the user installed.
    let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL | flags) };
    (!handle.is_null()).then_some(handle)
}

/// A symbol's address, unless it is this library's own, as when it stands in for libblas.so.3.
fn foreign(library: *mut c_void, symbol: &CStr) -> Option<Function> {
    // SAFETY: the handle is open, or one of the dynamic linker's pseudo-handles.
    let address = NonNull::new(unsafe { libc::dlsym(library, symbol.as_ptr()) })?;
    (describe(address.as_ptr())?.dli_fbase != own()?.dli_fbase).then_some(address)
}

fn describe(address: *const c_void) -> Option<libc::Dl_info> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and fills `info` when it succeeds.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

fn own() -> Option<libc::Dl_info> {
    describe(find as *const c_void)
}

/// The libraries loaded after this one, those named like a BLAS first. An earlier one that has a
/// BLAS symbol is a wrapper, and would call back here without end.
fn loaded_later() -> Vec<CString> {
    unsafe extern "C" fn collect(
        info: *mut libc::dl_phdr_info,
        _: usize,
        names: *mut c_void,
    ) -> c_int {
        // SAFETY: the linker passes a valid record, and `names` is the vector below.
        unsafe { (*names.cast::<Vec<CString>>()).push(CStr::from_ptr((*info).dlpi_name).into()) };
        0
    }
    let mut names: Vec<CString> = Vec::new();
    // SAFETY: `names` outlives the call. It is opened afterwards, outside the linker's lock.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut names).cast()) };
    // SAFETY: this library's name lives as long as it does.
    let own_name = own().map(|info| unsafe { CStr::from_ptr(info.dli_fname) });
    let own_place = names.iter().position(|name| Some(name.as_c_str()) == own_name);
    let mut later = names.split_off(own_place.map_or(0, |place| place + 1));
    later.sort_by_key(|name| !name.to_string_lossy().contains("blas"));
    later
}
