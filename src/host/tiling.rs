//! How a product of host arrays is cut into tiles that fit the device and overlap with copies.

use std::ops::Range;

use super::transfer::{Block, PINNED_BYTES, memory_order};
use crate::error::{Error, Result};
use crate::layout::Layout;

/// The axes of a product, as indices into `[batch, m, n, k]`, that A, B and C run along.
const AXES: [[usize; 3]; 3] = [[0, 1, 3], [0, 3, 2], [0, 1, 2]];
const DEPTH: usize = 3;

/// A square of C this wide fills the largest GPUs.
const EDGE: usize = 2048;
/// With this many tiles the copies before the first and after the last no longer matter.
const MOST_TILES: usize = 16;
/// Below this a tile's commands cost more than its overlap gains.
const LEAST_TILE_BYTES: usize = 8 << 20;
/// The least bound: room for a tile of each operand and a ring of chunks.
const LEAST_BUDGET: usize = 4 << 10;

/// The shares of a bound on device memory.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub pinned: usize,
    pub scratch: usize,
    pub tiles: usize,
    /// The most for any one tile.
    pub allocation: usize,
}

impl Budget {
    /// `taken` of the `bytes` are in use already. The least bound is shared out even so.
    pub fn new(
        bytes: usize,
        taken: usize,
        scratch_limit: usize,
        max_allocation: usize,
    ) -> Result<Self> {
        if bytes < LEAST_BUDGET {
            return Err(Error::too_large(format!(
                "no tile fits in a staging limit of {bytes} bytes; raise KILNBLAS_STAGING_LIMIT \
                 to at least {LEAST_BUDGET}"
            )));
        }
        let bytes = bytes.saturating_sub(taken).max(LEAST_BUDGET);
        let pinned = (bytes / 8).min(PINNED_BYTES).min(max_allocation);
        let scratch = (bytes / 4).min(scratch_limit);
        Ok(Self { pinned, scratch, tiles: bytes - pinned - scratch, allocation: max_allocation })
    }
}

/// The tiles of one product.
#[derive(Clone, Copy, Debug)]
pub struct Tiling {
    /// `[batch, m, n, k]` of the whole.
    size: [usize; 4],
    /// The same of a tile. Those at the ends may be smaller.
    tile: [usize; 4],
    /// A, B and C on the host, with the batch broadcast.
    operands: [Layout<3>; 3],
    /// Bytes in an input, in an output, and in a sum.
    element_sizes: [usize; 3],
    /// How many tiles of A, B and C the device holds at once.
    pub slots: [usize; 3],
}

impl Tiling {
    pub fn new(operands: [Layout<3>; 3], element_sizes: [usize; 3], budget: Budget) -> Self {
        let [batch, m, n] = operands[2].shape;
        let size = [batch, m, n, operands[0].shape[2]];
        let tile = size.map(|length| length.max(1));
        let whole = Self { size, tile, operands, element_sizes, slots: [1; 3] };
        let overlapped = whole.overlapped();
        if overlapped.fits(budget) {
            return overlapped;
        }
        // Operands are now sent more than once, and the larger the tiles, the less often.
        let mut streamed = whole;
        while !streamed.fits(budget) && streamed.tile != [1; 4] {
            let longest = (1..4).rev().max_by_key(|&axis| streamed.tile[axis]).unwrap_or(1);
            let axis = if streamed.tile[0] > 1 { 0 } else { longest };
            streamed.tile[axis] = part(streamed.tile[axis], 2);
            streamed.slots = [0, 1, 2].map(|operand| streamed.count(operand).min(2));
        }
        streamed
    }

    /// Tiles of the whole depth that all stay on the device, so that each is sent once and the
    /// first product starts early.
    fn overlapped(mut self) -> Self {
        let bytes = (0..3).fold(0_usize, |sum, operand| sum.saturating_add(self.bytes(operand)));
        let mut parts = (bytes / LEAST_TILE_BYTES).clamp(1, MOST_TILES);
        let columns = (self.size[2] / EDGE).min(MOST_TILES.isqrt());
        for (axis, most) in [(0, self.size[0]), (2, columns), (1, self.size[1] / EDGE)] {
            let taken = most.clamp(1, parts);
            self.tile[axis] = part(self.size[axis], taken);
            parts /= taken;
        }
        self.slots = [0, 1, 2].map(|operand| self.count(operand));
        self
    }

    fn fits(&self, budget: Budget) -> bool {
        let held = |operand: usize| self.bytes(operand) as u128 * self.slots[operand] as u128;
        (0..3).all(|operand| self.bytes(operand) <= budget.allocation)
            && (0..3).map(held).sum::<u128>() <= budget.tiles as u128
    }

    fn parts(&self, axis: usize) -> usize {
        self.size[axis].div_ceil(self.tile[axis]).max(1)
    }

    /// How many different tiles an operand has.
    fn count(&self, operand: usize) -> usize {
        let varies = |&at: &usize| self.operands[operand].strides[at] != 0;
        let parts = (0..3).filter(varies).map(|at| self.parts(AXES[operand][at]));
        parts.fold(1, usize::saturating_mul)
    }

    pub fn is_single(&self) -> bool {
        (0..4).all(|axis| self.parts(axis) == 1)
    }

    /// Whether a tile of C takes several products, between which it holds unrounded sums.
    pub fn splits_depth(&self) -> bool {
        self.parts(DEPTH) > 1
    }

    fn element_size(&self, operand: usize) -> usize {
        self.element_sizes[if operand < 2 { 0 } else { 1 + usize::from(self.splits_depth()) }]
    }

    /// The size of an operand's largest tile.
    pub fn bytes(&self, operand: usize) -> usize {
        let largest = self.tile.map(|length| 0..length);
        let (_, elements) = self.arranged(operand, &self.block(operand, &largest));
        elements.saturating_mul(self.element_size(operand))
    }

    /// The part of the product that each launch computes, with k innermost.
    pub fn steps(self) -> impl Iterator<Item = [Range<usize>; 4]> {
        let along = move |axis: usize| {
            let (size, tile) = (self.size[axis], self.tile[axis]);
            (0..self.parts(axis)).map(move |part| part * tile..size.min((part + 1) * tile))
        };
        along(0)
            .flat_map(move |batch| along(1).map(move |rows| (batch.clone(), rows)))
            .flat_map(move |outer| along(2).map(move |columns| (outer.clone(), columns)))
            .flat_map(move |((batch, rows), columns)| {
                along(DEPTH).map(move |depth| [batch.clone(), rows.clone(), columns.clone(), depth])
            })
    }

    /// The elements of an operand that a step needs. What is broadcast is sent once.
    pub fn block(&self, operand: usize, step: &[Range<usize>; 4]) -> Block {
        let Layout { shape, strides, .. } = self.operands[operand];
        std::array::from_fn(|at| match strides[at] {
            0 => 0..shape[at].min(1),
            _ => step[AXES[operand][at]].clone(),
        })
    }

    /// Where a block lies in its slot.
    pub fn stored(&self, operand: usize, block: &Block) -> Layout<3> {
        self.arranged(operand, block).0
    }

    /// The same with the shape that a step reads it in.
    pub fn used(&self, operand: usize, step: &[Range<usize>; 4]) -> Layout<3> {
        let shape = AXES[operand].map(|axis| step[axis].len());
        Layout { shape, ..self.stored(operand, &self.block(operand, step)) }
    }

    /// A block in the host's order of axes, so that copies move whole runs, and its length.
    fn arranged(&self, operand: usize, block: &Block) -> (Layout<3>, usize) {
        let shape = block.each_ref().map(Range::len);
        let host = self.operands[operand].strides;
        let [outer, middle, inner] = memory_order(host);
        // Kernels load rows that start at multiples of 16 bytes faster. Short ones are not padded.
        let unit = if shape[inner] >= 64 { 16 / self.element_size(operand) } else { 1 };
        let pitch = shape[inner].next_multiple_of(unit);
        let plane = pitch.saturating_mul(shape[middle]);
        let mut strides = [0; 3];
        for (axis, stride) in [(outer, plane), (middle, pitch), (inner, 1)] {
            strides[axis] = if shape[axis] > 1 { stride as isize } else { 0 };
        }
        (Layout { offset: 0, shape, strides, conjugate: false }, plane.saturating_mul(shape[outer]))
    }
}

/// The length of each of about `parts` parts. Long ones are whole numbers of kernels' tiles.
fn part(length: usize, parts: usize) -> usize {
    let even = length.div_ceil(parts);
    let unit = match even {
        1024.. => 256,
        64.. => 16,
        _ => 1,
    };
    even.next_multiple_of(unit).min(length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::ElementType;
    use crate::problem::GemmProblem;

    fn tiling(size: [usize; 4], bytes: usize, allocation: usize) -> (Tiling, Budget) {
        let GemmProblem { a, b, c, .. } =
            GemmProblem::dense(ElementType::F16, size, [false, true]).unwrap();
        let budget = Budget::new(bytes, 0, 256 << 20, allocation).unwrap();
        (Tiling::new([a.layout, b.layout, c.layout], [2, 2, 4], budget), budget)
    }

    #[test]
    fn a_product_that_fits_is_sent_once_in_tiles_that_fill_a_gpu() {
        let (large, _) = tiling([1, 8192, 8192, 8192], 40 << 30, 20 << 30);
        assert_eq!((large.tile, large.slots), ([1, 2048, 2048, 8192], [4, 4, 16]));
        assert!(tiling([1, 1000, 1000, 1000], 40 << 30, 20 << 30).0.is_single());
    }

    #[test]
    fn tiles_cover_the_product_within_every_bound() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let size = [4, 300, 300, 300].map(|most| random.usize(1..most));
            let (bytes, allocation) = (random.usize(4096..400_000), random.usize(1024..100_000));
            let (tiling, budget) = tiling(size, bytes, allocation);
            assert!(tiling.fits(budget), "{tiling:?}");
            let mut covered = 0;
            for step in tiling.steps() {
                covered += step.iter().map(Range::len).product::<usize>();
                for operand in 0..3 {
                    let end = tiling.used(operand, &step).span().end;
                    assert!(end * tiling.element_size(operand) <= tiling.bytes(operand));
                }
            }
            assert_eq!(covered, size.iter().product());
        }
    }
}
