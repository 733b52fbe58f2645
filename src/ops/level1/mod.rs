//! The routines of level 1.

pub mod exports {}
