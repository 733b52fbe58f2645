//! Products of ndarray arrays.

pub mod exports {}
