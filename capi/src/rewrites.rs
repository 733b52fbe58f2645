//! Putting a call that uses `CblasConjNoTrans` in terms that any BLAS accepts.

use std::ffi::{c_int, c_void};

use kilnblas::BlasElement;

use crate::arrays::Strided;
use crate::host_blas;
use crate::linker::Symbol;
use crate::options::Transpose;

/// How the arguments that the host gets differ from the caller's.
#[derive(Clone, Copy, Debug)]
pub struct Rewrites<'a> {
    /// Otherwise the option becomes "no transposition", which is the same for real numbers.
    pub keeps_conjugate_only: bool,
    /// Arrays to pass in place of those at these positions.
    arrays: &'a [(c_int, *mut c_void)],
}

impl Rewrites<'_> {
    pub const STANDARD: Self = Self { keeps_conjugate_only: false, arrays: &[] };
    pub const FOR_OPENBLAS: Self = Self { keeps_conjugate_only: true, arrays: &[] };

    pub fn array<T>(&self, position: c_int, given: *mut T) -> *mut T {
        self.arrays.iter().find(|(at, _)| *at == position).map_or(given, |(_, copy)| copy.cast())
    }
}

/// A complex input that is to be conjugated and not transposed.
#[derive(Clone, Copy, Debug)]
pub struct Conjugated<T> {
    position: c_int,
    stored: Strided<T>,
}

impl<T: BlasElement> Conjugated<T> {
    /// The argument at `position`, if it is one.
    pub fn of(transpose: Transpose, stored: Strided<T>, position: c_int) -> Option<Self> {
        let is_one = T::TYPE.is_complex() && transpose == Transpose::ConjugateOnly;
        is_one.then_some(Self { position, stored })
    }
}

/// Calls `forward` with the rewrites that `host` needs, unless there is no memory for the copies.
pub fn with_conjugates<T: BlasElement, R>(
    host: Symbol,
    inputs: &[Option<Conjugated<T>>],
    forward: impl FnOnce(&Rewrites<'_>) -> R,
) -> Option<R> {
    if inputs.iter().all(Option::is_none) {
        return Some(forward(&Rewrites::STANDARD));
    }
    if host_blas::is_openblas(host) {
        return Some(forward(&Rewrites::FOR_OPENBLAS));
    }
    let is_read = |input: &&Conjugated<T>| input.stored.strides != [0; 2];
    let copy = |input: &Conjugated<T>| Some((input.position, input.stored.conjugated_copy()?));
    let mut copies =
        inputs.iter().flatten().filter(is_read).map(copy).collect::<Option<Vec<_>>>()?;
    let arrays: Vec<_> = copies.iter_mut().map(|(at, it)| (*at, it.as_mut_ptr().cast())).collect();
    Some(forward(&Rewrites { arrays: &arrays, ..Rewrites::STANDARD }))
}
