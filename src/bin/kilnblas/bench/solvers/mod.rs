//! The solvers as benchmark cases.
//!
//! A case has one array, which a call overwrites: each matrix, and beside it its right-hand sides
//! or room for its inverse. They are column-major, as LAPACK has them, unless it is transposed.

mod call;
mod cuda;
mod lapack;
mod problem;
mod residual;

pub use call::build;
pub use problem::Solver;
