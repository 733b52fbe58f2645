//! Products and solvers on host arrays, conversions, and work beside an application's own OpenCL code.

mod arrays;
mod cases;
mod conversions;
mod device_arrays;
mod expressions;
mod faults;
mod interop;
#[cfg(target_os = "linux")]
mod limits;
#[path = "../device/optional.rs"]
mod optional;
mod solvers;
mod spectra;
#[path = "../support/mod.rs"]
mod support;
mod views;
