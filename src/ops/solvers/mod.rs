//! The solvers as users call them.

mod cholesky;
mod common;
mod factored;
mod in_place;
mod least_squares;
mod lu;
mod qr;
mod refine;
mod triangular;

pub use cholesky::Cholesky;
pub(crate) use factored::Factored;
pub use in_place::InPlace;
pub use least_squares::LeastSquares;
pub use lu::{Lu, Norm};
pub use qr::Qr;
pub use refine::Refined;
