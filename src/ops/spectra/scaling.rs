//! Taking matrices away from both ends of their type's range.

use crate::array::{Batch, View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, ElementType};
use crate::error::{Error, Result};
use crate::kernels::level1::{Map, MapOperation};
use crate::kernels::solvers::{ColumnNorm, Parts};
use crate::ops::call::Call;
use crate::problem::Operand;

pub(super) fn narrowed<T: BlasElement>(values: Vec<f64>) -> Vec<T> {
    values.into_iter().map(|value| T::narrow(value.into())).collect()
}

pub(super) fn times(element: ElementType, x: Operand, y: Operand, product: Operand) -> Map {
    Map { operation: MapOperation::Multiply, y, ..Map::copy(element, x, product) }
}

/// Sets `copy` to each whole matrix times the power of two that brings its largest element
/// near 1, and returns those powers. A is not empty.
pub(super) fn copy_in_range<T: BlasElement>(
    context: &Context,
    a: View<'_, T, 3>,
    is_hermitian: bool,
    copy: ViewMut<'_, T, 3>,
) -> Result<Vec<f64>> {
    let (element, shape @ [count, _, columns]) = (T::TYPE, a.shape());
    let sizes = Batch::<T>::unfilled(context, [count, 1, columns])?;
    let mut call = Call::new(context);
    let (from, to) = (call.operand("a", a)?, call.operand("a", copy.view())?);
    let largest = call.operand("a", sizes.view())?;
    call.run(|planner| {
        planner.map(&Map::copy(element, from, to));
        if is_hermitian {
            planner.copy_parts(element, Parts::MIRROR, to.adjoint(element), to);
        }
        planner.column_norms(element, ColumnNorm::Largest, to, largest);
    })?;
    let reach = if element.real() == ElementType::F64 { 1022.0 } else { 126.0 };
    let scale = |(matrix, sizes): (usize, &[T])| {
        let mut sizes = sizes.iter().map(|size| size.widen().re);
        let largest = sizes.try_fold(0.0, |most, size| size.is_finite().then(|| size.max(most)));
        Ok((-largest.ok_or(Error::NotFinite { matrix })?.log2().floor())
            .clamp(-reach, reach)
            .exp2())
    };
    let scales =
        sizes.to_vec()?.chunks(columns).enumerate().map(scale).collect::<Result<Vec<f64>>>()?;

    let factors = Batch::from_slice(context, [count, 1, 1], &narrowed::<T>(scales.clone()))?;
    let mut call = Call::new(context);
    let (to, y) = (call.operand("a", copy)?, call.operand("a", factors.view().broadcast(shape)?)?);
    call.run(|planner| planner.map(&times(element, to, y, to)))?;
    Ok(scales)
}
