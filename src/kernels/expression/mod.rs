//! The kernels of users' expressions: `cl/expression`.

mod assign;
mod formula;
mod places;
mod reduce;
mod source;

pub use formula::{Fold, Formula, Kind, Step};
pub use places::{AXES, Bound, Place};
pub use reduce::Reducing;

use std::sync::Arc;

use super::level1::Shape;
use super::{KernelSpec, Planner};
use crate::element::ElementType;

/// A formula, and what is done with its last step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    formula: Arc<Formula>,
    task: Task,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Task {
    /// Stores it as this type.
    Assign(Kind),
    /// The same, where all arrays have rows of whole, aligned packs.
    AssignDense(Kind),
    /// With positions, the last step is those, and the one before it the values.
    Reduce { fold: Fold, has_positions: bool },
}

impl Spec {
    /// The packs that a work-item has in flight. Each takes registers for every array.
    fn depth(&self) -> usize {
        let arrays = self.formula.arrays().count();
        match self.task {
            _ if self.shape.is_serial() => 1,
            // The totals of a row cost the same however much of it a work-item has.
            Task::AssignDense(_)
                if arrays == 1 && self.formula.has_statistics() && self.shape.width <= 4 =>
            {
                8
            }
            Task::AssignDense(_) if arrays <= 3 => 4,
            _ => 1 << (8 / arrays.max(2)).max(1).ilog2(),
        }
    }
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Expression(spec)
    }
}

impl Planner<'_> {
    fn expression_spec(&self, formula: &Arc<Formula>, task: Task) -> Spec {
        let output = match task {
            Task::Assign(kind) | Task::AssignDense(kind) => kind,
            Task::Reduce { has_positions, .. } => formula.kind(formula.result(has_positions)),
        };
        let largest = |size: fn(Kind) -> usize, kinds: &mut dyn Iterator<Item = Kind>| {
            kinds.map(size).max().unwrap_or(4)
        };
        let stored = largest(Kind::size, &mut formula.arrays().chain([output]));
        let computed = largest(Kind::size, &mut formula.kinds());
        let part = largest(|kind| kind.part().size(), &mut formula.kinds());
        let real = if part == 8 { ElementType::F64 } else { ElementType::F32 };
        let spec = |width, work_items| Spec {
            formula: formula.clone(),
            task,
            shape: Shape { input: real, output: real, width, work_items },
        };
        if self.blocking.is_serial.unwrap_or(self.device.is_cpu()) {
            return spec(self.device.vector_bytes.next_power_of_two().clamp(16, 64) / part, 1);
        }
        // One access moves up to 16 bytes, and a value may take 32 of a work-item's registers.
        let width = (16 / stored).min(32 / computed).max(2);
        let most = self.blocking.work_items.unwrap_or(256);
        spec(width, self.widest_group(most, |work_items| spec(width, work_items)))
    }
}
