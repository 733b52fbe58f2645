//! Intel's and AMD's matrix units, reached through their compilers' built-in functions.
//!
//! The `xmx`, `wmma` and `mfma` families share their parameters and a main loop that stages tiles in
//! local memory; they differ in their instruction. Where Intel's block reads can take both operands,
//! `xmx` uses a second main loop that needs no local memory.

mod access;
mod instruction;
mod parameters;
mod spec;

pub use parameters::Parameters;
pub use spec::Spec;
