//! What is known about which kernels are fast: the shipped tables, and the user's tuning file.

mod file;
mod registry;
mod shape_class;
mod shipped;

pub use file::{MOST_SPLITS, Record, TuningFile};
pub use shape_class::ShapeClass;
pub use shipped::{Candidate, KernelTable, Table};
