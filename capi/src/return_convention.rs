//! How a Fortran function of the host returns its result, which compilers do not agree on.

use std::ffi::{c_int, c_void};
use std::mem::transmute;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use kilnblas::{Complex32, Complex64};

use crate::linker::Symbol;

/// The result of a routine.
pub trait Returned: Default {
    /// Whether `function` has f2c's convention for this type, and not gfortran's. It is found by
    /// a call that is harmless under both, since MKL has either, by a choice made at run time.
    ///
    /// # Safety
    /// `function` is a Fortran BLAS routine with this result.
    unsafe fn has_f2c_convention(_function: Symbol) -> bool {
        false
    }

    /// f2c returns a `REAL` as a double, and a complex number through a hidden first argument.
    fn from_f2c(_as_double: impl Fn() -> f64, through_pointer: impl Fn(*mut Self)) -> Self {
        let mut result = Self::default();
        through_pointer(&mut result);
        result
    }
}

impl Returned for () {}
impl Returned for c_int {}
impl Returned for f64 {}

type Pointer = *const c_void;
type Probe<R> = unsafe extern "C" fn(*mut c_int, Pointer, Pointer, Pointer, Pointer, Pointer) -> R;

impl Returned for f32 {
    unsafe fn has_f2c_convention(function: Symbol) -> bool {
        // With a length of 1, this serves as a vector, an addend and a positive increment.
        let one = [1.0_f32, 0.0];
        let one = one.as_ptr().cast();
        // SAFETY: each such function takes a length, and then at most five of those.
        let result =
            unsafe { transmute::<Symbol, Probe<f32>>(function)(&mut 1, one, one, one, one, one) };
        // The result is 1 or 2, and as a double either has a low half of zeros.
        result == 0.0
    }

    fn from_f2c(as_double: impl Fn() -> f64, _: impl Fn(*mut Self)) -> Self {
        as_double() as f32
    }
}

impl Returned for Complex32 {
    unsafe fn has_f2c_convention(function: Symbol) -> bool {
        // SAFETY: the caller's promise.
        unsafe { writes_first_argument::<Self>(function) }
    }
}

impl Returned for Complex64 {
    unsafe fn has_f2c_convention(function: Symbol) -> bool {
        // SAFETY: the caller's promise.
        unsafe { writes_first_argument::<Self>(function) }
    }
}

/// # Safety
/// `dot` is a complex dot product with the result `T`.
unsafe fn writes_first_argument<T>(dot: Symbol) -> bool {
    #[repr(C, align(16))]
    struct LengthOrResult([c_int; 4]);

    let (mut first, zeros) = (LengthOrResult([0, 1, 1, 1]), [0.0_f64; 2]);
    let zero = zeros.as_ptr().cast();
    // SAFETY: the length is 0 whether it is the first argument or the second, and the first has
    // room for a result.
    unsafe {
        transmute::<Symbol, Probe<T>>(dot)(first.0.as_mut_ptr(), zero, zero, zero, zero, zero)
    };
    first.0[1] == 0
}

/// One function's convention, found on first use. It is no lock, which a fork could leave held.
pub struct Convention(AtomicU8);

impl Convention {
    const UNKNOWN: u8 = 2;

    pub const fn unknown() -> Self {
        Self(AtomicU8::new(Self::UNKNOWN))
    }

    /// # Safety
    /// `function` is always the same Fortran BLAS routine, and its result is `R`.
    pub unsafe fn is_f2c<R: Returned>(&self, function: Symbol) -> bool {
        if self.0.load(Relaxed) == Self::UNKNOWN {
            // SAFETY: the caller's promise.
            self.0.store(unsafe { R::has_f2c_convention(function) }.into(), Relaxed);
        }
        self.0.load(Relaxed) == 1
    }
}
