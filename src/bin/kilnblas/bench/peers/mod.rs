//! Other libraries, loaded at run time, each with memory of its own.

mod clblast;
mod cublas;
mod cusolver;
mod load;
mod locations;
mod openblas;
mod peer;
mod symbols;

pub use load::load;
pub use peer::{Aligned, Allocation, Library, Peer, ROW_MAJOR, cblas_transpose};
