//! A BLAS for any OpenCL device.

mod array;
mod cache;
mod capabilities;
mod context;
mod driver;
mod element;
mod error;
mod host;
mod interop;
mod kernels;
mod layout;
mod ndarray_ext;
mod ops;
mod problem;
mod select;
mod settings;
mod store;
mod tune;
mod tuning;
mod user_program;
mod warm;

pub use half::{bf16, f16};
pub use num_complex::{Complex32, Complex64};

pub use array::{Batch, DeviceArray, Matrix, Vector, View, ViewMut};
pub use cache::KernelCache;
pub use capabilities::{Device, DeviceKind};
pub use context::{Context, ContextBuilder, devices};
pub use element::{BlasElement, Element, ElementType, OutputOf, RealElement};
pub use error::{Error, Result};
pub use ops::Gemm;
pub use problem::{Activation, Precision, Triangle};
pub use settings::DiskCacheMode;

pub use cache::exports::*;
pub use interop::exports::*;
pub use ndarray_ext::exports::*;
pub use ops::level1::exports::*;
pub use ops::level2::exports::*;
pub use ops::level3::exports::*;
pub use store::exports::*;
pub use tune::exports::*;
pub use user_program::exports::*;
pub use warm::exports::*;
