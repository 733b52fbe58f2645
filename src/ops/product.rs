//! From a product to queued kernels: selection, checking vendor kernels, and falling back.

use num_complex::Complex64;

use crate::array::DeviceArray;
use crate::context::Context;
use crate::driver::Buffer;
use crate::element::{Element, with_element};
use crate::error::{Error, Result};
use crate::kernels::gemm::nvidia::{self, KnownProduct};
use crate::kernels::gemm::{Family, Spec};
use crate::kernels::{Argument, KernelSpec, Plan};
use crate::problem::GemmProblem;

impl Context {
    /// Validates a product and queues it. `Slot::Operand(i)` stands for `buffers[i]`.
    pub(crate) fn product(&self, problem: GemmProblem, buffers: &[&Buffer]) -> Result<()> {
        self.product_within(problem, buffers, usize::MAX)
    }

    /// The same, with less scratch than the context allows.
    pub(crate) fn product_within(
        &self,
        mut problem: GemmProblem,
        buffers: &[&Buffer],
        scratch_limit: usize,
    ) -> Result<()> {
        self.device().require(problem.input)?;
        problem.aligned_buffers = buffers.iter().all(|buffer| buffer.is_aligned());
        let problem = problem.normalised()?;
        let mut scratch_limit = self.scratch_limit().min(scratch_limit);
        loop {
            let (choice, plan) = self.selector().plan(&problem, scratch_limit);
            let error = match self.run_product(&plan, buffers) {
                Err(error) if choice.family != Family::PLAIN => error,
                outcome => return outcome,
            };
            // A plan that was refused half-way may be tried again only if C is still as it was.
            let c = Argument::Buffer(problem.c.slot);
            let untouched =
                plan.launches.iter().rev().skip(1).all(|launch| !launch.arguments.contains(&c));
            match error {
                Error::TooLarge { .. } if untouched && plan.scratch_bytes > 0 => {
                    scratch_limit = plan.scratch_bytes / 4;
                    log::warn!("trying again with {scratch_limit} bytes of scratch: {error}");
                }
                _ if is_refusal(&error)
                    && (untouched || !matches!(error, Error::Driver { .. })) =>
                {
                    log::warn!("no longer using {} for {}: {error}", choice.family, problem.input);
                    self.selector().reject(problem.input, choice.family);
                }
                _ => return Err(error),
            }
        }
    }

    /// Queues a plan once its vendor kernels have proved themselves.
    pub(crate) fn run_product(&self, plan: &Plan, buffers: &[&Buffer]) -> Result<()> {
        for launch in &plan.launches {
            if let KernelSpec::Gemm(Spec::Nvidia(spec)) = &launch.spec
                && !self.cache().verdict(&launch.spec, || self.check_vendor_kernel(spec))?
            {
                return Err(Error::unsupported(
                    "the kernel fails its check on this device and driver",
                ));
            }
        }
        self.run(plan, buffers)
    }

    fn check_vendor_kernel(&self, spec: &nvidia::Spec) -> Result<bool> {
        // A queue that has already failed must not be held against this kernel.
        self.finish()?;
        let Some(known) = KnownProduct::new(self.device(), spec) else { return Ok(false) };
        let (input, output) = (known.problem.input, known.problem.output);
        match with_element!(input, T => with_element!(output, C => self.reproduces::<T, C>(&known)))
        {
            Err(error) if !matches!(error, Error::TooLarge { .. }) => {
                log::warn!("a vendor kernel failed its check: {error}");
                Ok(false)
            }
            outcome => outcome,
        }
    }

    fn reproduces<T: Element, C: Element>(&self, known: &KnownProduct) -> Result<bool> {
        fn narrowed<T: Element>(values: &[Complex64]) -> Vec<T> {
            values.iter().map(|&value| T::narrow(value)).collect()
        }
        let a = DeviceArray::from_slice(self, [known.a.len()], &narrowed::<T>(&known.a))?;
        let b = DeviceArray::from_slice(self, [known.b.len()], &narrowed::<T>(&known.b))?;
        let unwritten = vec![C::narrow(f64::NAN.into()); known.expected.len()];
        let c = DeviceArray::from_slice(self, [unwritten.len()], &unwritten)?;
        self.run(&known.plan, &[&a.storage.buffer, &b.storage.buffer, &c.storage.buffer])?;
        Ok(c.to_vec()? == narrowed::<C>(&known.expected))
    }
}

/// Whether the device refused a kernel, so that another family may still work.
pub(crate) fn is_refusal(error: &Error) -> bool {
    const OVER_A_LIMIT: [&str; 3] =
        ["CL_OUT_OF_RESOURCES", "CL_INVALID_WORK_GROUP_SIZE", "CL_INVALID_WORK_ITEM_SIZE"];
    match error {
        Error::Build { .. } | Error::Unsupported { .. } => true,
        Error::Driver { call: "clBuildProgram" | "clCreateKernel", .. } => true,
        Error::Driver { call: "clEnqueueNDRangeKernel", name, .. } => OVER_A_LIMIT.contains(name),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::array::Matrix;
    use crate::capabilities::Device;
    use crate::element::ElementType;
    use crate::kernels::gemm::{Choice, plan_product};
    use crate::settings::DiskCacheMode;
    use crate::tuning::ShapeClass;

    const WGMMA: &str = "family = 'wgmma'\ntile_m = 64\ntile_n = 64\nstages = 4";

    fn problem() -> GemmProblem {
        GemmProblem::dense(ElementType::F16, [1, 8, 8, 8], [false; 2])
            .unwrap()
            .normalised()
            .unwrap()
    }

    fn choice(kernel: &str) -> Choice {
        toml::from_str::<Family>(kernel).unwrap().into()
    }

    fn first_spec(device: &Device, kernel: &str) -> KernelSpec {
        plan_product(device, &problem(), choice(kernel), 0).unwrap().launches[0].spec
    }

    #[test]
    fn a_kernel_that_fails_its_check_or_a_limit_gives_way_to_another() -> Result<()> {
        let context =
            Context::builder().disk_cache(DiskCacheMode::Off).vendor_kernels(true).build()?;
        context.cache().verdict(&first_spec(context.device(), WGMMA), || Ok(false))?;
        let too_many_work_items =
            "family = 'tiled'\ntile_m = 128\ntile_n = 128\ntile_k = 4\nitem_m = 1\nitem_n = 1";
        for refused in [choice(WGMMA), choice(too_many_work_items)] {
            context.selector().set_tuned(ShapeClass::of(&problem()), Some(refused));
            assert_eq!(context.selector().plan(&problem(), 0).0, refused);

            let a = Matrix::from_slice(&context, [8, 8], &[f16::from_f32(3.0); 64])?;
            let mut c = Matrix::zeros(&context, [8, 8])?;
            context.gemm(1.0, &a, &a, 0.0, &mut c)?;
            assert_eq!(c.to_vec()?, [f16::from_f32(72.0); 64]);
            assert_ne!(context.selector().plan(&problem(), 0).0, refused);
        }
        Ok(())
    }

    /// A portable kernel stands in for the vendor's, which this device may not have.
    #[test]
    fn the_known_product_tells_a_right_kernel_from_a_wrong_one() -> Result<()> {
        let (context, hopper) = (Context::new()?, Device::simulated_hopper());
        let KernelSpec::Gemm(Spec::Nvidia(spec)) = first_spec(&hopper, WGMMA) else {
            panic!("not wgmma")
        };
        let mut known = KnownProduct::new(&hopper, &spec).unwrap();
        let whole = known.problem;
        for (problem, is_right) in [
            (whole, true),
            (whole.over_depth(8..whole.k()), false),
            (whole.block(0..1, 0..64, 0..72), false),
        ] {
            known.plan = context.selector().plan(&problem, 1 << 20).1;
            assert_eq!(context.reproduces::<f16, f16>(&known)?, is_right);
        }
        Ok(())
    }
}
