//! The routines, each with its parameters in the order that every BLAS shares.

use Kind::*;
use Parameter::*;
use Storage::{Band, Full, Packed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Vector,
    Full,
    Band,
    Packed,
}

/// A formula, and the kilnblas method that computes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Swap,
    Scal,
    Copy,
    Axpy,
    Rot,
    Dot,
    Nrm2,
    Asum,
    Iamax,
    Gbmv,
    Symv,
    Trmv,
    Trsv,
    Ger,
    Syr,
    Syr2,
    Symm,
    Syrk,
    Syr2k,
    Trmm,
    Trsm,
    Gemmt,
}

impl Kind {
    pub fn level(self) -> u8 {
        match self {
            Swap | Scal | Copy | Axpy | Rot | Dot | Nrm2 | Asum | Iamax => 1,
            Gbmv | Symv | Trmv | Trsv | Ger | Syr | Syr2 => 2,
            Symm | Syrk | Syr2k | Trmm | Trsm | Gemmt => 3,
        }
    }

    pub fn is_reduction(self) -> bool {
        matches!(self, Dot | Nrm2 | Asum | Iamax)
    }

    pub fn is_triangular(self) -> bool {
        matches!(self, Trmv | Trsv | Trmm | Trsm)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Side,
    Uplo,
    Trans,
    Diag,
    /// The sizes of the case's shape.
    M,
    N,
    K,
    /// The output's sizes.
    Rows,
    Columns,
    /// The numbers of diagonals of a general band.
    Below,
    Above,
    Alpha,
    Beta,
    /// An array, with its increment or leading dimension.
    Input(usize),
    Output,
    /// The columns of the output, as two vectors.
    Pair,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    /// The routine's name, and that of its Hermitian form if it has one.
    pub names: &'static [&'static str],
    pub kind: Kind,
    pub storage: Storage,
    /// Without a reduction's result, which each library takes in its own way.
    pub parameters: &'static [Parameter],
}

const fn entry(
    names: &'static [&'static str],
    kind: Kind,
    storage: Storage,
    parameters: &'static [Parameter],
) -> Entry {
    Entry { names, kind, storage, parameters }
}

const FIRST: Parameter = Input(0);
const SECOND: Parameter = Input(1);

/// Neighbours share operands, which are then uploaded once.
#[rustfmt::skip]
pub static TABLE: &[Entry] = &[
    entry(&["swap"], Swap, Full, &[M, Pair]),
    entry(&["rot"], Rot, Full, &[M, Pair, Alpha, Beta]),
    entry(&["scal"], Scal, Full, &[M, Alpha, Output]),
    entry(&["copy"], Copy, Full, &[M, FIRST, Output]),
    entry(&["axpy"], Axpy, Full, &[M, Alpha, FIRST, Output]),
    entry(&["dot", "dotc"], Dot, Full, &[M, FIRST, SECOND]),
    entry(&["nrm2"], Nrm2, Full, &[M, FIRST]),
    entry(&["asum"], Asum, Full, &[M, FIRST]),
    entry(&["iamax"], Iamax, Full, &[M, FIRST]),

    entry(&["symv", "hemv"], Symv, Full, &[Uplo, M, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["trmv"], Trmv, Full, &[Uplo, Trans, Diag, M, FIRST, Output]),
    entry(&["trsv"], Trsv, Full, &[Uplo, Trans, Diag, M, FIRST, Output]),
    entry(&["spmv", "hpmv"], Symv, Packed, &[Uplo, M, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["tpmv"], Trmv, Packed, &[Uplo, Trans, Diag, M, FIRST, Output]),
    entry(&["tpsv"], Trsv, Packed, &[Uplo, Trans, Diag, M, FIRST, Output]),
    entry(&["gbmv"], Gbmv, Band, &[Trans, M, N, Below, Above, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["sbmv", "hbmv"], Symv, Band, &[Uplo, M, K, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["tbmv"], Trmv, Band, &[Uplo, Trans, Diag, M, K, FIRST, Output]),
    entry(&["tbsv"], Trsv, Band, &[Uplo, Trans, Diag, M, K, FIRST, Output]),
    entry(&["ger", "gerc"], Ger, Full, &[M, N, Alpha, FIRST, SECOND, Output]),
    entry(&["syr2", "her2"], Syr2, Full, &[Uplo, M, Alpha, FIRST, SECOND, Output]),
    entry(&["syr", "her"], Syr, Full, &[Uplo, M, Alpha, FIRST, Output]),
    entry(&["spr", "hpr"], Syr, Packed, &[Uplo, M, Alpha, FIRST, Output]),
    entry(&["spr2", "hpr2"], Syr2, Packed, &[Uplo, M, Alpha, FIRST, SECOND, Output]),

    entry(&["symm", "hemm"], Symm, Full, &[Side, Uplo, Rows, Columns, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["syr2k", "her2k"], Syr2k, Full, &[Uplo, Trans, M, K, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["gemmt"], Gemmt, Full, &[Uplo, Trans, M, K, Alpha, FIRST, SECOND, Beta, Output]),
    entry(&["syrk", "herk"], Syrk, Full, &[Uplo, Trans, M, K, Alpha, FIRST, Beta, Output]),
    entry(&["trmm"], Trmm, Full, &[Side, Uplo, Trans, Diag, Rows, Columns, Alpha, FIRST, Output]),
    entry(&["trsm"], Trsm, Full, &[Side, Uplo, Trans, Diag, Rows, Columns, Alpha, FIRST, Output]),
];
