//! The plan for a product, as a report.

use super::workload::Workload;
use crate::context::Context;
use crate::error::{Error, Result};

/// How a product would be computed. Its texts are for people, and may change between releases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The kernel family and its parameters, as the tuning file writes them.
    pub kernel: String,
    /// Into how many runs k is cut, at most.
    pub splits: usize,
    /// Whether the choice comes from a tuning result.
    pub tuned: bool,
    /// The scratch memory that it takes, in bytes.
    pub scratch_bytes: usize,
    /// The kernels that it queues, in order.
    pub launches: Vec<ExplainedLaunch>,
}

/// One launch of an [`Explanation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedLaunch {
    /// The kernel's name.
    pub name: String,
    /// How many work-groups run it.
    pub work_groups: usize,
    /// The work-items in each.
    pub work_group_size: usize,
    /// Its OpenCL C.
    pub source: String,
    /// The compiler's options.
    pub options: String,
}

impl Context {
    /// The plan that a product would run. Nothing is compiled or allocated.
    ///
    /// ```
    /// use kilnblas::{Context, ElementType, Workload};
    ///
    /// let plan = Context::new()?.explain(&Workload::gemm(ElementType::F32, 512, 512, 512))?;
    /// assert!(plan.launches[0].source.contains(&plan.launches[0].name));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn explain(&self, workload: &Workload) -> Result<Explanation> {
        let problem = workload.problem(self)?.normalised()?;
        let largest =
            problem.a.layout.len().max(problem.b.layout.len()).max(problem.c.layout.len());
        let limit = self.device().max_allocation;
        if largest.saturating_mul(problem.input.size()) as u64 > limit {
            return Err(Error::too_large(format!(
                "an operand of {workload} exceeds the device's largest allocation, {limit} bytes; split it"
            )));
        }
        let (choice, plan) = self.selector().plan(&problem, self.scratch_limit());
        let launches = plan.launches.iter().map(|launch| {
            let source = launch.spec.generate();
            ExplainedLaunch {
                name: source.name,
                work_groups: launch.groups,
                work_group_size: launch.group_size,
                source: source.text,
                options: source.options,
            }
        });
        Ok(Explanation {
            kernel: choice.family.to_string(),
            splits: choice.splits,
            tuned: self.selector().tuned(&problem) == Some(choice),
            scratch_bytes: plan.scratch_bytes,
            launches: launches.collect(),
        })
    }
}
