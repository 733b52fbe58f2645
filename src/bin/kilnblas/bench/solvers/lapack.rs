//! The solvers in OpenBLAS's LAPACK. A batch is a loop of calls.

use std::cell::RefCell;
use std::ffi::c_int;

use super::problem::{Problem, Solver};
use crate::bench::number::Number;
use crate::bench::peers::Peer;
use crate::bench::routine::PeerCall;
use crate::memory::zeros;
use crate::outcome::Outcome;

/// Four times the block size that LAPACK would ask room for.
const BLOCK: usize = 256;

pub fn at<V>(value: &V) -> usize {
    std::ptr::from_ref(value) as usize
}

pub fn prepare<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    let Problem { solver, count, rows, columns, sides, .. } = problem;
    let letter = T::LETTER.ok_or("LAPACK has no half precision")?;
    let work_length = (BLOCK * columns).min(c_int::MAX as usize);
    let arrays = RefCell::new((
        vec![0 as c_int; rows.min(columns)],
        zeros::<T>(columns)?,
        zeros::<T>(work_length)?,
    ));
    // Shapes are read as `int`.
    let [m, n, nrhs, lwork] = [rows, columns, sides, work_length].map(|size| size as c_int);
    Ok(Box::new(move |operands| {
        let (pivots, taus, work) = &mut *arrays.borrow_mut();
        let [pivots, taus, work] =
            [pivots.as_mut_ptr() as usize, taus.as_mut_ptr() as usize, work.as_mut_ptr() as usize];
        let call = |name: &str, arguments: &[usize]| {
            let mut info: c_int = 0;
            // The last word is the length of an option, where there is one.
            let words = [arguments, &[&raw mut info as usize, 1]].concat();
            // SAFETY: each list below has the routine's arguments, and the arrays have these sizes.
            unsafe { peer.call(&format!("{letter}{name}_"), &words) }
                .and_then(|_| peer.status(info))
        };
        (0..count).try_for_each(|matrix| {
            let [a, b] = [0, columns].map(|left| {
                operands[0].cast::<T>().wrapping_add(problem.position([matrix, 0, left]))
            });
            let (a_at, m, n) = (a as usize, at(&m), at(&n));
            match solver {
                Solver::Lu => call("getrf", &[m, n, a_at, m, pivots]),
                Solver::Cholesky => call("potrf", &[at(&b'L'), n, a_at, m]),
                Solver::Qr => call("geqrf", &[m, n, a_at, m, taus, work, at(&lwork)]),
                Solver::Solve => call("gesv", &[n, at(&nrhs), a_at, m, pivots, b as usize, m]),
                Solver::Inverse => {
                    call("getrf", &[m, n, a_at, m, pivots])?;
                    call("getri", &[n, a_at, m, pivots, work, at(&lwork)])?;
                    // SAFETY: the two matrices lie side by side. kilnblas makes the same copy.
                    unsafe { b.copy_from_nonoverlapping(a, rows * columns) };
                    Ok(())
                }
                Solver::Eigh | Solver::Svd => Err("this is not a factorization".into()),
            }
        })
    }))
}
