//! Finding the handler of illegal arguments that the caller would have bound without this library,
//! whose own definitions hide those that come later in the search order.

use std::ffi::CStr;
use std::ptr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::linker::{self, Library, Symbol};

/// A library that defines one of these is a BLAS or a LAPACK. Its handler may end the process.
const BLAS_AND_LAPACK: [&CStr; 6] =
    [c"dgemm_", c"sgemm_", c"cblas_dgemm", c"dgetrf_", c"sgetrf_", c"ilaenv_"];

/// How many of the libraries after this one were loaded with the program, and so are global.
static LINKED_LIBRARIES: AtomicUsize = AtomicUsize::new(0);

/// To be called while this library is being loaded. Its symbols are global by then only if it
/// comes with the program.
pub fn note_linked_libraries() {
    if global(c"CBLAS_CallFromC").is_some() {
        LINKED_LIBRARIES.store(linker::loaded_later().len(), Relaxed);
    }
}

fn global(name: &CStr) -> Option<Symbol> {
    Library::program()?.symbol(name)
}

/// The handler for an error that this library found.
pub fn handler(name: &CStr) -> Option<Symbol> {
    global(name).filter(|&it| is_acceptable(it)).or_else(|| search_past_this_library(name))
}

/// The handler for a call that reached this library's definition instead, as LAPACK's calls do.
/// A handler that is not hidden has passed the call on itself.
pub fn hidden_handler(name: &CStr) -> Option<Symbol> {
    let is_passed_on = global(name).is_some_and(is_acceptable);
    if is_passed_on { None } else { search_past_this_library(name) }
}

/// The linker's order: the global libraries, then the caller and its dependencies. The caller may
/// be a LAPACK on behalf of a module, so its callers count too.
fn search_past_this_library(name: &CStr) -> Option<Symbol> {
    let mut frames = [ptr::null_mut(); 64];
    let frames = linker::return_addresses(&mut frames);
    let is_running = |it| frames.iter().any(|&frame| linker::function_holding(frame) == Some(it));

    let later = linker::loaded_later();
    let linked = later.iter().take(LINKED_LIBRARIES.load(Relaxed));
    let linked = linked.filter_map(|library| Library::if_loaded(library)?.symbol(name));
    let callers = frames.iter().filter_map(|&frame| Library::holding(frame)?.symbol(name));
    let candidates = linker::next_symbol(name).into_iter().chain(linked).chain(callers);
    candidates.chain(linker::first_symbol(name)).find(|&it| is_acceptable(it) && !is_running(it))
}

/// The program's own always is, even if it holds a LAPACK.
fn is_acceptable(handler: Symbol) -> bool {
    let is_beside_handler = |it: Symbol| linker::are_in_one_library(it.as_ptr(), handler.as_ptr());
    let is_blas_or_lapack = |library: Library| {
        BLAS_AND_LAPACK.iter().filter_map(|name| library.symbol(name)).any(is_beside_handler)
    };
    !linker::is_own(handler) && !Library::holding(handler.as_ptr()).is_some_and(is_blas_or_lapack)
}
