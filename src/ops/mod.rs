//! The BLAS routines.

mod gemm;
pub mod level1;
pub mod level2;
pub mod level3;
mod product;

pub use gemm::Gemm;
