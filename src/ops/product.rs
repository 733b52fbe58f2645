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

    use crate::array::Matrix;
    use crate::context::Context;
    use crate::element::ElementType;
    use crate::kernels::gemm::{Choice, Family};
    use crate::problem::GemmProblem;
    use crate::tuning::ShapeClass;

    /// Only Hopper can build the first kernel, and no device has room for the second.
    #[test]
    fn a_kernel_that_the_device_refuses_gives_way_to_another() -> crate::Result<()> {
        for kernel in [
            "family = 'wgmma'\ntile_m = 128\ntile_n = 256\nstages = 12",
            "family = 'tiled'\ntile_m = 256\ntile_n = 256\ntile_k = 4\nitem_m = 1\nitem_n = 1",
        ] {
            let (context, family) = (Context::new()?, toml::from_str::<Family>(kernel).unwrap());
            let problem =
                GemmProblem::dense(ElementType::F16, [1, 8, 8, 8], [false; 2])?.normalised()?;
            context.selector().set_tuned(ShapeClass::of(&problem), Some(Choice::from(family)));
            assert_eq!(context.selector().plan(&problem, 1 << 20).0.family, family);

            let a = Matrix::from_slice(&context, [8, 8], &[f16::from_f32(3.0); 64])?;
            let mut c = Matrix::zeros(&context, [8, 8])?;
            context.gemm(1.0, &a, &a, 0.0, &mut c)?;
            assert_eq!(c.to_vec()?, [f16::from_f32(72.0); 64]);
            assert_ne!(context.selector().plan(&problem, 1 << 20).0.family, family);
        }
        Ok(())
    }
}
