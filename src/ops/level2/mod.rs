//! The routines of level 2.

pub mod exports {}
