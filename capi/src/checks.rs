//! The checks on single arguments.

use std::ffi::c_int;

/// An argument has an illegal value. This is its position in the Fortran routine, from 1.
#[derive(Clone, Copy, Debug)]
pub struct Illegal(pub c_int);

pub type Checked<T = ()> = Result<T, Illegal>;

/// An option, which is `None` if the caller's letter or number names none.
pub fn option<T>(value: Option<T>, position: c_int) -> Checked<T> {
    value.ok_or(Illegal(position))
}

pub fn size(value: c_int, position: c_int) -> Checked<usize> {
    usize::try_from(value).map_err(|_| Illegal(position))
}

pub fn increment(value: c_int, position: c_int) -> Checked<c_int> {
    if value == 0 { Err(Illegal(position)) } else { Ok(value) }
}
