//! What `dot_cl` gives for each pair of dimensions.

use ndarray::{Array, ArrayD, Dimension, Ix1, Ix2, IxDyn};

/// The pairs of dimensions that ndarray's `dot` takes.
#[diagnostic::on_unimplemented(
    message = "`dot_cl` takes vectors and matrices, not arrays of `{Self}` and `{E}`",
    note = "`gemm_cl` and `gemv_cl` take batches"
)]
pub trait DotWith<E> {
    /// A number for two vectors, and otherwise an array.
    type Product<T>;

    /// `product` has the axes that the operands leave.
    fn from_dynamic<T: Copy>(product: ArrayD<T>) -> Self::Product<T>;
}

fn fixed<T, D: Dimension>(product: ArrayD<T>) -> Array<T, D> {
    product.into_dimensionality().expect("the operands' types fix the number of axes")
}

impl DotWith<Ix1> for Ix1 {
    type Product<T> = T;

    fn from_dynamic<T: Copy>(product: ArrayD<T>) -> T {
        fixed(product).into_scalar()
    }
}

macro_rules! array_products {
    ($($left:ident $right:ident -> $result:ident),*) => {$(
        impl DotWith<$right> for $left {
            type Product<T> = Array<T, $result>;

            fn from_dynamic<T: Copy>(product: ArrayD<T>) -> Array<T, $result> {
                fixed(product)
            }
        }
    )*};
}

array_products!(Ix1 Ix2 -> Ix1, Ix2 Ix1 -> Ix1, Ix2 Ix2 -> Ix2, IxDyn IxDyn -> IxDyn);
