//! The device's part of divide and conquer: multiplying each merge's vectors into those so far.

use num_complex::Complex64;

use crate::array::{Matrix, Vector, View};
use crate::context::Context;
use crate::divide_and_conquer::Step;
use crate::element::RealElement;
use crate::error::Result;
use crate::kernels::level1::Map;
use crate::ops::call::Call;

pub(super) struct Tree<R> {
    /// For each side, the blocks of even depths and those of odd ones.
    levels: Vec<Matrix<R>>,
    factor: Vector<R>,
}

impl<R: RealElement> Tree<R> {
    pub fn new(context: &Context, sides: usize, order: usize) -> Result<Self> {
        let levels =
            (0..2 * sides).map(|_| Matrix::unfilled(context, [order; 2])).collect::<Result<_>>()?;
        Ok(Self { levels, factor: Vector::unfilled(context, [order * order])? })
    }

    pub fn take(&mut self, Step { side, depth, start, parts, factor }: Step<R>) -> Result<()> {
        let (context, order) =
            (self.factor.context(), parts.iter().map(|part| part.0).sum::<usize>());
        let columns = factor.len() / order;
        context.queue().write(&self.factor.storage.buffer, 0, bytemuck::cast_slice(&factor))?;

        let mut call = Call::new(context);
        let factor =
            call.operand("a", self.factor.strided(0, [order, columns], [1, order as isize])?)?;
        let level = |depth: usize| self.levels[2 * side + depth % 2].view().block(start.., start..);
        let (inner, outer) =
            (call.operand("a", level(depth + 1)?)?, call.operand("a", level(depth)?)?);
        call.run(|planner| {
            let mut at = 0;
            for &(size, is_step) in &parts {
                let rows = at..at + size;
                let (from, to) = (
                    factor.narrow(1, rows.clone()),
                    outer.narrow(1, rows.clone()).narrow(2, 0..columns),
                );
                let block = inner.narrow(1, rows.clone()).narrow(2, rows);
                match is_step {
                    true => planner.multiply(
                        R::TYPE,
                        (Complex64::ONE, block, from),
                        (Complex64::ZERO, to),
                        None,
                    ),
                    false => planner.map(&Map::copy(R::TYPE, from, to)),
                }
                at += size;
            }
        })
    }

    /// After the last step, one side's wanted vectors are its first columns.
    pub fn whole(&self, side: usize) -> View<'_, R, 2> {
        self.levels[2 * side].view()
    }
}
