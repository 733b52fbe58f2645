//! Which layouts each main loop can read, and along which axis.

use super::instruction::CHUNK_BYTES;
use crate::problem::{GemmProblem, Operand, Slot};

/// Whether k is the axis along which a factor can be loaded in chunks, if there is one.
pub fn chunk_axis(problem: &GemmProblem, factor: &Operand) -> Option<bool> {
    let chunk = CHUNK_BYTES / problem.input.size();
    // What lies in scratch is padded to whole chunks.
    let whole = factor.layout.shape[1].is_multiple_of(chunk) || factor.slot == Slot::Scratch;
    if problem.is_aligned(factor, chunk) {
        Some(true)
    } else {
        (whole && problem.is_aligned(&factor.transposed(), chunk)).then_some(false)
    }
}

/// Whether a factor of 16-bit numbers, which has that [`chunk_axis`], meets the restrictions of
/// `cl_intel_subgroup_2d_block_io`. Intel's driver starts every buffer at a multiple of 64 bytes.
pub fn takes_block_reads(factor: &Operand, k_major: bool) -> bool {
    let stored = if k_major { factor.layout } else { factor.transposed().layout };
    let ([batch, height, width], [batch_stride, pitch, _]) = (stored.shape, stored.strides);
    let starts_are_aligned = stored.offset % 32 == 0 && (batch == 1 || batch_stride % 32 == 0);
    starts_are_aligned
        && width >= 32
        && width % 2 == 0
        && height <= 1 << 24
        && pitch % 8 == 0
        && (width as isize..=1 << 23).contains(&pitch)
}
