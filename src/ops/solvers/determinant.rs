//! Determinants from factors.

use num_complex::Complex64;

use super::arguments::one_each;
use super::factored::Factored;
use crate::array::Vector;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::error::Result;
use crate::kernels::solvers::Method;

/// A determinant, which may be far outside the range of its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Determinant {
    fraction: Complex64,
    exponent: i64,
}

impl Determinant {
    pub fn value<T: BlasElement>(self) -> T {
        // In steps, since the power of two may be out of range where the product is not.
        let exponent = self.exponent.clamp(-3000, 3000) as i32;
        let steps = [exponent / 3, exponent / 3, exponent - exponent / 3 * 2];
        let value = steps.iter().fold(self.fraction, |value, &step| value * 2_f64.powi(step));
        T::narrow(value + 0.0)
    }

    pub fn sign_and_log<T: BlasElement>(self) -> (T, T::Real) {
        let size = self.fraction.norm();
        let sign = match size {
            0.0 => Complex64::ZERO,
            f64::INFINITY if self.fraction.im == 0.0 => self.fraction.re.signum().into(),
            _ => self.fraction / size,
        };
        let log = size.ln() + self.exponent as f64 * std::f64::consts::LN_2;
        (T::narrow(sign), Widen::narrow(log.into()))
    }
}

impl<T: BlasElement, const N: usize> Factored<'_, T, N> {
    pub fn determinants(&self) -> Result<Vec<Determinant>> {
        let (_, count) = (self.a.order()?, self.a.sizes()[0]);
        let fractions = Vector::<T>::unfilled(self.context(), [count])?;
        let exponents = Vector::<i32>::unfilled(self.context(), [count])?;
        let (mut call, factors) = self.call()?;
        let (fraction, exponent) =
            (one_each(&mut call, &fractions)?, one_each(&mut call, &exponents)?);
        call.run(|planner| planner.determinant(&factors, fraction, exponent))?;
        let determinant =
            |(fraction, exponent): (T, i32)| match (fraction.widen(), i64::from(exponent)) {
                (root, exponent) if self.method == Method::Cholesky => {
                    Determinant { fraction: root.norm_sqr().into(), exponent: 2 * exponent }
                }
                (fraction, exponent) => Determinant { fraction, exponent },
            };
        Ok(fractions.to_vec()?.into_iter().zip(exponents.to_vec()?).map(determinant).collect())
    }
}
