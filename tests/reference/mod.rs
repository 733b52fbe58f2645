//! An independent BLAS, loaded at run time and called through its Fortran interface.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::ffi::c_void;
use std::sync::OnceLock;

use kilnblas::{BlasElement, Complex32, Complex64};
use libloading::Library;

/// One of the four precisions, with what a test needs to treat them alike.
pub trait Number: BlasElement {
    /// The first letter of its routines' names.
    const PREFIX: char;
    const EPSILON: f64;
    /// Rounds; a real type drops the imaginary part.
    fn from_wide(value: Complex64) -> Self;
    fn to_wide(self) -> Complex64;
}

macro_rules! number {
    ($type:ty, $prefix:literal, $real:ty, $from:expr, $to:expr) => {
        impl Number for $type {
            const PREFIX: char = $prefix;
            const EPSILON: f64 = <$real>::EPSILON as f64;

            fn from_wide(value: Complex64) -> Self {
                $from(value)
            }

            fn to_wide(self) -> Complex64 {
                $to(self)
            }
        }
    };
}

number!(f32, 's', f32, |z: Complex64| z.re as f32, |x: f32| f64::from(x).into());
number!(f64, 'd', f64, |z: Complex64| z.re, Complex64::from);
number!(
    Complex32,
    'c',
    f32,
    |z: Complex64| Complex32::new(z.re as f32, z.im as f32),
    |z: Complex32| Complex64::new(z.re.into(), z.im.into())
);
number!(Complex64, 'z', f64, |z| z, |z| z);

fn library() -> &'static Library {
    const NAMES: [&str; 6] = [
        "libblas.so.3",
        "libopenblas.so.0",
        "libopenblas.dll",
        "openblas.dll",
        "libopenblas.dylib",
        "/System/Library/Frameworks/Accelerate.framework/Accelerate",
    ];
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        // Debian's libblas.so.3 is whichever BLAS is preferred, and this is always Netlib's.
        let netlib = format!("/usr/lib/{}-linux-gnu/blas/libblas.so.3", std::env::consts::ARCH);
        // SAFETY: loading a BLAS runs only its own initialisation.
        let load = |name: &str| unsafe { Library::new(name) }.ok();
        load(&netlib)
            .or_else(|| NAMES.into_iter().find_map(load))
            .expect("these tests compare with a BLAS; install one (Debian: apt install libblas3; Windows: put OpenBLAS's DLL on the PATH)")
    })
}

/// An argument that the routine reads.
pub fn input<V: ?Sized>(value: &V) -> *const c_void {
    std::ptr::from_ref(value).cast()
}

/// An argument that the routine writes.
pub fn output<V: ?Sized>(value: &mut V) -> *const c_void {
    std::ptr::from_mut(value).cast_const().cast()
}

/// Calls a routine such as `dtrsm`. `R` is its result, or `()`.
///
/// # Safety
///
/// The arguments and `R` must be what the routine takes and returns: `u8` for a character, `i32`
/// for an integer, and slices (not `Vec`s) as long as the sizes say.
pub unsafe fn call<R>(name: &str, arguments: &[*const c_void]) -> R {
    type P = *const c_void;
    type Routine<R> = unsafe extern "C" fn(P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P) -> R;
    // Fortran passes the length of each character argument, 1, after all the others.
    let at =
        |index: usize| arguments.get(index).copied().unwrap_or(std::ptr::without_provenance(1));
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = std::array::from_fn(at);
    // SAFETY: every parameter is the size of a pointer, and C's calling conventions let a routine
    // ignore those after its own. The caller answers for the rest.
    unsafe {
        let routine = library().get::<Routine<R>>(format!("{name}_").as_str());
        routine.unwrap_or_else(|error| panic!("{name}: {error}"))(
            a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p,
        )
    }
}
