//! What all product kernels share: their types, and how sums become results.

use super::moduli;
use crate::element::ElementType;
use crate::kernels::{Launch, Source, pieces};
use crate::problem::{Activation, Band, Finish, Gate, GemmProblem, Int8Problem};

/// The part of a product kernel's spec that does not depend on its family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Epilogue {
    pub input: ElementType,
    /// [`GemmProblem::narrowed`].
    pub narrowed: [Option<ElementType>; 2],
    pub output: ElementType,
    /// Whether there may be a bias, an activation or a band.
    pub fused: bool,
    pub gated: bool,
    /// Set where A and B hold `i8`.
    pub int8: Option<Int8Sums>,
}

/// [`Finish`], as a kernel sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int8Sums {
    Stored,
    Scaled,
    Residues,
}

impl Epilogue {
    pub fn of(problem: &GemmProblem) -> Self {
        let fused = problem.is_fused() || problem.band.is_some();
        let GemmProblem { input, narrowed, output, gate, .. } = *problem;
        Self { input, narrowed, output, fused, gated: gate.is_some(), int8: None }
    }

    pub fn of_int8(problem: &Int8Problem) -> Self {
        let sums = match problem.finish {
            Finish::Sums => Int8Sums::Stored,
            Finish::Scaled(_) => Int8Sums::Scaled,
            Finish::Residues => Int8Sums::Residues,
        };
        Self { int8: Some(sums), ..Self::of(&problem.product) }
    }

    /// A dense product with this epilogue, which writes all of C.
    pub fn sample(&self, sizes: [usize; 4], transposed: [bool; 2]) -> Option<GemmProblem> {
        Some(GemmProblem {
            output: self.output,
            band: self.fused.then_some(Band::EVERYTHING),
            gate: self.gated.then_some(Gate::OPEN),
            ..GemmProblem::dense(self.input, sizes, transposed).ok()?
        })
    }

    /// The suffixes of A and B, and the half type of each that is narrowed.
    fn factors(&self) -> impl Iterator<Item = (&'static str, Option<ElementType>)> {
        ["a", "b"].into_iter().zip(self.narrowed)
    }

    /// Starts a program with `input_t`, `sum_t`, `output_t` and `cl/gemm/epilogue.cl`. A's elements
    /// are `Input_a`, which `load_input_a` reads, and B's likewise.
    pub fn source(&self, family: &str) -> Source {
        self.continue_source(Source::new(family, self.input))
    }

    fn continue_source(&self, mut source: Source) -> Source {
        source.storage("input", self.input);
        for (factor, half) in self.factors() {
            let name = half.map_or("input".into(), |_| format!("half_{factor}"));
            if let Some(half) = half {
                source.storage(&name, half);
            }
            let stored = self.int8.map_or(format!("{name}_t"), |_| "char".into());
            source
                .line(format_args!("typedef {stored} Input_{factor};"))
                .define(&format!("load_input_{factor}"), format_args!("load_{name}"))
                .define(&format!("load_lanes_{factor}"), format_args!("load_{name}_lanes"));
        }
        source
            .storage("sum", self.input.scalar())
            .storage("output", self.output)
            .flag("FUSED", self.fused)
            .flag("GATED", self.gated)
            .flag("SCALED", self.int8 == Some(Int8Sums::Scaled))
            .define("REAL(x)", if self.input.real() == ElementType::F32 { "x##f" } else { "x" })
            .piece(pieces::ACTIVATION)
            .piece(pieces::GEMM_EPILOGUE);
        source
    }

    /// Also defines `Lanes` of `width` Numbers, their accessors and `cl/gemm/epilogue_lanes.cl`.
    pub fn source_with_lanes(&self, family: &str, width: usize, aligned: bool) -> Source {
        self.continue_with_lanes(Source::new(family, self.input), width, aligned)
    }

    /// The same for a program that has been started.
    pub fn continue_with_lanes(&self, start: Source, width: usize, aligned: bool) -> Source {
        let mut source = self.continue_source(start);
        source.lanes(width);
        for (factor, half) in self.factors() {
            if let Some(half) = half {
                source.lane_access(&format!("half_{factor}"), half, aligned);
            }
        }
        source
            .flag("ALIGNED_LANES", aligned)
            .lane_access("input", self.input, aligned)
            .lane_access("sum", self.input.scalar(), aligned)
            .lane_access("output", self.output, aligned)
            .piece(pieces::GEMM_EPILOGUE_LANES);
        if let Some(sums) = self.int8 {
            if sums == Int8Sums::Residues {
                moduli::define_moduli(&mut source);
            }
            source.flag("RESIDUES", sums == Int8Sums::Residues).piece(pieces::INT8_FINISH);
        }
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
        let mut launch = self
            .value([problem.batch(), problem.m(), problem.n(), problem.k()].map(|size| size as i64))
            .value(flags)
            .number(input, problem.alpha)
            .number(input, problem.beta)
            .operand(&c)
            .writing(c.slot);
        if Epilogue::of(problem).fused {
            let Band { lowest, highest } = problem.band.unwrap_or(Band::EVERYTHING);
            launch = launch.operand(&bias.map_or(c, |bias| bias.values)).value([lowest, highest]);
        }
        match problem.gate {
            Some(gate) => launch.buffer(gate.slot).value(gate.index as i64),
            None => launch,
        }
    }

    /// Appends what `OUTPUT_PARAMETERS` has more in a product of `i8`.
    pub(super) fn scales(self, finish: Finish) -> Self {
        match finish {
            Finish::Scaled([rows, columns]) => self.operand(&rows).operand(&columns),
            Finish::Sums | Finish::Residues => self,
        }
    }
}
