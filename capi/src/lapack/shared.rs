//! What LAPACK's routines have in common.

use std::cmp::Ordering;
use std::ffi::c_int;

use kilnblas::{BlasElement, Error, View};
use num_traits::{One, Zero};

use crate::arrays::{Address, Strided};
use crate::boundary::without_float_traps;
use crate::checks::{Checked, Illegal};
use crate::cost::Cost;
use crate::device::{self, Device};
use crate::dispatch;
use crate::options::Order;

pub type Call<'a> = dispatch::Call<'a, c_int>;
pub type Info = Checked<c_int>;

/// A column-major matrix, unless its leading dimension, the argument at `position`, is too small.
pub fn matrix<T>(
    start: Address<T>,
    shape: [usize; 2],
    leading: c_int,
    position: c_int,
) -> Checked<Strided<T>> {
    start.matrix(Order::ColumnMajor, shape, leading, position)
}

/// Waits for the `info` of one matrix.
pub fn info_of(status: View<'_, i32, 1>) -> device::Result<c_int> {
    Ok(status.to_vec()?[0])
}

/// The `info` of a call that refuses a singular matrix.
pub fn info_if_singular(outcome: kilnblas::Result<()>) -> device::Result<c_int> {
    match outcome {
        Ok(()) => Ok(0),
        Err(Error::Singular { pivot, .. }) => Ok(pivot as c_int + 1),
        Err(other) => Err(other.into()),
    }
}

/// The outcome of a decomposition, or nothing if it failed for the matrix's sake.
pub fn unless_unsolvable<R>(outcome: kilnblas::Result<R>) -> device::Result<Option<R>> {
    match outcome {
        Ok(result) => Ok(Some(result)),
        Err(Error::NotFinite { .. } | Error::NoConvergence { .. }) => Ok(None),
        Err(other) => Err(other.into()),
    }
}

/// A power of two that takes a matrix away from either end of the range, or else 1.
pub fn safe_scale<T: BlasElement>(matrix: &Strided<T>) -> f64 {
    let is_single = size_of::<T::Real>() == 4;
    let (epsilon, least) = if is_single {
        (f32::EPSILON.into(), f32::MIN_POSITIVE.into())
    } else {
        (f64::EPSILON, f64::MIN_POSITIVE)
    };
    let mut largest = 0.0_f64;
    for value in matrix.view().t() {
        let parts: &[T::Real] = bytemuck::cast_slice(std::slice::from_ref(value));
        largest =
            parts.iter().fold(largest, |largest, &part| largest.max(widened::<T>(part).abs()));
    }
    match largest {
        _ if largest < least / epsilon => epsilon.powi(-2),
        _ if largest > epsilon / least => epsilon.powi(2),
        _ => 1.0,
    }
}

pub fn widened<T: BlasElement>(real: T::Real) -> f64 {
    bytemuck::try_cast::<_, f32>(real)
        .map_or_else(|_| bytemuck::pod_read_unaligned(bytemuck::bytes_of(&real)), f64::from)
}

/// A real number, rounded to nearest.
pub fn number<T: BlasElement>(value: f64) -> T {
    let mut number = [T::zero()];
    match size_of::<T::Real>() {
        4 => bytemuck::cast_slice_mut(&mut number)[0] = value as f32,
        _ => bytemuck::cast_slice_mut(&mut number)[0] = value,
    }
    number[0]
}

/// The checks and quick returns of `?gecon` and `?pocon`, around their `estimate`.
pub fn reciprocal_condition<T: BlasElement>(
    call: &Call<'_>,
    order: usize,
    anorm: T::Real,
    rcond: Address<T::Real>,
    estimate: impl Fn(&Device) -> device::Result<T::Real>,
) -> Info {
    let known = match without_float_traps(|| anorm.partial_cmp(&T::Real::zero())) {
        Some(Ordering::Less) => return Err(Illegal(5)),
        _ if order == 0 => T::Real::one(),
        Some(Ordering::Equal) => T::Real::zero(),
        // LAPACK reports NaN from 3.12 on, and calls no handler.
        None => {
            rcond.write(&[anorm]);
            return call.leave_to_host(-5);
        }
        Some(Ordering::Greater) => {
            return call.run_costing(Cost::MEMORY_BOUND, |device| {
                rcond.write(&[estimate(device)?]);
                Ok(0)
            });
        }
    };
    rcond.write(&[known]);
    Ok(0)
}
