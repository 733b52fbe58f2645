//! Windows' loader. It binds each import to one DLL, so there is no search order, and this library
//! hides no other's symbols.

use std::ffi::{CStr, CString, OsStr, c_void};
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{self, NonNull};

use windows_sys::Win32::Foundation::FreeLibrary;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleHandleExA, GetProcAddress,
    LOAD_WITH_ALTERED_SEARCH_PATH, LoadLibraryExW,
};

use super::Symbol;

/// A DLL or the program, which stays loaded for as long as this lives.
#[derive(PartialEq)]
pub struct Library(NonNull<c_void>);

impl Library {
    pub fn load(name: &OsStr) -> Option<Self> {
        // The DLLs that a BLAS needs lie beside it.
        let flags = if Path::new(name).is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
        // The loader takes only backslashes.
        let separated = |unit| if unit == b'/'.into() { b'\\'.into() } else { unit };
        let name: Vec<u16> = name.encode_wide().map(separated).chain([0]).collect();
        // SAFETY: this is a BLAS that the user installed, and the name ends in a NUL.
        NonNull::new(unsafe { LoadLibraryExW(name.as_ptr(), ptr::null_mut(), flags) }).map(Self)
    }

    pub fn if_loaded(name: &CStr) -> Option<Self> {
        Self::find(0, name.as_ptr().cast())
    }

    pub fn program() -> Option<Self> {
        Self::find(0, ptr::null())
    }

    /// The library that holds an address. The program itself is not one.
    pub fn holding(address: *const c_void) -> Option<Self> {
        Self::at(address).filter(|library| Some(library) != Self::program().as_ref())
    }

    fn at(address: *const c_void) -> Option<Self> {
        Self::find(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address.cast())
    }

    fn find(flags: u32, name_or_address: *const u8) -> Option<Self> {
        let mut module = ptr::null_mut();
        // SAFETY: a name is null or a C string, and an address is not read.
        unsafe { GetModuleHandleExA(flags, name_or_address, &mut module) };
        NonNull::new(module).map(Self)
    }

    pub fn symbol(&self, name: &CStr) -> Option<Symbol> {
        // SAFETY: the module is loaded.
        let address = unsafe { GetProcAddress(self.0.as_ptr(), name.as_ptr().cast()) }?;
        NonNull::new(address as *mut c_void)
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: this value owns one reference.
        unsafe { FreeLibrary(self.0.as_ptr()) };
    }
}

/// The program's definition, if it exports one.
pub fn first_symbol(name: &CStr) -> Option<Symbol> {
    Library::program()?.symbol(name)
}

pub fn are_in_one_library(first: *const c_void, second: *const c_void) -> bool {
    Library::at(first).is_some_and(|library| Some(library) == Library::at(second))
}

// The rest serve to find what this library hides, which here is nothing.

pub fn next_symbol(_: &CStr) -> Option<Symbol> {
    None
}

pub fn loaded_later() -> Vec<CString> {
    Vec::new()
}

pub fn return_addresses(_: &mut [*mut c_void]) -> &[*mut c_void] {
    &[]
}

pub fn function_holding(_: *const c_void) -> Option<Symbol> {
    None
}
