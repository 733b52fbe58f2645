//! Which kernels a device has refused, in one call and for a context's life.

use std::collections::HashSet;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::driver::is_shortage;
use crate::error::{Error, Result};
use crate::kernels::{KernelSpec, Launch, Plan, RuledOut};

const MOST_PASSED: usize = 1024;

/// A kernel that the device would not build or run.
pub struct Refusal {
    pub spec: KernelSpec,
    /// The most work-items that it might allow that kernel.
    pub work_items: usize,
    pub error: Error,
}

impl Refusal {
    /// The refusal that an error stands for, or the error itself if no other kernel would do better.
    pub fn from_error(launch: &Launch, error: Error) -> Result<Box<Self>> {
        match is_refusal(&error) {
            true => Ok(Box::new(Self {
                spec: launch.spec.clone(),
                work_items: launch.group_size / 2,
                error,
            })),
            false => Err(error),
        }
    }
}

/// Whether the device refused a kernel, so that another may still work.
pub fn is_refusal(error: &Error) -> bool {
    const OVER_A_LIMIT: [&str; 3] =
        ["CL_OUT_OF_RESOURCES", "CL_INVALID_WORK_GROUP_SIZE", "CL_INVALID_WORK_ITEM_SIZE"];
    match error {
        Error::Build { .. } | Error::Unsupported { .. } => true,
        Error::Driver { call: "clEnqueueNDRangeKernel", name, .. } => OVER_A_LIMIT.contains(name),
        _ => false,
    }
}

/// What a context has learnt of its kernels.
#[derive(Default)]
pub struct Vetting(RwLock<Findings>);

#[derive(Default)]
struct Findings {
    /// Within the device's limits, and if written for one vendor, checked.
    passed: HashSet<KernelSpec, lru::DefaultHasher>,
    /// Refused at their last use, with a code that also means a passing shortage.
    suspect: HashSet<KernelSpec>,
    ruled_out: Arc<RuledOut>,
}

impl Vetting {
    fn read(&self) -> RwLockReadGuard<'_, Findings> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Findings> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn ruled_out(&self) -> Arc<RuledOut> {
        self.read().ruled_out.clone()
    }

    pub fn has_passed(&self, spec: &KernelSpec) -> bool {
        self.read().passed.contains(spec)
    }

    pub fn pass(&self, spec: KernelSpec) {
        let passed = &mut self.write().passed;
        // Users' formulas have no end, and one that is forgotten is only vetted again.
        if passed.len() >= MOST_PASSED {
            passed.clear();
        }
        passed.insert(spec);
    }

    /// After a launch failed too late to plan again, keeps the next call from the same end.
    pub fn remember_launch_failure(&self, launch: &Launch, error: &Error) {
        if is_refusal(error) {
            self.remember(&launch.spec, launch.group_size / 2, error);
        }
    }

    fn remember(&self, spec: &KernelSpec, work_items: usize, error: &Error) {
        let mut findings = self.write();
        if is_shortage(error) && findings.suspect.insert(spec.clone()) {
            return;
        }
        Arc::make_mut(&mut findings.ruled_out).insert(spec.clone(), work_items);
        drop(findings);
        log::warn!("no longer using one form of {}: {error}", spec.generate().name);
    }
}

/// The refusals that one call has met, on top of its context's.
pub struct Refusals<'a> {
    vetting: &'a Vetting,
    ruled_out: Arc<RuledOut>,
    has_suspects: bool,
    new: Vec<Refusal>,
}

impl<'a> Refusals<'a> {
    pub fn new(vetting: &'a Vetting) -> Self {
        let Findings { ruled_out, suspect, .. } = &*vetting.read();
        Self {
            vetting,
            ruled_out: ruled_out.clone(),
            has_suspects: !suspect.is_empty(),
            new: Vec::new(),
        }
    }

    pub fn ruled_out(&self) -> &RuledOut {
        &self.ruled_out
    }

    pub fn add(&mut self, refusal: Refusal) {
        Arc::make_mut(&mut self.ruled_out).insert(refusal.spec.clone(), refusal.work_items);
        self.new.push(refusal);
    }

    /// A plan has a kernel that was just refused only if there is no other. That ends the call.
    pub fn require_avoided(&mut self, plan: &Plan) -> Result<()> {
        match self.new.iter().position(|refusal| plan.uses(&refusal.spec)) {
            Some(index) => Err(self.new.swap_remove(index).error),
            None => Ok(()),
        }
    }

    /// For when `plan` has been queued. Where every kernel fails, the fault lies with none of them.
    pub fn remember(self, plan: &Plan) {
        if self.has_suspects {
            self.vetting.write().suspect.retain(|spec| !plan.uses(spec));
        }
        for Refusal { spec, work_items, error } in self.new {
            self.vetting.remember(&spec, work_items, &error);
        }
    }
}
