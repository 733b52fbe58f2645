//! The eigenproblem and the thin SVD, with vectors, in kilnblas and in LAPACK.

use std::cell::RefCell;
use std::ffi::c_int;

use kilnblas::{BlasElement, Context, Triangle, ViewMut};

use super::lapack::at;
use super::problem::{Problem, Solver};
use crate::bench::number::Number;
use crate::bench::peers::Peer;
use crate::bench::routine::PeerCall;
use crate::memory::zeros;
use crate::outcome::Outcome;

/// Returns the values, which kilnblas leaves on the host.
pub fn eigh<T: BlasElement>(
    context: &Context,
    a: ViewMut<'_, T, 3>,
) -> kilnblas::Result<Vec<T::Real>> {
    let (values, vectors) = context.eigh(&a, Triangle::Lower)?;
    context.copy(&vectors, a).map(|()| values)
}

/// Likewise.
pub fn svd<T: BlasElement>(
    context: &Context,
    a: ViewMut<'_, T, 3>,
    beside: ViewMut<'_, T, 3>,
) -> kilnblas::Result<Vec<T::Real>> {
    let ((u, values, vh), columns) = (context.svd(&a)?, a.shape()[2]);
    let (left, right) = beside.slice(2, 1..)?.split_at(2, columns)?;
    context.copy(&u, left)?;
    context.copy(&vh, right.slice(1, ..columns)?).map(|()| values)
}

/// Puts the values where a peer leaves them.
pub fn store_values<T: BlasElement>(problem: &Problem, values: &[T::Real], array: &mut [T]) {
    let parts = size_of::<T>() / size_of::<T::Real>();
    for (index, &value) in values.iter().enumerate() {
        let (matrix, place) = (index / problem.columns, index % problem.columns);
        let at = problem.position([matrix, place / parts, problem.columns]);
        bytemuck::cast_slice_mut(array)[at * parts + place % parts] = value;
    }
}

/// The addresses of one matrix, its values, its U and its `Vᴴ`.
pub fn places<T>(problem: &Problem, array: usize, matrix: usize) -> [usize; 4] {
    let n = problem.columns;
    [0, n, n + 1, 2 * n + 1]
        .map(|left| array + problem.position([matrix, 0, left]) * size_of::<T>())
}

pub fn eigh_name<T: Number>() -> &'static str {
    if T::TYPE.is_complex() { "heevd" } else { "syevd" }
}

pub fn in_lapack<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    let Problem { solver, count, rows, columns, .. } = problem;
    let letter = T::LETTER.ok_or("LAPACK has no half precision")?;
    // More than either routine asks for, in any of its three arrays.
    let length = (5 * columns + 512) * columns + 2 * rows * columns + 512 * rows;
    let arrays =
        RefCell::new((zeros::<T>(length)?, zeros::<T>(length)?, vec![0 as c_int; 8 * columns + 3]));
    let [m, n, lwork, liwork] =
        [rows, columns, length, 8 * columns + 3].map(|it| it.min(c_int::MAX as usize) as c_int);
    Ok(Box::new(move |operands| {
        let (work, rwork, iwork) = &mut *arrays.borrow_mut();
        let [work, rwork, iwork] =
            [work.as_mut_ptr() as usize, rwork.as_mut_ptr() as usize, iwork.as_mut_ptr() as usize];
        let [m, n, lwork, liwork] = [&m, &n, &lwork, &liwork].map(at);
        (0..count).try_for_each(|matrix| {
            let [a, values, u, vh] = places::<T>(&problem, operands[0] as usize, matrix);
            let if_complex =
                |words: &[usize]| if T::TYPE.is_complex() { words.to_vec() } else { Vec::new() };
            let mut info: c_int = 0;
            let (name, words) = match solver {
                Solver::Eigh => (
                    eigh_name::<T>(),
                    [
                        vec![at(&b'V'), at(&b'L'), n, a, m, values, work, lwork],
                        if_complex(&[rwork, lwork]),
                        vec![iwork, liwork, &raw mut info as usize, 1, 1],
                    ],
                ),
                _ => (
                    "gesdd",
                    [
                        vec![at(&b'S'), m, n, a, m, values, u, m, vh, m, work, lwork],
                        if_complex(&[rwork]),
                        vec![iwork, &raw mut info as usize, 1],
                    ],
                ),
            };
            // SAFETY: these are the routine's arguments and the lengths of its options.
            unsafe { peer.call(&format!("{letter}{name}_"), &words.concat()) }?;
            peer.status(info)
        })
    }))
}
