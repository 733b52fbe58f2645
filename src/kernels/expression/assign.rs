//! Storing a formula's values: `cl/expression/assign.cl`.

use super::{Bound, Kind, Place, Task};
use crate::kernels::Planner;
use crate::kernels::level1::Walk;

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
}
