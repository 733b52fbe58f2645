//! Copies of an operand in the form that a main loop needs.

use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::Operand;

/// What a copy does besides making one axis dense and aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repack {
    /// Nothing. The axis that was denser stays so.
    Align,
    /// Makes k the dense axis, and rounds f32 to TF32.
    Round,
    /// Makes k the dense axis, and writes each f32 as two TF32 values, which doubles k.
    Split,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    element: ElementType,
    repack: Repack,
    side: usize,
    work_items: usize,
}

impl Spec {
    pub fn generate(&self) -> Source {
        let mut source = Source::new("gemm_repack", self.element);
        source
            .storage("input", self.element)
            .flag("ROUND_TO_TF32", self.repack != Repack::Align)
            .flag("SPLIT", self.repack == Repack::Split)
            .flag("IN_PAIRS", self.element.size() == 2 && self.side == 64)
            .define("SIDE", self.side)
            .define("WORK_ITEMS", self.work_items)
            .piece(pieces::GEMM_REPACK);
        source
    }
}

impl Repack {
    /// The shape of the copy of a factor, and whether it is stored transposed.
    fn stored_shape(self, element: ElementType, factor: &Operand) -> ([usize; 3], bool) {
        let transposed = self == Self::Align && !factor.runs_along_rows();
        let source = if transposed { factor.transposed() } else { *factor };
        let [batch, rows, columns] = source.layout.shape;
        let matrices = if factor.layout.strides[0] == 0 { 1 } else { batch };
        let columns = if self == Self::Split { 2 * columns } else { columns };
        // Whole cache lines, unless the padding would outweigh the data.
        let line = if columns * element.size() > 64 || self == Self::Split { 128 } else { 16 };
        ([matrices, rows, columns.next_multiple_of(line / element.size())], transposed)
    }

    /// The scratch that the copy of a factor takes.
    pub fn bytes(self, element: ElementType, factor: &Operand) -> usize {
        let (shape, _) = self.stored_shape(element, factor);
        shape.iter().fold(element.size(), |bytes, &extent| bytes.saturating_mul(extent))
    }

    /// Appends the copy of a factor, whose last axis is k, and returns the copy.
    pub fn append(
        self,
        planner: &mut Planner,
        element: ElementType,
        factor: &Operand,
    ) -> Option<Operand> {
        let (shape, transposed) = self.stored_shape(element, factor);
        let source = if transposed { factor.transposed() } else { *factor };
        let [batch, rows, columns] = source.layout.shape;
        let written = if self == Self::Split { shape[2] / 2 } else { shape[2] };
        if rows.max(written) >= 1 << 30 {
            return None;
        }
        let spec = |work_items: usize| {
            let side = match (work_items, element.scalar().size()) {
                (256.., 4) => 64,
                (256.., _) => 32,
                _ => work_items.min(16),
            };
            Spec { element, repack: self, side, work_items }
        };
        let roomy = planner.device.max_work_group >= 256 && planner.device.local_memory >= 32 << 10;
        let spec = spec(planner.widest_group(if roomy { 256 } else { 64 }, spec));
        let mut copy = planner.scratch(element, shape)?;
        let groups = shape[0] * rows.div_ceil(spec.side) * written.div_ceil(spec.side);
        let launch = Launch::new(spec, groups, spec.work_items)
            .operand(&source)
            .operand(&copy)
            .value([shape[0], rows, columns, written].map(|size| size as i32))
            .value(i32::from(source.runs_along_rows()));
        planner.push(launch.writing(copy.slot));
        if self != Self::Split {
            copy = copy.narrow(2, 0..columns);
        }
        copy.layout = copy.layout.broadcast([batch, rows, copy.layout.shape[2]]).ok()?;
        copy.layout.conjugate = source.layout.conjugate;
        Some(if transposed { copy.transposed() } else { copy })
    }
}
