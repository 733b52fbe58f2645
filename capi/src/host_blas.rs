//! Finding the BLAS that the program would have used without this library.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::mem::{MaybeUninit, transmute};
use std::os::unix::ffi::OsStrExt;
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
        match open_named(&name, symbol) {
            Ok(library) => return foreign(library, symbol),
            Err(reason) => {
                static REPORTED: AtomicBool = AtomicBool::new(false);
                if !REPORTED.swap(true, Relaxed) {
                    say(format_args!(
                        "cannot use KILNBLAS_HOST_BLAS {name:?}: {reason}; looking for another"
                    ));
                }
            }
        }
    }
    // Python loads NumPy's BLAS privately, where `RTLD_NEXT` does not look.
    let private =
        || loaded_later().iter().find_map(|name| find_in(name, libc::RTLD_NOLOAD, symbol));
    let installed = || INSTALLED.iter().find_map(|name| find_in(name, 0, symbol));
    foreign(libc::RTLD_NEXT, symbol).or_else(private).or_else(installed)
}

/// The library that the user chose, or why it will not do.
fn open_named(name: &OsStr, symbol: &CStr) -> Result<*mut c_void, &'static str> {
    let library = CString::new(name.as_bytes()).ok().and_then(|name| open(&name, 0));
    let library = library.ok_or("it cannot be loaded")?;
    // A BLAS may lack the odd routine, or one of the two interfaces.
    if [symbol, c"dgemm_", c"cblas_dgemm"].iter().all(|symbol| foreign(library, symbol).is_none()) {
        return Err("it has no BLAS routines of its own");
    }
    if has_64_bit_integers(library) { Err("it takes 64-bit integers") } else { Ok(library) }
}

/// A routine of a library or of its dependencies. Only the one that holds it is kept loaded, since
/// the program may want to unload the others.
fn find_in(name: &CStr, flags: c_int, symbol: &CStr) -> Option<Function> {
    let library = open(name, flags)?;
    let suits = |&function: &Function| holder(function).is_some_and(|it| !has_64_bit_integers(it));
    let function = foreign(library, symbol).filter(suits);
    // SAFETY: the handle was opened above, and `holder` has one for whatever is still needed.
    unsafe { libc::dlclose(library) };
    function
}

/// Such a BLAS may have the usual names, and would read past each integer that it is given.
fn has_64_bit_integers(library: *mut c_void) -> bool {
    type Iamax = unsafe extern "C" fn(*const i64, *const f64, *const i64) -> c_int;
    // A length of 1 in the first 32 bits, and in all 64 a negative one, for which the answer is 0.
    let length = -1 << 32 | 1;
    let iamax = foreign(library, c"idamax_").filter(|_| cfg!(target_endian = "little"));
    // SAFETY: either way the routine has this signature, and reads at most one element.
    iamax.is_some_and(|it| unsafe { transmute::<Function, Iamax>(it)(&length, &1.0, &1) } == 0)
}

/// Whether the library that holds `function` is one of the well-known fast ones.
pub fn is_tuned(function: Function) -> bool {
    holder(function).is_some_and(|it| TUNED.iter().any(|symbol| foreign(it, symbol).is_some()))
}

/// A handle of the library that holds `function`. It is never closed, so the address stays valid.
fn holder(function: Function) -> Option<*mut c_void> {
    // SAFETY: the name is that of a library that is loaded.
    open(unsafe { CStr::from_ptr(describe(function.as_ptr())?.dli_fname) }, libc::RTLD_NOLOAD)
}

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
