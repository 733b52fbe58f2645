//! LAPACK's solvers: each routine's checks, quick returns and work on the device, once for all
//! precisions. The numbers in the checks are the arguments' positions, and each returns `info`.

mod cholesky;
mod eigen;
mod export;
mod lu;
mod qr;
mod shared;
mod svd;
mod symbols;
mod workspace;
