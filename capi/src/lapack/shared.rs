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

/// Runs a routine that takes `lwork`, the argument at `position`, which is -1 for a query.
///
/// The device needs no workspace. But any call may go to the host, so a query is the host's to
/// answer, if it may be used.
pub fn with_workspace<T: BlasElement>(
    call: &Call<'_>,
    (work, lwork, position): (Address<T>, c_int, c_int),
    least: usize,
    routine: impl FnOnce() -> Info,
) -> Info {
    let (least, answer) = (least.max(1) as u64, work.parts());
    if lwork == -1 {
        let by_host = call.ask_host().map_or(0, |_| wanted_length::<T>(answer.read(1)[0]));
        work.write(&[length_as::<T>(least.max(by_host))]);
        return Ok(0);
    }
    if i64::from(lwork) < least as i64 {
        return Err(Illegal(position));
    }
    // The host's routine overwrites this with the length that it would have liked.
    work.write(&[length_as::<T>(least)]);
    routine()
}

/// The most that a host's answer may stand for: before 3.12, LAPACK rounds it to the nearest f32.
fn wanted_length<T: BlasElement>(answer: T::Real) -> u64 {
    without_float_traps(|| match bytemuck::try_cast::<_, f32>(answer) {
        Ok(single) if single >= 16_777_216.0 => single.next_up() as u64,
        _ => widened::<T>(answer) as u64,
    })
}

/// A length as a number that is never less than it.
fn length_as<T: BlasElement>(length: u64) -> T {
    without_float_traps(|| match length as f32 {
        single if size_of::<T::Real>() == 4 && (single as u64) < length => {
            number(single.next_up().into())
        }
        _ => number(length as f64),
    })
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

fn widened<T: BlasElement>(real: T::Real) -> f64 {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_never_rounded_down() {
        for length in [1, (1 << 24) + 1, (1 << 25) + 2, (1 << 30) + 63] {
            assert!(length_as::<f32>(length) as u64 >= length);
            assert!(wanted_length::<f32>(length as f32) >= length);
            assert_eq!(length_as::<kilnblas::Complex64>(length), (length as f64).into());
        }
    }
}
