//! The default device, and what the tests of the routines ask of it.

use std::fmt::Debug;
use std::sync::LazyLock;

use kilnblas::{Context, Error, Result};

pub static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());

/// The simulator is about a thousand times slower than a CPU.
pub fn is_simulated() -> bool {
    CONTEXT.device().name.contains("Oclgrind")
}

/// The sizes that suit the device.
pub fn sized<S>(simulated: S, real: S) -> S {
    if is_simulated() { simulated } else { real }
}

/// Requires a refusal of the argument called `name`, with `words` in its reason.
#[track_caller]
pub fn refused<R: Debug>(result: Result<R>, name: &str, words: &str) {
    match result {
        Err(Error::InvalidArgument { argument, reason, .. }) => {
            assert!(argument == name && reason.contains(words), "`{argument}`: {reason}");
        }
        other => panic!("{other:?}"),
    }
}
