//! The eigenproblem and the thin SVD in cuSOLVER, by each of its methods.

use std::cell::{OnceCell, RefCell};
use std::ffi::c_int;

use super::problem::{Problem, Solver};
use super::spectra::{eigh_name, places};
use crate::bench::number::Number;
use crate::bench::peers::{Aligned, Allocation, Library, Peer};
use crate::bench::routine::PeerCall;
use crate::memory::zeros;
use crate::outcome::Outcome;

const WITH_VECTORS: usize = 1;
const LOWER: usize = 0;
const THIN: usize = b'S' as usize;
const ECONOMICAL: usize = 1;
/// The largest order of its batched Jacobi methods.
const SMALL_ORDER: usize = 32;

/// One of cuSOLVER's routines, whose arguments are the problem's, the workspace, and some more.
struct Method<'a> {
    peer: &'a Peer,
    name: String,
    /// The handle of a Jacobi or polar method's settings, which are its defaults.
    settings: usize,
    statuses: Allocation<'a>,
    work: OnceCell<(Allocation<'a>, usize)>,
}

fn call(peer: &Peer, name: &str, words: &[&[usize]]) -> Outcome {
    // SAFETY: each list in this file follows the prototype, and the arrays are on the device.
    peer.status(unsafe { peer.call(name, &words.concat()) }?)
}

impl<'a> Method<'a> {
    fn new(peer: &'a Peer, name: &str, settings: Option<&str>, count: usize) -> Outcome<Self> {
        let mut handle = 0_usize;
        if let Some(kind) = settings {
            call(peer, &format!("cusolverDnCreate{kind}"), &[&[&raw mut handle as usize]])?;
        }
        let (name, statuses) =
            (format!("cusolverDn{name}"), peer.upload(&vec![0 as c_int; count])?);
        Ok(Self { peer, name, settings: handle, statuses, work: OnceCell::new() })
    }

    /// Only the first call, which is never timed, asks `query` for the workspace and allocates it.
    fn run<T: Number>(
        &self,
        query: &[usize],
        problem: &[usize],
        [between, last]: [&[usize]; 2],
    ) -> Outcome {
        let (peer, handle) = (self.peer, &[self.peer.handle as usize]);
        if self.work.get().is_none() {
            let mut length: c_int = 0;
            let answer = &[&raw mut length as usize];
            call(peer, &format!("{}_bufferSize", self.name), &[handle, query, answer, last])?;
            _ = self.work.set((peer.upload(&zeros::<T>(length as usize)?)?, length as usize));
        }
        let (work, length) = self.work.get().ok_or("no workspace")?;
        let (work, statuses) =
            (&[work.address() as usize, *length], &[self.statuses.address() as usize]);
        call(peer, &self.name, &[handle, problem, work, between, statuses, last])
    }
}

/// Whether the library's SVD gives V rather than `Vᴴ`.
pub fn gives_v(problem: Problem, library: Library) -> bool {
    library.is_cusolver() && (library != Library::Cusolver || problem.count > 1)
}

pub fn prepare<T: Number>(problem: Problem, peer: &Peer) -> Outcome<Option<PeerCall<'_>>> {
    let Problem { solver, count, rows: m, columns: n, .. } = problem;
    let letter = T::LETTER.ok_or("cuSOLVER has no half precision")?.to_ascii_uppercase();
    let (name, settings) = match (peer.library, solver) {
        (Library::Cusolver, _) if count > 1 && m <= SMALL_ORDER => {
            return in_batch::<T>(problem, peer, letter).map(Some);
        }
        _ if count > 1 => return Ok(None),
        (Library::Cusolver, Solver::Eigh) => (eigh_name::<T>(), None),
        (Library::Cusolver, _) => ("gesvd", None),
        (Library::CusolverJacobi, Solver::Svd) => ("gesvdj", Some("GesvdjInfo")),
        (Library::CusolverPolar, Solver::Svd) => return by_polar::<T>(problem, peer).map(Some),
        _ => return Ok(None),
    };
    let method = Method::new(peer, &format!("{letter}{name}"), settings, 1)?;
    Ok(Some(Box::new(move |operands| {
        let [a, values, u, v] = places::<T>(&problem, operands[0] as usize, 0);
        if solver == Solver::Eigh {
            let words = [WITH_VECTORS, LOWER, n, a, m, values];
            method.run::<T>(&words, &words, [&[], &[]])
        } else if settings.is_none() {
            method.run::<T>(&[m, n], &[THIN, THIN, m, n, a, m, values, u, m, v, m], [&[0], &[]])
        } else {
            let words = [WITH_VECTORS, ECONOMICAL, m, n, a, m, values, u, m, v, m];
            method.run::<T>(&words, &words, [&[], &[method.settings]])
        }
    })))
}

/// Jacobi's method wants each array dense. Copying them there and back is timed, as ours is.
fn in_batch<T: Number>(problem: Problem, peer: &Peer, letter: char) -> Outcome<PeerCall<'_>> {
    let Problem { solver, count, rows: m, columns: n, sides, .. } = problem;
    let (name, settings) = match solver {
        Solver::Eigh => (eigh_name::<T>().replace('d', "j"), "SyevjInfo"),
        _ => ("gesvdj".into(), "GesvdjInfo"),
    };
    let method = Method::new(peer, &format!("{letter}{name}Batched"), Some(settings), count)?;
    let (dense, cublas) = (
        peer.upload(&zeros::<T>(4 * count * m * m)?)?,
        peer.companion.as_ref().ok_or("no cuBLAS")?,
    );
    let (one, zero, parts) =
        (Aligned(T::one()), Aligned(T::zero()), 1 + usize::from(T::TYPE.is_complex()));
    let geam = if size_of::<T>() == 4 * parts { "cublasSgeam" } else { "cublasDgeam" };
    Ok(Box::new(move |operands| {
        let [one, zero] = [&one, &zero].map(|it| &raw const it.0 as usize);
        // Each place has its distance from one matrix to the next. All counts are of real numbers.
        let copy = |length: usize, from: [usize; 2], to: [usize; 2]| {
            call(
                cublas,
                geam,
                &[&[cublas.handle as usize, 0, 0, length, count, one], &from, &[zero], &to, &to],
            )
        };
        let ours =
            places::<T>(&problem, operands[0] as usize, 0).map(|at| [at, parts * m * (n + sides)]);
        let [a, values, u, v] = [0, 1, 2, 3]
            .map(|index| dense.address() as usize + index * count * m * m * size_of::<T>());
        let (whole, last) = (parts * m * n, [&[][..], &[method.settings, count]]);
        copy(whole, ours[0], [a, whole])?;
        if solver == Solver::Eigh {
            let words = [WITH_VECTORS, LOWER, n, a, m, values];
            method.run::<T>(&words, &words, last)?;
            copy(whole, [a, whole], ours[0])?;
        } else {
            let words = [WITH_VECTORS, m, n, a, m, values, u, m, v, m];
            method.run::<T>(&words, &words, last)?;
            copy(whole, [u, parts * m * m], ours[2])?;
            copy(whole, [v, whole], ours[3])?;
        }
        copy(n, [values, n], ours[1])
    }))
}

/// It exists only in the interface that takes types as arguments.
fn by_polar<T: Number>(problem: Problem, peer: &Peer) -> Outcome<PeerCall<'_>> {
    let (Problem { rows: m, columns: n, .. }, is_complex) = (problem, T::TYPE.is_complex());
    // `cudaDataType`.
    let real = usize::from(size_of::<T>() == if is_complex { 16 } else { 8 });
    let own = real + if is_complex { 4 } else { 0 };
    let (method, on_host) =
        (Method::new(peer, "Xgesvdp", Some("Params"), 1)?, RefCell::new(Vec::<u8>::new()));
    Ok(Box::new(move |operands| {
        let [a, values, u, v] = places::<T>(&problem, operands[0] as usize, 0);
        let first = &[peer.handle as usize, method.settings, WITH_VECTORS, ECONOMICAL, m, n];
        let arrays = &[own, a, m, real, values, own, u, m, own, v, m, own];
        if method.work.get().is_none() {
            let mut bytes = [0_usize; 2];
            let answers = &[&raw mut bytes[0] as usize, &raw mut bytes[1] as usize];
            call(peer, "cusolverDnXgesvdp_bufferSize", &[first, arrays, answers])?;
            on_host.borrow_mut().resize(bytes[1], 0);
            _ = method.work.set((peer.upload(&vec![0_u8; bytes[0]])?, bytes[0]));
        }
        let ((work, bytes), mut on_host) =
            (method.work.get().ok_or("no workspace")?, on_host.borrow_mut());
        let mut perturbation = 0.0_f64;
        let work = &[work.address() as usize, *bytes, on_host.as_mut_ptr() as usize, on_host.len()];
        let outputs = &[method.statuses.address() as usize, &raw mut perturbation as usize];
        call(peer, &method.name, &[first, arrays, work, outputs])
    }))
}
