//! Compiling every program that a product can use.

use std::collections::HashSet;

use super::narrow_warming::{Sample, Sampler};
use crate::capabilities::Device;
use crate::context::{Context, is_refusal};
use crate::element::ElementType;
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, plan_product};
use crate::problem::{Band, GemmProblem, Precision};
use crate::select::Selector;

/// Enough for any operand of a sample.
const SAMPLE_BYTES: usize = 16 * 130 * 16;

impl Context {
    /// Compiles every program that products of `element` can use, whatever their shape or layout.
    /// `fused` adds those with a bias, an activation or a triangle, with mixed factors and with
    /// `i8`. `progress` is told how many of how many steps are done.
    pub(crate) fn warm_products(
        &self,
        element: ElementType,
        fused: bool,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Result<()> {
        self.device().require(element)?;
        let (selector, device, scratch_limit) =
            (self.selector(), self.device(), self.scratch_limit());
        let products = covering_products(selector, device, element, fused, scratch_limit)?;
        let sampler = Sampler { selector, device, scratch_limit };
        let mut samples =
            Vec::from_iter(products.into_iter().map(|(by, it)| Sample::Product(by, it)));
        if fused {
            samples.extend(sampler.mixed(element)?);
            samples.extend(sampler.int8(element)?);
        }
        if self.settings().precision == Precision::Emulated {
            samples.extend(sampler.emulated(element)?);
        }
        let (input, output) =
            (self.queue().allocate(SAMPLE_BYTES)?, self.queue().allocate(SAMPLE_BYTES)?);
        self.queue().clear(&input)?;
        for (done, sample) in samples.iter().enumerate() {
            progress(done, samples.len());
            // Drivers finish compiling at the first launch, so building alone is not enough.
            match self.run(&[&input, &input, &output], |planner| sample.append(planner)) {
                Err(error) if is_refusal(&error) => {
                    log::warn!("a kernel cannot be used here: {error}")
                }
                outcome => outcome?,
            }
            self.finish()?;
        }
        progress(samples.len(), samples.len());
        Ok(())
    }
}

/// Tiny products that between them launch every kernel that the selector can choose.
pub(super) fn covering_products(
    selector: &Selector,
    device: &Device,
    element: ElementType,
    fused: bool,
    scratch_limit: usize,
) -> Result<Vec<(Choice, GemmProblem)>> {
    let precisions: &[Precision] = match element {
        ElementType::F32 => &[Precision::Ieee, Precision::Tf32, Precision::Split],
        _ => &[Precision::Ieee],
    };
    let samples =
        precisions.iter().map(|&precision| dense_samples(Arithmetic { element, precision }));
    Ok(covering(selector, device, samples.collect::<Result<_>>()?, fused, scratch_limit))
}

/// Those choices for those samples that launch a new kernel. The samples of each set have one kind
/// of arithmetic.
pub(super) fn covering(
    selector: &Selector,
    device: &Device,
    sets: Vec<Vec<GemmProblem>>,
    fused: bool,
    scratch_limit: usize,
) -> Vec<(Choice, GemmProblem)> {
    let (mut products, mut seen) = (Vec::new(), HashSet::new());
    for mut samples in sets {
        if fused {
            // These come on top: a fused product that is cut along k uses the unfused kernels too.
            let banded =
                |sample: &GemmProblem| GemmProblem { band: Some(Band::EVERYTHING), ..*sample };
            samples.extend(samples.iter().map(banded).collect::<Vec<_>>());
        }
        for family in selector.families(Arithmetic::of(&samples[0])) {
            let choices =
                [(1, false), (2, true)].map(|(splits, repack)| Choice { family, splits, repack });
            let choices = choices.into_iter().chain([Choice { splits: 2, ..family.into() }]);
            for (choice, sample) in
                choices.flat_map(|choice| samples.iter().map(move |sample| (choice, sample)))
            {
                let Some(plan) = plan_product(device, sample, choice, scratch_limit) else {
                    continue;
                };
                let known = seen.len();
                seen.extend(plan.launches.iter().map(|launch| launch.spec.clone()));
                if seen.len() > known {
                    products.push((choice, *sample));
                }
            }
        }
    }
    products
}

/// Matrices and vectors, aligned and not, in each layout and with each type of output.
pub(super) fn dense_samples(arithmetic: Arithmetic) -> Result<Vec<GemmProblem>> {
    let Arithmetic { element, precision } = arithmetic;
    let mut samples = Vec::new();
    // Only the last is wide enough for Intel's block reads.
    for sizes in [
        [1, 8, 8, 128],
        [1, 9, 9, 129],
        [1, 10, 10, 130],
        [1, 8, 1, 128],
        [1, 9, 1, 129],
        [1, 32, 32, 32],
    ] {
        for transposed in [[false, false], [false, true], [true, false], [true, true]] {
            for (output, aligned_buffers) in [element, element.scalar()]
                .into_iter()
                .flat_map(|output| [(output, true), (output, false)])
            {
                let dense = GemmProblem::dense(element, sizes, transposed)?;
                samples.push(
                    GemmProblem { output, precision, aligned_buffers, ..dense }.normalised()?,
                );
            }
        }
    }
    Ok(samples)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tuning::Table;

    #[test]
    fn the_samples_cover_whatever_is_selected_later() {
        let random = &mut fastrand::Rng::with_seed(3);
        for device in [
            Device::simulated_hopper(),
            Device::simulated_intel_xe2(),
            Device::simulated_gpu(),
            Device::simulated_cpu(),
        ] {
            let selector = Selector::with_table(&device, &Table::for_device(&device), true);
            for (&element, fused) in
                ElementType::ALL.iter().flat_map(|element| [(element, false), (element, true)])
            {
                let products =
                    covering_products(&selector, &device, element, fused, 256 << 20).unwrap();
                let covered: HashSet<_> = products
                    .iter()
                    .flat_map(|(choice, sample)| {
                        plan_product(&device, sample, *choice, 256 << 20).unwrap().launches
                    })
                    .map(|launch| launch.spec.clone())
                    .collect();
                for _ in 0..500 {
                    let sizes = [1, 13, 13, 16].map(|bits| {
                        (random.usize(1..=3) << random.u32(0..bits)) - random.usize(0..4) / 3
                    });
                    let mut problem = GemmProblem {
                        output: random.choice([element, element.scalar()]).unwrap(),
                        precision: random
                            .choice([Precision::Ieee, Precision::Tf32, Precision::Split])
                            .unwrap(),
                        band: fused.then_some(Band::EVERYTHING),
                        aligned_buffers: random.u8(..8) > 0,
                        ..GemmProblem::dense(element, sizes, [random.bool(), random.bool()])
                            .unwrap()
                    };
                    problem.a.layout =
                        problem.a.layout.step(2, random.choice([1, 1, -1]).unwrap()).unwrap();
                    for launch in
                        selector.plan(&problem.normalised().unwrap(), 256 << 20).1.launches
                    {
                        assert!(
                            covered.contains(&launch.spec),
                            "{:?} for {problem:?}",
                            launch.spec
                        );
                    }
                }
            }
        }
    }
}
