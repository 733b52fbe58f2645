//! Measuring kernels to choose the fastest, and showing what was chosen.

mod explain;
mod search;
mod trial;
mod tuner;
mod workload;

pub mod exports {
    pub use super::explain::{ExplainedLaunch, Explanation};
    pub use super::tuner::{TuneOptions, TuneProgress, TuneResult};
    pub use super::workload::Workload;
}
