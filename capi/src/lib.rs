//! The Fortran and CBLAS interfaces of reference BLAS, and LAPACK's solvers, on kilnblas.
//!
//! A call enters at a symbol of `symbols`, which decodes its `arguments`. A function of `routines`
//! checks them and describes the work, and `dispatch` runs that on the `device` or hands the
//! original call to the `host_blas`. `lapack` has its own table and routines.

#![allow(clippy::too_many_arguments, reason = "BLAS fixes the signatures")]

mod arguments;
mod arrays;
mod checks;
mod context;
mod cost;
mod device;
mod dispatch;
mod export;
mod handler_search;
mod host_blas;
mod installed_drivers;
mod lapack;
mod linker;
mod memory_reserve;
mod messages;
mod openblas_letters;
mod options;
mod process_hooks;
mod return_convention;
mod rewrites;
mod routines;
mod settings;
mod statistics;
mod symbols;
mod timings;
mod xerbla;

use kilnblas_capi_common::boundary;
