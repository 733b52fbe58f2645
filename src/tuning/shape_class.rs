//! Which products are alike enough to share a tuning result.

use crate::kernels::gemm::Arithmetic;
use crate::problem::GemmProblem;

/// Products of one type and layout whose sizes round to the same power of √2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeClass {
    pub arithmetic: Arithmetic,
    half_octaves: [u32; 4],
    /// For each factor: whether k is its denser axis, and whether that axis is aligned.
    layouts: [(bool, bool); 2],
}

impl ShapeClass {
    /// The class of a normalised problem.
    pub fn of(problem: &GemmProblem) -> Self {
        let sizes = [problem.batch(), problem.m(), problem.n(), problem.k()];
        let layouts = problem.factors().map(|factor| {
            let along_k = factor.runs_along_rows();
            let dense = if along_k { factor } else { factor.transposed() };
            (along_k, problem.is_aligned(&dense, 16 / problem.input.size()))
        });
        let half_octaves = sizes.map(|size| (2.0 * (size as f32).log2()).round() as u32);
        Self { arithmetic: Arithmetic::of(problem), half_octaves, layouts }
    }
}
