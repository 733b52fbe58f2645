//! Measuring kernels to choose the fastest, and showing what was chosen.

mod explain;
mod search;
mod trial;
mod tuner;
mod workload;

pub use explain::{ExplainedLaunch, Explanation};
pub use tuner::{TuneOptions, TuneProgress, TuneResult};
pub use workload::Workload;
