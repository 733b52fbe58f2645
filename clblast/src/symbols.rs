//! The exported functions.

#![allow(unused_variables, unused_unsafe, reason = "all are generated in one form")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "CLBlast's terms bind the caller")]
#![allow(clippy::redundant_closure, reason = "all are generated in one form")]

use std::ffi::{c_int, c_void};

use kilnblas::{Complex32, Complex64, f16};

use crate::codes::Decode;
use crate::entry::{guarded, list, queued};
use crate::number::Number;
use crate::operand::{Array, Role};
use crate::routines::{
    batched, convolution, level1, level2, level3, management, reductions, updates,
};

include!(concat!(env!("OUT_DIR"), "/symbols.rs"));

/// Lets a program tell this library from CLBlast.
#[unsafe(no_mangle)]
extern "C" fn kilnblas_clblast_version() -> *const std::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[test]
fn the_headers_are_those_of_the_table() {
    for name in ["clblast_c.h", "clblast.h"] {
        let generated = format!("{}/{name}", env!("OUT_DIR"));
        let committed = format!("{}/include/{name}", env!("CARGO_MANIFEST_DIR"));
        let text = |path| std::fs::read_to_string(path).unwrap().replace('\r', "");
        assert!(text(&generated) == text(&committed), "copy {generated} to {committed}");
    }
}
