//! Factorizations of batches of matrices, and what is done with their factors.
//!
//! Each factorization splits its matrix until one kernel takes a panel, and couples the parts by
//! level 3. Factors are stored as in LAPACK.

mod band;
mod chase;
mod cholesky;
mod estimate;
mod factors;
mod held;
mod inverse;
mod jacobi;
mod least_squares;
mod lu;
mod panel;
mod parts;
mod program;
mod qr;
mod secular;
mod steps;
mod swaps;
mod tiles;

pub use band::Condensation;
pub use chase::Chase;
pub use estimate::{ColumnNorm, Estimate};
pub use factors::{Factors, Form};
pub use jacobi::Jacobi;
pub use least_squares::LeastSquaresProblem;
pub use panel::{Blocking, Method, Panel};
pub use parts::Parts;
pub use program::Spec;
pub use secular::{Secular, SecularVectors};
