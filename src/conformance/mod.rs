//! One suite for every product family. It is inside the crate so that it can force any choice.
//!
//! A CPU runs its own families in every layout, and samples of the GPU's. Any other device runs
//! all of its own; under Oclgrind the sizes shrink.

mod case;
mod corner_cases;
mod emulation;
mod expressions;
mod families;
mod int8;
mod matrix_units;
mod mixed;
mod precision;
mod solvers;

use std::sync::LazyLock;

use crate::capabilities::Device;
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::{ElementType, Storable, with_element};
use crate::error::{Error, Result};
use crate::kernels::gemm::Arithmetic;
use crate::kernels::{Plan, Planner, RuledOut, Selection};
use crate::{Gemm, Matrix, Vector};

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

/// What `routine` plans for `device`, which has refused nothing.
fn plan(
    device: &Device,
    selection: &dyn Selection,
    scratch_limit: usize,
    routine: impl FnOnce(&mut Planner),
) -> Plan {
    let plan = Planner::new(device, selection, &RuledOut::new(), scratch_limit).plan(routine);
    assert!(plan.scratch_bytes <= scratch_limit);
    plan
}

fn upload<T: Storable>(values: &[T]) -> Vector<T> {
    Vector::from_slice(&CONTEXT, [values.len()], values).unwrap()
}

/// Queues exactly this plan, with no falling back.
fn run(plan: &Plan, buffers: &[&Buffer]) -> Result<()> {
    CONTEXT.run_within(usize::MAX, buffers, &mut |_| plan.clone())
}
