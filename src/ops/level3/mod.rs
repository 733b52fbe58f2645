//! The routines of level 3.

pub mod exports {}
