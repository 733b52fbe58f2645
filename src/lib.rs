//! A BLAS and linear solvers for any OpenCL device. Kernels are generated for the device, compiled
//! once, and kept in memory and on disk.
//!
//! [`GemmCl`] multiplies the arrays of ndarray 0.17 on the default device:
//!
//! ```
//! use kilnblas::GemmCl;
//! use ndarray::array;
//!
//! let a = array![[1.0_f32, 2.0], [3.0, 4.0]];
//! assert_eq!(a.gemm_cl(&a.t())?, array![[5.0, 11.0], [11.0, 25.0]]);
//! # Ok::<(), kilnblas::Error>(())
//! ```
//!
//! Data that is used more than once should stay on the device. There every routine is a method of
//! [`Context`], and views take the place of BLAS's flags, increments and leading dimensions:
//!
//! ```
//! use kilnblas::{Context, Matrix, Triangle, Vector};
//!
//! let ctx = Context::new()?;
//! let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
//! let mut c = Matrix::zeros(&ctx, [2, 2])?;
//! ctx.gemm(1.0, &a, a.view().t(), 0.0, &mut c)?;
//!
//! let mut x = Vector::from_slice(&ctx, [2], &[5.0, 61.0])?;
//! ctx.trsv(c.view().triangular(Triangle::Lower)?, &mut x)?;
//! assert_eq!(x.to_vec()?, [1.0, 2.0]);
//! # Ok::<(), kilnblas::Error>(())
//! ```
//!
//! Routines queue their work in order and return; reading a result waits for it. Bad input is an
//! [`Error`] that names the argument, and leaves the outputs as they were.
//!
//! One method serves all the BLAS names that differ only in type, symmetry or storage: `zhpmv` is
//! [`Context::symv`] on a [`hermitian_packed`](View::hermitian_packed) view. To find a routine,
//! search for its BLAS name without the letter of its type.
//!
//! | For | Start at |
//! | --- | --- |
//! | ndarray's arrays | [`GemmCl`], [`LinalgCl`], [`HostGemm`], [`DeviceArray::from_ndarray`] |
//! | devices and settings | [`devices`], [`ContextBuilder`] |
//! | arrays on the device | [`DeviceArray`], [`View`], [`ViewMut`], [`Element`] |
//! | your own formulas, reductions, softmax | [`Expr`] |
//! | matrices with structure | [`SymmetricView`], [`TriangularView`], [`BandedView`] |
//! | levels 1, 2 and 3, and beyond | [`Context`]; [`Factor`] for scalars that stay on the device |
//! | systems, inverses, least squares | [`Context::lu`], [`Context::cholesky`], [`Context::qr`], [`Context::least_squares`] |
//! | eigenvalues, the SVD | [`Context::eigh`], [`Context::svd`], [`Context::pinv`] |
//! | bias, activations, precision | [`Gemm`] |
//! | batches | [`Gemm`]; [`Context::trsm_batched`] and the other `_batched` methods |
//! | the caches | [`KernelCache`], [`DiskCache`], [`Context::warm`] |
//! | tuning | [`Context::tune`], [`Context::explain`] |
//! | your own kernels, through the caches | [`ProgramSource`] |
//! | your own queue and buffers | [`ContextBuilder::build_on_queue`], [`ExternalBuffer`] |
//!
//! The default feature `cli` builds the `kilnblas` command; the library does not need it.

mod array;
mod autotuner;
mod cache;
mod capabilities;
#[cfg(test)]
mod conformance;
mod context;
mod divide_and_conquer;
mod driver;
mod element;
mod error;
mod explain;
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
mod tuning;
mod user_program;
mod warm;
mod workload;

pub use error::{Error, Result};

// Devices and settings.
pub use capabilities::{Device, DeviceKind};
pub use context::{Context, ContextBuilder, devices};
pub use settings::DiskCacheMode;
pub use tuning::KernelTable;

// Numbers.
pub use element::{BlasElement, Element, ElementType, OutputOf, RealElement, Storable};
pub use half::{bf16, f16};
pub use num_complex::{Complex32, Complex64};

// Arrays on the device.
pub use array::structure::{
    BandedView, CompactStorage, FullStorage, SymmetricView, SymmetricViewMut, TriangularView,
    TriangularViewMut,
};
pub use array::structured_batch::{
    SymmetricBatch, SymmetricBatchMut, TriangularBatch, TriangularBatchMut,
};
pub use array::{Batch, DeviceArray, Matrix, Vector, View, ViewMut};

// Formulas over arrays.
pub use ops::expression::Expr;

// What the routines take. The routines themselves are methods of `Context`.
pub use ops::Gemm;
pub use ops::level1::{Factor, FactorOf};
pub use ops::level3::Side;
pub use problem::{Activation, Precision, Triangle};

// Solvers.
pub use ops::solvers::{Cholesky, InPlace, LeastSquares, Lu, Norm, Qr, Refined};

// Arrays on the host.
pub use ndarray_ext::{Factorized, GemmCl, HostGemm, LinalgCl, MatrixDimension};

// The caches.
pub use cache::{CacheEntry, CacheStats, KernelCache};
pub use store::{DiskCache, DiskEntry, DiskFault, DiskMiss, DiskRemoval, DiskStats, MissCause};
pub use warm::WarmProgress;

// Checking and tuning.
pub use autotuner::{TuneOptions, TuneProgress, TuneResult};
pub use explain::{ExplainedLaunch, Explanation};
#[doc(hidden)]
pub use ops::KernelFamily;
pub use workload::Workload;

// An application's own OpenCL code.
pub use interop::{Event, ExternalBuffer};
pub use user_program::{Kernel, Launch, Program, ProgramSource};
