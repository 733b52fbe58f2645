//! cuBLAS's batched `trsm`, which is its only batched routine besides the products.

use std::cell::OnceCell;
use std::ffi::{c_int, c_void};

use kilnblas::{Side, Triangle};

use super::array::Array;
use super::problem::Problem;
use crate::bench::number::Number;
use crate::bench::peers::{Aligned, Allocation, Peer};
use crate::bench::routine::PeerCall;
use crate::bench::table::Kind;
use crate::outcome::Outcome;

type Pointer = *mut c_void;

/// A batch of `trsv` is one of `trsm` with a single column, as cuBLAS's users would call it.
#[rustfmt::skip]
pub fn prepare<'a, T: Number>(problem: &'a Problem, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>> {
    type Trsm<T> = unsafe extern "C" fn(
        Pointer, c_int, c_int, c_int, c_int, c_int, c_int, *const T, Pointer, c_int, Pointer, c_int, c_int,
    ) -> c_int;
    const NON_UNIT: c_int = 0;
    let (Kind::Trsm | Kind::Trsv, Some(letter)) = (problem.kind, T::LETTER) else {
        return Ok(None);
    };
    // SAFETY: this is the prototype in cublas_api.h. The name has no `_v2`.
    let trsm: Trsm<T> = unsafe { peer.symbol(&format!("cublas{}trsmBatched", letter.to_ascii_uppercase()))? };
    let [side, fill, operation] =
        [problem.side == Side::Right, problem.triangle == Triangle::Upper, problem.transposed].map(c_int::from);
    let (a, b) = (&problem.inputs[0], &problem.output);
    // Shapes are read as `int`.
    let [order, m, n, count] = [a.rows, b.rows, b.columns, problem.count].map(|size| size as c_int);
    let lists = OnceCell::new();
    Ok(Some(Box::new(move |operands| {
        // Only the first call, which is never timed, uploads the lists.
        let [a_list, b_list] = match lists.get() {
            Some(made) => made,
            None => {
                let list = |slot: usize, array| addresses::<T>(peer, operands[slot], array, problem.count);
                let made = [list(0, a)?, list(1, b)?];
                lists.get_or_init(|| made)
            }
        };
        let alpha = Aligned(T::from_wide(problem.alpha.into()));
        // SAFETY: the lists are on the device, and each points to `count` matrices of these sizes there.
        peer.status(unsafe {
            trsm(
                peer.handle, side, fill, operation, NON_UNIT, m, n, &alpha.0,
                a_list.address(), order, b_list.address(), m, count,
            )
        })
    })))
}

/// The address of each of `count` arrays that follow each other from `first`, in the peer's memory.
fn addresses<'a, T>(
    peer: &'a Peer,
    first: Pointer,
    array: &Array,
    count: usize,
) -> Outcome<Allocation<'a>> {
    let step = array.stored_length() * size_of::<T>();
    peer.upload(&Vec::from_iter((0..count).map(|member| first as usize + member * step)))
}
