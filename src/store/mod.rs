//! Keys to bytes, on disk.

pub mod exports {}
