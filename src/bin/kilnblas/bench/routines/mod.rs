//! The routines of the three levels, other than GEMM and GEMV, as benchmark cases.
//!
//! Every library gets the same column-major operands, as BLAS defines them.

mod array;
mod call;
mod cublas_batch;
mod ours;
mod peer_calls;
mod problem;
mod samples;

pub use call::build;
