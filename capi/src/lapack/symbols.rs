//! The table of LAPACK's exported routines. `include/kilnblas_lapack.h` declares the same ones.

use std::ffi::{c_int, c_void};
use std::mem::transmute;

use kilnblas::{Complex32 as C32, Complex64 as C64, Element, Norm, Side, Triangle};

use super::export::export;
use super::{cholesky, lu, qr};
use crate::arguments::Argument;
use crate::arrays::Address;
use crate::boundary::without_unwinding;
use crate::checks::Illegal;
use crate::dispatch::Call;
use crate::export::c_string;
use crate::host_blas::HostRoutine;
use crate::linker::Symbol;
use crate::options::{Diagonal, Order, Transpose};
use crate::rewrites::Rewrites;
use crate::{openblas_letters, xerbla};

type Int = c_int;
type Real<T> = <T as Element>::Real;
type In<T> = Address<T>;
type Out<T> = Address<T>;
type Trans = Option<Transpose>;
type Uplo = Option<Triangle>;
/// Workspace that only the host's routine uses.
type Unused = Address<c_void>;

export!(lu::getrf::<T>, (m: Int, n: Int, a: Out<T>, lda: Int, ipiv: Out<Int>):
    "sgetrf" f32, "dgetrf" f64, "cgetrf" C32, "zgetrf" C64);
export!(lu::getrs::<T>,
    (trans: Trans, n: Int, nrhs: Int, a: In<T>, lda: Int, ipiv: In<Int>, b: Out<T>, ldb: Int):
    "sgetrs" f32, "dgetrs" f64, "cgetrs" C32, "zgetrs" C64);
export!(lu::gesv::<T>, (n: Int, nrhs: Int, a: Out<T>, lda: Int, ipiv: Out<Int>, b: Out<T>, ldb: Int):
    "sgesv" f32, "dgesv" f64, "cgesv" C32, "zgesv" C64);
export!(lu::getri::<T>, (n: Int, a: Out<T>, lda: Int, ipiv: In<Int>, work: Out<T>, lwork: Int):
    "sgetri" f32, "dgetri" f64, "cgetri" C32, "zgetri" C64);
export!(lu::gecon::<T>,
    (norm: Option<Norm>, n: Int, a: In<T>, lda: Int, anorm: Real<T>, rcond: Out<Real<T>>,
     work: Unused, more_work: Unused):
    "sgecon" f32, "dgecon" f64, "cgecon" C32, "zgecon" C64);

export!(cholesky::potrf::<T>, (uplo: Uplo, n: Int, a: Out<T>, lda: Int):
    "spotrf" f32, "dpotrf" f64, "cpotrf" C32, "zpotrf" C64);
export!(cholesky::solve::<T, false>,
    (uplo: Uplo, n: Int, nrhs: Int, a: In<T>, lda: Int, b: Out<T>, ldb: Int):
    "spotrs" f32, "dpotrs" f64, "cpotrs" C32, "zpotrs" C64);
export!(cholesky::solve::<T, true>,
    (uplo: Uplo, n: Int, nrhs: Int, a: Out<T>, lda: Int, b: Out<T>, ldb: Int):
    "sposv" f32, "dposv" f64, "cposv" C32, "zposv" C64);
export!(cholesky::potri::<T>, (uplo: Uplo, n: Int, a: Out<T>, lda: Int):
    "spotri" f32, "dpotri" f64, "cpotri" C32, "zpotri" C64);
export!(cholesky::pocon::<T>,
    (uplo: Uplo, n: Int, a: In<T>, lda: Int, anorm: Real<T>, rcond: Out<Real<T>>, work: Unused,
     more_work: Unused):
    "spocon" f32, "dpocon" f64, "cpocon" C32, "zpocon" C64);
export!(cholesky::trtri::<T>, (uplo: Uplo, diag: Option<Diagonal>, n: Int, a: Out<T>, lda: Int):
    "strtri" f32, "dtrtri" f64, "ctrtri" C32, "ztrtri" C64);

export!(qr::geqrf::<T>, (m: Int, n: Int, a: Out<T>, lda: Int, tau: Out<T>, work: Out<T>, lwork: Int):
    "sgeqrf" f32, "dgeqrf" f64, "cgeqrf" C32, "zgeqrf" C64);
export!(qr::orgqr::<T>,
    (m: Int, n: Int, k: Int, a: Out<T>, lda: Int, tau: In<T>, work: Out<T>, lwork: Int):
    "sorgqr" f32, "dorgqr" f64, "cungqr" C32, "zungqr" C64);
export!(qr::ormqr::<T>,
    (side: Option<Side>, trans: Trans, m: Int, n: Int, k: Int, a: In<T>, lda: Int, tau: In<T>,
     c: Out<T>, ldc: Int, work: Out<T>, lwork: Int):
    "sormqr" f32, "dormqr" f64, "cunmqr" C32, "zunmqr" C64);
export!(qr::gels::<T>,
    (trans: Trans, m: Int, n: Int, nrhs: Int, a: Out<T>, lda: Int, b: Out<T>, ldb: Int, work: Out<T>,
     lwork: Int):
    "sgels" f32, "dgels" f64, "cgels" C32, "zgels" C64);
