//! Users' formulas over arrays.

mod evaluate;
mod functions;
mod node;
mod operators;
mod reductions;
mod stages;
mod types;

use std::fmt::{self, Debug};
use std::marker::PhantomData;

use num_complex::{Complex32, Complex64};

use crate::array::{DeviceArray, View, ViewMut};
use node::{Node, Tree};
use types::{Held, Numeric, Value};

/// A formula over device arrays and scalars, whose values have the type `T`.
///
/// Operators and methods only build it. [`assign`](DeviceArray::assign),
/// [`update`](DeviceArray::update), [`eval`](Self::eval) and [`value`](Self::value) run it, as one
/// generated kernel and one more for each reduction. Mistakes in it are reported then.
///
/// ```
/// use kilnblas::{Context, Expr, Matrix, Vector};
///
/// let ctx = Context::new()?;
/// let x = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
/// let shift = Vector::from_slice(&ctx, [2], &[10.0_f32, 20.0])?;
///
/// let mut y: Matrix<f32> = (2.0 * &x + &shift).eval()?;
/// y.update(|y| Expr::column().greater(Expr::row()).select(0.0, y))?;
/// assert_eq!(y.to_vec()?, [12.0, 0.0, 16.0, 28.0]);
/// assert_eq!((&y * &x).sum().value()?, 172.0);
/// # Ok::<(), kilnblas::Error>(())
/// ```
///
/// - `T` is `f32`, `f64`, [`Complex32`], [`Complex64`], `i32` or `bool`. Arrays of half types are
///   read and written as `f32`; [`cast`](Self::cast) mixes the other types.
/// - Generic code needs only `T:` [`BlasElement`](crate::BlasElement), or
///   [`RealElement`](crate::RealElement) to compare. The private bounds below follow from those.
/// - Shapes broadcast as in NumPy.
/// - Only the structure and the types decide the kernel, so a new scalar never compiles.
/// - An expression has at most 4 axes and 256 operations. One kernel takes 12 arrays and indices,
///   and 24 scalars, of which a complex one is two.
#[must_use = "an expression does nothing until it is assigned or evaluated"]
pub struct Expr<'a, T> {
    tree: Tree<'a>,
    value: PhantomData<T>,
}

impl<T> Clone for Expr<'_, T> {
    fn clone(&self) -> Self {
        Self { tree: self.tree.clone(), value: PhantomData }
    }
}

impl<T> Debug for Expr<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.tree {
            Ok(node) => write!(formatter, "Expr<{}> of shape {}", node.kind, node.shape),
            Err(fault) => write!(formatter, "Expr that is invalid: {fault}"),
        }
    }
}

impl<'a, T: Value> Expr<'a, T> {
    fn new(tree: Tree<'a>) -> Self {
        Self { tree, value: PhantomData }
    }

    /// A function of `cl/expression`, in the type of its last operand.
    fn apply(function: &'static str, operands: &[&Tree<'a>]) -> Self {
        Self::new(Node::apply(function, T::KIND, operands))
    }

    /// The values in another type, converted as Rust's `as` does. `true` is 1. Complex numbers have
    /// no cast to real ones: take [`re`](Self::re) or [`abs`](Self::abs).
    pub fn cast<U: Numeric>(&self) -> Expr<'a, U> {
        Expr::new(Node::cast(&self.tree, U::KIND))
    }
}

impl Expr<'_, i32> {
    /// Each element's index along the second last axis of what is assigned or reduced.
    pub fn row() -> Self {
        Self::new(Node::index(2))
    }

    /// Each element's index along the last axis of what is assigned or reduced.
    pub fn column() -> Self {
        Self::new(Node::index(3))
    }
}

impl<'a, S: Held, const N: usize> View<'a, S, N> {
    /// The elements as an expression, for its methods. Operators take views as they are.
    pub fn expr(self) -> Expr<'a, S::Value> {
        Expr::new(Node::array(self.storage, self.layout, S::KIND))
    }
}

impl<S: Held, const N: usize> DeviceArray<S, N> {
    /// The elements as an expression, for its methods. Operators take `&array` as it is.
    pub fn expr(&self) -> Expr<'_, S::Value> {
        self.view().expr()
    }
}

impl<'a, S: Held, const N: usize> From<View<'a, S, N>> for Expr<'a, S::Value> {
    fn from(view: View<'a, S, N>) -> Self {
        view.expr()
    }
}

impl<'a, S: Held, const N: usize> From<&View<'a, S, N>> for Expr<'a, S::Value> {
    fn from(view: &View<'a, S, N>) -> Self {
        view.expr()
    }
}

impl<'a, S: Held, const N: usize> From<&'a ViewMut<'_, S, N>> for Expr<'a, S::Value> {
    fn from(view: &'a ViewMut<'_, S, N>) -> Self {
        view.view().expr()
    }
}

impl<'a, S: Held, const N: usize> From<&'a DeviceArray<S, N>> for Expr<'a, S::Value> {
    fn from(array: &'a DeviceArray<S, N>) -> Self {
        array.expr()
    }
}

impl<'a, T: Value> From<&Expr<'a, T>> for Expr<'a, T> {
    fn from(expression: &Expr<'a, T>) -> Self {
        expression.clone()
    }
}

impl<T: Numeric> From<T> for Expr<'_, T> {
    fn from(scalar: T) -> Self {
        Self::new(Node::scalar(T::KIND, scalar.to_complex()))
    }
}

impl From<f32> for Expr<'_, Complex32> {
    fn from(scalar: f32) -> Self {
        Complex32::from(scalar).into()
    }
}

impl From<f64> for Expr<'_, Complex64> {
    fn from(scalar: f64) -> Self {
        Complex64::from(scalar).into()
    }
}
