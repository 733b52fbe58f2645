//! One suite for every product family. It is inside the crate so that it can force any choice.
//!
//! A CPU runs its own families in every layout, and samples of the GPU's. Any other device runs
//! all of its own; under Oclgrind the sizes shrink.

mod case;
mod corner_cases;
mod expressions;
mod families;
mod matrix_units;
mod precision;
mod solvers;

use std::sync::LazyLock;

use crate::context::Context;
use crate::driver::Buffer;
use crate::element::{ElementType, with_element};
use crate::error::{Error, Result};
use crate::kernels::Plan;
use crate::kernels::gemm::Arithmetic;
use crate::{Gemm, Matrix};

static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().expect("an OpenCL device"));

fn is_simulated() -> bool {
    CONTEXT.device().name.contains("Oclgrind")
}

/// Whether the device lacks a type. If so, this checks that it is refused by name.
fn is_refused(element: ElementType) -> bool {
    let (context, arithmetic) = (&*CONTEXT, Arithmetic::ieee(element));
    if context.device().supports(element) {
        return false;
    }
    let outcome = with_element!(element, T => Matrix::<T>::zeros(context, [2, 2]).and_then(|a| {
        Gemm::new(&a, &a).run(context, &mut Matrix::<T>::zeros(context, [2, 2])?)
    }));
    let error = outcome.unwrap_err();
    assert!(matches!(error, Error::Unsupported { .. }), "{error}");
    assert!(error.to_string().contains("has no f64"), "{error}");
    for family in context.selector().families(arithmetic) {
        assert!(family.check(context.device(), arithmetic).is_err(), "{family} takes {element}");
    }
    true
}

/// Queues exactly this plan, with no falling back.
fn run(plan: &Plan, buffers: &[&Buffer]) -> Result<()> {
    CONTEXT.run_within(usize::MAX, buffers, &mut |_| plan.clone())
}
