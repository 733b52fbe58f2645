//! Measuring kernels to choose the fastest.

pub mod exports {}
