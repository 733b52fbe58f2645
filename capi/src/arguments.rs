//! How Fortran and C pass each kind of argument, and the checks on single arguments.

use std::ffi::c_int;

use kilnblas::{Complex32, Complex64, Side, Triangle};

use crate::arrays::Address;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

impl Order {
    pub fn from_c(value: c_int) -> Option<Self> {
        match value {
            101 => Some(Self::RowMajor),
            102 => Some(Self::ColumnMajor),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    No,
    Plain,
    Conjugate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagonal {
    Stored,
    Unit,
}

/// A value that both interfaces can pass.
pub trait Argument: Sized {
    type Fortran: Copy;
    type C: Copy;

    /// # Safety
    /// A pointer must be valid, until the call returns, for all that BLAS says it points to.
    unsafe fn from_fortran(raw: Self::Fortran) -> Self;

    /// # Safety
    /// As for `from_fortran`.
    unsafe fn from_c(raw: Self::C) -> Self;
}

/// Defines the two conversions, each as an expression in the raw value.
macro_rules! argument {
    ($(<$T:ident>)? [$type:ty] $raw:ident: $fortran:ty => $decode:expr, $c:ty => $decode_c:expr) => {
        impl$(<$T>)? Argument for $type {
            type Fortran = $fortran;
            type C = $c;

            unsafe fn from_fortran($raw: $fortran) -> Self {
                $decode
            }

            unsafe fn from_c($raw: $c) -> Self {
                $decode_c
            }
        }
    };
}

/// Fortran passes every number by reference, and CBLAS only complex ones.
macro_rules! number {
    ($type:ty, by value) => {
        // SAFETY: the caller passes a valid pointer.
        argument!([$type] raw: *const Self => unsafe { raw.read_unaligned() }, Self => raw);
    };
    ($type:ty, by reference) => {
        argument!([$type] raw:
            // SAFETY: the caller passes a valid pointer.
            *const Self => unsafe { raw.read_unaligned() },
            // SAFETY: the same.
            *const Self => unsafe { raw.read_unaligned() });
    };
}

/// Fortran passes an option as a word, of which one letter counts, and CBLAS as a number.
macro_rules! option {
    ($type:ty: $($letter:literal $number:literal $value:expr),*) => {
        argument!([Option<$type>] raw:
            // SAFETY: the caller passes at least one character.
            *const u8 => match unsafe { raw.read() }.to_ascii_uppercase() {
                $($letter => Some($value),)*
                _ => None,
            },
            c_int => match raw {
                $($number => Some($value),)*
                _ => None,
            });
    };
}

number!(c_int, by value);
number!(f32, by value);
number!(f64, by value);
number!(Complex32, by reference);
number!(Complex64, by reference);
option!(Transpose: b'N' 111 Transpose::No, b'T' 112 Transpose::Plain, b'C' 113 Transpose::Conjugate);
option!(Triangle: b'U' 121 Triangle::Upper, b'L' 122 Triangle::Lower);
option!(Diagonal: b'N' 131 Diagonal::Stored, b'U' 132 Diagonal::Unit);
option!(Side: b'L' 141 Side::Left, b'R' 142 Side::Right);

argument!(<T> [Address<T>] raw:
    // SAFETY: the caller's promise is the one that `Address::new` asks for.
    *mut T => unsafe { Address::new(raw) },
    // SAFETY: the same.
    *mut T => unsafe { Address::new(raw) });
