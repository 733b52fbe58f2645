//! Tiny products that between them launch every kernel for mixed factors, `i8` or emulation.

use super::product_warming::{covering, dense_samples};
use crate::context::Context;
use crate::element::ElementType;
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, Family, Int8Kernel};
use crate::kernels::{Planner, Selection};
use crate::problem::{Band, Finish, Gate, GemmProblem, Int8Problem};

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

impl Context {
    /// For the ordinary products of `element`, changed in each of some ways, fused or not.
    fn varied_samples<const N: usize>(
        &self,
        element: ElementType,
        vary: impl Fn(GemmProblem) -> [GemmProblem; N],
    ) -> Result<Vec<Sample>> {
        let samples =
            dense_samples(Arithmetic::ieee(element))?.into_iter().flat_map(vary).collect();
        let products =
            covering(self.selector(), self.device(), vec![samples], true, self.scratch_limit());
        Ok(products.into_iter().map(|(choice, problem)| Sample::Product(choice, problem)).collect())
    }

    /// For f32 beside `half`, if that is a half type.
    pub(super) fn mixed_samples(&self, half: ElementType) -> Result<Vec<Sample>> {
        if half == half.scalar() {
            return Ok(Vec::new());
        }
        self.varied_samples(ElementType::F32, |problem| {
            [[Some(half), None], [None, Some(half)]]
                .map(|narrowed| GemmProblem { narrowed, ..problem })
        })
    }

    /// For sums that are scaled to `element`, and with f32 also for those that are not.
    pub(super) fn int8_samples(&self, element: ElementType) -> Result<Vec<Sample>> {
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
                self.selector().int8_kernels(&dense).into_iter().chain([Int8Kernel::PORTABLE])
            {
                samples.extend(problems.iter().map(|&it| Sample::Int8(kernel, Box::new(it))));
            }
        }
        Ok(samples)
    }

    /// For emulation, and for the ordinary products behind its guard, if this device has any.
    pub(super) fn emulated_samples(&self, element: ElementType) -> Result<Vec<Sample>> {
        let families = self.selector().emulating_families(element);
        if families.is_empty() || element != element.scalar() {
            return Ok(Vec::new());
        }
        let gate = Some(Gate::OPEN);
        let mut samples =
            self.varied_samples(element, |problem| [GemmProblem { gate, ..problem }])?;
        let dense = GemmProblem::dense(element, [1, 16, 16, 16], [false; 2])?;
        for family in families {
            let problems = UNFUSED_AND_FUSED.map(|band| GemmProblem { band, ..dense });
            samples.extend(problems.map(|problem| Sample::Emulated(family, problem)));
        }
        Ok(samples)
    }
}
