//! NumPy's .npy files.

mod file_kind;
mod header;
mod input;
mod output;

pub use header::Header;
pub use input::Input;
pub use output::Output;
