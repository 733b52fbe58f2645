//! What is known about which kernels are fast: the shipped tables, and the user's tuning file.

#[cfg(test)]
mod export;
mod file;
mod format;
mod record;
mod registry;
mod shape_class;
mod shipped;
#[cfg(test)]
mod tests;

pub use file::TuningFile;
pub use record::{MOST_SPLITS, Record};
pub use shape_class::ShapeClass;
pub use shipped::{Candidate, KernelTable, Table};
