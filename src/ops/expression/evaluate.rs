//! Running expressions, and the methods of arrays that are expressions.

use super::Expr;
use super::node::{Shape, Tree};
use super::stages::{Stages, invalid};
use super::types::{Held, Numeric};
use crate::array::{DeviceArray, Matrix, View, ViewMut};
use crate::context::Context;
use crate::element::Element;
use crate::error::Result;
use crate::kernels::expression::Place;

impl<S: Held, const N: usize> ViewMut<'_, S, N> {
    /// Queues `self = values`, which is an [`Expr`], an array, a view or a scalar, and is broadcast
    /// to this shape. A half type is rounded once, to nearest.
    pub fn assign<'e>(&mut self, values: impl Into<Expr<'e, S::Value>>) -> Result<()> {
        store(self.view(), &values.into().tree, false)
    }

    /// [`assign`](Self::assign) for an expression of the old values, which `formula` is given.
    pub fn update<'e>(
        &'e mut self,
        formula: impl FnOnce(Expr<'e, S::Value>) -> Expr<'e, S::Value>,
    ) -> Result<()> {
        let view = self.view();
        store(view, &formula(view.expr()).tree, true)
    }

    /// Queues setting every element to `value`.
    pub fn fill(&mut self, value: S) -> Result<()> {
        self.assign(value.to_value())
    }
}

impl<S: Held, const N: usize> DeviceArray<S, N> {
    /// Queues `self = values`, which is an [`Expr`], an array, a view or a scalar, and is broadcast
    /// to this shape. A half type is rounded once, to nearest.
    pub fn assign<'e>(&mut self, values: impl Into<Expr<'e, S::Value>>) -> Result<()> {
        self.view_mut().assign(values)
    }

    /// [`assign`](Self::assign) for an expression of the old values, which `formula` is given.
    pub fn update<'e>(
        &'e mut self,
        formula: impl FnOnce(Expr<'e, S::Value>) -> Expr<'e, S::Value>,
    ) -> Result<()> {
        let view = self.view();
        store(view, &formula(view.expr()).tree, true)
    }

    /// Queues setting every element to `value`.
    pub fn fill(&mut self, value: S) -> Result<()> {
        let length = self.layout.len();
        self.view_mut().reshape([length])?.fill(value)
    }
}

impl<S: Held, const N: usize> View<'_, S, N> {
    /// Queues copying the elements, of up to four axes, into a new row-major array.
    #[doc(alias = "to_owned")]
    pub fn to_array(&self) -> Result<DeviceArray<S, N>> {
        self.expr().eval()
    }
}

impl<T: Element> Matrix<T> {
    /// The identity matrix.
    pub fn eye(context: &Context, order: usize) -> Result<Self> {
        let mut identity = Self::zeros(context, [order; 2])?;
        identity.view_mut().diagonal().fill(T::one())?;
        Ok(identity)
    }
}

impl<T: Numeric> Expr<'_, T> {
    /// Queues computing the values into a new array, whose type says how they are stored and how
    /// many axes they have.
    pub fn eval<S: Held<Value = T>, const N: usize>(&self) -> Result<DeviceArray<S, N>> {
        let root = self.tree.as_ref().map_err(invalid)?;
        let context = root
            .context
            .ok_or_else(|| invalid("it has no array, and so no device; assign it to an array"))?;
        let shape = root.shape.as_slice().try_into().map_err(|_| {
            invalid(format!("its shape is {}, but the result is to have {N} axes", root.shape))
        })?;
        let mut array = DeviceArray::unfilled(context, shape)?;
        array.assign(self)?;
        Ok(array)
    }

    /// Computes an expression that has no axes, such as a [`sum`](Self::sum), and waits for it.
    pub fn value(&self) -> Result<T>
    where
        T: Held<Value = T>,
    {
        Ok(self.eval::<T, 0>()?.to_vec()?[0])
    }
}

/// The caller has the right to write `output`.
fn store<S: Held, const N: usize>(output: View<S, N>, tree: &Tree, is_read: bool) -> Result<()> {
    let (root, shape) =
        (tree.as_ref().map_err(invalid)?, Shape::of(&output.shape()).map_err(invalid)?);
    if !root.shape.broadcast_with(shape).is_ok_and(|both| both == shape) {
        return Err(invalid(format!("its shape is {}, but the output's is {shape}", root.shape)));
    }
    let mut stages = Stages::new(&output.storage.context);
    let slot = Some(stages.call.slot("output", output.storage)?);
    stages.run(root, (S::KIND, shape), Place { slot, layout: output.layout.last_axes() }, is_read)
}
