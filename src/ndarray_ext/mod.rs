//! The front end for ndarray's arrays.

mod convert;
mod dot;
mod factorized;
mod gemm_cl;
mod host_gemm;
mod least_squares;
mod linalg_cl;

pub use factorized::{Factorized, MatrixDimension};
pub use gemm_cl::GemmCl;
pub use host_gemm::HostGemm;
pub use linalg_cl::LinalgCl;

use std::sync::{Mutex, OnceLock, PoisonError};

use ndarray::{ArrayBase, Axis, Dimension, Ix3, RawData};

use crate::context::Context;
use crate::error::{Error, Result};

mod sealed {
    use ndarray::ArrayRef;

    pub trait AsArray<T, D> {
        fn as_array(&self) -> &ArrayRef<T, D>;
    }

    impl<T, D> AsArray<T, D> for ArrayRef<T, D> {
        fn as_array(&self) -> &Self {
            self
        }
    }
}

impl Context {
    /// The context that [`GemmCl`] and [`LinalgCl`] use when they are given none.
    ///
    /// The first call opens it as [`Context::new`] does, and it stays open until the process ends.
    /// If it cannot be opened, the next call tries again.
    pub fn shared() -> Result<&'static Self> {
        // Never dropped: drivers may be gone by the time global destructors run.
        static SHARED: OnceLock<Context> = OnceLock::new();
        static OPENING: Mutex<()> = Mutex::new(());
        if let Some(context) = SHARED.get() {
            return Ok(context);
        }
        let _one_at_a_time = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
        match SHARED.get() {
            Some(context) => Ok(context),
            None => Self::new().map(|context| SHARED.get_or_init(|| context)),
        }
    }
}

/// Gives a view three axes by adding leading ones. It must have one of the `allowed` numbers.
fn with_three_axes<S: RawData, D: Dimension>(
    name: &'static str,
    view: ArrayBase<S, D>,
    allowed: [usize; 2],
) -> Result<ArrayBase<S, Ix3>> {
    let (given, mut view) = (view.raw_dim(), view.into_dyn());
    while view.ndim() < 3 {
        view = view.insert_axis(Axis(0));
    }
    let [fewest, most] = allowed;
    view.into_dimensionality().ok().filter(|_| (fewest..=most).contains(&given.ndim())).ok_or_else(
        || {
            let shape = given.slice();
            let reason = format!("its shape is {shape:?}, but it needs {fewest} to {most} axes");
            Error::invalid(name, reason)
        },
    )
}

/// A matrix or a batch of them, as a batch.
fn matrices<S: RawData, D: Dimension>(
    name: &'static str,
    view: ArrayBase<S, D>,
) -> Result<ArrayBase<S, Ix3>> {
    with_three_axes(name, view, [2, 3])
}

/// A vector or a batch of them, as a batch of matrices of one column.
fn columns<S: RawData, D: Dimension>(
    name: &'static str,
    view: ArrayBase<S, D>,
) -> Result<ArrayBase<S, Ix3>> {
    Ok(with_three_axes(name, view, [1, 2])?.permuted_axes([1, 2, 0]))
}

fn last_axes<D: Dimension>(shape: &[usize], axes: usize) -> D {
    let mut kept = D::zeros(axes);
    kept.slice_mut().copy_from_slice(&shape[shape.len() - axes..]);
    kept
}
