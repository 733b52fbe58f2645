//! Reports of illegal arguments, through handlers that a program may replace.
//!
//! A handler may throw, or jump away as R's does, so nothing that needs dropping is held over one.

use std::ffi::{CStr, c_char, c_int};
use std::mem::transmute;
use std::slice;

use crate::checks::Illegal;
use crate::handler_search::{handler, hidden_handler};
use crate::linker::{self, Symbol};
use crate::messages::say;

/// The reference CBLAS sets this while positions are those of the transposed Fortran call.
/// Handlers written for it read it.
#[unsafe(export_name = "RowMajorStrg")]
static mut ROW_MAJOR_POSITIONS: c_int = 0;

/// Another variable of the reference CBLAS that handlers may name.
#[unsafe(export_name = "CBLAS_CallFromC")]
static mut CALLED_FROM_C: c_int = 0;

const LONGEST_NAME: usize = 32;

#[cold]
pub fn report_fortran(routine: &str, Illegal(position): Illegal) {
    report_by_fortran_name(handler(c"xerbla_"), routine, position);
}

/// CBLAS puts `arguments_before` of its own, such as the layout, before Fortran's.
#[cold]
pub fn report_c(symbol: &CStr, arguments_before: c_int, Illegal(position): Illegal) {
    let in_c = handler(c"cblas_xerbla");
    // Every CBLAS passes errors on to `xerbla_`, and NumPy defines only that.
    if let (None, in_fortran @ Some(_)) = (in_c, handler(c"xerbla_")) {
        let routine = symbol.to_str().unwrap_or_default().trim_start_matches("cblas_");
        return report_by_fortran_name(in_fortran, routine, position);
    }
    // The position is the true one in either layout, so a handler must not adjust it.
    if let Some(flag) = linker::first_symbol(c"RowMajorStrg") {
        // SAFETY: the variable is an `int`.
        unsafe { flag.cast::<c_int>().write(0) };
    }
    call_c(in_c, symbol, position + arguments_before);
}

/// Fortran's names are in capitals, and padded to six characters.
fn report_by_fortran_name(handler: Option<Symbol>, routine: &str, position: c_int) {
    let mut name = [b' '; LONGEST_NAME];
    name[..routine.len()].copy_from_slice(routine.as_bytes());
    name.make_ascii_uppercase();
    call_fortran(handler, &name[..routine.len().max(6)], position);
}

fn call_fortran(handler: Option<Symbol>, name: &[u8], position: c_int) {
    type Handler = unsafe extern "C-unwind" fn(*const u8, *const c_int, usize);
    let Some(handler) = handler else { return print_report(name, position) };
    // Handlers in C often ignore the length and look for a NUL.
    let mut terminated = [0; LONGEST_NAME + 1];
    terminated[..name.len()].copy_from_slice(name);
    // SAFETY: whoever defines `xerbla_` gives it this signature, and the name has this length.
    unsafe { transmute::<Symbol, Handler>(handler)(terminated.as_ptr(), &position, name.len()) }
}

fn call_c(handler: Option<Symbol>, name: &CStr, position: c_int) {
    type Handler = unsafe extern "C-unwind" fn(c_int, *const c_char, *const c_char, ...);
    let Some(handler) = handler else { return print_report(name.to_bytes(), position) };
    // SAFETY: whoever defines `cblas_xerbla` gives it this signature.
    unsafe { transmute::<Symbol, Handler>(handler)(position, name.as_ptr(), c"".as_ptr()) }
}

/// The defaults return, as OpenBLAS's do: a preloaded library must not end an interpreter.
fn print_report(routine: &[u8], position: c_int) {
    let routine = String::from_utf8_lossy(routine);
    let routine = routine.trim_end();
    say(format_args!("on entry to {routine}, parameter number {position} had an illegal value"));
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn xerbla_(name: *const u8, position: *const c_int, length: usize) {
    // Callers in C may leave the length out, or pass it as an `int`.
    let most = (length as u32 as usize).min(LONGEST_NAME);
    // SAFETY: the name ends after `length` characters or at a NUL, and `position` is valid.
    unsafe {
        let length = (0..most).take_while(|&at| name.add(at).read() != 0).count();
        call_fortran(hidden_handler(c"xerbla_"), slice::from_raw_parts(name, length), *position);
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
        let length = ((*length).max(0) as usize).min(LONGEST_NAME);
        call_fortran(handler(c"xerbla_"), slice::from_raw_parts(name, length), *position);
    }
}

/// In C this goes on with the values for a format, which a definition in Rust cannot read.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn cblas_xerbla(position: c_int, name: *const c_char, _: *const c_char) {
    // SAFETY: the caller passes a C string.
    call_c(hidden_handler(c"cblas_xerbla"), unsafe { CStr::from_ptr(name) }, position);
}
