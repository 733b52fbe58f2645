//! cuSOLVER, on the same GPU as kilnblas, with cuBLAS for the batched routines.

use std::ffi::c_void;
use std::ptr;

use kilnblas::Device;

use super::peer::{Library, Peer};
use super::symbols::Symbols;
use super::{cublas, locations};
use crate::outcome::Outcome;

pub fn open(device: &Device, library: Library) -> Outcome<Peer> {
    // The handle binds to the context that this makes current.
    let base = cublas::open(device)?;
    let companion = Some(Box::new(cublas::open(device)?));
    let symbols = Symbols::load(locations::cusolver())?;
    let description = format!("{}, with {}", symbols.path.display(), base.description);
    let mut peer = Peer { library, description, symbols, companion, ..base };
    let mut handle: *mut c_void = ptr::null_mut();
    // SAFETY: this is the prototype in cusolverDn.h.
    peer.status(unsafe { peer.call("cusolverDnCreate", &[&raw mut handle as usize]) }?)?;
    peer.handle = handle;
    Ok(peer)
}
