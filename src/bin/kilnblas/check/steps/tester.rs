//! What a step works with: the device, data, and the comparison of its answers.

use std::error::Error;
use std::fmt::Display;

use kilnblas::{Complex64, Context, DeviceArray, KernelFamily};

use crate::bench::case::{Case, Op};
use crate::bench::check::{Sample, check};
use crate::bench::data::{Distribution, Pool};
use crate::bench::number::Number;
use crate::check::messages::{Call, Finding, Message, Rate, Status, Subject};
use crate::outcome::Outcome;

pub struct Tester<'a> {
    pub context: &'a Context,
    pub quick: bool,
    /// The one under way.
    call: Option<Call>,
    finding: Finding,
}

impl<'a> Tester<'a> {
    pub fn new(context: &'a Context, quick: bool) -> Self {
        Self { context, quick, call: None, finding: Finding::default() }
    }

    /// The inputs of a quick check, and then those of a full one, if this is one.
    pub fn inputs<I: Copy>(&self, quick: &[I], more: &[I]) -> Vec<I> {
        [quick, if self.quick { &[] } else { more }].concat()
    }

    /// Names the input of the next call, which any failure from now on is put down to.
    pub fn announce(&mut self, input: impl Display) -> Outcome {
        self.announce_by(None, input)
    }

    /// The same for a call that one family computes, which a failure will ban.
    pub fn announce_by(&mut self, family: Option<&KernelFamily>, input: impl Display) -> Outcome {
        let call = Call { input: input.to_string(), family: family.map(Subject::family) };
        Ok(Message::Calling(self.call.insert(call).clone()).send()?)
    }

    /// The family that the library would choose for a case, if that is one product.
    pub fn family_for(&self, case: &Case) -> Outcome<Option<KernelFamily>> {
        if !matches!(case.op, Op::Gemm | Op::Gemv) {
            return Ok(None);
        }
        let workload = case.shape.workload(case.element, case.transpose, Some(case.precision));
        let kernel = self.context.explain(&workload)?.kernel;
        let mut families = self.context.kernel_families().into_iter();
        Ok(families.find(|family| family.element == case.element && family.to_string() == kernel))
    }

    /// Notes that the device would not run the call. The step may go on.
    pub fn refused(&mut self, reason: impl Display) {
        if self.finding.status == Status::Passed {
            let input = self.call.as_ref().map(|call| call.input.clone());
            let reason = Some(reason.to_string());
            self.finding = Finding { status: Status::Refused, input, reason, ..Finding::default() };
        }
    }

    pub fn measured(&mut self, rate: Rate) {
        self.finding.rate = Some(rate);
    }

    /// Normal random numbers that depend only on the arguments, on the device and widened.
    pub fn random<T: Number, const N: usize>(
        &self,
        seed: usize,
        shape: [usize; N],
    ) -> Outcome<(DeviceArray<T, N>, Vec<Complex64>)> {
        let values = random::<T>(seed, &shape)?;
        let wide = values.iter().map(|value| value.to_wide()).collect();
        Ok((DeviceArray::from_slice(self.context, shape, &values)?, wide))
    }

    pub fn conclude(self, outcome: Outcome) -> Finding {
        let Err(error) = outcome.and_then(|()| Ok(self.context.finish()?)) else {
            return self.finding;
        };
        Finding::failure(self.call, error.to_string(), blames_kernel(error.as_ref()))
    }
}

/// A full disk can fail a build, and the library passes over such a kernel without being told.
fn blames_kernel(error: &(dyn Error + 'static)) -> bool {
    use kilnblas::Error::{Build, Driver, TooLarge};
    !matches!(
        error.downcast_ref(),
        Some(Build { .. } | TooLarge { .. } | Driver { name: "CL_OUT_OF_HOST_MEMORY", .. })
    )
}

pub fn random<T: Number>(seed: usize, shape: &[usize]) -> Outcome<Vec<T>> {
    Ok(Pool::new(u64::MAX).random(seed, shape, Distribution::Normal)?.to_vec())
}

/// What an output holds where a call must not write.
pub fn unchanged<T: Number>(before: &[T]) -> Vec<Sample> {
    let exactly =
        |(index, old): (usize, &T)| Sample { index, value: old.to_wide(), tolerance: 0.0 };
    before.iter().enumerate().map(exactly).collect()
}

pub fn compare<T: Number>(found: &[T], right: &[Sample]) -> Outcome {
    let verdict = check(found.len(), right, |range| Ok(found[range].to_vec()))?;
    verdict.fault.map_or(Ok(()), |fault| Err(fault.into()))
}

/// Requires each element to be the sum of its `terms`, but for rounding.
pub fn compare_sums<T: Number, I: IntoIterator<Item = Complex64>>(
    found: &[T],
    terms: impl Fn(usize) -> I,
) -> Outcome {
    let sample = |index| Sample::sum::<T>(index, terms(index).into_iter(), 0.0);
    compare(found, &(0..found.len()).map(sample).collect::<Vec<_>>())
}

/// Two factors that every type holds exactly. A real type takes their real parts.
pub fn alpha_and_beta<T: Number>() -> [T; 2] {
    [Complex64::new(1.5, -0.5), Complex64::new(-0.75, 2.0)].map(T::from_wide)
}
