//! The routines beyond BLAS.

mod elementwise;
mod sums;
mod warm;
