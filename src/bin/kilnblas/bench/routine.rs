//! What the benchmark needs from a kind of routine.

use std::ffi::c_void;

use kilnblas::{Context, Vector};

use super::case::Case;
use super::check::{Coverage, Sample, Verdict};
use super::data::{Operand, Pool};
use super::peers::{Library, Peer};
use crate::outcome::Outcome;

/// What one call does, in the unit that limits its speed.
#[derive(Clone, Copy, Debug)]
pub enum Work {
    Flops(f64),
    Bytes(f64),
}

/// Makes one call of a peer, and does not wait for it. It must be given that peer's copies of the
/// routine's operands, in order and the same each time: pointers for OpenBLAS and cuBLAS, `cl_mem`
/// handles for CLBlast.
pub type PeerCall<'a> = Box<dyn Fn(&[*mut c_void]) -> Outcome + 'a>;

/// Makes the routine of a case, or `None` if there is none of this type.
pub type Build<T> = fn(&Case, &mut Pool<T>) -> Outcome<Option<Box<dyn Routine<T>>>>;

/// One call with its data, which every library can make.
pub trait Routine<T> {
    /// The inputs, and last the output as it is before the call.
    fn operands(&self) -> &[Operand<T>];

    /// Whether the call may read its output, which otherwise starts as NaN. Restoring it can take
    /// longer than the timing, so calls that follow each other must keep it of ordinary size.
    fn reads_output(&self) -> bool;

    /// Whether a call may follow another with no reset in between.
    fn is_repeatable(&self) -> bool {
        true
    }

    fn work(&self) -> Work;

    /// Elements of the output after one call.
    fn samples(&self, coverage: Coverage) -> Vec<Sample>;

    /// The verdict on the output that `read` gives, if no single element has one right value.
    fn judge(&self, _by: Library, _read: &dyn Fn() -> Outcome<Vec<T>>) -> Outcome<Option<Verdict>> {
        Ok(None)
    }

    /// Queues the call in kilnblas.
    fn enqueue(&self, context: &Context, inputs: &[Vector<T>], output: &mut Vector<T>) -> Outcome;

    /// The call in a peer, or `None` if the peer lacks it.
    fn peer_call<'a>(&'a self, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>>;

    /// Computes a new output in kilnblas from the operands where they are, on the host.
    fn on_host(&self, _context: &Context) -> Outcome<Vec<T>> {
        Err("only gemm and gemv take host arrays; leave out --host".into())
    }
}
