//! Condition numbers from factors.

use super::arguments::one_each;
use super::factored::Factored;
use crate::array::Vector;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::error::{Error, Result};
use crate::kernels::solvers::{Estimate, Form};

impl<T: BlasElement, const N: usize> Factored<'_, T, N> {
    /// The reciprocal condition of that form of each A in the 1-norm, which may be `given`.
    pub fn rconds(&self, form: Form, given: Option<T::Real>) -> Result<Vec<T::Real>> {
        let (order, count, context) = (self.a.order()?, self.a.sizes()[0], self.context());
        let real = |value: f64| <T::Real>::narrow(value.into());
        if given.is_some_and(|norm| norm.widen().re.is_nan() || norm < real(0.0)) {
            return Err(Error::invalid(
                "norm",
                format!("it is {:?}, which no norm can be", given.unwrap_or(real(0.0))),
            ));
        }
        if order == 0 {
            return Ok(vec![real(1.0); count]);
        }
        let norms = Vector::from_slice(context, [count], &vec![given.unwrap_or(real(0.0)); count])?;
        let conditions = Vector::<T::Real>::unfilled(context, [count])?;
        let (mut call, factors) = self.call()?;
        let (norm, result) = (one_each(&mut call, &norms)?, one_each(&mut call, &conditions)?);
        let form = self.of_factors(form);
        call.run(|planner| {
            if given.is_none() {
                planner.estimate_norm(
                    &factors,
                    &Estimate { form, scale: None, result: norm, verdicts: None },
                );
            }
            let form = Form { inverted: true, ..form };
            planner.estimate_norm(
                &factors,
                &Estimate { form, scale: Some(norm), result, verdicts: None },
            );
        })?;
        let reciprocal = |(condition, info): (T::Real, i32)| match condition.widen().re {
            condition if condition > 0.0 && info == 0 => real(condition.recip()),
            _ => real(0.0),
        };
        Ok(conditions.to_vec()?.into_iter().zip(self.status.to_vec()?).map(reciprocal).collect())
    }
}
