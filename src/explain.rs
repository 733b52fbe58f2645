//! The plan for a call, as a report.

use crate::context::Context;
use crate::error::Result;
use crate::workload::Workload;

/// How a call would be computed. Its texts are for people, and may change between releases.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The product that does the most arithmetic, if the call has any. The next three fields are
    /// about that one.
    pub product: Option<Workload>,
    /// The kernel family and its parameters, as the tuning file writes them; empty with no product.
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
    /// The plan that a call would run. Nothing is compiled or allocated.
    ///
    /// ```
    /// use kilnblas::{Context, ElementType, Workload};
    ///
    /// let plan = Context::new()?.explain(&Workload::gemm(ElementType::F32, 512, 512, 512))?;
    /// assert!(plan.launches[0].source.contains(&plan.launches[0].name));
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn explain(&self, workload: &Workload) -> Result<Explanation> {
        let plan = workload.plan(self)?;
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
        let main = plan.main_product.as_ref();
        Ok(Explanation {
            product: main.map(|(problem, _)| Workload::like(problem)),
            kernel: main.map_or(String::new(), |(problem, choice)| match problem.gate {
                Some(_) => format!("emulated, or where the guard declines {}", choice.family),
                None => choice.family.to_string(),
            }),
            splits: main.map_or(1, |(_, choice)| choice.splits),
            tuned: main
                .is_some_and(|(problem, choice)| self.selector().tuned(problem) == Some(*choice)),
            scratch_bytes: plan.scratch_bytes,
            launches: launches.collect(),
        })
    }
}
