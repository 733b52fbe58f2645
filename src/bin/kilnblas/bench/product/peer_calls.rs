//! GEMM and GEMV in each peer's C interface.
//!
//! The sizes fit in an `int`, because shapes are read as one. Every call is given operands of
//! `Problem::shapes`, as `PeerCall` requires.

use std::ffi::{c_int, c_void};
use std::ptr;

use kilnblas::{ElementType, Precision};
use num_traits::{One, Zero};

use super::problem::Problem;
use crate::bench::number::Number;
use crate::bench::peers::{Aligned, Library, Peer, ROW_MAJOR, cblas_transpose};
use crate::bench::routine::PeerCall;
use crate::outcome::Outcome;

type Pointer = *mut c_void;

pub fn product<T: Number>(problem: Problem, peer: &Peer) -> Outcome<Option<PeerCall<'_>>> {
    // Where a peer has no GEMV for a batch or a type, its users call its GEMM.
    let is_gemv = problem.is_gemv && problem.count == 1;
    Ok(Some(match (peer.library, T::LETTER) {
        (Library::Cublas, Some(_)) if is_gemv => cublas_gemv::<T>(problem, peer)?,
        (Library::Cublas, _) => {
            let (data, compute) = cublas_types(T::TYPE, problem.precision)?;
            cublas_gemm::<T::Scalar>(problem, peer, [data, data, compute])?
        }
        (Library::Clblast, Some(_)) if is_gemv => clblast_gemv::<T>(problem, peer)?,
        (Library::Clblast, Some(_)) => clblast_gemm::<T>(problem, peer)?,
        (Library::Openblas, Some(_)) if T::TYPE.is_complex() => {
            openblas::<T, *const T>(problem, peer, ptr::from_ref)?
        }
        (Library::Openblas, Some(_)) => openblas::<T, T>(problem, peer, |scalar| *scalar)?,
        _ => return Ok(None),
    }))
}

/// `i8` by `i8` into `i32`, which only cuBLAS has.
pub fn int8_product(problem: Problem, peer: &Peer) -> Outcome<Option<PeerCall<'_>>> {
    const R_8I: c_int = 3;
    const R_32I: c_int = 10;
    const COMPUTE_32I: c_int = 72;
    let call = || cublas_gemm::<i32>(problem, peer, [R_8I, R_32I, COMPUTE_32I]);
    (peer.library == Library::Cublas).then(call).transpose()
}

fn ints<const N: usize>(sizes: [usize; N]) -> [c_int; N] {
    sizes.map(|size| size as c_int)
}

/// CBLAS takes a real scalar by value and a complex one by address; `pass` makes either.
#[rustfmt::skip]
fn openblas<T: Number, S: Copy + 'static>(problem: Problem, peer: &Peer, pass: fn(&T) -> S) -> Outcome<PeerCall<'_>> {
    type Gemm<S> = unsafe extern "C" fn(
        c_int, c_int, c_int, c_int, c_int, c_int, S, Pointer, c_int, Pointer, c_int, S, Pointer, c_int,
    );
    type Gemv<S> = unsafe extern "C" fn(
        c_int, c_int, c_int, c_int, S, Pointer, c_int, Pointer, c_int, S, Pointer, c_int,
    );
    // SAFETY: these are the prototypes in cblas.h.
    let (gemm, gemv) = unsafe { (peer.routine::<T, Gemm<S>>("gemm")?, peer.routine::<T, Gemv<S>>("gemv")?) };
    let [m, n, k] = ints([problem.m, problem.n, problem.k]);
    let ([lda, ldb, ldc], [rows, columns]) = (ints(problem.leading()), ints(problem.stored_a()));
    let [ta, tb] = [problem.transpose.a, problem.transpose.b].map(cblas_transpose);
    let steps = problem.steps();
    Ok(Box::new(move |operands| {
        let (one, zero) = (T::one(), T::zero());
        let (one, zero) = (pass(&one), pass(&zero));
        // OpenBLAS has no strided batches, so its users loop.
        for matrix in 0..problem.count {
            let [a, b, c] = [0, 1, 2].map(|slot| operands[slot].wrapping_byte_add(matrix * steps[slot] * size_of::<T>()));
            // SAFETY: each operand holds `count` matrices of these sizes.
            unsafe {
                if problem.is_gemv {
                    gemv(ROW_MAJOR, ta, rows, columns, one, a, lda, b, 1, zero, c, 1);
                } else {
                    gemm(ROW_MAJOR, ta, tb, m, n, k, one, a, lda, b, ldb, zero, c, ldc);
                }
            }
        }
        Ok(())
    }))
}

#[rustfmt::skip]
fn clblast_gemm<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    type Single<T> = unsafe extern "C" fn(
        c_int, c_int, c_int, usize, usize, usize, T,
        Pointer, usize, usize, Pointer, usize, usize, T, Pointer, usize, usize,
        *const Pointer, Pointer,
    ) -> c_int;
    type Batched<T> = unsafe extern "C" fn(
        c_int, c_int, c_int, usize, usize, usize, T,
        Pointer, usize, usize, usize, Pointer, usize, usize, usize, T, Pointer, usize, usize, usize,
        usize, *const Pointer, Pointer,
    ) -> c_int;
    // SAFETY: these are the prototypes in clblast_c.h.
    let (single, batched) = unsafe {
        (peer.routine::<T, Single<T>>("gemm")?, peer.routine::<T, Batched<T>>("gemmStridedBatched")?)
    };
    let Problem { count, m, n, k, transpose, .. } = problem;
    let ([lda, ldb, ldc], [step_a, step_b, step_c]) = (problem.leading(), problem.steps());
    let [ta, tb] = [transpose.a, transpose.b].map(cblas_transpose);
    Ok(Box::new(move |operands| {
        let (a, b, c) = (operands[0], operands[1], operands[2]);
        let (one, zero, queue, event) = (T::one(), T::zero(), &peer.handle, ptr::null_mut());
        // SAFETY: the buffers belong to the queue's context, and CLBlast checks their sizes.
        peer.status(unsafe {
            if count == 1 {
                single(ROW_MAJOR, ta, tb, m, n, k, one, a, 0, lda, b, 0, ldb, zero, c, 0, ldc, queue, event)
            } else {
                batched(
                    ROW_MAJOR, ta, tb, m, n, k, one,
                    a, 0, lda, step_a, b, 0, ldb, step_b, zero, c, 0, ldc, step_c,
                    count, queue, event,
                )
            }
        })
    }))
}

#[rustfmt::skip]
fn clblast_gemv<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    type Gemv<T> = unsafe extern "C" fn(
        c_int, c_int, usize, usize, T,
        Pointer, usize, usize, Pointer, usize, usize, T, Pointer, usize, usize,
        *const Pointer, Pointer,
    ) -> c_int;
    // SAFETY: this is the prototype in clblast_c.h.
    let gemv = unsafe { peer.routine::<T, Gemv<T>>("gemv")? };
    let ([rows, columns], ta) = (problem.stored_a(), cblas_transpose(problem.transpose.a));
    Ok(Box::new(move |operands| {
        let (a, x, y) = (operands[0], operands[1], operands[2]);
        let (one, zero, queue, event) = (T::one(), T::zero(), &peer.handle, ptr::null_mut());
        // SAFETY: the buffers belong to the queue's context, and CLBlast checks their sizes.
        peer.status(unsafe {
            gemv(ROW_MAJOR, ta, rows, columns, one, a, 0, columns, x, 0, 1, zero, y, 0, 1, queue, event)
        })
    }))
}

/// `cudaDataType_t` and `cublasComputeType_t`.
fn cublas_types(element: ElementType, precision: Precision) -> Outcome<(c_int, c_int)> {
    const COMPUTE_32F: c_int = 68;
    const COMPUTE_64F: c_int = 70;
    const COMPUTE_32F_FAST_TF32: c_int = 77;
    Ok(match element {
        ElementType::F32 if precision == Precision::Tf32 => (0, COMPUTE_32F_FAST_TF32),
        ElementType::F32 => (0, COMPUTE_32F),
        ElementType::F64 => (1, COMPUTE_64F),
        ElementType::F16 => (2, COMPUTE_32F),
        ElementType::C32 => (4, COMPUTE_32F),
        ElementType::C64 => (5, COMPUTE_64F),
        ElementType::Bf16 => (14, COMPUTE_32F),
        other => return Err(format!("cuBLAS has no {other}").into()),
    })
}

/// cuBLAS is column-major, so it is asked for `Cᵀ = Bᵀ Aᵀ`, which is the same memory.
#[rustfmt::skip]
fn cublas_gemm<S: One + Zero + 'static>(problem: Problem, peer: &Peer, [data, output, compute]: [c_int; 3]) -> Outcome<PeerCall<'_>> {
    type Single<S> = unsafe extern "C" fn(
        Pointer, c_int, c_int, c_int, c_int, c_int, *const S,
        Pointer, c_int, c_int, Pointer, c_int, c_int, *const S, Pointer, c_int, c_int,
        c_int, c_int,
    ) -> c_int;
    type Batched<S> = unsafe extern "C" fn(
        Pointer, c_int, c_int, c_int, c_int, c_int, *const S,
        Pointer, c_int, c_int, i64, Pointer, c_int, c_int, i64, *const S, Pointer, c_int, c_int, i64,
        c_int, c_int, c_int,
    ) -> c_int;
    const DEFAULT_ALGORITHM: c_int = -1;
    // SAFETY: these are the prototypes in cublas_api.h.
    let (single, batched) = unsafe {
        (peer.symbol::<Single<S>>("cublasGemmEx")?, peer.symbol::<Batched<S>>("cublasGemmStridedBatchedEx")?)
    };
    let [count, m, n, k] = ints([problem.count, problem.m, problem.n, problem.k]);
    let [lda, ldb, ldc] = ints(problem.leading());
    let [step_a, step_b, step_c] = problem.steps().map(|step| step as i64);
    let [ta, tb] = [problem.transpose.a, problem.transpose.b].map(c_int::from);
    Ok(Box::new(move |operands| {
        let (a, b, c) = (operands[0], operands[1], operands[2]);
        let (one, zero) = (Aligned(S::one()), Aligned(S::zero()));
        // SAFETY: each operand holds `count` matrices of these sizes on the handle's device.
        peer.status(unsafe {
            if count == 1 {
                single(
                    peer.handle, tb, ta, n, m, k, &one.0,
                    b, data, ldb, a, data, lda, &zero.0, c, output, ldc,
                    compute, DEFAULT_ALGORITHM,
                )
            } else {
                batched(
                    peer.handle, tb, ta, n, m, k, &one.0,
                    b, data, ldb, step_b, a, data, lda, step_a, &zero.0, c, output, ldc, step_c,
                    count, compute, DEFAULT_ALGORITHM,
                )
            }
        })
    }))
}

/// To cuBLAS the stored row-major matrix is its own transpose, so the flag is the opposite.
#[rustfmt::skip]
fn cublas_gemv<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    type Gemv<T> = unsafe extern "C" fn(
        Pointer, c_int, c_int, c_int, *const T, Pointer, c_int, Pointer, c_int, *const T, Pointer, c_int,
    ) -> c_int;
    // SAFETY: this is the prototype in cublas_api.h.
    let gemv = unsafe { peer.routine::<T, Gemv<T>>("gemv")? };
    let ([rows, columns], operation) = (ints(problem.stored_a()), c_int::from(!problem.transpose.a));
    Ok(Box::new(move |operands| {
        let (a, x, y) = (operands[0], operands[1], operands[2]);
        let (one, zero) = (Aligned(T::one()), Aligned(T::zero()));
        // SAFETY: the operands have these sizes, on the handle's device.
        peer.status(unsafe {
            gemv(peer.handle, operation, columns, rows, &one.0, a, columns, x, 1, &zero.0, y, 1)
        })
    }))
}
