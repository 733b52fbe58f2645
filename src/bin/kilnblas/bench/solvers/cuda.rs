//! The solvers in cuSOLVER. Of its vendor's batched ones, all but Cholesky's are in cuBLAS.

use std::cell::OnceCell;
use std::ffi::c_int;

use super::problem::{Problem, Solver};
use crate::bench::number::Number;
use crate::bench::peers::{Allocation, Peer};
use crate::bench::routine::PeerCall;
use crate::memory::zeros;
use crate::outcome::Outcome;

const LOWER: usize = 0;
const NOT_TRANSPOSED: usize = 0;

/// What a call needs on the device besides the matrices.
struct Arrays<'a> {
    /// Pivots or scalar factors.
    records: Allocation<'a>,
    statuses: Allocation<'a>,
    /// cuSOLVER's workspace, or for a batch the addresses of each matrix, second matrix and record.
    work: Allocation<'a>,
    work_length: usize,
}

pub fn prepare<T: Number>(problem: Problem, peer: &Peer) -> Outcome<Option<PeerCall<'_>>> {
    let Problem { solver, count, rows: m, columns: n, sides, .. } = problem;
    let letter = T::LETTER.ok_or("cuSOLVER has no half precision")?.to_ascii_uppercase();
    if count > 1 && solver == Solver::Lu && m != n {
        return Ok(None);
    }
    let arrays = OnceCell::new();
    Ok(Some(Box::new(move |operands| {
        let call = |name: &str, arguments: &[usize]| {
            let (library, name) = match &peer.companion {
                Some(cublas) if count > 1 && solver != Solver::Cholesky => {
                    (&**cublas, format!("cublas{letter}{name}"))
                }
                _ => (peer, format!("cusolverDn{letter}{name}")),
            };
            // SAFETY: each list below follows the prototype, and the arrays are on the device.
            peer.status(unsafe {
                library.call(&name, &[&[library.handle as usize], arguments].concat())
            }?)
        };
        let address = |matrix, left| {
            operands[0] as usize + problem.position([matrix, 0, left]) * size_of::<T>()
        };
        let (a, b) = (address(0, 0), address(0, n));
        // Only the first call, which is never timed, allocates.
        if arrays.get().is_none() {
            let records = peer.upload(&zeros::<T>(count * n)?)?;
            let mut length: c_int = 0;
            let answer = &raw mut length as usize;
            let work = if count > 1 {
                let record = |matrix| records.address() as usize + matrix * n * size_of::<T>();
                let matrices =
                    [0, n].into_iter().flat_map(|left| (0..count).map(move |it| address(it, left)));
                peer.upload(&Vec::from_iter(matrices.chain((0..count).map(record))))?
            } else {
                match solver {
                    Solver::Cholesky => call("potrf_bufferSize", &[LOWER, n, a, m, answer]),
                    Solver::Qr => call("geqrf_bufferSize", &[m, n, a, m, answer]),
                    _ => call("getrf_bufferSize", &[m, n, a, m, answer]),
                }?;
                peer.upload(&zeros::<T>(length as usize)?)?
            };
            let statuses = peer.upload(&vec![0 as c_int; count])?;
            _ = arrays.set(Arrays { records, statuses, work, work_length: length as usize });
        }
        let Arrays { records, statuses, work, work_length } = arrays.get().ok_or("no workspace")?;
        let [records, statuses, work] = [records, statuses, work].map(|it| it.address() as usize);
        let [each_a, each_b, each_record] =
            [0, 1, 2].map(|list| work + list * count * size_of::<usize>());
        let mut on_host: c_int = 0;
        let on_host = &raw mut on_host as usize;
        match (solver, count) {
            (Solver::Cholesky, 1) => {
                return call("potrf", &[LOWER, n, a, m, work, *work_length, statuses]);
            }
            (Solver::Cholesky, _) => {
                return call("potrfBatched", &[LOWER, n, each_a, m, statuses, count]);
            }
            (Solver::Qr, 1) => {
                return call("geqrf", &[m, n, a, m, records, work, *work_length, statuses]);
            }
            (Solver::Qr, _) => {
                return call("geqrfBatched", &[m, n, each_a, m, each_record, on_host, count]);
            }
            (_, 1) => call("getrf", &[m, n, a, m, work, records, statuses])?,
            _ => call("getrfBatched", &[n, each_a, m, records, statuses, count])?,
        }
        match (solver, count) {
            (Solver::Lu, _) => Ok(()),
            // For an inverse, B is the identity.
            (_, 1) => call("getrs", &[NOT_TRANSPOSED, n, sides, a, m, records, b, m, statuses]),
            (Solver::Inverse, _) => {
                call("getriBatched", &[n, each_a, m, records, each_b, m, statuses, count])
            }
            _ => call(
                "getrsBatched",
                &[NOT_TRANSPOSED, n, sides, each_a, m, records, each_b, m, on_host, count],
            ),
        }
    })))
}
