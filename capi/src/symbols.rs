//! The table of exported routines. `include/` declares the same ones.

use std::ffi::c_int;
use std::mem::transmute;

use kilnblas::{Complex32 as C32, Complex64 as C64, Element, Side, Triangle};

use crate::arguments::Argument;
use crate::arrays::{Address, Leading};
use crate::boundary::without_unwinding;
use crate::checks::option;
use crate::dispatch::Call;
use crate::export::{c_string, export};
use crate::host_blas::HostRoutine;
use crate::linker::Symbol;
use crate::options::{Diagonal, Order, Transpose};
use crate::return_convention::{Convention, Returned};
use crate::rewrites::Rewrites;
use crate::routines::{extensions, level1, level2, level3};
use crate::{openblas_letters, xerbla};

type Int = c_int;
type Real<T> = <T as Element>::Real;
type In<T> = Address<T>;
type Out<T> = Address<T>;
type Trans = Option<Transpose>;
type Uplo = Option<Triangle>;
type Diag = Option<Diagonal>;

export!(plain level1::swap::<T>, (n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int):
    "sswap" f32, "dswap" f64, "cswap" C32, "zswap" C64);
export!(plain level1::scal::<T>, (n: Int, alpha: T, x: Out<T>, incx: Int):
    "sscal" f32, "dscal" f64, "cscal" C32, "zscal" C64);
export!(plain level1::scal_by_real::<T>, (n: Int, alpha: Real<T>, x: Out<T>, incx: Int):
    "csscal" C32, "zdscal" C64);
export!(plain level1::copy::<T>, (n: Int, x: In<T>, incx: Int, y: Out<T>, incy: Int):
    "scopy" f32, "dcopy" f64, "ccopy" C32, "zcopy" C64);
export!(plain level1::axpy::<T>, (n: Int, alpha: T, x: In<T>, incx: Int, y: Out<T>, incy: Int):
    "saxpy" f32, "daxpy" f64, "caxpy" C32, "zaxpy" C64);
export!(plain level1::dot::<T, false>, (n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T:
    "sdot" f32, "ddot" f64);
export!(stored level1::dot::<T, false>, (n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T:
    "cdotu" C32, "zdotu" C64);
export!(stored level1::dot::<T, true>, (n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T:
    "cdotc" C32, "zdotc" C64);
export!(plain level1::dsdot, (n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> f64:
    "dsdot" f32);
export!(plain level1::sdsdot, (n: Int, addend: T, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T:
    "sdsdot" f32);
export!(plain level1::nrm2::<T>, (n: Int, x: In<T>, incx: Int) -> Real<T>:
    "snrm2" f32, "dnrm2" f64, "scnrm2" C32, "dznrm2" C64);
export!(plain level1::asum::<T>, (n: Int, x: In<T>, incx: Int) -> Real<T>:
    "sasum" f32, "dasum" f64, "scasum" C32, "dzasum" C64);
export!(index level1::iamax::<T>, (n: Int, x: In<T>, incx: Int) -> Int:
    "isamax" f32, "idamax" f64, "icamax" C32, "izamax" C64);
export!(plain level1::rot::<T>,
    (n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int, c: Real<T>, s: Real<T>):
    "srot" f32, "drot" f64, "csrot" C32, "zdrot" C64);
export!(plain level1::rotg::<T>, (a: Out<T>, b: Out<T>, c: Out<Real<T>>, s: Out<T>):
    "srotg" f32, "drotg" f64, "crotg" C32, "zrotg" C64);
export!(plain level1::rotm::<T>, (n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int, param: In<T>):
    "srotm" f32, "drotm" f64);
export!(plain level1::rotmg::<T>, (d1: Out<T>, d2: Out<T>, x1: Out<T>, y1: T, param: Out<T>):
    "srotmg" f32, "drotmg" f64);
export!(plain level1::cabs1::<Real<T>>, (z: In<Real<T>>) -> Real<T>:
    "scabs1" C32, "dcabs1" C64);

export!(ordered level2::gemv::<T>,
    (trans: Trans, m: Int, n: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T,
     y: Out<T>, incy: Int):
    "sgemv" f32, "dgemv" f64, "cgemv" C32, "zgemv" C64);
export!(ordered level2::gbmv::<T>,
    (trans: Trans, m: Int, n: Int, kl: Int, ku: Int, alpha: T, a: In<T>, lda: Int, x: In<T>,
     incx: Int, beta: T, y: Out<T>, incy: Int):
    "sgbmv" f32, "dgbmv" f64, "cgbmv" C32, "zgbmv" C64);
export!(ordered level2::hemv::<T>,
    (uplo: Uplo, n: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T, y: Out<T>,
     incy: Int):
    "ssymv" f32, "dsymv" f64, "chemv" C32, "zhemv" C64);
export!(ordered level2::hbmv::<T>,
    (uplo: Uplo, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T,
     y: Out<T>, incy: Int):
    "ssbmv" f32, "dsbmv" f64, "chbmv" C32, "zhbmv" C64);
export!(ordered level2::hpmv::<T>,
    (uplo: Uplo, n: Int, alpha: T, ap: In<T>, x: In<T>, incx: Int, beta: T, y: Out<T>, incy: Int):
    "sspmv" f32, "dspmv" f64, "chpmv" C32, "zhpmv" C64);
export!(ordered level2::triangular::<T, false>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, a: In<T>, lda: Int, x: Out<T>, incx: Int):
    "strmv" f32, "dtrmv" f64, "ctrmv" C32, "ztrmv" C64);
export!(ordered level2::triangular::<T, true>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, a: In<T>, lda: Int, x: Out<T>, incx: Int):
    "strsv" f32, "dtrsv" f64, "ctrsv" C32, "ztrsv" C64);
export!(ordered level2::triangular_banded::<T, false>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, k: Int, a: In<T>, lda: Int, x: Out<T>, incx: Int):
    "stbmv" f32, "dtbmv" f64, "ctbmv" C32, "ztbmv" C64);
export!(ordered level2::triangular_banded::<T, true>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, k: Int, a: In<T>, lda: Int, x: Out<T>, incx: Int):
    "stbsv" f32, "dtbsv" f64, "ctbsv" C32, "ztbsv" C64);
export!(ordered level2::triangular_packed::<T, false>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, ap: In<T>, x: Out<T>, incx: Int):
    "stpmv" f32, "dtpmv" f64, "ctpmv" C32, "ztpmv" C64);
export!(ordered level2::triangular_packed::<T, true>,
    (uplo: Uplo, trans: Trans, diag: Diag, n: Int, ap: In<T>, x: Out<T>, incx: Int):
    "stpsv" f32, "dtpsv" f64, "ctpsv" C32, "ztpsv" C64);
export!(ordered level2::ger::<T, false>,
    (m: Int, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, a: Out<T>, lda: Int):
    "sger" f32, "dger" f64, "cgeru" C32, "zgeru" C64);
export!(ordered level2::ger::<T, true>,
    (m: Int, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, a: Out<T>, lda: Int):
    "cgerc" C32, "zgerc" C64);
export!(ordered level2::her::<T>,
    (uplo: Uplo, n: Int, alpha: Real<T>, x: In<T>, incx: Int, a: Out<T>, lda: Int):
    "ssyr" f32, "dsyr" f64, "cher" C32, "zher" C64);
export!(ordered level2::hpr::<T>,
    (uplo: Uplo, n: Int, alpha: Real<T>, x: In<T>, incx: Int, ap: Out<T>):
    "sspr" f32, "dspr" f64, "chpr" C32, "zhpr" C64);
export!(ordered level2::her2::<T>,
    (uplo: Uplo, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, a: Out<T>, lda: Int):
    "ssyr2" f32, "dsyr2" f64, "cher2" C32, "zher2" C64);
export!(ordered level2::hpr2::<T>,
    (uplo: Uplo, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, ap: Out<T>):
    "sspr2" f32, "dspr2" f64, "chpr2" C32, "zhpr2" C64);

export!(ordered level3::gemm::<T>,
    (transa: Trans, transb: Trans, m: Int, n: Int, k: Int, alpha: T, a: In<T>, lda: Leading,
     b: In<T>, ldb: Leading, beta: T, c: Out<T>, ldc: Leading):
    "sgemm" f32, "dgemm" f64, "cgemm" C32, "zgemm" C64);
export!(ordered level3::symm::<T, false>,
    (side: Option<Side>, uplo: Uplo, m: Int, n: Int, alpha: T, a: In<T>, lda: Int, b: In<T>,
     ldb: Int, beta: T, c: Out<T>, ldc: Int):
    "ssymm" f32, "dsymm" f64, "csymm" C32, "zsymm" C64);
export!(ordered level3::symm::<T, true>,
    (side: Option<Side>, uplo: Uplo, m: Int, n: Int, alpha: T, a: In<T>, lda: Int, b: In<T>,
     ldb: Int, beta: T, c: Out<T>, ldc: Int):
    "chemm" C32, "zhemm" C64);
export!(ordered level3::syrk::<T>,
    (uplo: Uplo, trans: Trans, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, beta: T, c: Out<T>,
     ldc: Int):
    "ssyrk" f32, "dsyrk" f64, "csyrk" C32, "zsyrk" C64);
export!(ordered level3::herk::<T>,
    (uplo: Uplo, trans: Trans, n: Int, k: Int, alpha: Real<T>, a: In<T>, lda: Int, beta: Real<T>,
     c: Out<T>, ldc: Int):
    "cherk" C32, "zherk" C64);
export!(ordered level3::syr2k::<T>,
    (uplo: Uplo, trans: Trans, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, b: In<T>, ldb: Int,
     beta: T, c: Out<T>, ldc: Int):
    "ssyr2k" f32, "dsyr2k" f64, "csyr2k" C32, "zsyr2k" C64);
export!(ordered level3::her2k::<T>,
    (uplo: Uplo, trans: Trans, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, b: In<T>, ldb: Int,
     beta: Real<T>, c: Out<T>, ldc: Int):
    "cher2k" C32, "zher2k" C64);
export!(ordered level3::triangular::<T, false>,
    (side: Option<Side>, uplo: Uplo, trans: Trans, diag: Diag, m: Int, n: Int, alpha: T, a: In<T>,
     lda: Int, b: Out<T>, ldb: Int):
    "strmm" f32, "dtrmm" f64, "ctrmm" C32, "ztrmm" C64);
export!(ordered level3::triangular::<T, true>,
    (side: Option<Side>, uplo: Uplo, trans: Trans, diag: Diag, m: Int, n: Int, alpha: T, a: In<T>,
     lda: Int, b: Out<T>, ldb: Int):
    "strsm" f32, "dtrsm" f64, "ctrsm" C32, "ztrsm" C64);

export!(plain extensions::axpby::<T>,
    (n: Int, alpha: T, x: In<T>, incx: Int, beta: T, y: Out<T>, incy: Int):
    "saxpby" f32, "daxpby" f64, "caxpby" C32, "zaxpby" C64);
export!(plain extensions::omatcopy::<T>,
    (order: Option<Order>, trans: Trans, rows: Int, columns: Int, alpha: T, a: In<T>, lda: Int,
     b: Out<T>, ldb: Int):
    "somatcopy" f32, "domatcopy" f64, "comatcopy" C32, "zomatcopy" C64);
export!(ordered extensions::gemmt::<T>,
    (uplo: Uplo, transa: Trans, transb: Trans, n: Int, k: Int, alpha: T, a: In<T>, lda: Int,
     b: In<T>, ldb: Int, beta: T, c: Out<T>, ldc: Int):
    "sgemmt" f32, "dgemmt" f64, "cgemmt" C32, "zgemmt" C64,
    "sgemmtr" f32, "dgemmtr" f64, "cgemmtr" C32, "zgemmtr" C64);

/// Whether two letters are the same but for case.
#[unsafe(no_mangle)]
unsafe extern "C" fn lsame_(first: *const u8, second: *const u8) -> c_int {
    // SAFETY: the caller passes at least one character in each.
    unsafe { (*first).eq_ignore_ascii_case(&*second) }.into()
}
