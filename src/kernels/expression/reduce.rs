//! Totals of a formula's values: `cl/expression/reduce.cl`.

use super::{AXES, Bound, Fold, Kind, Place, Task};
use crate::kernels::Planner;
use crate::kernels::level1::{Shape, Walk};
use crate::layout::Layout;
use crate::problem::Slot;

/// A lane folds no more terms than this one after another.
pub(super) const LONGEST_RUN: usize = 1024;
/// A CPU's prefetcher follows about this many rows at once.
const CPU_ROWS: usize = 32;
/// Less work than this is not worth a task on a CPU.
const CPU_ELEMENTS: usize = 16384;

/// What to fold, and where the totals go.
#[derive(Clone, Copy, Debug)]
pub struct Reducing {
    pub fold: Fold,
    /// The inputs' shape, which is not empty.
    pub shape: [usize; AXES],
    /// With none, all the elements make one total.
    pub axis: Option<usize>,
    /// It has the inputs' shape, but a length of 1 along what is reduced.
    pub totals: Place,
    /// Likewise. The formula's last step is then the positions to choose from.
    pub positions: Option<Place>,
}

/// As in `cl/expression/reduce.cl`.
#[derive(Clone, Copy, PartialEq)]
enum Totals {
    EachRow,
    EachColumn,
    WholeTile,
}

impl Planner<'_> {
    /// Folds a formula that has no totals of rows.
    pub fn fold(&mut self, values: &Bound, reducing: Reducing) {
        let terms = reducing.axis.map_or(reducing.shape.iter().product(), |it| reducing.shape[it]);
        match reducing.fold {
            Fold::Mean => {
                self.fold_and_divide(values, Reducing { fold: Fold::Sum, ..reducing }, terms)
            }
            _ => self.fold_and_divide(values, reducing, 1),
        }
    }

    fn fold_and_divide(&mut self, values: &Bound, reducing: Reducing, divisor: usize) {
        let Reducing { fold, positions, .. } = reducing;
        let has_positions = positions.is_some();
        let spec = self.expression_spec(&values.formula, Task::Reduce { fold, has_positions });
        let (shape, kind) = (spec.shape, values.formula.kind(values.formula.result(has_positions)));
        let mut bound = values.clone();
        let (totals, extents) = arrange(&mut bound, &reducing, shape.width);
        let axis = if totals == Totals::EachColumn { 2 } else { 3 };
        let outputs = bound.places.split_off(values.places.len());
        let mut kept = if totals == Totals::WholeTile { [1; AXES] } else { extents };
        kept[axis] = 1;
        let outputs: Vec<_> = [kind, Kind::Integer].into_iter().zip(outputs).collect();
        let bytes_each = outputs.iter().map(|(kind, _)| kind.size()).sum::<usize>();
        let room = self.scratch_left() / 2 / bytes_each / kept.iter().product::<usize>();
        let (walk, parts) = self.tiles_to_fold(totals, shape, extents, room.max(1));

        self.scoped(|planner| {
            let mut partial = kept;
            partial[axis] = parts;
            let written: Vec<_> = (outputs.iter())
                .map(|&(kind, place)| {
                    (kind, if parts > 1 { planner.temporary(kind, partial) } else { place })
                })
                .collect();
            bound.places.extend(written.iter().map(|&(_, place)| place));
            let launch = walk
                .launch(spec, shape, shape.groups(walk.tiles()))
                .value(totals as i32)
                .value(if parts > 1 { 1 } else { divisor as i64 });
            let mut launch = bound.append_to(launch, planner, shape, extents);
            launch.writes_only_scratch =
                written.iter().all(|(_, place)| place.slot == Some(Slot::Scratch));
            planner.push(launch);
            if parts > 1 {
                let output = |at: usize| {
                    let &(_, place) = outputs.get(at)?;
                    Some(Place { layout: Layout { shape: kept, ..place.layout }, ..place })
                };
                let totals = output(0).expect("the totals come first");
                let rest = Reducing {
                    fold,
                    shape: partial,
                    axis: Some(axis),
                    totals,
                    positions: output(1),
                };
                planner.fold_and_divide(&Bound::of_arrays(&written), rest, divisor);
            }
        });
    }

    /// The walk, and how many partial totals it leaves for each total: at most `room`, or twice that
    /// for a single total.
    fn tiles_to_fold(
        &self,
        totals: Totals,
        shape: Shape,
        [first, second, rows, columns]: [usize; AXES],
        room: usize,
    ) -> (Walk, usize) {
        let (Shape { width, work_items, .. }, is_serial) = (shape, shape.is_serial());
        let (matrices, all_rows) = (first * second, first * second * rows);
        // Enough parts to fill the device and to keep runs short, but none too small to be worth it.
        let parts = |terms: usize, abreast: usize, least: usize, tasks: usize| {
            let busy = (8 * self.device.compute_units).div_ceil(tasks).min(terms / least);
            busy.max(terms.div_ceil(LONGEST_RUN * abreast)).clamp(1, room)
        };
        let least = |abreast: usize| if is_serial { CPU_ELEMENTS } else { 16 * abreast };
        let team = (columns / (4 * width)).clamp(1, work_items).next_power_of_two();
        match totals {
            Totals::EachRow => {
                let down =
                    if is_serial { CPU_ELEMENTS.div_ceil(columns) } else { work_items / team };
                let parts =
                    parts(columns, team * width, least(team * width), all_rows.div_ceil(down));
                let across = columns.div_ceil(parts).next_multiple_of(width);
                (
                    Walk::of_tiles([1, all_rows, columns], [down, across], team),
                    columns.div_ceil(across),
                )
            }
            Totals::EachColumn => {
                let team = columns.div_ceil(width).min(work_items.min(32)).next_power_of_two();
                let (across, abreast) =
                    (if is_serial { 1024 } else { team * width }, work_items / team);
                let tasks = matrices * columns.div_ceil(across);
                let parts = match is_serial && columns > 4 * width {
                    true => rows.div_ceil(CPU_ROWS).min(room),
                    false => parts(rows, abreast, 16 * abreast.max(16), tasks),
                };
                let down = rows.div_ceil(parts);
                (
                    Walk::of_tiles([matrices, rows, columns], [down, across], team),
                    rows.div_ceil(down),
                )
            }
            Totals::WholeTile => {
                let (terms, abreast) = (all_rows * columns, work_items * width.min(columns));
                let each = terms.div_ceil(parts(terms, abreast, least(abreast), 1));
                let tile = [each.div_ceil(columns), each.min(columns).next_multiple_of(width)];
                let walk = Walk::of_tiles([1, all_rows, columns], tile, team);
                (walk, walk.tiles())
            }
        }
    }
}

/// Adds the outputs to the places, and orders the axes of all so that the largest input runs along
/// the rows. Returns which totals that takes, and the new shape.
fn arrange(bound: &mut Bound, reducing: &Reducing, width: usize) -> (Totals, [usize; AXES]) {
    let Reducing { shape, axis, totals, positions, .. } = *reducing;
    let arrays = bound.places.iter().filter(|place| place.slot.is_some());
    let lead = arrays.map(|place| place.layout).rev().max_by_key(Layout::distinct);
    let mut order = lead.map_or([0, 1, 2, 3], Bound::axes_by_stride);
    for output in [totals].into_iter().chain(positions) {
        let layout = output.layout.broadcast(shape).expect("it differs only by lengths of 1");
        bound.places.push(Place { layout, ..output });
    }
    let totals = match axis {
        None => {
            bound.permute(order);
            bound.merge(0..AXES);
            Totals::WholeTile
        }
        Some(axis) if order[3] == axis || shape[order[3]] < width.min(shape[axis]) => {
            order.sort_by_key(|&other| other == axis);
            bound.permute(order);
            bound.merge(0..3);
            Totals::EachRow
        }
        Some(axis) => {
            order.sort_by_key(|&other| other != axis);
            bound.permute(order);
            bound.merge(1..AXES);
            bound.permute([1, 2, 0, 3]);
            Totals::EachColumn
        }
    };
    (totals, bound.places[0].layout.shape)
}
