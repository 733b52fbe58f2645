//! The routines of level 1.

mod elementwise;
mod factor;
mod reductions;
mod rotations;
mod warm;

pub use factor::{Factor, FactorOf};
pub(crate) use warm::run_steps;
