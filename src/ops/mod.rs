//! The routines as users call them: each checks its arguments, and has its plan queued.

mod call;
pub mod expression;
mod extras;
mod gemm;
mod kernel_family;
pub mod level1;
pub mod level2;
pub mod level3;
mod narrow_warming;
mod product_warming;
pub mod solvers;
pub mod spectra;

pub use gemm::Gemm;
pub use kernel_family::KernelFamily;
