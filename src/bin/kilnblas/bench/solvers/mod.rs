//! The solvers as benchmark cases.
//!
//! A case has one array, which a call overwrites: each matrix, and beside it its right-hand sides
//! or room for its inverse. They are column-major, as LAPACK has them, unless it is transposed.
//! Beside an eigenproblem or an SVD is a column that starts with its real values, side by side.
//! Eigenvectors take A's place, and U and `Vᴴ` follow the values.

mod call;
mod cuda;
mod cuda_spectra;
mod lapack;
mod problem;
mod residual;
mod spectra;

pub use call::build;
pub use problem::Solver;
