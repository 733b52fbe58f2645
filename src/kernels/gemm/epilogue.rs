//! What all product kernels share: their types, and how sums become results.

use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{Activation, Band, GemmProblem};

/// The part of a product kernel's spec that does not depend on its family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Epilogue {
    pub input: ElementType,
    pub output: ElementType,
    /// Whether there may be a bias, an activation or a band.
    pub fused: bool,
}

impl Epilogue {
    pub fn of(problem: &GemmProblem) -> Self {
        let fused = problem.is_fused() || problem.band.is_some();
        Self { input: problem.input, output: problem.output, fused }
    }

    /// Starts a program with `input_t`, `sum_t`, `output_t` and `cl/gemm/epilogue.cl`.
    pub fn source(&self, family: &str) -> Source {
        let mut source = Source::new(family, self.input);
        source
            .storage("input", self.input)
            .storage("sum", self.input.scalar())
            .storage("output", self.output)
            .flag("FUSED", self.fused)
            .define("REAL(x)", if self.input.real() == ElementType::F32 { "x##f" } else { "x" })
            .piece(pieces::ACTIVATION)
            .piece(pieces::GEMM_EPILOGUE);
        source
    }

    /// Also defines `Lanes` of `width` Numbers, their accessors and `cl/gemm/epilogue_lanes.cl`.
    pub fn source_with_lanes(&self, family: &str, width: usize, aligned: bool) -> Source {
        let mut source = self.source(family);
        source
            .lanes(width)
            .flag("ALIGNED_LANES", aligned)
            .lane_access("input", self.input, aligned)
            .lane_access("sum", self.input.scalar(), aligned)
            .lane_access("output", self.output, aligned)
            .piece(pieces::GEMM_EPILOGUE_LANES);
        source
    }
}

impl Launch {
    /// Appends `OUTPUT_PARAMETERS`.
    pub(super) fn output(self, problem: &GemmProblem) -> Self {
        let GemmProblem { a, b, c, bias, activation, input, .. } = *problem;
        // In the order of the flags in `cl/gemm/epilogue.cl` and `cl/activation.cl`.
        let switches = [
            a.layout.conjugate,
            b.layout.conjugate,
            bias.is_some_and(|bias| bias.values.layout.conjugate),
            bias.is_some_and(|bias| bias.element == input),
            bias.is_some_and(|bias| bias.element != input),
            activation == Some(Activation::Relu),
            activation == Some(Activation::Gelu),
            problem.is_aligned(&c, 16 / problem.accumulator().size()),
            activation == Some(Activation::Silu),
            activation == Some(Activation::GeluTanh),
        ];
        let flags = switches.iter().rev().fold(0, |flags, &set| flags << 1 | i32::from(set));
        let launch = self
            .value([problem.batch(), problem.m(), problem.n(), problem.k()].map(|size| size as i64))
            .value(flags)
            .number(input, problem.alpha)
            .number(input, problem.beta)
            .operand(&c)
            .writing(c.slot);
        if !Epilogue::of(problem).fused {
            return launch;
        }
        let band = problem.band.unwrap_or(Band::EVERYTHING);
        launch.operand(&bias.map_or(c, |bias| bias.values)).value([band.lowest, band.highest])
    }
}
