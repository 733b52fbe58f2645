//! Option letters that only OpenBLAS's Fortran interface has, and that only it computes.

use crate::checks::Illegal;
use crate::host_blas::{self, HostRoutine};
use crate::linker::Symbol;
use crate::settings;
use crate::statistics::HOST_CALLS;

/// The host's routine, if it will take a call that was refused for the letter that it begins with.
#[cold]
pub fn taker(
    routine: &HostRoutine,
    Illegal(position): Illegal,
    first_letter: impl Fn() -> u8,
) -> Option<Symbol> {
    let letters: &[u8] = match routine.name.to_bytes() {
        // The four transpositions, with x conjugated.
        b"cgemv_" | b"zgemv_" | b"cgbmv_" | b"zgbmv_" => b"OUSD",
        // The two triangles, with A conjugated.
        b"chemv_" | b"zhemv_" | b"chbmv_" | b"zhbmv_" => b"VM",
        // A conjugated, and not transposed.
        b"sgetrs_" | b"dgetrs_" | b"cgetrs_" | b"zgetrs_" => b"R",
        _ => return None,
    };
    if position != 1 || !letters.contains(&first_letter().to_ascii_uppercase()) {
        return None;
    }
    let host = routine.get().filter(|&host| host_blas::is_openblas(host))?;
    // This may be the first call, and the settings say whether to count.
    settings::offload();
    HOST_CALLS.add();
    Some(host)
}
