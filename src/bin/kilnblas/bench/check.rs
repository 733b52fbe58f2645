//! Checking an answer against a sample of elements computed on the host in f64.

use std::ops::Range;

use kilnblas::Complex64;

use super::number::Number;
use crate::outcome::Outcome;

/// Which elements of an output are computed on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The corners, and a few hundred others.
    Spread,
    /// All that the call writes.
    Whole,
}

/// The right value of one element of the output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub index: usize,
    pub value: Complex64,
    /// The largest difference that rounding explains.
    pub tolerance: f64,
}

impl Sample {
    /// The sum of `terms`, as a library that works in `T` should find it. `operand_error` is the
    /// relative error that the library may put into each term beyond that.
    pub fn sum<T: Number>(
        index: usize,
        terms: impl Iterator<Item = Complex64>,
        operand_error: f64,
    ) -> Self {
        let (mut value, mut lost) = (Complex64::ZERO, Complex64::ZERO);
        let (mut squares, mut count) = (0.0, 0.0);
        for term in terms {
            // Kahan's summation keeps the reference better than the f64 answers that it judges.
            let corrected = term - lost;
            let next = value + corrected;
            lost = (next - value) - corrected;
            value = next;
            squares += term.norm_sqr();
            count += 1.0;
        }
        // The error grows with the count, not its root, on matrix units that truncate their sums.
        let relative = 4.0 * T::SPACING + (count / 4.0 + 8.0) * T::SUM_SPACING + operand_error;
        // Where the terms cancel, the error follows their size and not the sum's.
        let size = value.norm() + squares.sqrt();
        let smallest_f16 = if T::TYPE == kilnblas::ElementType::F16 { 6e-8 } else { 0.0 };
        Self { index, value, tolerance: relative * size + smallest_f16 }
    }
}

/// How good an answer is.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The norm of the sample's errors over the norm of its right values.
    pub error: f64,
    /// The first thing found wrong.
    pub fault: Option<String>,
}

/// Reads an output of `length` elements piece by piece. It must match `samples` and hold no NaN.
pub fn check<T: Number>(
    length: usize,
    samples: &[Sample],
    read: impl Fn(Range<usize>) -> Outcome<Vec<T>>,
) -> Outcome<Verdict> {
    const PIECE: usize = 1 << 20;
    let (mut errors, mut values, mut fault) = (0.0, 0.0, None);
    for start in (0..length).step_by(PIECE) {
        let range = start..length.min(start + PIECE);
        let piece = read(range.clone())?;
        for sample in samples.iter().filter(|sample| range.contains(&sample.index)) {
            let (found, right) = (piece[sample.index - start].to_wide(), sample.value);
            errors += (found - right).norm_sqr();
            values += right.norm_sqr();
            if fault.is_none() && (found - right).norm() > sample.tolerance {
                let [found, right] = [found, right].map(T::from_wide);
                fault = Some(format!("element {} is {found:?}, not {right:?}", sample.index));
            }
        }
        #[expect(clippy::eq_op, reason = "this finds NaN in every element type")]
        let nan = piece.iter().position(|value| value != value);
        fault = fault.or(nan.map(|at| format!("element {} is NaN or was not written", start + at)));
    }
    Ok(Verdict { error: (errors / f64::max(values, f64::MIN_POSITIVE)).sqrt(), fault })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(output: [f32; 3]) -> Verdict {
        let sample = Sample::sum::<f32>(1, [1.0.into(), 3.0.into()].into_iter(), 0.0);
        check(3, &[sample], |range| Ok(output[range].to_vec())).unwrap()
    }

    #[test]
    fn rounding_passes_and_anything_more_is_a_fault() {
        let rounded = verdict([0.0, 4.0 + 4.0 * f32::EPSILON, 0.0]);
        assert_eq!((rounded.error, rounded.fault), (f32::EPSILON.into(), None));
        for wrong in [4.001, f32::INFINITY, f32::NAN] {
            assert!(verdict([0.0, wrong, 0.0]).fault.unwrap().contains("element 1"));
        }
    }

    #[test]
    fn nan_outside_the_sample_is_a_fault() {
        assert!(verdict([0.0, 4.0, f32::NAN]).fault.unwrap().contains("element 2"));
    }
}
