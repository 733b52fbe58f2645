//! What runs when the library is loaded, in a forked child, and at exit.

use crate::{context, handler_search, messages, statistics};

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    handler_search::note_linked_libraries();
    // SAFETY: both handlers stay loaded for the life of the process.
    unsafe {
        libc::pthread_atfork(None, None, Some(in_forked_child));
        libc::atexit(at_exit);
    }
}

extern "C" fn in_forked_child() {
    context::note_fork();
    messages::report_the_next_fall_back_too();
    statistics::reset();
}

extern "C" fn at_exit() {
    statistics::print_if_wanted();
}
