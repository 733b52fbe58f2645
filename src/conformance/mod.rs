//! One suite for every product family. It is inside the crate so that it can force any choice.
//!
//! A CPU runs its own families in every layout, and samples of the GPU's. Any other device runs
//! all of its own; under Oclgrind the sizes shrink.

mod case;
mod corner_cases;
mod families;
mod precision;

use std::sync::LazyLock;

use crate::context::Context;
use crate::driver::Buffer;
use crate::error::Result;
use crate::kernels::Plan;

static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().expect("an OpenCL device"));

fn is_simulated() -> bool {
    CONTEXT.device().name.contains("Oclgrind")
}

/// Queues exactly this plan, with no falling back.
fn run(plan: &Plan, buffers: &[&Buffer]) -> Result<()> {
    CONTEXT.run_within(usize::MAX, buffers, &mut |_| plan.clone())
}
