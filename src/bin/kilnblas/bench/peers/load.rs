//! Which peers run.

use kilnblas::{Device, DeviceKind};

use super::peer::{Library, Peer};
use super::{clblast, cublas, cusolver, openblas};
use crate::outcome::Outcome;
use crate::terminal::{note, word};

/// Loads the peers asked for, or those that suit the device and the kinds of cases, and says which
/// are missing.
pub fn load(
    wanted: &[Library],
    device: &Device,
    host: bool,
    [has_blas, has_solvers]: [bool; 2],
) -> Vec<Peer> {
    type Open = fn(&Device) -> Outcome<Peer>;
    let candidates: [(Library, bool, Open); 6] = [
        (Library::Cublas, has_blas && cublas::suits(device), cublas::open),
        (Library::Cusolver, has_solvers && cublas::suits(device), |it| {
            cusolver::open(it, Library::Cusolver)
        }),
        (Library::CusolverJacobi, false, |it| cusolver::open(it, Library::CusolverJacobi)),
        (Library::CusolverPolar, false, |it| cusolver::open(it, Library::CusolverPolar)),
        (Library::Openblas, host || device.kind == DeviceKind::Cpu, openblas::open),
        (Library::Clblast, has_blas && !host, clblast::open),
    ];
    let mut peers = Vec::new();
    for (library, suits, open) in candidates {
        if wanted.contains(&library) || (wanted.is_empty() && suits) {
            match open(device) {
                Ok(peer) => {
                    note(format_args!("{}: {}", word(&library), peer.description));
                    peers.push(peer);
                }
                Err(error) => note(format_args!("{} is left out: {error}", word(&library))),
            }
        }
    }
    peers
}
