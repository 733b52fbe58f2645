//! Products whose factors are narrower than their sums, as workloads.

use crate::context::Context;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::Plan;
use crate::problem::{Finish, GemmProblem, Int8Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrow {
    /// That factor has the workload's half type, and the rest is f32.
    HalfA,
    HalfB,
    Int8,
}

impl Narrow {
    pub fn check(self, element: ElementType) -> Result<()> {
        if self == Self::Int8 || element != element.scalar() {
            return Ok(());
        }
        Err(Error::invalid("element", format!("a mixed product needs f16 or bf16, not {element}")))
    }

    /// As in `f32 x f16`.
    pub fn types(self, element: ElementType) -> String {
        match self {
            Self::HalfA => format!("{element} x f32"),
            Self::HalfB => format!("f32 x {element}"),
            Self::Int8 => "i8".into(),
        }
    }

    /// In units of `element`'s size.
    pub fn largest_operand(self, element: ElementType, product: &GemmProblem) -> usize {
        let sizes = match self {
            Self::HalfA => [2, 4, 4],
            Self::HalfB => [4, 2, 4],
            Self::Int8 => [1, 1, 4],
        };
        let operands = [product.a, product.b, product.c].into_iter().zip(sizes);
        let bytes = operands.map(|(operand, size)| operand.layout.len().saturating_mul(size));
        bytes.fold(0, usize::max) / element.size()
    }

    /// `product` has the layouts, in f32.
    pub fn plan(
        self,
        context: &Context,
        element: ElementType,
        product: GemmProblem,
    ) -> Result<Plan> {
        if self == Self::Int8 {
            let problem = Int8Problem { product, finish: Finish::Sums };
            return problem
                .check()
                .map(|()| context.plan(|planner| planner.int8_product(&problem)));
        }
        let narrowed = [Self::HalfA, Self::HalfB].map(|it| (it == self).then_some(element));
        Ok(context.plan(|planner| planner.product(&GemmProblem { narrowed, ..product })))
    }
}
