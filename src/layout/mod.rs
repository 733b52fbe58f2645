//! Checked shape, stride and offset arithmetic.

mod regroup;

use std::ops::{Bound, Range, RangeBounds};

use crate::error::{Error, Result};

/// Where the elements of an array lie in a buffer. Everything is counted in elements.
///
/// A layout that passed [`Layout::checked`] reaches no offset beyond `isize::MAX`, and so does
/// every layout derived from it, which is why the other methods may use plain arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<const N: usize> {
    /// The position of the element whose indices are all zero.
    pub offset: usize,
    pub shape: [usize; N],
    pub strides: [isize; N],
    /// Whether the elements are read as their complex conjugates.
    pub conjugate: bool,
}

/// The number of elements in `shape`, unless its non-empty axes multiply past `isize::MAX`.
fn element_count(shape: &[usize]) -> Result<usize> {
    let bounded = |count: usize, &extent: &usize| {
        let product = count.checked_mul(extent.max(1))?;
        isize::try_from(product).is_ok().then_some(product)
    };
    match shape.iter().try_fold(1, bounded) {
        Some(_) => Ok(shape.iter().product()),
        None => Err(Error::too_large(format!(
            "an array of shape {shape:?} has more elements than can be addressed; split it"
        ))),
    }
}

impl<const N: usize> Layout<N> {
    /// Elements side by side, the last axis fastest.
    pub fn row_major(shape: [usize; N]) -> Result<Self> {
        element_count(&shape)?;
        let mut strides = [1; N];
        for axis in (1..N).rev() {
            strides[axis - 1] = strides[axis] * shape[axis].max(1) as isize;
        }
        Ok(Self { offset: 0, shape, strides, conjugate: false })
    }

    /// A layout whose every element lies in a buffer of `capacity` elements.
    pub fn checked(
        offset: usize,
        shape: [usize; N],
        mut strides: [isize; N],
        capacity: usize,
    ) -> Result<Self> {
        if element_count(&shape)? == 0 {
            return Ok(Self { offset: 0, shape, strides: [0; N], conjugate: false });
        }
        let (mut lowest, mut highest) = (offset as i128, offset as i128);
        for (&extent, &stride) in shape.iter().zip(&strides) {
            let reach = (extent as i128 - 1) * stride as i128;
            lowest += reach.min(0);
            highest += reach.max(0);
        }
        if lowest < 0 || highest >= capacity.min(isize::MAX as usize) as i128 {
            return Err(Error::invalid(
                "strides",
                format!(
                    "offset {offset}, shape {shape:?} and strides {strides:?} reach elements \
                     {lowest} to {highest}, but the buffer holds {capacity}"
                ),
            ));
        }
        // Such a stride is never followed, so it may hold any value, even one that overflows.
        for axis in (0..N).filter(|&axis| shape[axis] == 1) {
            strides[axis] = 0;
        }
        Ok(Self { offset, shape, strides, conjugate: false })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The buffer positions from the lowest element to the highest.
    pub fn span(&self) -> Range<usize> {
        if self.is_empty() {
            return 0..0;
        }
        let mut span = self.offset..self.offset + 1;
        for (&extent, &stride) in self.shape.iter().zip(&self.strides) {
            let reach = (extent - 1) * stride.unsigned_abs();
            if stride < 0 {
                span.start -= reach;
            } else {
                span.end += reach;
            }
        }
        span
    }

    /// Whether the elements fill their span in row-major order.
    pub fn is_row_major(&self) -> bool {
        let mut expected = 1;
        (0..N).rev().all(|axis| {
            let fits = self.shape[axis] <= 1 || self.strides[axis] == expected;
            expected *= self.shape[axis] as isize;
            fits
        })
    }

    /// Whether each row's elements are side by side, and every row starts at a multiple of
    /// `elements`. Buffers are aligned for every type, so this decides the address too.
    pub fn has_aligned_rows(&self, elements: usize) -> bool {
        let Self { offset, shape, strides, .. } = self;
        let keeps = |axis: usize| shape[axis] == 1 || strides[axis] % elements as isize == 0;
        (strides[N - 1] == 1 || shape[N - 1] == 1)
            && offset % elements == 0
            && (0..N - 1).all(keeps)
    }

    /// The number of elements, not counting those that broadcasting repeats.
    pub fn distinct(&self) -> usize {
        (0..N).filter(|&axis| self.strides[axis] != 0).map(|axis| self.shape[axis]).product()
    }

    /// Whether two indices may name one element: each stride must clear all the smaller ones.
    pub fn may_overlap(&self) -> bool {
        let mut axes: [(usize, usize); N] =
            std::array::from_fn(|axis| (self.strides[axis].unsigned_abs(), self.shape[axis]));
        axes.sort_unstable();
        let mut reach = 0;
        !self.is_empty()
            && axes.iter().filter(|(_, extent)| *extent > 1).any(|&(stride, extent)| {
                let collides = stride <= reach;
                reach += stride * (extent - 1);
                collides
            })
    }

    /// The buffer position of an index within the shape.
    pub fn position(&self, index: [usize; N]) -> usize {
        let steps = index.iter().zip(&self.strides);
        let distance: isize = steps.map(|(&at, &stride)| at as isize * stride).sum();
        self.offset.wrapping_add_signed(distance)
    }

    /// The buffer position of every element, in row-major order.
    pub fn positions(self) -> impl Iterator<Item = usize> {
        let mut index = [0; N];
        (0..self.len()).map(move |_| {
            let position = self.position(index);
            for axis in (0..N).rev() {
                index[axis] += 1;
                if index[axis] < self.shape[axis] {
                    break;
                }
                index[axis] = 0;
            }
            position
        })
    }

    pub fn swap_axes(mut self, first: usize, second: usize) -> Self {
        self.shape.swap(first, second);
        self.strides.swap(first, second);
        self
    }

    /// Keeps `range` of an axis. The caller knows that it lies within the shape.
    pub fn narrow(mut self, axis: usize, range: Range<usize>) -> Self {
        debug_assert!(range.start <= range.end && range.end <= self.shape[axis]);
        self.shape[axis] = range.len();
        if !self.is_empty() {
            let distance = range.start as isize * self.strides[axis];
            self.offset = self.offset.wrapping_add_signed(distance);
        }
        self
    }

    /// Keeps a caller's range of an axis.
    pub fn slice(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let extent = self.extent(axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => extent,
        };
        if start > end || end > extent {
            let reason = format!("{start}..{end} is not within axis {axis}, of length {extent}");
            return Err(Error::invalid("range", reason));
        }
        Ok(self.narrow(axis, start..end))
    }

    /// Keeps every `step`-th index of an axis; a negative step starts from the last.
    pub fn step(mut self, axis: usize, step: isize) -> Result<Self> {
        let extent = self.extent(axis)?;
        if step == 0 {
            return Err(Error::invalid("step", "it is 0; use `broadcast` to repeat elements"));
        }
        if step < 0 && extent > 0 {
            self = self.narrow(axis, extent - 1..extent);
        }
        self.shape[axis] = extent.div_ceil(step.unsigned_abs());
        self.strides[axis] = if self.shape[axis] > 1 { self.strides[axis] * step } else { 0 };
        Ok(self)
    }

    /// Fixes one index, which leaves `M = N - 1` axes.
    pub fn index_axis<const M: usize>(self, axis: usize, index: usize) -> Result<Layout<M>> {
        const { assert!(M + 1 == N) };
        let extent = self.extent(axis)?;
        if index >= extent {
            let reason = format!("{index} is not within axis {axis}, of length {extent}");
            return Err(Error::invalid("index", reason));
        }
        let source = |kept: usize| kept + usize::from(kept >= axis);
        Ok(Layout {
            offset: self.narrow(axis, index..index + 1).offset,
            shape: std::array::from_fn(|kept| self.shape[source(kept)]),
            strides: std::array::from_fn(|kept| self.strides[source(kept)]),
            conjugate: self.conjugate,
        })
    }

    /// Adds leading axes of length 1 until there are `M`.
    pub fn lift<const M: usize>(self) -> Layout<M> {
        const { assert!(M >= N) };
        let (mut shape, mut strides) = ([1; M], [0; M]);
        shape[M - N..].copy_from_slice(&self.shape);
        strides[M - N..].copy_from_slice(&self.strides);
        Layout { offset: self.offset, shape, strides, conjugate: self.conjugate }
    }

    /// Repeats along new leading axes and axes of length 1, as NumPy does.
    pub fn broadcast<const M: usize>(self, shape: [usize; M]) -> Result<Layout<M>> {
        element_count(&shape)?;
        let mut lifted = self.lift::<M>();
        for (axis, &extent) in shape.iter().enumerate() {
            if lifted.shape[axis] == 1 {
                lifted.strides[axis] = 0;
            } else if lifted.shape[axis] != extent {
                let reason = format!("{:?} cannot be broadcast to {shape:?}", self.shape);
                return Err(Error::invalid("shape", reason));
            }
        }
        Ok(Layout { shape, ..lifted })
    }

    pub fn extent(&self, axis: usize) -> Result<usize> {
        let missing = || Error::invalid("axis", format!("it is {axis}, but there are {N} axes"));
        self.shape.get(axis).copied().ok_or_else(missing)
    }
}

impl Layout<2> {
    /// The rows as a batch of matrices of one column.
    pub fn as_columns(self) -> Layout<3> {
        self.lift::<3>().swap_axes(0, 1).swap_axes(1, 2)
    }

    pub fn diagonal(self) -> Layout<1> {
        let length = self.shape[0].min(self.shape[1]);
        let stride = if length > 1 { self.strides[0] + self.strides[1] } else { 0 };
        Layout {
            offset: self.offset,
            shape: [length],
            strides: [stride],
            conjugate: self.conjugate,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions<const N: usize>(layout: Layout<N>) -> Vec<usize> {
        layout.positions().collect()
    }

    #[test]
    fn steps_slices_and_broadcasts_name_the_expected_elements() {
        let matrix = Layout::row_major([3, 4]).unwrap();
        let flipped = matrix.step(0, -2).unwrap().slice(1, 1..=2).unwrap();
        assert_eq!(positions(flipped), [9, 10, 1, 2]);
        assert_eq!(flipped.span(), 1..11);
        assert_eq!(positions(matrix.diagonal()), [0, 5, 10]);
        let column = matrix.index_axis::<1>(1, 3).unwrap();
        assert_eq!(positions(column.broadcast([2, 3]).unwrap()), [3, 7, 11, 3, 7, 11]);
        assert_eq!(positions(column.step(0, isize::MIN).unwrap()), [11]);
    }

    #[test]
    fn layouts_outside_the_buffer_are_refused() {
        assert!(Layout::checked(0, [2, 2], [3, 1], 5).is_ok());
        assert!(Layout::checked(1, [2, 2], [3, 1], 5).is_err());
        assert!(Layout::checked(2, [2], [-3], 5).is_err());
        assert!(Layout::checked(0, [3, 3], [isize::MAX, isize::MAX], usize::MAX).is_err());
        assert!(Layout::checked(usize::MAX, [0, 3], [isize::MAX, 1], 0).is_ok());
        assert!(Layout::row_major([1 << 32, 1 << 32]).is_err());
        assert!(Layout::row_major([0, usize::MAX]).is_err());
    }

    #[test]
    fn overlap_is_found() {
        let overlaps = |strides| Layout::checked(50, [3, 4], strides, 100).unwrap().may_overlap();
        assert!(!overlaps([4, 1]) && !overlaps([-1, 3]));
        assert!(overlaps([3, 1]) && overlaps([0, 1]));
    }
}
