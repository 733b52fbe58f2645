//! The kernels for symmetric and Hermitian matrices.

use super::{CONJUGATE, HERMITIAN, HalfMatrix, Spec, flags, start};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{Operand, Triangle};

const TILE: usize = 8;

fn work_items(device: &Device) -> usize {
    if device.is_cpu() || device.max_work_group < 64 { 1 } else { 64 }
}

pub(super) fn expand_source(element: ElementType, work_items: usize) -> Source {
    let mut source = start("expand_symmetric", element);
    source.define("WORK_ITEMS", work_items).define("TILE", TILE).piece(pieces::LEVEL3_EXPAND);
    source
}

/// Writes both halves of the symmetric or Hermitian `a`, of order 2048 at most, to `dense`.
pub fn expand(
    device: &Device,
    element: ElementType,
    a: HalfMatrix,
    hermitian: bool,
    dense: &Operand,
) -> Launch {
    // The kernel reads a lower triangle, and the transpose of a Hermitian matrix is its conjugate.
    let upper = a.triangle == Triangle::Upper;
    let lower = if upper { a.square.transposed() } else { a.square };
    let conjugate = lower.layout.conjugate != (hermitian && upper);
    let work_items = work_items(device);
    Launch::new(Spec::Expand { element, work_items }, a.order().div_ceil(TILE).pow(2), work_items)
        .operand(&lower)
        .operand(dense)
        .value(a.order() as i32)
        .value(flags([(CONJUGATE, conjugate), (HERMITIAN, hermitian)]))
}

pub(super) fn real_diagonal_source(element: ElementType, work_items: usize) -> Source {
    let mut source = start("real_diagonal", element);
    source.define("WORK_ITEMS", work_items).piece(pieces::LEVEL3_REAL_DIAGONAL);
    source
}

/// Clears the imaginary parts on the diagonal of the complex square `c`.
pub fn real_diagonal(device: &Device, element: ElementType, c: &Operand) -> Launch {
    let (order, work_items) = (c.layout.shape[1], work_items(device));
    let groups = order.div_ceil(64).min(device.compute_units);
    Launch::new(Spec::RealDiagonal { element, work_items }, groups, work_items)
        .operand(c)
        .value(order as i64)
}
