//! The device's part of divide and conquer: multiplying each merge's vectors into those so far.

use std::ops::Range;

use num_complex::Complex64;

use crate::array::{Matrix, Vector, View};
use crate::context::Context;
use crate::divide_and_conquer::{Equation, LEFT, Merge, Multiplier, Root, Step};
use crate::element::{ElementType, RealElement};
use crate::error::Result;
use crate::kernels::level1::Map;
use crate::kernels::solvers::{Secular, SecularVectors};
use crate::ops::call::Call;

pub(super) struct Tree<R> {
    /// For each side, the blocks of even depths and those of odd ones.
    levels: Vec<Matrix<R>>,
    factor: Vector<R>,
    /// What describes a merge, if the device solves them.
    numbers: Option<Vector<f64>>,
}

impl<R: RealElement> Tree<R> {
    pub fn new(context: &Context, sides: usize, order: usize) -> Result<Self> {
        let levels =
            (0..2 * sides).map(|_| Matrix::unfilled(context, [order; 2])).collect::<Result<_>>()?;
        let is_serial =
            context.blocking_of_solvers().is_serial.unwrap_or(context.device().is_cpu());
        let merges = !is_serial && context.device().supports(ElementType::F64);
        let numbers = merges.then(|| Vector::unfilled(context, [10 * order])).transpose()?;
        Ok(Self { levels, factor: Vector::unfilled(context, [order * order])?, numbers })
    }

    /// The host multiplies blocks up to this order. A merge on the device waits for it twice.
    pub fn leaf(&self) -> usize {
        let usual = if self.merges() { 128 } else { 48 };
        self.factor.context().blocking_of_solvers().leaf.unwrap_or(usual)
    }

    /// Runs the kernels of a merge on one pole, if the device has any.
    pub fn warm(&self) -> Result<()> {
        if !self.merges() {
            return Ok(());
        }
        let equation = Equation { poles: vec![0.0], weights: vec![1.0], is_squared: false };
        let (mut call, secular) = self.upload(&equation, &[0.0, 1.0, 0.0, 0.0, 1.0, -1.0])?;
        let columns = call.buffer(&self.factor.storage.buffer);
        let vectors = SecularVectors {
            element: R::TYPE,
            columns,
            count: 1,
            length: 1,
            is_left: false,
            rotations: 0,
        };
        call.run(|planner| {
            planner.secular_vectors(&secular, &vectors);
            planner.solve_secular(&secular);
        })
    }

    /// Sends what describes a merge to the device.
    fn upload(&self, equation: &Equation, described: &[f64]) -> Result<(Call<'_>, Secular)> {
        let (context, numbers) = (self.factor.context(), self.numbers.as_ref().expect("it merges"));
        context.queue().write(&numbers.storage.buffer, 0, bytemuck::cast_slice(described))?;
        let mut call = Call::new(context);
        let numbers = call.buffer(&numbers.storage.buffer);
        Ok((
            call,
            Secular { numbers, poles: equation.poles.len(), is_squared: equation.is_squared },
        ))
    }

    /// Takes a step whose factor is on the device.
    fn multiply(&self, step: &Step, columns: usize) -> Result<()> {
        let (&Step { side, depth, start, ref parts }, order) = (step, step.order());
        let mut call = Call::new(self.factor.context());
        let factor =
            call.operand("a", self.factor.strided(0, [order, columns], [1, order as isize])?)?;
        let level = |depth: usize| self.levels[2 * side + depth % 2].view().block(start.., start..);
        let (inner, outer) =
            (call.operand("a", level(depth + 1)?)?, call.operand("a", level(depth)?)?);
        call.run(|planner| {
            let mut at = 0;
            for &(size, is_step) in parts {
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

impl<R: RealElement> Multiplier<R> for Tree<R> {
    fn take(&mut self, step: Step, factor: &[R]) -> Result<()> {
        let queue = self.factor.context().queue();
        queue.write(&self.factor.storage.buffer, 0, bytemuck::cast_slice(factor))?;
        self.multiply(&step, factor.len() / step.order())
    }

    fn take_whole(&mut self, step: Step, rows: &[R]) -> Result<()> {
        let (context, order) = (self.factor.context().clone(), step.order());
        context.queue().write(&self.factor.storage.buffer, 0, bytemuck::cast_slice(rows))?;
        let (level, place) =
            (&mut self.levels[2 * step.side + step.depth % 2], step.start..step.start + order);
        let block = self.factor.strided(0, [order; 2], [order as isize, 1])?;
        context.copy(block, level.view_mut().block(place.clone(), place)?)
    }

    fn merges(&self) -> bool {
        self.numbers.is_some()
    }

    fn solve(&mut self, equation: &Equation, z: &mut [f64]) -> Result<Vec<Root>> {
        let (call, secular) = self.upload(equation, &[&equation.poles[..], z].concat())?;
        call.run(|planner| planner.solve_secular(&secular))?;
        let numbers = self.numbers.as_ref().expect("it merges").view();
        let found = numbers.slice(0, 2 * z.len()..5 * z.len())?.to_vec()?;
        let (roots, corrected) = found.split_at(2 * z.len());
        z.copy_from_slice(corrected);
        Ok(roots.chunks(2).map(|root| Root { origin: root[0], offset: root[1] }).collect())
    }

    fn take_merge(
        &mut self,
        step: Step,
        merge: &Merge,
        columns: Range<usize>,
        returns_ends: bool,
    ) -> Result<Vec<Vec<f64>>> {
        let (count, length) = (columns.len(), step.order());
        let (described, rotations) = merge.describe(columns, length);
        let (mut call, secular) = self.upload(&merge.equation, &described)?;
        let (columns, is_left) = (call.buffer(&self.factor.storage.buffer), step.side == LEFT);
        let vectors =
            SecularVectors { element: R::TYPE, columns, count, length, is_left, rotations };
        call.run(|planner| planner.secular_vectors(&secular, &vectors))?;
        self.multiply(&step, count)?;
        if !returns_ends {
            return Ok(Vec::new());
        }
        let level = &self.levels[2 * step.side + step.depth % 2];
        let pitch = level.shape()[1];
        let strides = [((length - 1) * pitch) as isize, 1];
        let ends = level.strided(step.start * (pitch + 1), [2, length], strides)?;
        Ok(ends
            .to_vec()?
            .chunks(length)
            .map(|row| row.iter().map(|it| it.widen().re).collect())
            .collect())
    }
}
