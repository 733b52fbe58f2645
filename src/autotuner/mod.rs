//! Measuring kernels to choose the fastest.

mod contest;
mod search;
mod tuner;

pub use tuner::{TuneOptions, TuneProgress, TuneResult};
