//! Panels: which kernel takes one whole, or else where it is split.

use std::ops::Range;

use super::held::Held;
use super::program::{Kind, Spec};
use crate::element::ElementType;
use crate::kernels::mail::Waiting;
use crate::kernels::{Item, Launch, Planner};
use crate::problem::Operand;

/// A CPU's copy of a panel should stay near its second-level cache.
const PACKED_BYTES: usize = 1 << 20;
/// A narrower panel costs more launches in local memory than in global memory.
const NARROWEST_RESIDENT: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Lu,
    Cholesky,
    Qr,
}

/// Choices that tests make in the device's place, so that small matrices take every path.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blocking {
    /// The most columns that one kernel takes. Other blocks are small multiples of it.
    pub leaf: Option<usize>,
    /// The most work-items in a group.
    pub work_items: Option<usize>,
    pub is_serial: Option<bool>,
    pub waiting: Option<Waiting>,
}

/// The part of each matrix from its element `(first, first)` on.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub element: ElementType,
    pub a: Operand,
    /// A dense row for each matrix: LU's pivots as `i32`, or QR's scalar factors.
    pub record: Operand,
    /// An `i32` for each matrix: LAPACK's `info`. For QR it tells of a zero on R's diagonal.
    pub status: Operand,
    pub first: usize,
}

/// A panel, split before one of its columns.
pub(super) struct Halves {
    pub left: Panel,
    /// The other columns.
    pub right: Operand,
    /// Their rows from the diagonal on.
    pub rest: Panel,
}

impl Panel {
    pub(super) fn split(&self, column: usize) -> Halves {
        let [_, rows, columns] = self.a.layout.shape;
        let right = self.a.narrow(2, column..columns);
        let record = |range| self.record.narrow(2, range);
        Halves {
            left: Self { a: self.a.narrow(2, 0..column), record: record(0..column), ..*self },
            right,
            rest: Self {
                a: right.narrow(1, column..rows),
                record: record(column..rows.min(columns)),
                first: self.first + column,
                ..*self
            },
        }
    }

    pub(super) fn matrices(&self, range: Range<usize>) -> Self {
        let [a, record, status] =
            [self.a, self.record, self.status].map(|operand| operand.narrow(0, range.clone()));
        Self { a, record, status, ..*self }
    }

    pub(super) fn launch(&self, kernel: Spec, groups: usize) -> Launch {
        let [matrices, rows, columns] = self.a.layout.shape;
        kernel
            .launch(groups)
            .operand(&self.a)
            .operand(&self.record)
            .operand(&self.status)
            .value(matrices as i64)
            .value(rows as i64)
            .value(columns as i32)
            .value(self.first as i32)
    }
}

impl Planner<'_> {
    /// Factors a panel that one kernel takes. Otherwise it appends nothing, and splits the panel.
    pub(super) fn factor_or_split(&mut self, method: Method, panel: &Panel) -> Option<Halves> {
        let [_, rows, columns] = panel.a.layout.shape;
        if panel.a.layout.is_empty() {
            return None;
        }
        let held = if method == Method::Qr { self.held_leaf(method, panel) } else { None };
        let (kind, leaf) = self.leaf(method, panel);
        let leaf = held.map_or(leaf.min(self.blocking.leaf.unwrap_or(usize::MAX)), |it| it.columns);
        if columns > leaf {
            let half = (columns.div_ceil(leaf) / 2 * leaf).min(self.widest_step(method));
            return Some(panel.split(if columns > rows { rows } else { half }));
        }
        let kernel = self.solver_kernel(kind, panel.element);
        match kind {
            _ if held.is_some() => self.factor_held(&held?, panel),
            Kind::Packed(_) => self.factor_packed(kernel, panel),
            Kind::Resident(_) => self.factor_resident(kernel, method, panel),
            _ => self.factor_spread(kernel, panel),
        }
        None
    }

    /// The kernel that holds a panel's first columns, unless another takes them all in one launch.
    pub(super) fn held_leaf(&self, method: Method, panel: &Panel) -> Option<Held> {
        let held = self.held(method, panel).filter(|_| !panel.a.layout.is_empty())?;
        let (kind, leaf) = self.leaf(method, panel);
        let is_whole = kind == Kind::Resident(method) && leaf >= panel.a.layout.shape[2];
        (!is_whole || self.prefers_held(&held, panel)).then_some(held)
    }

    /// The most columns that are factored before the rest is updated.
    pub(super) fn widest_step(&self, method: Method) -> usize {
        match (self.blocking.leaf, method, self.solves_serially()) {
            (Some(_), ..) if self.blocking.waiting.is_some() => 16,
            (Some(leaf), ..) => 2 * leaf,
            (_, Method::Qr, true) => 128,
            (_, Method::Qr, false) => 256,
            (_, _, true) => 256,
            (_, _, false) => 1024,
        }
    }

    /// The kernel for a panel's first columns, and the most columns that it takes.
    fn leaf(&self, method: Method, panel: &Panel) -> (Kind, usize) {
        let ([matrices, rows, columns], element) = (panel.a.layout.shape, panel.element);
        if self.solves_serially() {
            // Only a batch gives every core a panel of its own.
            let widest = match (method, matrices > 1 || rows <= 128) {
                (Method::Qr, false) => 32,
                (Method::Lu, false) => 64,
                (Method::Cholesky, _) => return (Kind::Packed(method), 128),
                (_, true) => 128,
            };
            let fitting = (PACKED_BYTES / element.size() / rows).clamp(16, widest);
            return (Kind::Packed(method), 1 << fitting.ilog2());
        }
        let resident = self.solver_kernel(Kind::Resident(method), element);
        let room = resident.work_items * resident.share();
        let (fitting, spread) = match method {
            Method::Lu => (room / (rows | 1), Kind::SpreadLu),
            Method::Qr => ((room / (rows | 1)).min(resident.work_items), Kind::SpreadQr),
            Method::Cholesky if columns * (rows | 1) <= room => {
                return (Kind::Resident(method), columns);
            }
            Method::Cholesky => return (Kind::Resident(method), 1 << (room.isqrt() - 1).ilog2()),
        };
        if columns <= fitting {
            return (Kind::Resident(method), columns);
        }
        let width = self.solver_kernel(spread, element).columns().min(rows);
        match fitting >= NARROWEST_RESIDENT.min(width) {
            true => (Kind::Resident(method), 1 << fitting.ilog2()),
            false => (spread, width),
        }
    }

    fn factor_packed(&mut self, kernel: Spec, panel: &Panel) {
        let [matrices, rows, columns] = panel.a.layout.shape;
        let (width, strip) = (kernel.width, kernel.strip());
        let blocks = rows.div_ceil(width).next_multiple_of(2);
        let pitch = columns.next_multiple_of(2 * width) + width.max(strip);
        let length = columns * pitch + columns.next_multiple_of(strip) * blocks * width;
        self.scoped(|planner| {
            let affordable = planner.scratch_left() / 2 / (length * panel.element.size());
            let workers = matrices.min(4 * planner.device.compute_units).min(affordable).max(1);
            let workspace = planner.workspace(panel.element, [workers, 1, length]);
            let launch = panel.launch(kernel, workers).operand(&workspace);
            planner.push(launch.value(blocks as i64).value(pitch as i32));
        });
    }

    fn factor_resident(&mut self, kernel: Spec, method: Method, panel: &Panel) {
        let [matrices, rows, columns] = panel.a.layout.shape;
        let for_room = (columns * (rows | 1)).div_ceil(kernel.share());
        let for_columns = if method == Method::Qr { columns } else { 1 };
        // A small batch leaves work-items idle unless its teams grow.
        let to_fill =
            (self.device.multiprocessors() * kernel.work_items / matrices).min(rows * columns);
        let team =
            for_room.max(for_columns).max(to_fill).next_power_of_two().min(kernel.work_items);
        let groups = matrices.div_ceil(kernel.work_items / team);
        self.push(panel.launch(kernel, groups).value(team as i32));
    }

    fn factor_spread(&mut self, kernel: Spec, panel: &Panel) {
        let [matrices, rows, columns] = panel.a.layout.shape;
        // Every group reads what all the others found, so there are only enough to fill the device.
        let wanted = self.device.multiprocessors().div_ceil(matrices);
        let height =
            rows.div_ceil(wanted).max(kernel.work_items / 4).next_multiple_of(kernel.columns());
        let groups = rows.div_ceil(height);
        let bytes_each = 2 * (groups + 1) * (columns + 1) * panel.element.size();
        self.in_batches(matrices, bytes_each, |planner, range| {
            let (count, part) = (range.len(), panel.matrices(range));
            let exchange = planner.workspace(panel.element, [count, 2 * (groups + 1), columns]);
            let notes = planner.workspace(Item::I32, [count, 2, groups]);
            for step in 0..=columns {
                let launch = part.launch(kernel, count * groups).operand(&exchange).operand(&notes);
                planner.push(launch.value(groups as i32).value(height as i64).value(step as i32));
            }
        });
    }
}
