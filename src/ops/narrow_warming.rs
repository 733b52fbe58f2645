//! Tiny products that between them launch every kernel for mixed factors, `i8` or emulation.

use super::product_warming::{covering, dense_samples};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, Family, Int8Kernel};
use crate::kernels::{Planner, Selection};
use crate::problem::{Band, Finish, Gate, GemmProblem, Int8Problem};
use crate::select::Selector;

/// A product, and the one way to compute it.
pub(super) enum Sample {
    Product(Choice, GemmProblem),
    Int8(Int8Kernel, Box<Int8Problem>),
    Emulated(Family, GemmProblem),
}

impl Sample {
    pub fn append(&self, planner: &mut Planner) {
        match self {
            Self::Product(choice, problem) => planner.product_by(problem, *choice),
            Self::Int8(kernel, problem) => planner.int8_product_by(problem, *kernel),
            Self::Emulated(family, problem) => {
                let shape = [problem.m(), problem.n(), problem.k()];
                planner.emulate_by(problem, shape, *family, |_, _| {})
            }
        };
    }
}

const UNFUSED_AND_FUSED: [Option<Band>; 2] = [None, Some(Band::EVERYTHING)];

/// Makes the samples for a device.
pub(super) struct Sampler<'a> {
    pub selector: &'a Selector,
    pub device: &'a Device,
    pub scratch_limit: usize,
}

impl Sampler<'_> {
    /// For the ordinary products of `element`, changed in each of some ways, fused or not.
    fn varied<const N: usize>(
        &self,
        element: ElementType,
        vary: impl Fn(GemmProblem) -> [GemmProblem; N],
    ) -> Result<Vec<Sample>> {
        let samples =
            dense_samples(Arithmetic::ieee(element))?.into_iter().flat_map(vary).collect();
        let products =
            covering(self.selector, self.device, vec![samples], true, self.scratch_limit);
        Ok(products.into_iter().map(|(choice, problem)| Sample::Product(choice, problem)).collect())
    }

    /// For `half` beside f32, and times the other half type, if it is one.
    pub fn mixed(&self, half: ElementType) -> Result<Vec<Sample>> {
        if half == half.scalar() {
            return Ok(Vec::new());
        }
        self.varied(ElementType::F32, |problem| {
            let other = if half == ElementType::F16 { ElementType::Bf16 } else { ElementType::F16 };
            [[Some(half), None], [None, Some(half)], [Some(half), Some(other)]]
                .map(|narrowed| GemmProblem { narrowed, ..problem })
        })
    }

    /// For sums that are scaled to `element`, and with f32 also for those that are not.
    pub fn int8(&self, element: ElementType) -> Result<Vec<Sample>> {
        if element.scalar() != ElementType::F32 {
            return Ok(Vec::new());
        }
        let mut samples = Vec::new();
        // The first repacks along both axes, and the others are thin.
        for sizes in [[1, 17, 17, 17], [1, 1, 16, 512], [1, 16, 1, 512]] {
            let dense = GemmProblem::dense(element, sizes, [false; 2])?;
            let mut scales = dense.a;
            scales.layout.strides = [0; 3];
            scales.layout.shape = dense.c.layout.shape;
            let mut problems = Vec::new();
            if element == ElementType::F32 {
                problems.push(Int8Problem { product: dense, finish: Finish::Sums });
            }
            for output in [element, ElementType::F32] {
                problems.extend(UNFUSED_AND_FUSED.map(|band| Int8Problem {
                    product: GemmProblem { output, band, ..dense },
                    finish: Finish::Scaled([scales; 2]),
                }));
            }
            for kernel in
                self.selector.int8_kernels(&dense).into_iter().chain([Int8Kernel::PORTABLE])
            {
                samples.extend(problems.iter().map(|&it| Sample::Int8(kernel, Box::new(it))));
            }
        }
        Ok(samples)
    }

    /// For emulation, and for the ordinary products behind its guard, if this device has any.
    pub fn emulated(&self, element: ElementType) -> Result<Vec<Sample>> {
        let families = self.selector.emulating_families(element);
        if families.is_empty() || element != element.scalar() {
            return Ok(Vec::new());
        }
        let gate = Some(Gate::OPEN);
        let mut samples = self.varied(element, |problem| [GemmProblem { gate, ..problem }])?;
        let dense = GemmProblem::dense(element, [1, 16, 16, 16], [false; 2])?;
        for family in families {
            let problems = UNFUSED_AND_FUSED.map(|band| GemmProblem { band, ..dense });
            samples.extend(problems.map(|problem| Sample::Emulated(family, problem)));
        }
        Ok(samples)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::element::ElementType::{C64, F16, F32};
    use crate::kernels::gemm::Spec;
    use crate::kernels::{KernelSpec, RuledOut};
    use crate::problem::Precision;
    use crate::tuning::Table;

    #[test]
    fn the_samples_cover_whatever_is_selected_later() -> Result<()> {
        let random = &mut fastrand::Rng::with_seed(5);
        for device in
            &[Device::simulated_hopper(), Device::simulated_gpu(), Device::simulated_cpu()]
        {
            let selector = &Selector::with_table(device, &Table::for_device(device), true);
            let (none, scratch_limit) = (RuledOut::new(), 4 << 30);
            let specs = |routine: &dyn Fn(&mut Planner)| {
                let plan = Planner::new(device, selector, &none, scratch_limit).plan(routine);
                plan.launches.into_iter().map(|launch| launch.spec)
            };
            let sampler = Sampler { selector, device, scratch_limit };
            let samples = [
                sampler.mixed(F16)?,
                sampler.int8(F32)?,
                sampler.emulated(F32)?,
                sampler.emulated(C64)?,
            ];
            let covered = HashSet::<_>::from_iter(
                samples.iter().flatten().flat_map(|it| specs(&|planner| it.append(planner))),
            );
            for _ in 0..300 {
                let sizes = [1, 13, 13, 13]
                    .map(|bits| {
                        (random.usize(1..=3) << random.u32(0..bits)) - random.usize(0..4) / 3
                    })
                    .map(|size| size.max(1));
                let transposed = [random.bool(), random.bool()];
                let [dense, complex] =
                    [F32, C64].map(|it| GemmProblem::dense(it, sizes, transposed).unwrap());
                let (narrowed, band) =
                    ([None, Some(F16)], random.choice(UNFUSED_AND_FUSED).unwrap());
                let mut found = Vec::from_iter(specs(&|planner| {
                    planner.product(&GemmProblem { narrowed, band, ..dense });
                    planner.int8_product(&Int8Problem { product: dense, finish: Finish::Sums });
                }));
                for problem in [dense, complex] {
                    let problem = GemmProblem { precision: Precision::Emulated, band, ..problem };
                    let emulated = Vec::from_iter(specs(&|planner| planner.product(&problem)));
                    if emulated
                        .iter()
                        .any(|spec| matches!(spec, KernelSpec::Gemm(Spec::Emulation(_))))
                    {
                        found.extend(emulated);
                    }
                }
                assert_eq!(found.iter().find(|spec| !covered.contains(spec)), None, "{sizes:?}");
            }
        }
        Ok(())
    }
}
