//! How Fortran and C pass each kind of argument.

use std::ffi::c_int;

use kilnblas::{Complex32, Complex64, Norm, Side, Triangle};

use crate::arrays::{Address, Leading};
use crate::options::{Diagonal, Order, Transpose};
use crate::rewrites::Rewrites;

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

    /// What the host's Fortran routine gets for the argument at this position.
    ///
    /// # Safety
    /// As for `from_fortran`.
    unsafe fn for_fortran_host(raw: Self::Fortran, _: c_int, _: &Rewrites<'_>) -> Self::Fortran {
        raw
    }

    /// What the host's CBLAS routine gets. The position is still Fortran's.
    fn for_c_host(raw: Self::C, _: c_int, _: &Rewrites<'_>) -> Self::C {
        raw
    }
}

/// Defines the two conversions, each as an expression in the raw value. Other methods follow.
macro_rules! argument {
    ($(<$T:ident>)? [$type:ty] $raw:ident: $fortran:ty => $decode:expr, $c:ty => $decode_c:expr
     $(; $($methods:item)+)?) => {
        impl$(<$T>)? Argument for $type {
            type Fortran = $fortran;
            type C = $c;

            unsafe fn from_fortran($raw: $fortran) -> Self {
                $decode
            }

            unsafe fn from_c($raw: $c) -> Self {
                $decode_c
            }

            $($($methods)+)?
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
    ($type:ty: $($letter:literal $number:literal $value:expr),* $(; $($methods:item)+)?) => {
        argument!([Option<$type>] raw:
            // SAFETY: the caller passes at least one character.
            *const u8 => match unsafe { raw.read() }.to_ascii_uppercase() {
                $($letter => Some($value),)*
                _ => None,
            },
            c_int => match raw {
                $($number => Some($value),)*
                _ => None,
            } $(; $($methods)+)?);
    };
}

number!(c_int, by value);
number!(f32, by value);
number!(f64, by value);
number!(Complex32, by reference);
number!(Complex64, by reference);
option!(Order: b'R' 101 Order::RowMajor, b'C' 102 Order::ColumnMajor);
option!(Transpose: b'N' 111 Transpose::No, b'T' 112 Transpose::Plain, b'C' 113 Transpose::Conjugate,
    b'R' 114 Transpose::ConjugateOnly;

    unsafe fn for_fortran_host(raw: *const u8, _: c_int, rewrites: &Rewrites<'_>) -> *const u8 {
        // SAFETY: the caller's promise.
        let is_extension = unsafe { Self::from_fortran(raw) } == Some(Transpose::ConjugateOnly);
        if is_extension && !rewrites.keeps_conjugate_only { b"N".as_ptr() } else { raw }
    }

    fn for_c_host(raw: c_int, _: c_int, rewrites: &Rewrites<'_>) -> c_int {
        if raw == 114 && !rewrites.keeps_conjugate_only { 111 } else { raw }
    }
);
option!(Triangle: b'U' 121 Triangle::Upper, b'L' 122 Triangle::Lower);
option!(Diagonal: b'N' 131 Diagonal::Stored, b'U' 132 Diagonal::Unit);
option!(Side: b'L' 141 Side::Left, b'R' 142 Side::Right);

// CBLAS has no norms, so no number is ever passed.
option!(Norm: b'1' 1 Norm::One, b'O' 2 Norm::One, b'I' 3 Norm::Infinity);

/// An option of LAPACK's whose meaning depends on the routine, in upper case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Letter(pub u8);

argument!([Letter] raw:
    // SAFETY: the caller passes at least one character.
    *const u8 => Self(unsafe { raw.read() }.to_ascii_uppercase()),
    u8 => Self(raw));

argument!(<T> [Address<T>] raw:
    // SAFETY: the caller's promise is the one that `Address::new` asks for.
    *mut T => unsafe { Address::new(raw) },
    // SAFETY: the same.
    *mut T => unsafe { Address::new(raw) };

    unsafe fn for_fortran_host(raw: *mut T, position: c_int, rewrites: &Rewrites<'_>) -> *mut T {
        rewrites.array(position, raw)
    }

    fn for_c_host(raw: *mut T, position: c_int, rewrites: &Rewrites<'_>) -> *mut T {
        rewrites.array(position, raw)
    }
);

// A 0 is legal only for an empty matrix, where the 1 that every BLAS accepts means the same.
argument!([Leading] raw:
    // SAFETY: the caller passes a valid pointer.
    *const c_int => Leading::zero_if_empty(unsafe { raw.read_unaligned() }),
    c_int => Leading::zero_if_empty(raw);

    unsafe fn for_fortran_host(raw: *const c_int, _: c_int, _: &Rewrites<'_>) -> *const c_int {
        // SAFETY: the caller's promise.
        if unsafe { raw.read_unaligned() } == 0 { &1 } else { raw }
    }

    fn for_c_host(raw: c_int, _: c_int, _: &Rewrites<'_>) -> c_int {
        raw.max(1)
    }
);
