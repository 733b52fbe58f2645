//! Host memory staged through the device: one path for ndarray and C.

pub mod exports {}
