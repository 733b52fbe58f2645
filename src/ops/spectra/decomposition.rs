//! What the eigenproblem and the SVD have in common: the checks and the choice of method.

use super::large::{Workspace, set_to_identity};
use super::scaling::{copy_in_range, narrowed};
use crate::array::{Batch, DeviceArray, Vector, View, ViewMut};
use crate::context::Context;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::error::{Error, Result};
use crate::kernels::solvers::{Factors, Form, Jacobi, Method, Panel, Parts};
use crate::ops::call::Call;
use crate::ops::solvers::one_each;
use crate::problem::Triangle;

/// `A = U diag(values) Wᵀ` for each matrix of a batch, which has no more columns than rows.
pub(super) struct Decomposition<'a, T> {
    /// If so, A is read from its lower triangle, and W has no columns.
    pub is_hermitian: bool,
    pub a: View<'a, T, 3>,
    /// Any number of the columns of U, from `first_column` on.
    pub u: ViewMut<'a, T, 3>,
    pub first_column: usize,
    /// All of W, or none of its columns.
    pub w: ViewMut<'a, T, 3>,
}

/// The argument as a batch, if it is a matrix or a batch whose rows can be counted in 32 bits.
pub(super) fn matrices<'a, T: BlasElement, const N: usize>(
    context: &Context,
    a: View<'a, T, N>,
) -> Result<View<'a, T, 3>> {
    a.storage.buffer_on(context, "a")?;
    let batch = View::new(a.storage, a.layout.lift());
    match batch.shape() {
        _ if N < 2 => Err(Error::invalid("a", "it must be a matrix or a batch of them")),
        [_, rows, columns] if rows.max(columns) >= 1 << 30 => Err(Error::too_large(format!(
            "a is {rows}x{columns}, and a solver takes fewer than 2^30 rows and columns"
        ))),
        _ => Ok(batch),
    }
}

/// An array with as many axes and matrices as `a`, and unspecified contents.
pub(super) fn shaped_like<T: BlasElement, const N: usize>(
    context: &Context,
    a: View<'_, T, N>,
    matrix: [usize; 2],
) -> Result<DeviceArray<T, N>> {
    let mut shape = a.shape();
    shape[N - 2..].copy_from_slice(&matrix);
    DeviceArray::unfilled(context, shape)
}

pub(super) fn batch_of<T: BlasElement, const N: usize>(
    array: &mut DeviceArray<T, N>,
) -> ViewMut<'_, T, 3> {
    ViewMut::new(&array.storage, array.layout.lift())
}

impl<T: BlasElement> Decomposition<'_, T> {
    /// Waits for each matrix's values in turn. The vectors may still be queued.
    pub fn run(mut self, context: &Context) -> Result<Vec<T::Real>> {
        let [count, rows, columns] = self.a.shape();
        if self.a.layout.is_empty() {
            return set_to_identity(context, self.u).map(|()| Vec::new());
        }
        if rows <= context.blocking_of_solvers().small_order(context.device(), T::TYPE) {
            return self.by_rotations(context);
        }
        let is_tall =
            !self.is_hermitian && (2 * rows >= 3 * columns || columns <= 32) && rows > columns;
        self.require_room(context, is_tall)?;
        let columns_of_u = self.first_column..self.first_column + self.u.shape()[2].min(columns);
        let workspace = (!is_tall)
            .then(|| Workspace::new(context, self.is_hermitian, columns, columns_of_u))
            .transpose()?;
        // Rows of columns that are no power of two apart share fewer sets of a cache.
        let pitch = if rows < 256 { rows } else { rows.next_multiple_of(32) | 16 };
        let mut copy = Batch::unfilled(context, [count, columns, pitch])?;
        let mut a = copy.view_mut().slice(2, ..rows)?.t();
        let scales = copy_in_range(context, self.a, self.is_hermitian, a.view_mut())?;
        let mut values = match workspace {
            None => self.by_triangle(context, a)?,
            Some(mut workspace) => {
                let mut values = Vec::new();
                for matrix in 0..count {
                    let [a, u, w] = [a.view_mut(), self.u.view_mut(), self.w.view_mut()]
                        .map(|it| it.matrix(matrix));
                    values.extend(narrowed::<T::Real>(workspace.decompose(matrix, a?, u?, w?)?));
                }
                values
            }
        };
        for (values, scale) in values.chunks_mut(columns).zip(scales) {
            values.iter_mut().for_each(|value| *value = T::Real::narrow(value.widen() / scale));
        }
        Ok(values)
    }

    /// The outputs exist already, and `docs/spectra.md` has the rest.
    fn require_room(&self, context: &Context, is_tall: bool) -> Result<()> {
        let ([count, rows, columns], device) =
            (self.a.shape().map(|it| it as f64), context.device());
        let outputs = (self.u.layout.len() + self.w.layout.len()) as f64;
        let squares = if outputs == 0.0 {
            1.0
        } else if self.is_hermitian {
            4.0
        } else {
            8.0
        };
        let triangles = if is_tall { count * columns * columns } else { 0.0 };
        let copied = count * rows * columns + triangles;
        let bytes = (outputs + 2.0 * copied + squares * columns * columns) * size_of::<T>() as f64;
        if bytes <= device.memory as f64 {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "decomposing a, which is {rows}x{columns}, takes about {bytes:.0} bytes, and {} has {}",
            device.name, device.memory
        )))
    }

    fn by_rotations(self, context: &Context) -> Result<Vec<T::Real>> {
        let [count, _, columns] = self.a.shape();
        let values = Batch::<T>::unfilled(context, [count, 1, columns])?;
        let status = Vector::<i32>::unfilled(context, [count])?;
        let mut call = Call::new(context);
        let problem = Jacobi {
            element: T::TYPE,
            is_hermitian: self.is_hermitian,
            a: call.operand("a", self.a)?,
            values: call.operand("a", values.view())?,
            u: call.operand("a", self.u)?,
            first_column: self.first_column,
            w: call.operand("a", self.w)?,
            status: one_each(&mut call, &status)?,
        };
        call.run(|planner| planner.jacobi(&problem))?;
        // The host makes room for the values while the device works.
        let values = values.to_vec()?;
        match status.to_vec()?.into_iter().enumerate().find(|&(_, status)| status != 0) {
            None => Ok(values.into_iter().map(|value| T::Real::narrow(value.widen())).collect()),
            Some((matrix, 1)) => Err(Error::NotFinite { matrix }),
            Some((matrix, _)) => Err(Error::NoConvergence { matrix }),
        }
    }

    /// `A = Q R`, and R has A's values.
    fn by_triangle(mut self, context: &Context, a: ViewMut<'_, T, 3>) -> Result<Vec<T::Real>> {
        let (element, [count, _, order]) = (T::TYPE, a.shape());
        let (r, taus) = (
            Batch::<T>::unfilled(context, [count, order, order])?,
            Batch::<T>::unfilled(context, [count, 1, order])?,
        );
        let status = Vector::<i32>::unfilled(context, [count])?;
        let factored = || -> Result<_> {
            let mut call = Call::new(context);
            let (a, record) = (call.operand("a", a.view())?, call.operand("a", taus.view())?);
            let status = one_each(&mut call, &status)?;
            Ok((call, Panel { element, a, record, status, first: 0 }))
        };
        let (mut call, stored) = factored()?;
        let triangle = call.operand("a", r.view())?;
        call.run(|planner| {
            planner.factor(&Factors { method: Method::Qr, stored });
            planner.copy_parts(
                element,
                Parts::triangle(Triangle::Upper),
                stored.a.split_rows(order)[0],
                triangle,
            );
        })?;
        set_to_identity(context, self.u.view_mut())?;
        let columns = self.u.shape()[2].min(order);
        let u = self.u.view_mut().slice(1, ..order)?.slice(2, ..columns)?;
        let values = Decomposition {
            is_hermitian: false,
            a: r.view(),
            u,
            first_column: 0,
            w: self.w.view_mut(),
        }
        .run(context)?;
        let (mut call, stored) = factored()?;
        let u = call.operand("a", self.u.view())?;
        call.run(|planner| planner.apply_q(&stored, Form::PLAIN, u))?;
        Ok(values)
    }
}
