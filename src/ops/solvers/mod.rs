//! The solvers as users call them.

mod arguments;
mod cholesky;
mod common;
mod condition;
mod determinant;
mod factored;
mod in_place;
mod least_squares;
mod lu;
mod qr;
mod refine;
mod triangular;
mod warm;

pub(crate) use arguments::{one_each, right_hand_sides};
pub use cholesky::Cholesky;
pub(crate) use factored::Factored;
pub use in_place::InPlace;
pub use least_squares::LeastSquares;
pub(crate) use least_squares::OnDevice;
pub use lu::{Lu, Norm};
pub use qr::Qr;
pub use refine::Refined;
