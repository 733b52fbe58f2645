//! Questions to the dynamic linker.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// The address of a function, or of a variable, in a loaded library.
pub type Symbol = NonNull<c_void>;

impl Library {
    /// A symbol, unless it is this library's own, as when it stands in for libblas.so.3.
    pub fn foreign_symbol(&self, name: &CStr) -> Option<Symbol> {
        self.symbol(name).filter(|&symbol| !is_own(symbol))
    }

    pub fn keep_loaded(self) {
        std::mem::forget(self);
    }
}

pub fn is_own(symbol: Symbol) -> bool {
    are_in_one_library(symbol.as_ptr(), own_address())
}

pub fn own_address() -> *const c_void {
    is_own as *const c_void
}
