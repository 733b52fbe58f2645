//! Panels that stay in a GPU's registers: `cl/solvers/held.cl`.

use super::panel::{Method, Panel};
use super::program::{Kind, Spec};
use crate::element::ElementType;
use crate::kernels::Planner;

/// Each group reads every other's letters, so more would take longer than a launch for each column.
const MOST_GROUPS: usize = 32;
/// A batch of lower matrices leaves most of a warp idle.
const FEWEST_ROWS: usize = 9;

/// How a panel is shared out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holding {
    pub columns: usize,
    /// The rows of which each work-item holds something.
    pub rows: usize,
    /// How many groups may wait for each other.
    pub most_groups: usize,
    /// The work-items that compare their registers directly.
    pub warp: usize,
}

/// A kernel that can hold a panel, with the groups that it needs for each matrix.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    kernel: Spec,
    holding: Holding,
    pub columns: usize,
    groups: usize,
}

impl Held {
    /// The same kernel, for a panel that is no taller.
    pub(super) fn for_rows(self, method: Method, rows: usize) -> Self {
        Self { groups: self.holding.groups(method, self.kernel.work_items, rows), ..self }
    }
}

impl Holding {
    fn groups(&self, method: Method, work_items: usize, rows: usize) -> usize {
        match method {
            Method::Lu => rows.div_ceil(work_items * self.rows),
            Method::Qr => rows.div_ceil(work_items / self.columns * self.rows),
            Method::Cholesky if rows <= self.columns => 1,
            Method::Cholesky => (rows - self.columns).div_ceil(work_items - self.columns),
        }
    }

    /// The letters of one step.
    pub(super) fn letters(&self, method: Method, element: ElementType) -> usize {
        match method {
            Method::Lu => self.most_groups * (self.columns + 16 / element.size()),
            Method::Qr => (self.most_groups + 1) * self.columns,
            Method::Cholesky => 0,
        }
    }
}

impl Planner<'_> {
    pub(super) fn holds_in_registers(&self) -> bool {
        self.cooperates() && !self.solves_serially()
    }

    /// The work-items that can read each other's registers, by instructions that only NVIDIA has.
    pub(super) fn warp(&self) -> usize {
        if self.device.compute_capability >= Some((8, 0)) { 32 } else { 1 }
    }

    /// The kernel for the first columns of a panel, if the device has one that is tall enough.
    pub(super) fn held(&self, method: Method, panel: &Panel) -> Option<Held> {
        let ([matrices, rows, _], element) = (panel.a.layout.shape, panel.element);
        if !self.holds_in_registers() || matrices >= 1 << 22 {
            return None;
        }
        let (work_items, holding) = self.holding(method, element, [matrices, rows]);
        let groups = holding.groups(method, work_items, rows);
        // Groups that wait for each other must all run at once, which is sure with a multiprocessor for each.
        let most_groups = match (self.blocking.waiting, method) {
            (Some(waiting), _) => waiting.most_groups,
            (_, Method::Cholesky) => (1 << 22) / matrices.max(1),
            _ => holding.most_groups.min(self.device.multiprocessors() / matrices.max(1)),
        };
        let kernel = Spec::new(Kind::Held(method, holding), element, work_items);
        let fits = work_items <= self.device.max_work_group && self.allows(kernel);
        (fits && groups <= most_groups.max(1)).then_some(Held {
            kernel,
            holding,
            columns: holding.columns,
            groups,
        })
    }

    /// The size of a group, and what it holds.
    fn holding(
        &self,
        method: Method,
        element: ElementType,
        [matrices, rows]: [usize; 2],
    ) -> (usize, Holding) {
        let warp = self.warp();
        let holding = |columns, rows, most_groups| Holding { columns, rows, most_groups, warp };
        if let Some(waiting) = self.blocking.waiting {
            return (32, holding(8, if method == Method::Qr { 8 } else { 1 }, waiting.most_groups));
        }
        // 64 registers.
        let run = (256 / element.size()).min(32);
        let is_large_batch = matrices > self.device.multiprocessors();
        let small = [16, 32, 64, 128].into_iter().find(|&height| is_large_batch && rows <= height);
        match (method, small) {
            (Method::Cholesky, Some(height @ ..=32)) => (32, holding(height, 1, 1)),
            (Method::Cholesky, Some(64)) if run == 32 => (64, holding(64, 1, 1)),
            (Method::Cholesky, _) => (128, holding(2 * run, 1, 1)),
            (Method::Lu, Some(height)) => (height.max(32), holding(run.min(height), 1, 1)),
            (Method::Qr, Some(16)) => (32, holding(16, 8, 1)),
            (Method::Qr, Some(height)) => (height, holding(run, run, 1)),
            (Method::Lu, None) => {
                // A second row for each work-item is slower, unless it saves the mail or makes room.
                let work_items = if element.size() == 4 { 512 } else { 256 };
                let each = if rows.div_ceil(work_items) == 2 || rows > work_items * MOST_GROUPS {
                    2
                } else {
                    1
                };
                (work_items, holding(run, each, MOST_GROUPS))
            }
            (Method::Qr, None) => {
                // More rows for each work-item are slower, until the letters of many groups are.
                let is_tall = rows > 256 * MOST_GROUPS && element.size() == 4;
                (256, holding(32, if is_tall { 2 * run } else { run }, 2 * MOST_GROUPS))
            }
        }
    }

    /// Whether a panel that local memory could take whole is better held.
    pub(super) fn prefers_held(&self, held: &Held, panel: &Panel) -> bool {
        let [_, rows, columns] = panel.a.layout.shape;
        self.blocking.waiting.is_some()
            || (rows >= FEWEST_ROWS && (columns <= held.columns || columns > 32))
    }

    /// Runs `step` with the mailbox that `held` needs, which then serves all lower panels too.
    pub(super) fn with_mail_for(
        &mut self,
        held: &Held,
        panel: &Panel,
        step: impl FnOnce(&mut Self),
    ) {
        match held.groups {
            1 => step(self),
            _ => self.with_mailbox(
                panel.element,
                [panel.a.layout.shape[0], 2 * held.kernel.letters()],
                step,
            ),
        }
    }

    pub(super) fn factor_held(&mut self, held: &Held, panel: &Panel) {
        self.with_mail_for(held, panel, |planner| {
            let launch = panel.launch(held.kernel, panel.a.layout.shape[0] * held.groups);
            let stand_in = (held.groups == 1).then_some(panel.status);
            let launch = planner.with_mail(launch.value(held.groups as i32), stand_in);
            planner.push(launch);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capabilities::Device;
    use crate::kernels::gemm::{Choice, Family};
    use crate::kernels::solvers::Factors;
    use crate::kernels::{Plan, RuledOut};
    use crate::layout::Layout;
    use crate::problem::{Operand, Slot};

    fn plan(
        device: &Device,
        vendor_kernels: bool,
        ruled_out: &RuledOut,
        method: Method,
        element: ElementType,
        shape: [usize; 3],
    ) -> Plan {
        let [a, record, status] = [shape, [shape[0], 1, shape[2]], [shape[0], 1, 1]].map(|shape| {
            Operand { slot: Slot::Operand(0), layout: Layout::row_major(shape).unwrap() }
        });
        let (choice, stored) =
            (Choice::from(Family::PLAIN), Panel { element, a, record, status, first: 0 });
        let mut planner = Planner::new(device, &choice, ruled_out, 1 << 28);
        planner.vendor_kernels = vendor_kernels;
        planner.plan(|planner| planner.factor(&Factors { method, stored }))
    }

    #[test]
    fn groups_wait_for_each_other_only_where_that_is_known_to_be_safe() {
        let (hopper, none) = (Device::simulated_hopper(), RuledOut::new());
        for method in [Method::Lu, Method::Cholesky, Method::Qr] {
            let held = |device: &Device, vendor_kernels, ruled_out: &RuledOut, shape| {
                let launches =
                    plan(device, vendor_kernels, ruled_out, method, ElementType::F64, shape)
                        .launches;
                let may_wait =
                    |name: String| name.contains("held") || name.contains("cholesky_tiles");
                Vec::from_iter(launches.into_iter().filter(|it| may_wait(it.spec.generate().name)))
            };
            let shape = [1, 700, 700];
            let usual = held(&hopper, true, &none, shape);
            assert!(usual[0].groups > 1, "{method:?}");
            assert!(held(&hopper, false, &none, shape).is_empty());
            assert!(held(&Device::simulated_gpu(), true, &none, shape).is_empty());
            let mut refused = RuledOut::from_iter(usual.into_iter().map(|it| (it.spec, 1)));
            if method == Method::Cholesky {
                let panels = held(&hopper, true, &refused, shape);
                refused.extend(panels.into_iter().map(|it| (it.spec, 1)));
            }
            assert!(held(&hopper, true, &refused, shape).is_empty());
            // More groups than multiprocessors might not all run at once.
            let crowded = held(&hopper, true, &none, [100, 700, 700]);
            assert!(method == Method::Cholesky || crowded.iter().all(|it| it.groups == 100));
        }
    }
}
