//! The table of LAPACK's exported routines. `include/kilnblas_lapack.h` declares the same ones.

use std::ffi::{c_int, c_void};
use std::mem::transmute;

use kilnblas::{Complex32 as C32, Complex64 as C64, Element, Norm, Side, Triangle};

use super::export::export;
use super::{cholesky, eigen, lu, qr, svd};
use crate::arguments::{Argument, Letter};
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

export!(eigen::evd::<T>,
    (jobz: Letter, uplo: Uplo, n: Int, a: Out<T>, lda: Int, w: Out<Real<T>>, work: Out<T>, lwork: Int, iwork:
     Out<Int>, liwork: Int)
    => ((jobz, uplo, n), (a, lda, w), (work, lwork), None, (iwork, liwork)):
    "ssyevd" f32, "dsyevd" f64);
export!(eigen::evd::<T>,
    (jobz: Letter, uplo: Uplo, n: Int, a: Out<T>, lda: Int, w: Out<Real<T>>, work: Out<T>, lwork: Int, rwork:
     Out<Real<T>>, lrwork: Int, iwork: Out<Int>, liwork: Int)
    => ((jobz, uplo, n), (a, lda, w), (work, lwork), Some((rwork, lrwork)), (iwork, liwork)):
    "cheevd" C32, "zheevd" C64);
export!(eigen::evr::<T>,
    (jobz: Letter, range: Letter, uplo: Uplo, n: Int, a: Out<T>, lda: Int, vl: In<Real<T>>, vu: In<Real<T>>, il:
     In<Int>, iu: In<Int>, _abstol: In<Real<T>>, m: Out<Int>, w: Out<Real<T>>, z: Out<T>, ldz: Int, isuppz:
     Out<Int>, work: Out<T>, lwork: Int, iwork: Out<Int>, liwork: Int)
    => ((jobz, range, uplo, n), (a, lda), [vl, vu], [il, iu], (m, w), (z, ldz, isuppz), (work, lwork), None, (iwork,
     liwork)):
    "ssyevr" f32, "dsyevr" f64);
export!(eigen::evr::<T>,
    (jobz: Letter, range: Letter, uplo: Uplo, n: Int, a: Out<T>, lda: Int, vl: In<Real<T>>, vu: In<Real<T>>, il:
     In<Int>, iu: In<Int>, _abstol: In<Real<T>>, m: Out<Int>, w: Out<Real<T>>, z: Out<T>, ldz: Int, isuppz:
     Out<Int>, work: Out<T>, lwork: Int, rwork: Out<Real<T>>, lrwork: Int, iwork: Out<Int>, liwork: Int)
    => ((jobz, range, uplo, n), (a, lda), [vl, vu], [il, iu], (m, w), (z, ldz, isuppz), (work, lwork), Some((rwork,
     lrwork)), (iwork, liwork)):
    "cheevr" C32, "zheevr" C64);
export!(svd::gesdd::<T>,
    (jobz: Letter, m: Int, n: Int, a: Out<T>, lda: Int, s: Out<Real<T>>, u: Out<T>, ldu: Int, vt: Out<T>, ldvt:
     Int, work: Out<T>, lwork: Int, _iwork: Out<Int>)
    => ((jobz, m, n), (a, lda, s), [(u, ldu), (vt, ldvt)], (work, lwork)):
    "sgesdd" f32, "dgesdd" f64);
export!(svd::gesdd::<T>,
    (jobz: Letter, m: Int, n: Int, a: Out<T>, lda: Int, s: Out<Real<T>>, u: Out<T>, ldu: Int, vt: Out<T>, ldvt:
     Int, work: Out<T>, lwork: Int, _rwork: Out<Real<T>>, _iwork: Out<Int>)
    => ((jobz, m, n), (a, lda, s), [(u, ldu), (vt, ldvt)], (work, lwork)):
    "cgesdd" C32, "zgesdd" C64);
export!(svd::gesvd::<T>,
    (jobu: Letter, jobvt: Letter, m: Int, n: Int, a: Out<T>, lda: Int, s: Out<Real<T>>, u: Out<T>, ldu: Int, vt:
     Out<T>, ldvt: Int, work: Out<T>, lwork: Int)
    => ((jobu, jobvt, m, n), (a, lda, s), [(u, ldu), (vt, ldvt)], (work, lwork)):
    "sgesvd" f32, "dgesvd" f64);
export!(svd::gesvd::<T>,
    (jobu: Letter, jobvt: Letter, m: Int, n: Int, a: Out<T>, lda: Int, s: Out<Real<T>>, u: Out<T>, ldu: Int, vt:
     Out<T>, ldvt: Int, work: Out<T>, lwork: Int, _rwork: Out<Real<T>>)
    => ((jobu, jobvt, m, n), (a, lda, s), [(u, ldu), (vt, ldvt)], (work, lwork)):
    "cgesvd" C32, "zgesvd" C64);
export!(svd::gelsd::<T>,
    (m: Int, n: Int, nrhs: Int, a: Out<T>, lda: Int, b: Out<T>, ldb: Int, s: Out<Real<T>>, rcond: Real<T>, rank:
     Out<Int>, work: Out<T>, lwork: Int, iwork: Out<Int>)
    => ([m, n, nrhs], [(a, lda), (b, ldb)], (s, rcond, rank), (work, lwork), None, iwork):
    "sgelsd" f32, "dgelsd" f64);
export!(svd::gelsd::<T>,
    (m: Int, n: Int, nrhs: Int, a: Out<T>, lda: Int, b: Out<T>, ldb: Int, s: Out<Real<T>>, rcond: Real<T>, rank:
     Out<Int>, work: Out<T>, lwork: Int, rwork: Out<Real<T>>, iwork: Out<Int>)
    => ([m, n, nrhs], [(a, lda), (b, ldb)], (s, rcond, rank), (work, lwork), Some(rwork), iwork):
    "cgelsd" C32, "zgelsd" C64);
