//! The Fortran and CBLAS interfaces of reference BLAS, on kilnblas.
