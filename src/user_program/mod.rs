//! An application's own kernels, through both caches.

pub mod exports {}
