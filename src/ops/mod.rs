//! The BLAS routines.

#[cfg(test)]
mod conformance;
mod extras;
mod gemm;
pub mod level1;
pub mod level2;
pub mod level3;
mod product;
mod product_warming;

pub use gemm::Gemm;
pub(crate) use product::is_refusal;
