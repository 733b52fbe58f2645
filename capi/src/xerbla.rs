//! Reports of illegal arguments, through handlers that a program may replace.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::slice;

use crate::arguments::Illegal;
use crate::process::say;

/// The reference CBLAS sets this while positions are those of the transposed Fortran call.
/// Handlers written for it read it.
#[unsafe(export_name = "RowMajorStrg")]
static mut ROW_MAJOR_POSITIONS: c_int = 0;

/// Another variable of the reference CBLAS that handlers may name.
#[unsafe(export_name = "CBLAS_CallFromC")]
static mut CALLED_FROM_C: c_int = 0;

/// The program's own definition of a symbol if it has one, else this library's. A direct
/// reference could be bound here at compile time.
fn overridden(symbol: &CStr) -> Option<*mut c_void> {
    // SAFETY: looking a name up has no preconditions.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, symbol.as_ptr()) };
    (!address.is_null()).then_some(address)
}

type FortranHandler = unsafe extern "C-unwind" fn(*const u8, *const c_int, usize);
type CHandler = unsafe extern "C-unwind" fn(c_int, *const c_char, *const c_char, ...);

fn call_fortran_handler(name: &[u8], position: c_int) {
    // SAFETY: whoever defines `xerbla_` gives it this signature.
    let handler =
        overridden(c"xerbla_").map(|it| unsafe { transmute::<*mut c_void, FortranHandler>(it) });
    // Handlers in C often ignore the length and look for a NUL.
    let terminated = [name, b"\0"].concat();
    // SAFETY: the name has this length.
    unsafe { handler.unwrap_or(xerbla_)(terminated.as_ptr(), &position, name.len()) }
}

#[cold]
pub fn report_fortran(routine: &str, Illegal(position): Illegal) {
    call_fortran_handler(format!("{:6}", routine.to_ascii_uppercase()).as_bytes(), position);
}

/// The position counts from 0 for the layout, which CBLAS puts before Fortran's arguments.
#[cold]
pub fn report_c(routine: &CStr, Illegal(position): Illegal) {
    // SAFETY: the variable is an `int`, and whoever defines the handler gives it this signature.
    unsafe {
        // The position is the true one in either layout, so a handler must not adjust it.
        if let Some(flag) = overridden(c"RowMajorStrg") {
            flag.cast::<c_int>().write(0);
        }
        match overridden(c"cblas_xerbla") {
            Some(it) => {
                transmute::<*mut c_void, CHandler>(it)(position + 1, routine.as_ptr(), c"".as_ptr())
            }
            None => cblas_xerbla(position + 1, routine.as_ptr(), c"".as_ptr()),
        }
    }
}

/// The defaults return, as OpenBLAS's do: a preloaded library must not end an interpreter.
fn complain(routine: &[u8], position: c_int) {
    let routine = String::from_utf8_lossy(routine);
    let routine = routine.trim_end();
    say(format_args!("on entry to {routine}, parameter number {position} had an illegal value"));
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn xerbla_(name: *const u8, position: *const c_int, length: usize) {
    // Callers in C may leave the length out, or pass it as an `int`.
    let most = (length as u32).min(32) as usize;
    // SAFETY: the name ends after `length` characters or at a NUL, and `position` is valid.
    unsafe {
        let length = (0..most).take_while(|&at| name.add(at).read() != 0).count();
        complain(slice::from_raw_parts(name, length), *position);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn xerbla_array_(
    name: *const u8,
    length: *const c_int,
    position: *const c_int,
) {
    // SAFETY: the caller passes `length` characters and two valid integers.
    unsafe {
        call_fortran_handler(
            slice::from_raw_parts(name, (*length).clamp(0, 32) as usize),
            *position,
        );
    }
}

/// In C this goes on with the values for a format, which a definition in Rust cannot read.
#[unsafe(no_mangle)]
unsafe extern "C" fn cblas_xerbla(position: c_int, routine: *const c_char, _format: *const c_char) {
    // SAFETY: the caller passes a C string.
    complain(unsafe { CStr::from_ptr(routine) }.to_bytes(), position);
}
