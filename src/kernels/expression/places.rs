//! Where a formula's arrays lie, and how their axes are arranged for a walk.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use num_complex::Complex64;

use super::{Formula, Kind, Step};
use crate::kernels::level1::Shape;
use crate::kernels::{Item, Launch, Planner};
use crate::layout::Layout;
use crate::problem::Slot;

/// The most axes that an expression has. Those with fewer get leading ones of length 1.
pub const AXES: usize = 4;

/// An array, or with no buffer an index: the position that each element would have.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub slot: Option<Slot>,
    pub layout: Layout<AXES>,
}

/// A formula with its inputs, which all have one shape.
#[derive(Clone, Debug)]
pub struct Bound {
    pub formula: Arc<Formula>,
    /// One for each [`Step::Array`] and [`Step::Index`]. A launch adds its outputs.
    pub places: Vec<Place>,
    /// One for each [`Step::Scalar`]. Every i32 is exactly an f64.
    pub scalars: Vec<f64>,
}

impl Bound {
    /// The elements of some arrays as they are.
    pub(super) fn of_arrays(arrays: &[(Kind, Place)]) -> Self {
        let steps = arrays.iter().map(|&(kind, _)| Step::Array(kind)).collect();
        let places = arrays.iter().map(|&(_, place)| place).collect();
        Self { formula: Arc::new(Formula { steps }), places, scalars: Vec::new() }
    }

    /// The axes of `lead`, with the one along which it is densest last.
    pub(super) fn axes_by_stride(lead: Layout<AXES>) -> [usize; AXES] {
        let mut order = [0, 1, 2, 3];
        order.sort_by_key(|&axis| {
            let (is_long, stride) = (lead.shape[axis] > 1, lead.strides[axis].unsigned_abs());
            (is_long, is_long && stride > 0, Reverse(stride))
        });
        order
    }

    pub(super) fn permute(&mut self, order: [usize; AXES]) {
        self.places.iter_mut().for_each(|place| place.layout = place.layout.permuted(order));
    }

    /// Joins neighbours among `axes` wherever every place allows it, towards the last of them.
    pub(super) fn merge(&mut self, axes: Range<usize>) {
        for outer in (0..AXES).flat_map(|_| (axes.start..axes.end - 1).rev()) {
            let joins = |place: &Place| place.layout.merged(outer).is_some();
            if self.places.iter().all(joins) {
                for Place { layout, .. } in &mut self.places {
                    *layout = layout.merged(outer).unwrap_or(*layout);
                }
            }
        }
    }

    /// Appends `PARAMETERS`.
    pub(super) fn append_to(
        &self,
        launch: Launch,
        planner: &Planner,
        shape: Shape,
        extents: [usize; AXES],
    ) -> Launch {
        let mut launch = self.places.iter().fold(launch, |launch, place| {
            launch.value(place.layout.strides.map(|stride| stride as i64))
        });
        launch = launch.value([extents[1] as i64, extents[2] as i64]);
        for Place { slot, layout } in &self.places {
            launch =
                slot.iter().fold(launch.value(layout.offset as i64), |it, &slot| it.buffer(slot));
        }
        let bits = |is_set: &dyn Fn(&Layout<AXES>) -> bool| {
            self.places.iter().rev().fold(0, |bits, it| bits << 1 | i32::from(is_set(&it.layout)))
        };
        let is_wide = |layout: &Layout<AXES>| match shape.is_serial() {
            true => layout.has_aligned_rows(1),
            false => planner.aligned && layout.has_aligned_rows(shape.width),
        };
        launch = launch.value(bits(&is_wide)).value(bits(&|layout| layout.conjugate));
        let kinds = self.formula.steps.iter().filter_map(|step| match *step {
            Step::Scalar(kind) => Some(kind),
            _ => None,
        });
        kinds.zip(&self.scalars).fold(launch, |launch, (kind, &scalar)| match kind {
            Kind::Number(element) => launch.number(element, Complex64::from(scalar)),
            Kind::Integer | Kind::Truth => launch.value(scalar as i32),
        })
    }
}

impl Planner<'_> {
    /// A row-major array in the workspace. The caller knows that one allocation can hold it.
    pub fn temporary(&mut self, kind: Kind, shape: [usize; AXES]) -> Place {
        let item = match kind {
            Kind::Number(element) => Item::Number(element),
            Kind::Integer | Kind::Truth => Item::Integer(kind.size()),
        };
        let flat = self.workspace(item, [1, 1, shape.iter().product()]);
        let layout = Layout::row_major(shape).expect("as addressable as its flat form");
        Place { slot: Some(flat.slot), layout: Layout { offset: flat.layout.offset, ..layout } }
    }
}
