//! The host's part of the symmetric tridiagonal eigenproblem and of the bidiagonal SVD.
//!
//! A matrix is cut in two, and its vectors are those of the halves times those of a [`Merge`]. A merge
//! needs only the halves' first and last rows. So the host follows those, in quadratic time, and
//! hands each merge's vectors on as a [`Step`], for the device to multiply. A GPU can also take over
//! the quadratic work of large merges, and the host then reads those rows back.

mod merge;
mod secular;
mod threads;

use std::collections::HashMap;
use std::ops::Range;

pub use merge::Merge;
pub use secular::{Equation, Root};

use crate::element::{ElementType, RealElement, zeroed_vec};
use crate::error::Result;

/// The side of eigenvectors, and of right singular vectors.
pub const RIGHT: usize = 0;
pub const LEFT: usize = 1;

/// A real matrix with one diagonal beside the main one: on both sides, or only above.
pub struct Diagonals {
    pub main: Vec<f64>,
    pub beside: Vec<f64>,
    pub is_symmetric: bool,
}

/// A square block on the diagonal of one side's vectors: the blocks inside it, times a factor.
pub struct Step {
    pub side: usize,
    /// The blocks inside it are one deeper. At 0 it is the whole, and has only the wanted columns.
    pub depth: usize,
    pub start: usize,
    /// The sizes of the blocks inside it, each with whether it is an earlier step or the identity.
    pub parts: Vec<(usize, bool)>,
}

impl Step {
    pub fn order(&self) -> usize {
        self.parts.iter().map(|part| part.0).sum()
    }
}

/// The device's part.
pub trait Multiplier<R> {
    /// Takes a step whose factor comes column by column.
    fn take(&mut self, step: Step, factor: &[R]) -> Result<()>;

    /// Takes a block that the host has multiplied, row by row, as a step with nothing inside it.
    fn take_whole(&mut self, step: Step, rows: &[R]) -> Result<()>;

    /// Whether it has the other two methods.
    fn merges(&self) -> bool;

    /// As [`Equation::solve`].
    fn solve(&mut self, equation: &Equation, z: &mut [f64]) -> Result<Vec<Root>>;

    /// Takes a step whose factor is some of a merge's vectors, and may return the result's first and last rows.
    fn take_merge(
        &mut self,
        step: Step,
        merge: &Merge,
        columns: Range<usize>,
        returns_ends: bool,
    ) -> Result<Vec<Vec<f64>>>;
}

/// What the host knows of one side's vectors of a block.
#[derive(Default)]
struct Rows {
    order: usize,
    /// All the rows, or else at most the first and the last.
    rows: Vec<Vec<f64>>,
    is_whole: bool,
}

impl Rows {
    fn identity(order: usize) -> Self {
        Self { order, rows: vec![vec![1.0]; order], is_whole: true }
    }
}

struct Block {
    values: Vec<f64>,
    sides: [Rows; 2],
}

/// What is asked for besides the values.
pub struct Vectors<'a, R> {
    pub columns: Range<usize>,
    /// The host multiplies blocks up to this order itself.
    pub leaf: usize,
    pub multiplier: &'a mut dyn Multiplier<R>,
}

/// The eigenvalues in ascending order, or the singular values in descending order, to the accuracy
/// of `R`. The matrix is finite and has at least two rows, and its largest element is not far from 1.
pub fn decompose<R: RealElement>(
    matrix: Diagonals,
    vectors: Option<Vectors<'_, R>>,
) -> Result<Vec<f64>> {
    let (matrix, order, leaf) =
        (&matrix, matrix.main.len(), vectors.as_ref().map_or(0, |it| it.leaf));
    // Small blocks need no device, so they are solved first, side by side.
    let mut small = Vec::new();
    matrix.each_small_block(0..order, if vectors.is_some() { leaf } else { 128 }, &mut |rows| {
        small.push((rows, None))
    });
    let cost = small.first().map_or(0, |it| 32 * it.0.len().pow(2));
    threads::for_each(small.iter_mut(), cost, |_, (rows, block)| {
        let mut solver = Solver::<R> { matrix, vectors: None, leaf, solved: HashMap::new() };
        *block = Some(solver.block(rows.clone(), 1));
    });
    let solved =
        small.into_iter().filter_map(|(rows, block)| Some(block?.map(|block| (rows, block))));
    let solved = solved.collect::<Result<_>>()?;
    Ok(Solver { matrix, vectors, leaf, solved }.block(0..order, 0)?.values)
}

impl Diagonals {
    /// A bidiagonal matrix has one row between its halves.
    fn halves(&self, rows: Range<usize>) -> [Range<usize>; 2] {
        let middle = rows.start + rows.len() / 2;
        [rows.start..middle, middle + usize::from(!self.is_symmetric)..rows.end]
    }

    /// Visits the largest blocks inside `rows` whose vectors have an order of `most` or less.
    fn each_small_block(
        &self,
        rows: Range<usize>,
        most: usize,
        visit: &mut impl FnMut(Range<usize>),
    ) {
        for half in self.halves(rows).into_iter().filter(|it| it.len() > 1) {
            match half.len() + usize::from(!self.is_symmetric) <= most {
                true => visit(half),
                false => self.each_small_block(half, most, visit),
            }
        }
    }
}

struct Solver<'a, 'v, R> {
    matrix: &'a Diagonals,
    vectors: Option<Vectors<'v, R>>,
    /// Blocks up to this order keep all their rows.
    leaf: usize,
    solved: HashMap<Range<usize>, Block>,
}

impl<R: RealElement> Solver<'_, '_, R> {
    const TOLERANCE: f64 =
        if matches!(R::TYPE, ElementType::F32) { f32::EPSILON as f64 } else { 2.0 * f64::EPSILON };

    fn block(&mut self, rows: Range<usize>, depth: usize) -> Result<Block> {
        if let Some(block) = self.solved.remove(&rows) {
            Ok(block)
        } else if self.matrix.is_symmetric {
            self.symmetric(rows, depth)
        } else {
            self.bidiagonal(rows, depth)
        }
    }

    /// The matrix is two that have `|β|` less where they meet, plus `|β| w wᵀ` with `w = (1, ±1)`.
    fn symmetric(&mut self, rows: Range<usize>, depth: usize) -> Result<Block> {
        let Diagonals { main, beside, .. } = self.matrix;
        if rows.len() == 1 {
            let cuts = &beside[rows.start.saturating_sub(1)..rows.end.min(beside.len())];
            return Ok(Block {
                values: vec![cuts.iter().fold(main[rows.start], |value, beta| value - beta.abs())],
                sides: [Rows::identity(1), Rows::default()],
            });
        }
        let [upper, lower] = self.matrix.halves(rows.clone());
        let beta = beside[upper.end - 1];
        let (top, bottom) = (self.block(upper, depth + 1)?, self.block(lower, depth + 1)?);
        let length = beta.abs().sqrt();
        let z = coupling(&top, length, &bottom, length.copysign(beta));
        let merge = self.merge(&[top.values, bottom.values].concat(), z, None)?;
        let ([top, _], [bottom, _]) = (top.sides, bottom.sides);
        let vectors = self.multiply(&merge, RIGHT, depth, rows.start, vec![top, bottom])?;
        Ok(Block { values: merge.values, sides: [vectors, Rows::default()] })
    }

    /// Rows that stop short of the last have one more column. The middle row joins those around it.
    fn bidiagonal(&mut self, rows: Range<usize>, depth: usize) -> Result<Block> {
        if rows.is_empty() {
            let columns = usize::from(rows.end < self.matrix.main.len());
            return Ok(Block {
                values: Vec::new(),
                sides: [Rows::identity(columns), Rows::identity(0)],
            });
        }
        let [upper, lower] = self.matrix.halves(rows.clone());
        let middle = upper.end;
        let (top, bottom) = (self.block(upper, depth + 1)?, self.block(lower, depth + 1)?);
        let beta = self.matrix.beside.get(middle).copied().unwrap_or(0.0);
        let z = coupling(&top, self.matrix.main[middle], &bottom, beta);
        let diagonal = [&top.values[..], &[0.0], &bottom.values].concat();
        let merge = self.merge(&diagonal, z, Some(top.values.len()))?;
        let ([top_right, top_left], [bottom_right, bottom_left]) = (top.sides, bottom.sides);
        let right =
            self.multiply(&merge, RIGHT, depth, rows.start, vec![top_right, bottom_right])?;
        let left = self.multiply(
            &merge,
            LEFT,
            depth,
            rows.start,
            vec![top_left, Rows::identity(1), bottom_left],
        )?;
        Ok(Block { values: merge.values, sides: [right, left] })
    }

    fn merge(&mut self, diagonal: &[f64], z: Vec<f64>, zero_row: Option<usize>) -> Result<Merge> {
        Merge::new(diagonal, z, zero_row, Self::TOLERANCE, |equation, z| match &mut self.vectors {
            Some(Vectors { multiplier, leaf, .. }) if multiplier.merges() && z.len() > *leaf => {
                multiplier.solve(equation, z)
            }
            _ => Ok(equation.solve(z)),
        })
    }

    /// One side's vectors: those of the `parts`, along a diagonal, times the merge's.
    fn multiply(
        &mut self,
        merge: &Merge,
        side: usize,
        depth: usize,
        start: usize,
        mut parts: Vec<Rows>,
    ) -> Result<Rows> {
        parts.retain(|part| part.order > 0);
        let order = parts.iter().map(|part| part.order).sum();
        let is_whole = depth > 0 && order <= self.leaf;
        let is_step = self.vectors.is_some() && !is_whole;
        let (mut followed, mut at) = (Vec::new(), 0);
        for part in &parts {
            if is_step && part.is_whole && !is_identity(part) {
                self.hand_on_whole(part, side, depth + 1, start + at)?;
            }
            followed.extend(part.rows.iter().map(|row| (at, row)));
            at += part.order;
        }
        if !is_whole {
            let ends = [followed.first(), followed.last()]
                .map(|end| end.copied().filter(|_| side == RIGHT && depth > 0));
            followed = ends.into_iter().flatten().collect();
        }
        let columns = match &self.vectors {
            Some(vectors) if depth == 0 => vectors.columns.clone(),
            None if followed.is_empty() => 0..0,
            _ => 0..order,
        };
        let sizes = || parts.iter().map(|part| (part.order, !is_identity(part))).collect();
        let step = || Step { side, depth, start, parts: sizes() };
        if let Some(vectors) = self.vectors.as_mut().filter(|it| is_step && it.multiplier.merges())
        {
            let rows =
                vectors.multiplier.take_merge(step(), merge, columns, !followed.is_empty())?;
            return Ok(Rows { order, rows, is_whole });
        }

        let mut factor = zeroed_vec::<R>(if is_step { columns.len() * order } else { 0 })?;
        let mut products = vec![0.0; columns.len() * followed.len()];
        let (mut factor_runs, mut product_runs) =
            (factor.chunks_mut(order), products.chunks_mut(followed.len().max(1)));
        let outputs = Vec::from_iter(columns.clone().map(|_| {
            (factor_runs.next().unwrap_or_default(), product_runs.next().unwrap_or_default())
        }));
        threads::for_each(outputs.into_iter(), 2 * order, |index, (factor, products)| {
            let vector = merge.vector(side, columns.start + index, order);
            factor.iter_mut().zip(&vector).for_each(|(to, &from)| *to = R::narrow(from.into()));
            products
                .iter_mut()
                .zip(&followed)
                .for_each(|(to, &(at, row))| *to = dot(row, &vector[at..at + row.len()]));
        });
        if let Some(vectors) = self.vectors.as_mut().filter(|_| is_step) {
            vectors.multiplier.take(step(), &factor)?;
        }
        let row = |index| products.iter().skip(index).step_by(followed.len()).copied().collect();
        Ok(Rows { order, rows: (0..followed.len()).map(row).collect(), is_whole })
    }

    fn hand_on_whole(
        &mut self,
        block: &Rows,
        side: usize,
        depth: usize,
        start: usize,
    ) -> Result<()> {
        let mut rows = Vec::with_capacity(block.order * block.order);
        for row in &block.rows {
            rows.extend(row.iter().map(|&element| R::narrow(element.into())));
        }
        let step = Step { side, depth, start, parts: vec![(block.order, false)] };
        self.vectors.as_mut().map_or(Ok(()), |vectors| vectors.multiplier.take_whole(step, &rows))
    }
}

fn is_identity(block: &Rows) -> bool {
    block.is_whole && block.rows == [[1.0]]
}

/// The last row of one block's right vectors and the first of the next one's, each times a number.
fn coupling(top: &Block, alpha: f64, bottom: &Block, beta: f64) -> Vec<f64> {
    let last = top.sides[RIGHT].rows.last().into_iter().flatten().map(|it| alpha * it);
    last.chain(bottom.sides[RIGHT].rows.first().into_iter().flatten().map(|it| beta * it)).collect()
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    let ((x, last_x), (y, last_y)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    x.iter().zip(y).for_each(|(x, y)| (0..8).for_each(|part| sums[part] += x[part] * y[part]));
    sums.iter().sum::<f64>() + last_x.iter().zip(last_y).map(|(x, y)| x * y).sum::<f64>()
}
