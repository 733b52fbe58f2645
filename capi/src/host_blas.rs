//! Finding the BLAS and the LAPACK that the program would have used without this library.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::mem::transmute;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};

use kilnblas::BlasElement;

use crate::linker::{self, Library, Symbol};
use crate::messages::say;

/// Loaded when the program brought no BLAS of its own.
const INSTALLED: &[&str] = if cfg!(windows) {
    &["libopenblas.dll", "openblas.dll", "libblas.dll"]
} else if cfg!(target_vendor = "apple") {
    &["/System/Library/Frameworks/Accelerate.framework/Accelerate"]
} else if cfg!(target_os = "android") {
    &["libopenblas.so"]
} else {
    &["libblas.so.3", "libopenblas.so.0", "libblis.so.4", "libcblas.so.3"]
};

/// The same for LAPACK.
const INSTALLED_LAPACK: &[&str] = if cfg!(windows) {
    &["libopenblas.dll", "openblas.dll", "liblapack.dll"]
} else if cfg!(any(target_vendor = "apple", target_os = "android")) {
    INSTALLED
} else {
    &["liblapack.so.3", "libopenblas.so.0"]
};

/// The two are sought apart, since they may be different libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    Blas,
    Lapack,
}

impl Interface {
    pub fn name(self) -> &'static str {
        ["BLAS", "LAPACK"][self as usize]
    }

    fn installed(self) -> &'static [&'static str] {
        [INSTALLED, INSTALLED_LAPACK][self as usize]
    }

    /// A library may lack the odd routine, or one of BLAS's two interfaces, but has one of these.
    fn landmarks(self) -> [&'static CStr; 2] {
        [[c"dgemm_", c"cblas_dgemm"], [c"dgetrf_", c"dpotrf_"]][self as usize]
    }
}

const OPENBLAS: &CStr = c"openblas_get_config";

/// Each of these is exported by a BLAS that already uses the processor well.
const TUNED: [&CStr; 7] = [
    OPENBLAS,
    c"bli_info_get_version_str",
    c"MKL_Get_Version",
    c"flexiblas_get_version",
    c"armplversion",
    c"ATL_buildinfo",
    c"appleblas_dgeadd",
];

const NOT_SOUGHT: *mut c_void = ptr::dangling_mut();

/// A routine of the host's BLAS or LAPACK, looked up on first use.
pub struct HostRoutine {
    pub name: &'static CStr,
    pub interface: Interface,
    address: AtomicPtr<c_void>,
}

impl HostRoutine {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, interface: Interface::Blas, address: AtomicPtr::new(NOT_SOUGHT) }
    }

    pub const fn of_lapack(name: &'static CStr) -> Self {
        Self { interface: Interface::Lapack, ..Self::new(name) }
    }

    pub fn gemm<T: BlasElement>() -> &'static Self {
        static REAL: [HostRoutine; 2] = [HostRoutine::new(c"sgemm_"), HostRoutine::new(c"dgemm_")];
        static COMPLEX: [HostRoutine; 2] =
            [HostRoutine::new(c"cgemm_"), HostRoutine::new(c"zgemm_")];
        let precisions = if T::TYPE.is_complex() { &COMPLEX } else { &REAL };
        &precisions[usize::from(size_of::<T::Real>() == 8)]
    }

    pub fn get(&self) -> Option<Symbol> {
        self.get_or_search(|| {
            self.interface
                .installed()
                .iter()
                .find_map(|name| find_in(Library::load(name.as_ref()), self.name))
        })
    }

    /// For a routine that is not worth loading a second BLAS for, beside the one with `known`.
    pub fn get_beside(&self, known: Symbol) -> Option<Symbol> {
        self.get_or_search(|| find_in(Library::holding(known.as_ptr()), self.name))
    }

    fn get_or_search(&self, last_resort: impl Fn() -> Option<Symbol>) -> Option<Symbol> {
        let mut address = self.address.load(Acquire);
        if address == NOT_SOUGHT {
            address = find(self.interface, self.name, &last_resort)
                .map_or(ptr::null_mut(), NonNull::as_ptr);
            self.address.store(address, Release);
        }
        NonNull::new(address)
    }
}

#[cold]
fn find(
    interface: Interface,
    routine: &CStr,
    last_resort: &dyn Fn() -> Option<Symbol>,
) -> Option<Symbol> {
    let variable = ["KILNBLAS_HOST_BLAS", "KILNBLAS_HOST_LAPACK"][interface as usize];
    let chosen = std::env::var_os(variable);
    if let Some(name) = chosen.filter(|name| !name.to_string_lossy().trim().is_empty()) {
        if name.to_string_lossy().trim().eq_ignore_ascii_case("none") {
            return None;
        }
        match find_in_chosen(interface, &name, routine) {
            Ok(function) => return function,
            Err(reason) => {
                static REPORTED: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];
                if !REPORTED[interface as usize].swap(true, Relaxed) {
                    say(format_args!(
                        "cannot use {variable} {name:?}: {reason}; looking for another"
                    ));
                }
            }
        }
    }
    // Python loads NumPy's BLAS privately, where `RTLD_NEXT` does not look. A library that was
    // loaded before this one and has a BLAS symbol is a wrapper, and would call back without end.
    let private = || {
        let mut names = linker::loaded_later();
        let word = ["blas", "lapack"][interface as usize];
        names.sort_by_key(|name| !name.to_string_lossy().contains(word));
        names.iter().find_map(|name| find_in(Library::if_loaded(name), routine))
    };
    linker::next_symbol(routine).or_else(private).or_else(last_resort)
}

/// A routine of the library that the user chose, or why that library will not do.
fn find_in_chosen(
    interface: Interface,
    name: &OsStr,
    routine: &CStr,
) -> Result<Option<Symbol>, &'static str> {
    let library = Library::load(name).ok_or("it cannot be loaded")?;
    let [first, second] = interface.landmarks();
    let found = [routine, first, second].map(|name| library.foreign_symbol(name));
    let outcome = if found == [None; 3] {
        Err(["it has no BLAS routines of its own", "it has no LAPACK routines of its own"]
            [interface as usize])
    } else if has_64_bit_integers(&library) {
        Err("it takes 64-bit integers")
    } else {
        Ok(found[0])
    };
    library.keep_loaded();
    outcome
}

/// A routine of a library or of its dependencies. Only the one that holds it is kept loaded, since
/// the program may want to unload the others.
fn find_in(library: Option<Library>, routine: &CStr) -> Option<Symbol> {
    let library = library?;
    let function = library.foreign_symbol(routine)?;
    let holder = Library::holding(function.as_ptr())?;
    let suits = !has_64_bit_integers(&holder);
    holder.keep_loaded();
    suits.then_some(function)
}

/// Such a BLAS may have the usual names, and would read past each integer that it is given.
fn has_64_bit_integers(library: &Library) -> bool {
    type Iamax = unsafe extern "C" fn(*const i64, *const f64, *const i64) -> c_int;
    // A length of 1 in the first 32 bits, and in all 64 a negative one, for which the answer is 0.
    let length = -1 << 32 | 1;
    let iamax = library.foreign_symbol(c"idamax_").filter(|_| cfg!(target_endian = "little"));
    // SAFETY: either way the routine has this signature, and reads at most one element.
    iamax.is_some_and(|it| unsafe { transmute::<Symbol, Iamax>(it)(&length, &1.0, &1) } == 0)
}

/// Whether the library that holds `function` is one of the well-known fast ones.
pub fn is_tuned(function: Symbol) -> bool {
    comes_with_any(function, &TUNED)
}

pub fn is_openblas(function: Symbol) -> bool {
    // Asking the linker takes longer than a small call, and a process seldom has two hosts.
    static LAST_FOUND: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    let found =
        LAST_FOUND.load(Relaxed) == function.as_ptr() || comes_with_any(function, &[OPENBLAS]);
    if found {
        LAST_FOUND.store(function.as_ptr(), Relaxed);
    }
    found
}

fn comes_with_any(function: Symbol, names: &[&CStr]) -> bool {
    Library::holding(function.as_ptr())
        .is_some_and(|library| names.iter().any(|name| library.foreign_symbol(name).is_some()))
}
