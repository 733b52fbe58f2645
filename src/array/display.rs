//! Printing an array's values as ndarray does, reading only those that it will show.

use std::fmt::{self, Display};

use ndarray::{ArrayD, ArrayViewD, Slice};

use super::{DeviceArray, View, ViewMut};
use crate::element::{Storable, zeroed_vec};
use crate::error::{Error, Result};

/// ndarray shortens an array of this many elements, and then shows fewer than `EDGE` indices at each
/// end of a long axis.
const MANY: usize = 500;
const EDGE: usize = 6;

/// Waits for the work queued so far, and prints the values as ndarray does: `{:.3}` sets the
/// precision, and `{:#}` shows all of a large array. If reading fails, the error is printed instead.
impl<T: Storable + Display, const N: usize> Display for View<'_, T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shown(formatter.alternate()) {
            Ok(array) => array.fmt(formatter),
            Err(error) => write!(formatter, "<an array of shape {:?}: {error}>", self.shape()),
        }
    }
}

impl<T: Storable + Display, const N: usize> Display for ViewMut<'_, T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(formatter)
    }
}

impl<T: Storable + Display, const N: usize> Display for DeviceArray<T, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(formatter)
    }
}

impl<T: Storable, const N: usize> View<'_, T, N> {
    /// A host array that prints as this would. A large one has only the corners, with zeros between.
    fn shown(&self, is_whole: bool) -> Result<ArrayD<T>> {
        let (shape, unshapely) = (self.shape(), |_| Error::too_large("it cannot be addressed"));
        if is_whole || self.layout.len() < MANY {
            return ArrayD::from_shape_vec(&shape[..], self.to_vec()?).map_err(unshapely);
        }
        let mut short = shape.map(|length| length.min(2 * EDGE));
        for axis in 0..N {
            if short.iter().product::<usize>() < MANY {
                short[axis] = shape[axis].min(MANY);
            }
        }
        let zeros = zeroed_vec(short.iter().product())?;
        let mut array = ArrayD::from_shape_vec(&short[..], zeros).map_err(unshapely)?;
        let mut corners = vec![(*self, [Slice::from(..); N])];
        for axis in (0..N).filter(|&axis| shape[axis] > 2 * EDGE) {
            let ends =
                [(0, Slice::from(..EDGE)), (shape[axis] - EDGE, Slice::from(short[axis] - EDGE..))];
            let cut = |(view, slices): (Self, [Slice; N])| {
                ends.map(|(start, end)| {
                    let mut slices = slices;
                    slices[axis] = end;
                    (Self::new(view.storage, view.layout.narrow(axis, start..start + EDGE)), slices)
                })
            };
            corners = corners.into_iter().flat_map(cut).collect();
        }
        for (view, slices) in corners {
            let values = view.to_vec()?;
            let values = ArrayViewD::from_shape(&view.shape()[..], &values).map_err(unshapely)?;
            array.slice_each_axis_mut(|it| slices[it.axis.index()]).assign(&values);
        }
        Ok(array)
    }
}
