//! Storing the programs that a thread built and left unstored, when it ends.
//!
//! A context in a static is never dropped. An exit handler would be too late, since PoCL's compiler
//! is partly destroyed by then. glibc ends the exiting thread's locals before all that.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use super::build::Builder;
use super::pending::Pending;

struct Unfinished {
    /// A forked child has the list, but not the driver's threads.
    process: u32,
    programs: RefCell<Vec<(Weak<Builder>, Weak<Pending>)>>,
}

thread_local! {
    static UNFINISHED: Unfinished =
        Unfinished { process: std::process::id(), programs: RefCell::default() };
}

pub fn watch(builder: &Arc<Builder>, pending: &Arc<Pending>) {
    // Elsewhere the driver's threads, or its compiler, may be gone when a thread's locals end.
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        let _ = UNFINISHED.try_with(|unfinished| {
            let mut programs = unfinished.programs.borrow_mut();
            programs.retain(|(_, pending)| pending.strong_count() > 0);
            programs.push((Arc::downgrade(builder), Arc::downgrade(pending)));
        });
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        for (builder, pending) in self.programs.take() {
            if self.process == std::process::id()
                && let Some((builder, pending)) = builder.upgrade().zip(pending.upgrade())
            {
                // A logger's own locals may be gone, and a panic here would end the process.
                let store = std::panic::AssertUnwindSafe(|| pending.store(&builder, true));
                let _ = std::panic::catch_unwind(store);
            }
        }
    }
}
