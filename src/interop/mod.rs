//! Working beside an application's own OpenCL code.

pub mod exports {}
