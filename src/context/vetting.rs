//! What a kernel must pass before a plan that has it may start.

use std::sync::Arc;

use super::Context;
use super::known_product::KnownProduct;
use super::refusals::{Refusal, is_refusal};
use super::run::Bindings;
use crate::cache::Entry;
use crate::driver::{Buffer, Queue, is_shortage};
use crate::error::{Error, Result};
use crate::kernels::gemm::Sample;
use crate::kernels::{KernelSpec, Launch, Plan};
use crate::problem::{GemmProblem, Precision};

/// Bytes for the parts of a sample's split k: eight tiles, each within a work-group's local memory.
const SAMPLE_SCRATCH: usize = 2 << 20;

/// What was asked for, or why the device refuses it.
pub(super) type Vetted<T = Arc<Entry>> = Result<Result<T, Box<Refusal>>>;

impl Context {
    /// The program of each launch.
    pub(super) fn programs(&self, plan: &Plan) -> Vetted<Vec<Arc<Entry>>> {
        let (mut programs, mut early) = (Vec::with_capacity(plan.launches.len()), None);
        for (index, launch) in plan.launches.iter().enumerate() {
            if plan.skips_vetting {
                programs.push(self.cache().get(&launch.spec)?);
                continue;
            }
            let has_passed = self.0.vetting.has_passed(&launch.spec);
            if !has_passed && early.is_none() {
                early = Some(self.vet_side_by_side(&plan.launches[index..]));
            }
            let vetted = early.as_mut().and_then(|early| early.remove(&launch.spec));
            match vetted.unwrap_or_else(|| self.vet(launch, has_passed))? {
                Ok(program) => programs.push(program),
                Err(refusal) => return Ok(Err(refusal)),
            }
        }
        Ok(Ok(programs))
    }

    pub(super) fn vet(&self, launch: &Launch, has_passed: bool) -> Vetted {
        let checked = if has_passed { Ok(()) } else { self.require_verdict(&launch.spec) };
        let program = match checked.and_then(|()| self.cache().get(&launch.spec)) {
            Ok(program) => program,
            Err(error) => return Refusal::from_error(launch, error).map(Err),
        };
        if !has_passed {
            if let Some(refusal) = self.exceeded_limit(launch, &program)? {
                return Ok(Err(refusal));
            }
            self.0.vetting.pass(launch.spec.clone());
        }
        Ok(Ok(program))
    }

    /// A built kernel may allow less than its device does, as is usual on Mali and Adreno.
    fn exceeded_limit(&self, launch: &Launch, program: &Entry) -> Result<Option<Box<Refusal>>> {
        if launch.spec.vendor_kernel().is_some_and(|kernel| kernel.exceeds_reported_limits()) {
            return Ok(None);
        }
        let (queue, needed, device) = (self.queue(), launch.group_size, self.device());
        let (allowed, bytes) = program.with_kernel(0, |kernel| -> Result<_> {
            Ok((queue.work_group_limit(kernel)?, queue.local_memory_used(kernel)?))
        })?;
        // NVIDIA reports 256 for every kernel, and fits each to its required size instead.
        let is_nominal = device.compute_capability.is_some() && allowed == 256;
        let (work_items, reason) = if needed > allowed && !is_nominal {
            (allowed, format!("has {needed} work-items, but the driver allows it {allowed}"))
        } else if bytes > device.local_memory {
            (needed / 2, format!("takes {bytes} bytes of local memory, of {}", device.local_memory))
        } else {
            return Ok(None);
        };
        let error = Error::unsupported(format!("the kernel {} {reason}", program.name()));
        Ok(Some(Box::new(Refusal { spec: launch.spec.clone(), work_items, error })))
    }

    /// A vendor's kernel must have reproduced a known product on this device and driver.
    fn require_verdict(&self, spec: &KernelSpec) -> Result<()> {
        let Some(vendors) = spec.vendor_kernel() else { return Ok(()) };
        let check = || match vendors.sample(self.device()) {
            Some(Sample::Product(problem, launch)) => self.reproduces(&problem, &launch),
            Some(Sample::Bytes { before, after, launch }) => self.writes(&before, &after, &launch),
            None => Ok(false),
        };
        match self.cache().verdict(spec, check)? {
            true => Ok(()),
            false => {
                Err(Error::unsupported("the kernel fails its check on this device and driver"))
            }
        }
    }

    /// Whether one launch computes a dense product. An error is no verdict on the kernel.
    fn reproduces(&self, problem: &GemmProblem, launch: &Launch) -> Result<bool> {
        // An application may be holding the context's own queue back.
        let queue = &self.queue().sibling()?;
        // Its uploads wait, so a device that has already failed is not held against this kernel.
        let known = KnownProduct::new(
            self.device(),
            queue,
            problem,
            problem.precision == Precision::Split,
        )?;
        self.passes(queue, &known.buffers(), launch, || known.is_right())
    }

    /// The same for a launch that must turn the third of these buffers into `after`.
    fn writes(&self, before: &[Vec<u8>], after: &[u8], launch: &Launch) -> Result<bool> {
        let queue = &self.queue().sibling()?;
        let upload = |bytes: &Vec<u8>| {
            let buffer = queue.allocate(bytes.len())?;
            queue.write(&buffer, 0, bytes).map(|()| buffer)
        };
        let buffers = before.iter().map(upload).collect::<Result<Vec<_>>>()?;
        self.passes(queue, &Vec::from_iter(&buffers), launch, || {
            let mut found = vec![0; after.len()];
            queue.read(&buffers[2], 0, &mut found).map(|()| found == after)
        })
    }

    fn passes(
        &self,
        queue: &Queue,
        operands: &[&Buffer],
        launch: &Launch,
        is_right: impl Fn() -> Result<bool>,
    ) -> Result<bool> {
        let program = self.cache().get(&launch.spec);
        let counter = &queue.allocate(self.0.counter.bytes())?;
        queue.clear(counter)?;
        let scratch = &queue.allocate(SAMPLE_SCRATCH)?;
        let bindings = Bindings { queue, operands, scratch, counter };
        let queued = program.and_then(|program| self.launch(launch, &program, &bindings));
        // NVIDIA reports a kernel that faults as a lack of resources, but in every later wait.
        let error = match queued.map(|()| is_right().or_else(|_| is_right())) {
            Err(error) if is_refusal(&error) && !is_shortage(&error) => error,
            Ok(Err(error @ Error::Driver { .. })) => error,
            Ok(verdict) => return verdict,
            Err(error) => return Err(error),
        };
        log::warn!("a vendor kernel failed its check: {error}");
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::array::Matrix;
    use crate::element::ElementType;
    use crate::kernels::gemm::{Choice, Family, plan_product};
    use crate::settings::DiskCacheMode;
    use crate::tuning::ShapeClass;

    fn problem() -> GemmProblem {
        GemmProblem::dense(ElementType::F16, [1, 8, 8, 8], [false; 2]).unwrap().rearranged()
    }

    #[test]
    fn a_kernel_that_fails_its_check_or_a_limit_gives_way_to_another() -> Result<()> {
        let context =
            Context::builder().disk_cache(DiskCacheMode::Off).vendor_kernels(true).build()?;
        let chosen = || context.plan(|planner| planner.product(&problem()));
        for kernel in [
            "family = 'wgmma'\ntile_m = 64\ntile_n = 64\nstages = 4",
            "family = 'tiled'\ntile_m = 128\ntile_n = 128\ntile_k = 4\nitem_m = 1\nitem_n = 1",
        ] {
            let refused = Choice::from(toml::from_str::<Family>(kernel).unwrap());
            context.selector().set_tuned(ShapeClass::of(&problem()), Some(refused));
            assert_eq!(chosen().main_product.unwrap().1, refused);
            context.cache().verdict(&chosen().launches[0].spec, || Ok(false))?;

            let a = Matrix::from_slice(&context, [8, 8], &[f16::from_f32(3.0); 64])?;
            let mut c = Matrix::zeros(&context, [8, 8])?;
            context.gemm(1.0, &a, &a, 0.0, &mut c)?;
            assert_eq!(c.to_vec()?, [f16::from_f32(72.0); 64]);
            assert_ne!(chosen().main_product.unwrap().1, refused);
        }
        Ok(())
    }

    /// The plain kernel stands in for a vendor's, which this device may not have.
    #[test]
    fn the_check_tells_a_right_kernel_from_a_wrong_one() -> Result<()> {
        let context = Context::new()?;
        let whole = GemmProblem::dense(ElementType::F16, [2, 20, 30, 40], [false, true])?;
        for (computed, is_right) in [
            (whole, true),
            (whole.over_depth(0..39), false),
            (whole.block(0..2, 0..20, 0..29), false),
            (GemmProblem { a: whole.a.narrow(0, 0..1).repeated(2), ..whole }, false),
        ] {
            let plan = plan_product(context.device(), &computed, Family::PLAIN.into(), 0).unwrap();
            assert_eq!(context.reproduces(&whole, &plan.launches[0])?, is_right);
        }
        Ok(())
    }
}
