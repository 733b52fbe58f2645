//! One large matrix: to two diagonals on the device, their values on the host, and the vectors back.

use std::ops::Range;

use super::tree::Tree;
use crate::array::{Batch, ViewMut};
use crate::context::Context;
use crate::divide_and_conquer::{self, Diagonals, LEFT, RIGHT, Vectors};
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::kernels::solvers::{Chase, Condensation, Parts};
use crate::ops::call::Call;

/// What serves each matrix of a batch in turn.
pub(super) struct Workspace<'a, T: BlasElement> {
    context: &'a Context,
    chase: Chase,
    taus: Batch<T>,
    diagonals: Batch<T>,
    /// The wanted vectors of the two diagonals.
    columns: Range<usize>,
    for_vectors: Option<(Batch<T>, Tree<T::Real>)>,
}

impl<'a, T: BlasElement> Workspace<'a, T> {
    pub fn new(
        context: &'a Context,
        is_hermitian: bool,
        order: usize,
        columns: Range<usize>,
    ) -> Result<Self> {
        let band = context.blocking_of_solvers().band();
        let chase = Chase { element: T::TYPE, order, band, is_hermitian };
        let shape @ [sides, ..] = chase.blocks_shape();
        let for_vectors = match columns.is_empty() {
            true => None,
            false => Some((Batch::zeros(context, shape)?, Tree::new(context, sides, order)?)),
        };
        let [taus, diagonals] = [(); 2].map(|()| Batch::unfilled(context, [1, 2, order]));
        Ok(Self { context, chase, taus: taus?, diagonals: diagonals?, columns, for_vectors })
    }

    /// Overwrites `a`, whose largest element is near 1. `matrix` is its place in the batch.
    pub fn decompose(
        &mut self,
        matrix: usize,
        a: ViewMut<'_, T, 2>,
        u: ViewMut<'_, T, 2>,
        w: ViewMut<'_, T, 2>,
    ) -> Result<Vec<f64>> {
        let (context, Chase { order, is_hermitian, .. }) = (self.context, self.chase);
        let (mut call, problem) = self.call(&a)?;
        let diagonals = call.operand("a", self.diagonals.view())?;
        call.run(|planner| planner.condense(&problem, diagonals))?;
        let mut main = Vec::from_iter(self.diagonals.to_vec()?.into_iter().map(|it| it.widen().re));
        if !main.iter().all(|it| it.is_finite()) {
            return Err(Error::NoConvergence { matrix });
        }
        let beside = main.split_off(order)[..order - 1].to_vec();
        let diagonals = Diagonals { main, beside, is_symmetric: is_hermitian };
        let Some((_, tree)) = &mut self.for_vectors else {
            return divide_and_conquer::decompose::<T::Real>(diagonals, None);
        };
        let vectors =
            Vectors { columns: self.columns.clone(), leaf: tree.leaf(), multiplier: tree };
        let values = divide_and_conquer::decompose(diagonals, Some(vectors))?;
        let outputs = if is_hermitian { vec![(RIGHT, u)] } else { vec![(RIGHT, w), (LEFT, u)] };
        for (side, mut output) in outputs {
            if output.shape()[0] > order {
                set_to_identity(context, output.view_mut())?;
            }
            if let Some((_, tree)) = &self.for_vectors {
                let found = tree.whole(side).slice(1, ..self.columns.len())?;
                context.convert(found, output.view_mut().block(..order, ..self.columns.len())?)?;
            }
            let (mut call, problem) = self.call(&a)?;
            let output = call.operand("a", output.view())?;
            call.run(|planner| planner.undo_condensation(&problem, side, output))?;
        }
        Ok(values)
    }

    fn call<'c>(&'c self, a: &'c ViewMut<'_, T, 2>) -> Result<(Call<'c>, Condensation)> {
        let mut call = Call::new(self.context);
        let (a, taus) = (call.operand("a", a.view())?, call.operand("a", self.taus.view())?);
        let blocks = self
            .for_vectors
            .as_ref()
            .map(|(blocks, _)| call.operand("a", blocks.view()))
            .transpose()?;
        Ok((call, Condensation { chase: self.chase, a, taus, blocks }))
    }
}

pub(super) fn set_to_identity<T: BlasElement, const N: usize>(
    context: &Context,
    a: ViewMut<'_, T, N>,
) -> Result<()> {
    let mut call = Call::new(context);
    let a = call.operand("a", a)?;
    call.run(|planner| planner.copy_parts(T::TYPE, Parts::IDENTITY, a, a))
}
