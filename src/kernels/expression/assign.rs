//! Storing a formula's values: `cl/expression/assign.cl`.

use super::{Bound, Kind, Place, Spec, Task};
use crate::kernels::level1::Walk;
use crate::kernels::{Launch, Planner};

impl Planner<'_> {
    /// `output = values`, where the output is stored as `kind` and has the inputs' shape.
    pub fn assign(&mut self, values: &Bound, kind: Kind, output: Place) {
        if output.layout.is_empty() {
            return;
        }
        let spec = self.expression_spec(&values.formula, Task::Assign(kind));
        let (shape, keeps_rows) = (spec.shape, values.formula.has_statistics());
        let mut bound = values.clone();
        bound.places.push(output);
        let mut order = Bound::axes_by_stride(output.layout);
        if keeps_rows {
            order.sort_by_key(|&axis| axis == 3);
        }
        bound.permute(order);
        bound.merge(0..if keeps_rows { 3 } else { 4 });

        if self.try_assign_dense(&bound, kind, &spec) {
            return;
        }

        // An input that runs across the rows is read in tiles, down the axis where it is dense.
        let arrays = bound.places.iter().filter(|place| place.slot.is_some());
        let crossing = arrays.map(|place| place.layout).find_map(|layout| {
            let densest = Bound::axes_by_stride(layout)[3];
            (densest != 3 && layout.strides[3] != 0).then_some((densest, layout.strides[3]))
        });
        if let Some((densest, _)) = crossing {
            let mut order = [0, 1, 2, 3];
            order.swap(densest, 2);
            bound.permute(order);
        }
        let extents @ [first, second, rows, columns] = bound.places[0].layout.shape;
        let size = [1, first * second * rows, columns];
        let walk = match keeps_rows {
            true => Walk::new(self, shape, size, None).with_whole_rows(),
            false => Walk::new(self, shape, size, crossing.map(|(_, stride)| stride)),
        };
        let launch = walk.launch(spec, shape, shape.groups(walk.tiles()));
        let launch = bound.append_to(launch, self, shape, extents);
        self.push(output.slot.into_iter().fold(launch, |launch, slot| launch.writing(slot)));
    }

    /// A GPU's time would go into the addresses and the edges that these arrays do not have.
    fn try_assign_dense(&mut self, bound: &Bound, kind: Kind, general: &Spec) -> bool {
        let (mut spec, output) =
            (Spec { task: Task::AssignDense(kind), ..general.clone() }, bound.places.last());
        let extents @ [first, second, third, columns] = bound.places[0].layout.shape;
        let (width, rows) = (spec.shape.width, first * second * third);
        let members = columns.div_ceil(spec.depth() * width).next_power_of_two();
        if bound.formula.has_statistics() && self.blocking.work_items.is_none() {
            // Small groups wait for memory at different times.
            spec.shape.work_items = if members > 128 { 512 } else { 128 };
        }
        let (shape, team) = (spec.shape, members.min(spec.shape.work_items));
        let runs_in_row = columns.div_ceil(team * spec.depth() * width);
        let mut arrays = bound.places.iter().filter(|place| place.slot.is_some());
        let is_dense = self.aligned
            && columns.is_multiple_of(width)
            && arrays.all(|it| it.layout.has_aligned_rows(width));
        let fits = (runs_in_row == 1 || !bound.formula.has_statistics())
            && rows * runs_in_row < (shape.work_items / team) << 22;
        if general.shape.is_serial()
            || !is_dense
            || !fits
            || shape.work_items > self.device.max_work_group
            || !self.allows(spec.clone())
        {
            return false;
        }
        let launch = Launch::new(
            spec,
            (rows * runs_in_row).div_ceil(shape.work_items / team),
            shape.work_items,
        )
        .value(rows as i64)
        .value(columns as i64)
        .value(runs_in_row as u32)
        .value(team.ilog2());
        let launch = bound.append_to(launch, self, shape, extents);
        self.push(output.and_then(|it| it.slot).into_iter().fold(launch, Launch::writing));
        true
    }
}
