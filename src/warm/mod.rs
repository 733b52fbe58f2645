//! Compiling programs ahead of their use.

pub mod exports {}
