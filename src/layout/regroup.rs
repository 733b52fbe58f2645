//! Permuting, joining and splitting axes.

use super::Layout;
use crate::error::{Error, Result};

impl<const N: usize> Layout<N> {
    /// Axis `i` becomes what axis `order[i]` was. The caller knows that each is named once.
    pub fn permuted(self, order: [usize; N]) -> Self {
        let (shape, strides) = (order.map(|it| self.shape[it]), order.map(|it| self.strides[it]));
        Self { shape, strides, ..self }
    }

    /// The same for a caller's order.
    pub fn checked_permuted(self, order: [usize; N]) -> Result<Self> {
        if (0..N).all(|axis| order.contains(&axis)) {
            return Ok(self.permuted(order));
        }
        Err(Error::invalid("axes", format!("{order:?} does not name each of the {N} axes once")))
    }

    /// With axis `outer` joined to the next and left at length 1, if the strides allow it.
    pub fn merged(mut self, outer: usize) -> Option<Self> {
        let inner = outer + 1;
        if self.shape[inner] == 1 {
            return Some(self.swap_axes(outer, inner));
        }
        let reach = self.strides[inner].checked_mul(self.shape[inner] as isize);
        if self.shape[outer] != 1 && reach != Some(self.strides[outer]) {
            return None;
        }
        self.shape[inner] *= std::mem::replace(&mut self.shape[outer], 1);
        Some(self)
    }

    /// The same elements in the same row-major order, in another shape.
    pub fn reshaped<const M: usize>(self, shape: [usize; M]) -> Result<Layout<M>> {
        let mut new =
            Layout { offset: self.offset, conjugate: self.conjugate, ..Layout::row_major(shape)? };
        if new.len() != self.len() {
            let (old, has, needs) = (self.shape, self.len(), new.len());
            let reason = format!("{shape:?} has {needs} elements, but {old:?} has {has}");
            return Err(Error::invalid("shape", reason));
        }
        if self.is_empty() {
            return Ok(Layout { strides: [0; M], ..new });
        }
        // From the last, the new axes are cut from a run of evenly spaced elements, which takes in
        // the old axes as it needs them.
        let mut old = (0..N).rev().filter(|&axis| self.shape[axis] > 1);
        let (mut length, mut stride) = (1, 0_isize);
        for axis in (0..M).rev() {
            while length % shape[axis] != 0 {
                let next = old.next().expect("the counts agree");
                if length == 1 {
                    stride = self.strides[next];
                } else if stride.checked_mul(length as isize) != Some(self.strides[next]) {
                    return Err(Error::invalid(
                        "shape",
                        format!(
                            "a view of shape {:?} and strides {:?} cannot be seen as {shape:?}; copy it \
                         first, with `to_array`",
                            self.shape, self.strides
                        ),
                    ));
                }
                length *= self.shape[next];
            }
            new.strides[axis] = if shape[axis] > 1 { stride } else { 0 };
            length /= shape[axis];
            stride = if length > 1 { stride * shape[axis] as isize } else { 0 };
        }
        Ok(new)
    }

    /// The last `M` axes, at index 0 of the others, or with leading ones of length 1 added.
    pub fn last_axes<const M: usize>(self) -> Layout<M> {
        let axis = |index: usize| (index + N).checked_sub(M);
        Layout {
            offset: self.offset,
            shape: std::array::from_fn(|index| axis(index).map_or(1, |it| self.shape[it])),
            strides: std::array::from_fn(|index| axis(index).map_or(0, |it| self.strides[it])),
            conjugate: self.conjugate,
        }
    }

    /// The last three axes at each index of the others, in row-major order.
    pub fn batches(self) -> impl Iterator<Item = Layout<3>> {
        let mut corners = self;
        corners.shape[N.saturating_sub(3)..].fill(usize::from(N <= 3 || !self.is_empty()));
        corners.positions().map(move |offset| Layout { offset, ..self.last_axes() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever strides could give these positions must be the steps from the first one.
    fn has_strides(positions: &[usize], shape: [usize; 3]) -> bool {
        let dense = Layout::row_major(shape).unwrap();
        let step = |axis: usize| match shape[axis] {
            1 => 0,
            _ => positions[dense.strides[axis] as usize] as isize - positions[0] as isize,
        };
        let layout = Layout { offset: positions[0], strides: [0, 1, 2].map(step), ..dense };
        layout.positions().eq(positions.iter().copied())
    }

    #[test]
    fn a_view_is_reshaped_exactly_when_some_strides_allow_it() {
        let (mut rng, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
        for _ in 0..4000 {
            let mut layout = Layout::row_major([(); 4].map(|()| rng.usize(1..7))).unwrap();
            let axis = rng.usize(..4);
            layout = match rng.u8(..4) {
                0 => layout.swap_axes(axis, rng.usize(..4)),
                1 => layout.step(axis, rng.choice([-2, -1, 2]).unwrap()).unwrap(),
                2 => layout.narrow(axis, 0..1).broadcast(layout.shape).unwrap(),
                _ => layout.narrow(axis, 0..layout.shape[axis].div_ceil(2)),
            };
            let mut left = layout.len();
            let mut factor = || {
                let factors: Vec<_> = (1..=left).filter(|it| left % it == 0).collect();
                let factor = rng.choice(factors).unwrap();
                left /= factor;
                factor
            };
            let [first, second] = [factor(), factor()];
            let (shape, positions) = ([first, second, left], Vec::from_iter(layout.positions()));
            let reshaped = layout.reshaped(shape);
            assert_eq!(reshaped.is_ok(), has_strides(&positions, shape), "{layout:?} {shape:?}");
            outcomes[usize::from(reshaped.is_ok())] += 1;
            assert!(reshaped.is_err() || reshaped.unwrap().positions().eq(positions));
        }
        assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
    }
}
