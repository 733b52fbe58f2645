//! GEMM and GEMV as benchmark cases. GEMV is a product whose B has one column.

mod call;
mod peer_calls;
mod problem;

pub use call::build;
pub use peer_calls::int8_product;
pub use problem::Problem;
