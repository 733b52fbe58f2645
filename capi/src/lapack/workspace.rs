//! Workspace queries and checks.
//!
//! The device needs no workspace. But any call may go to the host, so a query is the host's to
//! answer, if there is one.

use std::ffi::c_int;

use kilnblas::BlasElement;

use super::shared::{Call, Info, number, widened};
use crate::arrays::Address;
use crate::boundary::without_float_traps;
use crate::checks::Illegal;

/// An array, its given length, and that argument's position. A length of -1 asks for a query.
pub type Given<V> = (Address<V>, c_int, c_int);

/// What a routine takes besides `work`, each with the least length that it may have.
pub struct MoreWork<T: BlasElement> {
    pub reals: Option<(Given<T::Real>, usize)>,
    pub integers: Option<(Given<c_int>, usize)>,
}

/// Runs a routine that takes only `work`, which must have a `least` length.
pub fn with_workspace<T: BlasElement>(
    call: &Call<'_>,
    work: Given<T>,
    least: usize,
    routine: impl FnOnce() -> Info,
) -> Info {
    with_workspaces(call, (work, least), MoreWork { reals: None, integers: None }, routine)
}

pub fn with_workspaces<T: BlasElement>(
    call: &Call<'_>,
    work: (Given<T>, usize),
    more: MoreWork<T>,
    routine: impl FnOnce() -> Info,
) -> Info {
    fn lengths<V>(((_, given, position), least): (Given<V>, usize)) -> (c_int, c_int, usize) {
        (given, position, least.max(1))
    }
    let all = [Some(lengths(work)), more.reals.map(lengths), more.integers.map(lengths)]
        .into_iter()
        .flatten();
    let is_query = all.clone().any(|(given, ..)| given == -1);
    if let Some((_, position, _)) =
        all.clone().find(|&(given, _, least)| !is_query && i64::from(given) < least as i64)
    {
        return Err(Illegal(position));
    }
    // A program may pass these lengths next time, when the host may get the call. One that runs there
    // now replaces them.
    let has_answered = is_query && call.ask_host().is_some();
    answer::<T>(work, has_answered);
    more.reals.into_iter().for_each(|reals| answer::<T::Real>(reals, has_answered));
    if let Some(((iwork, given, _), least)) = more.integers {
        let enough = if has_answered { iwork.read(1)[0] } else { given };
        iwork.write(&[c_int::try_from(least.max(1)).unwrap_or(c_int::MAX).max(enough)]);
    }
    if is_query { Ok(0) } else { routine() }
}

fn answer<T: BlasElement>(((array, given, _), least): (Given<T>, usize), has_hosts: bool) {
    let enough = match has_hosts {
        true => wanted_length::<T>(array.parts().read(1)[0]),
        false => given.max(1) as u64,
    };
    array.write(&[length_as::<T>(enough.max(least as u64))]);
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
