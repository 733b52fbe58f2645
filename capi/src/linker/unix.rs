//! The dynamic linker of Linux, macOS, Android and FreeBSD.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{self, NonNull};

use super::{Symbol, is_own};

/// A library and its dependencies, which stay loaded for as long as this lives.
pub struct Library(NonNull<c_void>);

impl Library {
    pub fn load(name: &OsStr) -> Option<Self> {
        Self::open(CString::new(name.as_bytes()).ok()?.as_ptr(), 0)
    }

    pub fn if_loaded(name: &CStr) -> Option<Self> {
        Self::open(name.as_ptr(), libc::RTLD_NOLOAD)
    }

    /// The program, with all the libraries whose symbols are global.
    pub fn program() -> Option<Self> {
        Self::open(ptr::null(), 0)
    }

    /// The library that holds an address. The program itself is not one.
    pub fn holding(address: *const c_void) -> Option<Self> {
        // SAFETY: the name is that of a library that is loaded.
        Self::if_loaded(unsafe { CStr::from_ptr(describe(address)?.dli_fname) })
    }

    fn open(name: *const libc::c_char, flags: c_int) -> Option<Self> {
        // SAFETY: these are libraries that are loaded already, or a BLAS that the user installed.
        let handle = unsafe { libc::dlopen(name, libc::RTLD_LAZY | libc::RTLD_LOCAL | flags) };
        NonNull::new(handle).map(Self)
    }

    pub fn symbol(&self, name: &CStr) -> Option<Symbol> {
        look_up(self.0.as_ptr(), name)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { libc::dlclose(self.0.as_ptr()) };
    }
}

fn look_up(handle: *mut c_void, name: &CStr) -> Option<Symbol> {
    // SAFETY: the handle is open, or one of the dynamic linker's pseudo-handles.
    NonNull::new(unsafe { libc::dlsym(handle, name.as_ptr()) })
}

/// The first definition in this library's search order.
pub fn first_symbol(name: &CStr) -> Option<Symbol> {
    look_up(libc::RTLD_DEFAULT, name)
}

/// The definition that follows this library's in its search order.
pub fn next_symbol(name: &CStr) -> Option<Symbol> {
    look_up(libc::RTLD_NEXT, name).filter(|&symbol| !is_own(symbol))
}

pub fn are_in_one_library(first: *const c_void, second: *const c_void) -> bool {
    describe(first).zip(describe(second)).is_some_and(|(a, b)| a.dli_fbase == b.dli_fbase)
}

/// The exported function that holds an address.
pub fn function_holding(address: *const c_void) -> Option<Symbol> {
    NonNull::new(describe(address)?.dli_saddr)
}

fn describe(address: *const c_void) -> Option<libc::Dl_info> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and fills `info` when it succeeds.
    unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
}

/// Where the running functions return to, innermost first. Android cannot say before version 13.
pub fn return_addresses(frames: &mut [*mut c_void]) -> &[*mut c_void] {
    // SAFETY: there is room for so many.
    #[cfg(not(target_os = "android"))]
    let depth = unsafe { backtrace(frames.as_mut_ptr(), frames.len() as c_int) };
    #[cfg(target_os = "android")]
    let depth = 0;
    &frames[..depth as usize]
}

#[cfg(not(target_os = "android"))]
unsafe extern "C" {
    fn backtrace(frames: *mut *mut c_void, room: c_int) -> c_int;
}

/// On macOS each library is bound to those that it was linked with, so this one hides none.
#[cfg(target_vendor = "apple")]
pub fn loaded_later() -> Vec<CString> {
    Vec::new()
}

/// The names of the libraries that were loaded after this one, in that order.
#[cfg(not(target_vendor = "apple"))]
pub fn loaded_later() -> Vec<CString> {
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
    let own_name =
        describe(super::own_address()).map(|info| unsafe { CStr::from_ptr(info.dli_fname) });
    let own_place = names.iter().position(|name| Some(name.as_c_str()) == own_name);
    names.split_off(own_place.map_or(0, |place| place + 1))
}
