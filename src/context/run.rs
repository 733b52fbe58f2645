//! Running routines: planning whole, falling back whole, and only then launching.

use std::borrow::Borrow;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::Context;
use super::refusals::{Refusal, Refusals};
use crate::cache::Entry;
use crate::driver::{Buffer, Queue, is_shortage};
use crate::error::{Error, Result};
use crate::kernels::{Argument, Launch, Plan, Planner, RuledOut};
use crate::problem::{GemmProblem, Precision, Slot};

/// What the slots of a plan stand for, and where it is queued.
pub(super) struct Bindings<'a> {
    pub queue: &'a Queue,
    pub operands: &'a [&'a Buffer],
    pub scratch: &'a Buffer,
    pub counter: &'a Buffer,
}

/// Why a plan was given up before it wrote any operand.
enum Setback {
    Refused(Box<Refusal>),
    NoScratch(Error),
}

impl Context {
    pub(crate) fn scratch_limit(&self) -> usize {
        let device = self.device();
        let limit = self.settings().scratch_limit.min(device.max_allocation).min(device.memory / 4);
        usize::try_from(limit).unwrap_or(usize::MAX)
    }

    /// What emulated products may take on top of that.
    fn spare_scratch(&self) -> usize {
        let most = self.device().max_allocation.min(self.device().memory / 4);
        match self.settings().has_scratch_limit {
            true => 0,
            // A second bound's worth is left for a solver's panels, which come on top of both.
            false => usize::try_from(most).unwrap_or(0).saturating_sub(2 * self.scratch_limit()),
        }
    }

    /// The plan that [`run`](Self::run) would try first, on aligned buffers.
    pub(crate) fn plan(&self, routine: impl FnOnce(&mut Planner)) -> Plan {
        self.planner(&self.0.vetting.ruled_out(), self.scratch_limit()).plan(routine)
    }

    fn planner<'a>(&'a self, ruled_out: &'a RuledOut, scratch_limit: usize) -> Planner<'a> {
        let mut planner = Planner::new(self.device(), self.selector(), ruled_out, scratch_limit);
        (planner.banned, planner.blocking) = (&self.0.banned, self.0.blocking);
        planner.vendor_kernels = self.settings().vendor_kernels;
        planner.emulates = self.settings().precision == Precision::Emulated;
        planner.spare_scratch = self.spare_scratch();
        planner
    }

    /// Queues what `routine` plans, where `Slot::Operand(i)` stands for `operands[i]`. It is planned
    /// again without any kernel that the device refuses, and with less scratch if memory is short.
    /// After any error but [`Error::Incomplete`], the operands are as they were.
    pub(crate) fn run(
        &self,
        operands: &[&Buffer],
        mut routine: impl FnMut(&mut Planner),
    ) -> Result<()> {
        self.run_within(usize::MAX, operands, &mut |planner| planner.plan(&mut routine))
    }

    /// [`run`](Self::run) for one product, with no more scratch than `scratch_limit`.
    pub(crate) fn run_product(
        &self,
        scratch_limit: usize,
        operands: &[&Buffer],
        problem: &GemmProblem,
    ) -> Result<()> {
        self.run_within(scratch_limit, operands, &mut |planner| {
            self.0.recent_plans.product(planner, problem, self.selector().tuning_revision())
        })
    }

    /// [`run`](Self::run) for the plan that `make_plan` gives, with no more scratch than `scratch_limit`.
    pub(crate) fn run_within<P: Borrow<Plan>>(
        &self,
        scratch_limit: usize,
        operands: &[&Buffer],
        make_plan: &mut dyn FnMut(Planner) -> P,
    ) -> Result<()> {
        let run = |operands: &[&Buffer]| self.run_on_readable(scratch_limit, operands, make_plan);
        self.with_readable(operands, run)
    }

    pub(super) fn run_on_readable<P: Borrow<Plan>>(
        &self,
        scratch_limit: usize,
        operands: &[&Buffer],
        make_plan: &mut dyn FnMut(Planner) -> P,
    ) -> Result<()> {
        let mut spare = if scratch_limit == usize::MAX { self.spare_scratch() } else { 0 };
        let mut scratch_limit = scratch_limit.min(self.scratch_limit());
        let mut refusals = Refusals::new(&self.0.vetting);
        loop {
            let mut planner = self.planner(refusals.ruled_out(), scratch_limit);
            planner.aligned = operands.iter().all(|buffer| buffer.is_aligned());
            planner.spare_scratch = spare;
            let made = make_plan(planner);
            let plan = made.borrow();
            refusals.require_avoided(plan)?;
            if let Some(element) = plan.needs_banned {
                return Err(Error::unsupported(format!(
                    "every kernel for this product in {element} has failed `kilnblas check` on {}; \
                     run that again to see why, and how to lift the ban",
                    self.device().name
                )));
            }
            if let Some(sieve) = &self.0.sieve
                && !sieve(self, plan)?
            {
                return Ok(());
            }
            match self.attempt(plan, [scratch_limit, spare], operands)? {
                None => {
                    refusals.remember(plan);
                    return Ok(());
                }
                Some(Setback::Refused(refusal)) => refusals.add(*refusal),
                Some(Setback::NoScratch(_)) if plan.scratch_bytes > scratch_limit && spare > 0 => {
                    spare = (spare.min(plan.scratch_bytes) / 4).saturating_sub(scratch_limit);
                }
                Some(Setback::NoScratch(error)) if plan.scratch_bytes > scratch_limit => {
                    return Err(error);
                }
                Some(Setback::NoScratch(error)) => {
                    (scratch_limit, spare) = (plan.scratch_bytes / 4, 0);
                    log::warn!("trying again with {scratch_limit} bytes of scratch: {error}");
                }
            }
        }
    }

    fn attempt(
        &self,
        plan: &Plan,
        limits: [usize; 2],
        operands: &[&Buffer],
    ) -> Result<Option<Setback>> {
        let programs = match self.programs(plan)? {
            Ok(programs) => programs,
            Err(refusal) => return Ok(Some(Setback::Refused(refusal))),
        };
        // The queue is in order, so one buffer serves all plans whose launches do not interleave.
        let guard = (plan.scratch_bytes > 0).then(|| self.lock_scratch(plan.scratch_bytes, limits));
        let guard = guard
            .transpose()
            .and_then(|guard| self.require_room_to_launch(plan, &programs).map(|()| guard));
        let guard = match guard {
            Err(error) if is_shortage(&error) && plan.scratch_bytes > 0 => {
                return Ok(Some(Setback::NoScratch(error)));
            }
            guard => guard?,
        };
        // A kernel that leaves its scratch argument unused still needs some buffer for it.
        let scratch = guard.as_deref().and_then(Option::as_ref).unwrap_or(&self.0.counter);
        let bindings =
            Bindings { queue: self.queue(), operands, scratch, counter: &self.0.counter };

        let mut is_untouched = true;
        for (launch, program) in plan.launches.iter().zip(&programs) {
            let mut outcome = self.launch(launch, program, &bindings);
            // There is no way back now, and what was short a moment ago may be free again.
            if !is_untouched && outcome.as_ref().is_err_and(is_shortage) {
                self.queue().drain();
                outcome = self.launch(launch, program, &bindings);
            }
            match outcome {
                Ok(()) => is_untouched &= launch.writes_only_scratch,
                Err(error) if !is_untouched => {
                    self.0.vetting.remember_launch_failure(launch, &error);
                    return Err(Error::Incomplete { source: Box::new(error) });
                }
                Err(error @ Error::TooLarge { .. }) if guard.is_some() => {
                    return Ok(Some(Setback::NoScratch(error)));
                }
                Err(error) => {
                    return Ok(Some(Setback::Refused(Refusal::from_error(launch, error)?)));
                }
            }
        }
        Ok(None)
    }

    fn require_room_to_launch(&self, plan: &Plan, programs: &[Arc<Entry>]) -> Result<()> {
        let queue = self.queue();
        if !queue.compiles_at_launch() {
            return Ok(());
        }
        plan.launches.iter().zip(programs).try_for_each(|(launch, program)| {
            let (global, local) = ([launch.groups * launch.group_size], [launch.group_size]);
            program.with_kernel(0, |kernel| {
                queue.require_room_to_launch(kernel, &global, Some(&local))
            })
        })
    }

    pub(super) fn launch(
        &self,
        launch: &Launch,
        program: &Arc<Entry>,
        bindings: &Bindings,
    ) -> Result<()> {
        self.cache().launch(program, |kernel| {
            for (index, argument) in launch.arguments.iter().enumerate() {
                let buffer = match *argument {
                    Argument::Value { ref bytes, size } => {
                        kernel.set_value(index, &bytes[..size])?;
                        continue;
                    }
                    Argument::Buffer(Slot::Operand(at)) => bindings.operands[at],
                    Argument::Buffer(Slot::Scratch) => bindings.scratch,
                    // NVIDIA's driver takes some 4% longer over a launch for each buffer but a null one.
                    Argument::Buffer(Slot::Unused)
                        if self.device().compute_capability.is_some() =>
                    {
                        kernel.set_value(index, &0_usize.to_ne_bytes())?;
                        continue;
                    }
                    Argument::Buffer(Slot::Counter | Slot::Unused) => bindings.counter,
                };
                kernel.set_buffer(index, buffer)?;
            }
            let work_items = launch.groups * launch.group_size;
            bindings.queue.launch(kernel, &[work_items], Some(&[launch.group_size]))
        })
    }

    fn lock_scratch(
        &self,
        bytes: usize,
        [limit, spare]: [usize; 2],
    ) -> Result<MutexGuard<'_, Option<Buffer>>> {
        let limit = limit.max(bytes);
        let mut scratch = self.0.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        // A plan with a lower limit also gets a smaller buffer: the device may be short of memory.
        if scratch.as_ref().is_none_or(|buffer| !(bytes..=limit + spare).contains(&buffer.bytes()))
        {
            *scratch = None;
            // Doubling keeps a run of growing problems from allocating at every call.
            let buffer = self.queue().allocate(bytes.next_power_of_two().min(limit))?;
            // NVIDIA allocates at the first use, which could be half-way through a plan.
            if !self.device().is_cpu() {
                self.queue().clear(&buffer)?;
            }
            *scratch = Some(buffer);
        }
        Ok(scratch)
    }
}
