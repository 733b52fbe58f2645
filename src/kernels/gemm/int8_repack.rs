//! Copies of an `i8` factor with k dense and aligned, which every fast kernel needs.

use crate::element::ElementType;
use crate::kernels::{Item, Launch, Planner, SCRATCH_ALIGNMENT, Source, pieces};
use crate::problem::{GemmProblem, Operand};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    along_k: bool,
    work_items: usize,
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = Source::new("gemm_i8_repack", ElementType::F32);
        source
            .flag("ALONG_K", self.along_k)
            .define("WORK_ITEMS", self.work_items)
            .piece(pieces::INT8_REPACK);
        source
    }
}

/// Whether a factor's lines are dense, aligned to 16 bytes and in order.
pub fn is_ready(product: &GemmProblem, factor: &Operand) -> bool {
    let ([_, lines, _], [batch_stride, line_stride, _]) =
        (factor.layout.shape, factor.layout.strides.map(|stride| stride as i64));
    // The tensor copy engine takes no other strides, even along an axis of one.
    let is_taken = |stride: i64| (0..1 << 36).contains(&stride) && stride % 16 == 0;
    product.is_aligned(factor, 16)
        && is_taken(batch_stride)
        && is_taken(line_stride)
        && (line_stride > 0 || lines == 1)
}

fn stored_shape(factor: &Operand) -> [usize; 3] {
    let [batch, lines, k] = factor.layout.shape;
    let matrices = if factor.layout.strides[0] == 0 { 1 } else { batch };
    // Whole cache lines, unless the padding would outweigh the data.
    [matrices, lines, k.next_multiple_of(if k > 64 { 128 } else { 16 })]
}

/// The scratch that the copy of a factor takes.
pub fn bytes(factor: &Operand) -> usize {
    let bytes = stored_shape(factor).into_iter().fold(1, usize::saturating_mul);
    bytes.min(usize::MAX / 4).next_multiple_of(SCRATCH_ALIGNMENT)
}

/// Appends the copy of a factor, whose last axis is k, and returns the copy.
pub fn append(planner: &mut Planner, product: &GemmProblem, factor: &Operand) -> Option<Operand> {
    let (shape @ [matrices, lines, _], k) = (stored_shape(factor), product.k());
    let mut copy = planner.scratch(Item::Integer(1), shape)?;
    let along_k = factor.runs_along_rows();
    let spec = |work_items| Spec { along_k, work_items };
    let work_items = planner.widest_group(256, spec);
    let units = match along_k {
        true => matrices * lines * k.div_ceil(16) * 4,
        false => matrices * lines.div_ceil(4) * k.div_ceil(128) * 8,
    };
    // PoCL compiles a kernel again for a grid of 65535 or more.
    let units = if planner.device.is_cpu() { units.min(1 << 15) } else { units };
    let launch = Launch::new(spec(work_items), units.div_ceil(work_items), work_items)
        .operand(factor)
        .operand(&copy)
        .value([matrices, lines, k, 0].map(|size| size as i64))
        .value(i32::from(product.is_aligned(&factor.transposed(), 4)));
    planner.push(launch.writing(copy.slot));
    copy.layout = copy.layout.narrow(2, 0..k).broadcast(factor.layout.shape).ok()?;
    Some(copy)
}
