//! Totals along an axis or over all, and the functions of whole rows.

use std::slice;
use std::sync::Arc;

use super::Expr;
use super::node::{Node, Reduction, Shape, Tree, What, fault};
use super::types::{Numeric, Ordered, Value};
use crate::element::{BlasElement, RealElement};
use crate::kernels::expression::{AXES, Fold, Kind};

macro_rules! reductions {
    ($($all:ident $along:ident -> $result:ty = $fold:ident $finds_position:literal, $doc:literal;)*) => {$(
        #[doc = concat!($doc, " It has no axes; [`value`](Self::value) fetches it.")]
        pub fn $all(&self) -> Expr<'a, $result> {
            Expr::new(reduced(&self.tree, Fold::$fold, None, $finds_position))
        }

        #[doc = concat!("[`", stringify!($all), "`](Self::", stringify!($all), ") along one axis, which the result lacks.")]
        pub fn $along(&self, axis: usize) -> Expr<'a, $result> {
            Expr::new(reduced(&self.tree, Fold::$fold, Some(axis), $finds_position))
        }
    )*};
}

/// Reductions. The same device, shapes and strides give the same bits.
///
/// ```
/// use kilnblas::{Context, Matrix, Vector};
///
/// let ctx = Context::new()?;
/// let x = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 3.0, 8.0, 4.0])?;
/// let best: Vector<i32> = x.expr().argmax_axis(1).eval()?;
/// assert_eq!(best.to_vec()?, [1, 0]);
///
/// let centred: Matrix<f32> = (&x - x.expr().mean_axis(1).keep_axis()).eval()?;
/// assert_eq!(centred.to_vec()?, [-1.0, 1.0, 2.0, -2.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
impl<'a, T: Numeric> Expr<'a, T> {
    reductions! {
        sum sum_axis -> T = Sum false, "The sum of the elements, or 0 if there are none.";
        product product_axis -> T = Product false, "The product of the elements, or 1 if there are none.";
    }

    /// Straight after a reduction along an axis, gives that axis back with a length of 1, so that
    /// the result broadcasts against what was reduced.
    pub fn keep_axis(&self) -> Self {
        Self::new(self.tree.clone().and_then(|node| match &node.what {
            What::Reduced(Reduction { axis: Some(axis), .. }, operand) => {
                let mut kept = (*node).clone();
                kept.shape = operand.shape;
                kept.shape.lengths[*axis] = 1;
                Ok(Arc::new(kept))
            }
            _ => fault("`keep_axis` must come straight after a reduction along an axis"),
        }))
    }
}

impl<'a, T: BlasElement> Expr<'a, T> {
    reductions! {
        mean mean_axis -> T = Mean false, "The mean of the elements, of which there must be some.";
    }
}

/// Extremes, of at least one element. NaN is the extreme if there is one, and of equal extremes
/// the first counts. A position is in row-major order, and must fit `i32`.
impl<'a, T: Ordered> Expr<'a, T> {
    reductions! {
        min min_axis -> T = Minimum false, "The smallest element.";
        max max_axis -> T = Maximum false, "The largest element.";
        argmin argmin_axis -> i32 = Minimum true, "The position of the smallest element.";
        argmax argmax_axis -> i32 = Maximum true, "The position of the largest element.";
    }
}

/// Functions of each row, along the last axis. They add no kernel to the element-wise steps before
/// and after them. One work-group takes a whole row, so they need many rows to fill a device.
impl<T: RealElement> Expr<'_, T> {
    /// `exp(x) / Σ exp(x)`, which does not overflow.
    ///
    /// Mask an element with `-∞`. A row that is all masked gives zeros, and one with `+∞` or NaN
    /// gives NaN.
    ///
    /// ```
    /// use kilnblas::{Context, Expr, Matrix};
    ///
    /// let ctx = Context::new()?;
    /// let mut scores = Matrix::from_slice(&ctx, [2, 2], &[1000.0_f32; 4])?;
    /// let is_future = Expr::column().greater(Expr::row());
    /// scores.update(|scores| is_future.select(f32::NEG_INFINITY, scores).softmax())?;
    /// assert_eq!(scores.to_vec()?, [1.0, 0.0, 0.5, 0.5]);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn softmax(&self) -> Self {
        let largest = Self::apply("unmasked", &[&self.of_row(Fold::Maximum).tree]);
        // Fused with a product before it, the difference would keep that product's rounding error.
        let powers = (self.minimum(&largest) - &largest).exp();
        &powers * Self::apply("recip_unless_zero", &[&powers.of_row(Fold::Sum).tree])
    }

    /// `(x - mean) / √(variance + epsilon)`. Multiply by the gains and add the biases after it.
    pub fn layer_norm(&self, epsilon: T) -> Self {
        (self - self.of_row(Fold::Mean)).rms_norm(epsilon)
    }

    /// `x / √(mean(x²) + epsilon)`. Multiply by the gains after it.
    pub fn rms_norm(&self, epsilon: T) -> Self {
        self * Self::apply("rsqrt", &[&(self.square().of_row(Fold::Mean) + epsilon).tree])
    }

    fn of_row(&self, fold: Fold) -> Self {
        Self::new(self.tree.clone().and_then(|operand| {
            let what = What::OfRow(fold, operand.clone());
            Node::over(&[operand], what, <T as Value>::KIND).map(Arc::new)
        }))
    }
}

fn reduced<'a>(tree: &Tree<'a>, fold: Fold, axis: Option<usize>, finds_position: bool) -> Tree<'a> {
    let operand = tree.clone()?;
    let shape = operand.shape;
    let mut kept = shape.as_slice().to_vec();
    let folded: Vec<usize> = match axis {
        Some(axis) if axis >= shape.axes => {
            return fault(format!("its shape is {shape}, so it has no axis {axis} to reduce"));
        }
        Some(axis) => vec![kept.remove(axis)],
        None => std::mem::take(&mut kept),
    };
    let terms = folded.into_iter().fold(1, usize::saturating_mul);
    if terms == 0 && !matches!(fold, Fold::Sum | Fold::Product) {
        return fault(format!("its shape is {shape}, and no elements have no mean or extreme"));
    }
    if finds_position && i32::try_from(terms).is_err() {
        return fault(format!("its shape is {shape}, so a position might not fit i32"));
    }
    let reduction = Reduction { fold, axis: axis.map(|it| it + AXES - shape.axes), finds_position };
    let kind = if finds_position { Kind::Integer } else { operand.kind };
    let mut node =
        Node::over(slice::from_ref(&operand), What::Reduced(reduction, operand.clone()), kind)?;
    (node.shape, node.has_column) = (Shape::of(&kept)?, false);
    Ok(Arc::new(node))
}
