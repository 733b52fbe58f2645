//! The routines of level 1.

mod call;
mod elementwise;
mod factor;
mod reductions;
mod rotations;
mod warm;

pub(crate) use call::Call;
pub(crate) use factor::Factor;
pub(crate) use warm::run_steps;

pub mod exports {
    pub use super::factor::{Factor, FactorOf};
}
