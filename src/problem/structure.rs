//! Full, band and packed storage as one addressing rule.

use super::Triangle;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// Which elements of a matrix are stored, and where.
///
/// With `T(k) = k (k + 1) / 2`, element `(i, j)` lies at
/// `offset + i strides[0] + j strides[1] + T(i) growth[0] + T(j) growth[1]`
/// if `-widths[0] <= j - i <= widths[1]`. Band storage only skews the strides, and packed storage
/// has growth along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structure {
    pub offset: usize,
    pub shape: [usize; 2],
    pub strides: [isize; 2],
    pub growth: [isize; 2],
    /// The number of stored diagonals below and above the main one.
    pub widths: [usize; 2],
    pub conjugate: bool,
}

impl Structure {
    /// Every element of a strided matrix.
    pub fn full(layout: Layout<2>) -> Self {
        let Layout { offset, shape, strides, conjugate } = layout;
        let widths = shape.map(|extent| extent.saturating_sub(1));
        Self { offset, shape, strides, growth: [0; 2], widths, conjugate }
    }

    /// One triangle of a square matrix.
    pub fn half(layout: Layout<2>, triangle: Triangle) -> Result<Self> {
        let [rows, columns] = layout.shape;
        if rows != columns {
            return Err(Error::invalid("view", format!("it is {rows}x{columns}, not square")));
        }
        Ok(Self { widths: one_side(triangle, rows.saturating_sub(1)), ..Self::full(layout) })
    }

    /// The matrix of `rows` rows whose element `(i, j)` is element `(above + i - j, j)` of `layout`.
    pub fn band(layout: Layout<2>, rows: usize, [below, above]: [usize; 2]) -> Result<Self> {
        let [diagonals, columns] = layout.shape;
        if diagonals as u128 != below as u128 + above as u128 + 1 {
            let reason = format!(
                "it has {diagonals} rows, but needs one for each diagonal: {below} below, \
                 {above} above and the main one"
            );
            return Err(Error::invalid("view", reason));
        }
        let [down, across] = layout.strides;
        Ok(Self {
            offset: if columns == 0 { 0 } else { layout.position([above, 0]) },
            shape: [rows, columns],
            strides: [down, across - down],
            growth: [0; 2],
            widths: [below.min(rows.saturating_sub(1)), above.min(columns.saturating_sub(1))],
            conjugate: layout.conjugate,
        })
    }

    /// A square band with no diagonals on the other side of `triangle`.
    pub fn half_band(layout: Layout<2>, triangle: Triangle) -> Result<Self> {
        let [diagonals, order] = layout.shape;
        Self::band(layout, order, one_side(triangle, diagonals.saturating_sub(1)))
    }

    /// A triangle whose columns follow each other in `layout`.
    pub fn packed(layout: Layout<1>, triangle: Triangle) -> Result<Self> {
        let Layout { offset, shape: [length], strides: [step], conjugate } = layout;
        let order = ((8 * length as u128 + 1).isqrt() as usize - 1) / 2;
        let fitting = order * (order + 1) / 2;
        if fitting != length {
            let reason = format!(
                "it has {length} elements, but a packed triangle of order n has n (n + 1) / 2, \
                 such as {fitting} or {}",
                fitting + order + 1
            );
            return Err(Error::invalid("view", reason));
        }
        let (across, growth) = match triangle {
            Triangle::Lower => (step * order as isize, -step),
            Triangle::Upper => (0, step),
        };
        Ok(Self {
            offset,
            shape: [order; 2],
            strides: [step, across],
            growth: [0, growth],
            widths: one_side(triangle, order.saturating_sub(1)),
            conjugate,
        })
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self.growth.reverse();
        self.widths.reverse();
        self
    }

    /// The addressing as a strided layout, which is right where there is no growth. For a band it
    /// also names elements that are not stored.
    pub fn layout(&self) -> Layout<2> {
        let Self { offset, shape, strides, conjugate, .. } = *self;
        Layout { offset, shape, strides, conjugate }
    }
}

fn one_side(triangle: Triangle, width: usize) -> [usize; 2] {
    match triangle {
        Triangle::Lower => [width, 0],
        Triangle::Upper => [0, width],
    }
}
