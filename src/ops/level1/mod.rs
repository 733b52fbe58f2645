//! The routines of level 1.

mod call;
mod elementwise;
mod factor;
mod reductions;
mod rotations;
mod warm;

pub(crate) use call::Call;
pub use factor::{Factor, FactorOf};
pub(crate) use warm::run_steps;
