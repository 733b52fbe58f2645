//! What runs when the library is loaded, in a forked child, and at exit.

use crate::linker::{self, Library};
use crate::{handler_search, statistics};

kilnblas_capi_common::on_load!(on_load);

extern "C" fn on_load() {
    handler_search::note_linked_libraries();
    // The driver's threads would outlive an unloading. Elsewhere `build.rs` or the system prevents it.
    if cfg!(windows)
        && let Some(this) = Library::holding(linker::own_address())
    {
        this.keep_loaded();
    }
    // SAFETY: both handlers stay loaded for the life of the process.
    unsafe {
        #[cfg(unix)]
        libc::pthread_atfork(None, None, Some(in_forked_child));
        libc::atexit(at_exit);
    }
}

#[cfg(unix)]
extern "C" fn in_forked_child() {
    crate::context::note_fork();
    crate::messages::report_the_next_fall_back_too();
    statistics::reset();
}

extern "C" fn at_exit() {
    statistics::print_if_wanted();
}
