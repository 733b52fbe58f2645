//! Least squares of host arrays, by QR where the rank is full and by the SVD elsewhere.

use ndarray::{ArrayView3, Axis};

use crate::array::{Batch, View};
use crate::context::Context;
use crate::element::BlasElement;
use crate::error::{Error, Result};
use crate::ops::solvers::OnDevice;

pub(super) fn of_any_rank<T: BlasElement>(
    context: &Context,
    a: ArrayView3<'_, T>,
    b: View<'_, T, 3>,
) -> Result<OnDevice<T, 3>> {
    let (mut fit, status) =
        context.least_squares_of_any_rank(Batch::from_ndarray(context, &a)?, b)?;
    let deficient = Vec::from_iter((0..status.len()).filter(|&matrix| status[matrix] != 0));
    if deficient.is_empty() {
        return Ok(fit);
    }
    if deficient.len() == status.len() {
        return Ok(context.least_squares_svd(&Batch::from_ndarray(context, &a)?, b, None)?.0);
    }
    // The others keep their results, which do not depend on the scales of their columns.
    let a = Batch::from_ndarray(context, &a.select(Axis(0), &deficient))?;
    let b = Batch::from_ndarray(context, &b.to_ndarray()?.select(Axis(0), &deficient))?;
    let (refit, _) = context.least_squares_svd(&a, &b, None).map_err(|error| match error {
        Error::NotFinite { matrix } => Error::NotFinite { matrix: deficient[matrix] },
        Error::NoConvergence { matrix } => Error::NoConvergence { matrix: deficient[matrix] },
        other => other,
    })?;
    let sides = b.shape()[2];
    for (from, to) in deficient.into_iter().enumerate() {
        context.copy(refit.solution.view().matrix(from)?, fit.solution.view_mut().matrix(to)?)?;
        fit.residuals[to * sides..][..sides]
            .copy_from_slice(&refit.residuals[from * sides..][..sides]);
        fit.rank[to] = refit.rank[from];
    }
    Ok(fit)
}
