//! The command's result type.

use std::path::Path;

/// The result of anything the command does. The error's text is shown to the user.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Names the file in any error from `work`.
pub fn about<T>(path: &Path, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    work().map_err(|error| format!("{}: {error}", path.display()).into())
}
