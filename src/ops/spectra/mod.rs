//! Eigenvalues, the SVD, and what rests on them.

mod decomposition;
mod eigh;
mod large;
mod pseudo_inverse;
mod scaling;
mod svd;
mod tree;
mod warm;
