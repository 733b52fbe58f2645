//! The builder of plans.
//!
//! Each routine is a method of [`Planner`] that appends launches and takes scratch. It needs no
//! device, may call any other routine, and cannot fail: its arguments were checked by its caller,
//! and it has a slower way for when scratch is short.

use std::collections::HashMap;
use std::ops::Range;

use super::gemm::{Choice, Family, Int8Kernel};
use super::mail::Mailbox;
use super::solvers::Blocking;
use super::{KernelSpec, Launch, Plan};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::layout::Layout;
use crate::problem::{GemmProblem, Operand, Precision, Slot};

/// Every part of the scratch starts at a multiple of this, a GPU's cache line.
pub const SCRATCH_ALIGNMENT: usize = 128;
/// Every part is padded to a multiple of this, so that its last vector can be read whole.
const WIDEST_LOAD: usize = 16;
/// A batch may take this much whatever the bound, rather than launches for each small matrix.
const LEAST_WORKSPACE: usize = 64 << 10;

/// The kernels that a device has refused, each with the most work-items that it might allow them.
pub type RuledOut = HashMap<KernelSpec, usize>;

/// Knows the fast ways to compute a product.
pub trait Selection {
    /// Offers ways to compute a normalised problem, the best first, until `accept` takes one.
    fn offer(&self, problem: &GemmProblem, accept: &mut dyn FnMut(Choice) -> bool) -> bool;

    /// The kernels for a product of `i8` that beat the portable one, the best first.
    fn int8_kernels(&self, _product: &GemmProblem) -> Vec<Int8Kernel> {
        Vec::new()
    }

    /// The families that should multiply the pieces of a normalised problem, the best first, in
    /// blocks of this m, n and k. There are none where emulation would be no faster.
    fn emulators(&self, _problem: &GemmProblem, _block: [usize; 3]) -> Vec<Family> {
        Vec::new()
    }
}

/// What a buffer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Number(ElementType),
    /// Signed integers of this many bytes, for indices, counters and statuses.
    Integer(usize),
}

impl From<ElementType> for Item {
    fn from(element: ElementType) -> Self {
        Self::Number(element)
    }
}

impl Item {
    pub const I32: Self = Self::Integer(4);
    pub const I64: Self = Self::Integer(8);

    fn size(self) -> usize {
        match self {
            Self::Number(element) => element.size(),
            Self::Integer(bytes) => bytes,
        }
    }
}

/// A plan in the making.
pub struct Planner<'a> {
    pub device: &'a Device,
    pub(super) selection: &'a dyn Selection,
    ruled_out: &'a RuledOut,
    /// The families that have failed `kilnblas check`, each with the type that it failed in.
    pub banned: &'a [(Family, ElementType)],
    /// Whether every buffer of the call starts at a multiple of 16 bytes.
    pub aligned: bool,
    /// What the products inside a routine may be lowered to. It is IEEE unless the caller says so.
    pub precision: Precision,
    /// Whether those that are to be IEEE may be emulated, which keeps their accuracy.
    pub emulates: bool,
    /// What emulation may take beyond the bound, in bytes.
    pub spare_scratch: usize,
    pub blocking: Blocking,
    /// Whether kernels may rest on what only one vendor's hardware does.
    pub vendor_kernels: bool,
    pub(super) mailbox: Option<Mailbox>,
    scratch_left: usize,
    scratch_in_use: usize,
    pub(super) plan: Plan,
}

impl<'a> Planner<'a> {
    pub fn new(
        device: &'a Device,
        selection: &'a dyn Selection,
        ruled_out: &'a RuledOut,
        scratch_limit: usize,
    ) -> Self {
        Self {
            device,
            selection,
            ruled_out,
            banned: &[],
            aligned: true,
            precision: Precision::Ieee,
            emulates: false,
            spare_scratch: 0,
            blocking: Blocking::default(),
            vendor_kernels: true,
            mailbox: None,
            scratch_left: scratch_limit / WIDEST_LOAD * WIDEST_LOAD,
            scratch_in_use: 0,
            plan: Plan::default(),
        }
    }

    /// The plan of whatever `routine` appends.
    pub fn plan(mut self, routine: impl FnOnce(&mut Self)) -> Plan {
        routine(&mut self);
        self.plan
    }

    /// Adds a launch, unless it has nothing to do.
    pub fn push(&mut self, launch: Launch) {
        if launch.groups > 0 {
            self.plan.launches.push(launch);
        }
    }

    /// Whether the device has refused any kernel.
    pub fn has_ruled_out(&self) -> bool {
        !self.ruled_out.is_empty()
    }

    /// The bytes that [`scratch`](Self::scratch) can still give.
    pub fn scratch_left(&self) -> usize {
        self.scratch_left
    }

    /// Sets aside a row-major array with unspecified contents, if the bound allows it.
    pub fn scratch(&mut self, item: impl Into<Item>, shape: [usize; 3]) -> Option<Operand> {
        let (layout, size) = (Layout::row_major(shape).ok()?, item.into().size());
        let bytes = layout.len().checked_mul(size).filter(|&bytes| bytes <= self.scratch_left)?;
        self.scratch_left =
            self.scratch_left.saturating_sub(bytes.next_multiple_of(SCRATCH_ALIGNMENT));
        Some(self.set_aside(layout, size))
    }

    /// Like [`scratch`](Self::scratch), for what a solver cannot do without: a few panels of a
    /// matrix that exists. If that is more than half of what is left, it comes on top of the bound.
    pub fn workspace(&mut self, item: impl Into<Item>, shape: [usize; 3]) -> Operand {
        let layout = Layout::row_major(shape).expect("a few panels are addressable");
        let size = item.into().size();
        let bytes = (layout.len() * size).next_multiple_of(SCRATCH_ALIGNMENT);
        if bytes <= self.scratch_left / 2 {
            self.scratch_left -= bytes;
        }
        self.set_aside(layout, size)
    }

    /// Workspace with the shape and the denser axis of `model`.
    pub fn workspace_like(&mut self, element: ElementType, model: Operand) -> Operand {
        match model.runs_along_rows() {
            true => self.workspace(element, model.layout.shape),
            false => self.workspace(element, model.transposed().layout.shape).transposed(),
        }
    }

    fn set_aside(&mut self, mut layout: Layout<3>, size: usize) -> Operand {
        let bytes = layout.len() * size;
        layout.offset = self.scratch_in_use / size;
        let end = self.scratch_in_use + bytes.next_multiple_of(WIDEST_LOAD);
        self.plan.scratch_bytes = self.plan.scratch_bytes.max(end);
        self.scratch_in_use += bytes.next_multiple_of(SCRATCH_ALIGNMENT);
        Operand { slot: Slot::Scratch, layout }
    }

    /// Runs `step`, scoped, on runs of a batch whose workspace of `bytes_each` fits the bound.
    /// No bytes means empty matrices, and no step.
    pub fn in_batches(
        &mut self,
        matrices: usize,
        bytes_each: usize,
        mut step: impl FnMut(&mut Self, Range<usize>),
    ) {
        let Some(run) = (self.scratch_left / 2).max(LEAST_WORKSPACE).checked_div(bytes_each) else {
            return;
        };
        for start in (0..matrices).step_by(run.max(1)) {
            self.scoped(|planner| step(planner, start..matrices.min(start + run.max(1))));
        }
    }

    /// Runs `step`, then frees the scratch it set aside for later launches to reuse.
    pub fn scoped<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        let before = (self.scratch_in_use, self.scratch_left);
        let result = step(self);
        (self.scratch_in_use, self.scratch_left) = before;
        result
    }

    /// Like [`scoped`](Self::scoped), with the spare scratch within the bound.
    pub fn with_spare_scratch<R>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        self.scoped(|planner| {
            planner.scratch_left += planner.spare_scratch / WIDEST_LOAD * WIDEST_LOAD;
            step(planner)
        })
    }

    /// Like [`scoped`](Self::scoped), but takes back what `step` appended if it gives up or needs a
    /// kernel that is ruled out. Returns whether it was kept.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let (launches, scratch_bytes) = (self.plan.launches.len(), self.plan.scratch_bytes);
        let is_kept = self.scoped(step).is_some()
            && self.plan.launches[launches..].iter().all(|launch| self.allows(launch.spec.clone()));
        if !is_kept {
            self.plan.launches.truncate(launches);
            self.plan.scratch_bytes = scratch_bytes;
        }
        is_kept
    }

    /// Whether a kernel has not been ruled out.
    pub fn allows(&self, spec: impl Into<KernelSpec>) -> bool {
        !self.ruled_out.contains_key(&spec.into())
    }

    /// The largest power of two of work-items, up to `most`, that the device allows a kernel.
    pub fn widest_group<S: Into<KernelSpec>>(
        &self,
        most: usize,
        spec: impl Fn(usize) -> S,
    ) -> usize {
        let mut work_items = 1 << most.min(self.device.max_work_group).max(1).ilog2();
        while work_items > 1
            && !self.ruled_out.is_empty()
            && let Some(&allowed) = self.ruled_out.get(&spec(work_items).into())
        {
            work_items = 1 << allowed.clamp(1, work_items / 2).ilog2();
        }
        work_items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scratch_nests_as_a_stack_and_holds_integers() {
        let (device, choice, none) =
            (Device::simulated_gpu(), Choice::from(Family::PLAIN), RuledOut::new());
        let plan = Planner::new(&device, &choice, &none, 1000).plan(|planner| {
            let start = |operand: Option<Operand>| operand.map(|it| it.layout.offset);
            assert_eq!(start(planner.scratch(ElementType::F32, [1, 1, 3])), Some(0));
            planner.scoped(|planner| {
                assert_eq!(start(planner.scratch(Item::I64, [1, 2, 20])), Some(128 / 8));
                assert_eq!(start(planner.scratch(Item::Integer(4), [1, 1, 121])), None);
                assert_eq!(start(planner.scratch(Item::Integer(4), [1, 1, 9])), Some(512 / 4));
            });
            assert!(!planner.attempt(|planner| planner.scratch(Item::I64, [1, 1, 100]).and(None)));
            assert_eq!(start(planner.scratch(ElementType::C64, [1, 1, 1])), Some(128 / 16));
        });
        assert_eq!(plan.scratch_bytes, 512 + 48);
    }
}
