//! Host memory staged through the device: one path for ndarray and C.

mod copy;
mod copy_threads;
mod product;
mod staged;
mod tiling;
mod transfer;

pub use product::{HostProduct, Options};
pub use transfer::{download, upload};

use ndarray::{Array, Dimension};

use crate::driver::pages;
use crate::element::Storable;
use crate::element::zeroed_vec;
use crate::error::{Error, Result};

/// A row-major host array for a result, or an error where `Array::zeros` would end the process.
pub fn zeros<T: Storable, D: Dimension>(shape: D) -> Result<Array<T, D>> {
    let unaddressable = || {
        let shape = shape.slice();
        Error::too_large(format!("a result of shape {shape:?} cannot be addressed; split it"))
    };
    let elements = zeroed_vec(shape.size_checked().ok_or_else(unaddressable)?)?;
    pages::prefer_huge(pages::addresses(&elements));
    Array::from_shape_vec(shape.clone(), elements).map_err(|_| unaddressable())
}
