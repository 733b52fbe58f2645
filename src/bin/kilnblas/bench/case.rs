//! What to measure: the options, and the list of cases that they ask for.

use std::sync::LazyLock;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use kilnblas::{Device, DeviceKind, ElementType, Precision};

use super::data::Distribution;
use super::named::Named;
use super::peers::Library;
use super::solvers::Solver;
use super::suite::{Member, Suite};
use crate::arguments::{self, Shape, Transpose};
use crate::outcome::Outcome;
use crate::terminal::{note, word};

#[derive(clap::Args)]
pub struct Options {
    /// The routines, or whole levels of BLAS [default: gemm and gemv, or the one that a shape suggests]
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', ignore_case = true)]
    ops: Vec<Op>,

    /// f16, bf16, f32, f64, c32, c64 or all [default: f32, and f64 where the device has it]
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,

    /// MxNxK, MxN for gemv and the solvers, N for a square, or COUNT@MxNxK for a batch
    #[arg(long = "shape", value_name = "SHAPE", value_delimiter = ',')]
    shapes: Vec<Shape>,

    /// A set of shapes
    #[arg(long)]
    suite: Option<Suite>,

    /// Which random suite
    #[arg(long, default_value_t = 1, requires = "suite")]
    seed: u64,

    /// Which of the row-major A and B are transposed: nn, nt, tn, tt or all
    #[arg(long = "transpose", value_name = "AB", value_delimiter = ',', default_value = "nn")]
    transposes: Vec<String>,

    /// How GEMM is computed: ieee, tf32, split or emulated. Given alone, emulated also applies to
    /// level 3 and the solvers
    #[arg(long = "precision", value_name = "MODE", value_delimiter = ',', default_value = "ieee")]
    precisions: Vec<Precision>,

    /// The distribution of the random operands
    #[arg(long, value_delimiter = ',', default_value = "normal")]
    data: Vec<Distribution>,

    /// The peers to run beside kilnblas, which always runs [default: all that suit the device]
    #[arg(long = "library", value_name = "LIBRARY", value_delimiter = ',', ignore_case = true)]
    pub libraries: Vec<Library>,

    /// Start from ordinary host arrays and end with a new one, copies included
    #[arg(long)]
    pub host: bool,

    /// The time for each library in each case [default: 100ms on a GPU, otherwise 500ms]
    #[arg(long, value_parser = arguments::duration)]
    pub time: Option<Duration>,

    /// The number of interleaved rounds that share that time; the median is reported
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub rounds: u32,

    /// Print one JSON object per library, case and line; the table goes to stderr
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Gemm,
    Gemv,
    Narrow(Narrow),
    Routine(Named),
    Solver(Solver),
    /// Stands for the routines of one level, and is never a case itself.
    Level(u8),
}

/// Products whose operands differ in type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Narrow {
    /// f32 times f16 or bf16
    GemmMixed,
    /// A matrix of f16 or bf16 times a vector of f32
    GemvMixed,
    /// i8 times i8 into i32
    GemmI8,
}

impl Narrow {
    /// The routine whose shapes it takes.
    fn like(self) -> Op {
        if self == Self::GemvMixed { Op::Gemv } else { Op::Gemm }
    }

    fn exists_for(self, element: ElementType) -> bool {
        self == Self::GemmI8 || matches!(element, ElementType::F16 | ElementType::Bf16)
    }
}

impl ValueEnum for Op {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Op>> = LazyLock::new(|| {
            let first = [Op::Gemm, Op::Gemv, Op::Level(1), Op::Level(2), Op::Level(3)];
            let solvers = Solver::value_variants().iter().copied().map(Op::Solver);
            let narrow = Narrow::value_variants().iter().copied().map(Op::Narrow);
            first
                .into_iter()
                .chain(narrow)
                .chain(Named::all().map(Op::Routine))
                .chain(solvers)
                .collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match *self {
            Self::Gemm => "gemm",
            Self::Gemv => "gemv",
            Self::Narrow(narrow) => return narrow.to_possible_value(),
            Self::Routine(named) => named.name(),
            Self::Solver(solver) => return solver.to_possible_value(),
            Self::Level(level) => ["level1", "level2", "level3"][usize::from(level) - 1],
        }))
    }
}

impl Op {
    /// The routines that this stands for.
    fn members(self) -> Vec<Self> {
        let Self::Level(level) = self else {
            return vec![self];
        };
        let routines = Named::all().filter(|named| named.level() == level).map(Self::Routine);
        (level == 2).then_some(Self::Gemv).into_iter().chain(routines).collect()
    }

    /// The sizes that this routine takes from a shape.
    pub fn sizes(self, shape: Shape) -> Outcome<Shape> {
        match (self, shape) {
            (Self::Gemm, Shape { k: None, .. }) => {
                Err(format!("gemm needs a shape MxNxK, not {shape}").into())
            }
            (Self::Gemm, _) => Ok(shape),
            (Self::Gemv, Shape { n: 1, k: Some(k), .. }) => Ok(Shape { n: k, k: None, ..shape }),
            (Self::Narrow(narrow), _) => narrow.like().sizes(shape),
            (Self::Routine(named), _) => named.sizes(shape),
            (Self::Solver(solver), _) => solver.sizes(shape),
            _ => Ok(Shape { k: None, ..shape }),
        }
    }

    /// The part of `--transpose` that means something to this routine.
    pub fn options(self, transpose: Transpose) -> Transpose {
        match self {
            Self::Narrow(narrow) => narrow.like().options(transpose),
            Self::Routine(named) => named.options(transpose),
            _ => Transpose { b: transpose.b && self == Self::Gemm, ..transpose },
        }
    }

    fn exists_for(self, element: ElementType) -> bool {
        match self {
            Self::Narrow(narrow) => narrow.exists_for(element),
            Self::Routine(named) => named.exists_for(element),
            Self::Solver(_) => !matches!(element, ElementType::F16 | ElementType::Bf16),
            _ => true,
        }
    }

    fn default_shapes(self, device: &Device) -> Vec<Shape> {
        let sizes: &[usize] = match (self, device.kind) {
            (Self::Gemm, DeviceKind::Gpu) => &[256, 1024, 4096],
            (Self::Gemm, _) => &[256, 1024],
            (Self::Gemv, DeviceKind::Gpu) if device.memory >= 16 << 30 => &[16384],
            (Self::Narrow(narrow), _) => return narrow.like().default_shapes(device),
            (Self::Routine(named), _) => return vec![named.default_shape(device)],
            (Self::Solver(_), _) => return vec![Solver::default_shape(device)],
            _ => &[4096],
        };
        sizes.iter().copied().map(Shape::cube).collect()
    }
}

/// One row of the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Case {
    pub op: Op,
    pub element: ElementType,
    pub shape: Shape,
    pub transpose: Transpose,
    pub precision: Precision,
    pub data: Distribution,
}

impl Case {
    pub fn is_solver(self) -> bool {
        matches!(self.op, Op::Solver(_))
    }

    /// The type, as the report names it.
    pub fn type_name(self) -> String {
        if self.op == Op::Narrow(Narrow::GemmI8) { "i8".into() } else { self.element.to_string() }
    }

    /// Whether a peer that runs this case does so with one call for each matrix of a batch.
    pub fn is_looped_by(self, peer: Library) -> bool {
        let has_batches = match peer {
            Library::Openblas => false,
            Library::Clblast => !matches!(self.op, Op::Routine(_)),
            _ => true,
        };
        self.shape.count > 1 && !has_batches
    }

    /// The GEMM that this case's rate is compared with.
    pub fn baseline(self) -> Option<Self> {
        let gemm = Self { op: Op::Gemm, transpose: Transpose::default(), ..self };
        matches!(self.op, Op::Routine(named) if named.level() == 3).then_some(gemm)
    }
}

impl Options {
    /// Every combination asked for, once. Neighbours share their operands where they can.
    pub fn cases(&self, device: &Device) -> Outcome<Vec<Case>> {
        let (problems, variants) = (self.problems(device)?, self.variants()?);
        let mut cases = Vec::new();
        for element in self.elements(device)? {
            for &data in &self.data {
                for &(op, (shape, layout)) in &problems {
                    for &(transpose, precision) in &variants {
                        if !op.exists_for(element) {
                            continue;
                        }
                        let transpose = op.options(layout.unwrap_or(transpose));
                        let has_mode = self.applies(precision, op, element);
                        let precision = if has_mode { precision } else { Precision::Ieee };
                        // Integers have no type to choose, so all types make one case.
                        let is_int8 = op == Op::Narrow(Narrow::GemmI8);
                        let element = if is_int8 { ElementType::F32 } else { element };
                        let case = Case { op, element, shape, transpose, precision, data };
                        for case in case.baseline().into_iter().chain([case]) {
                            if !cases.contains(&case) {
                                cases.push(case);
                            }
                        }
                    }
                }
            }
            for &op in &self.ops {
                if !op.exists_for(element) {
                    note(format_args!("{} is left out for {element}, which has none", word(&op)));
                }
            }
        }
        if self.host && cases.iter().any(|case| case.is_solver()) {
            return Err("the solvers are timed only on the device; leave out --host".into());
        }
        if self.host && cases.iter().any(|case| matches!(case.op, Op::Narrow(_))) {
            return Err("mixed and i8 products take no host arrays; leave out --host".into());
        }
        if cases.is_empty() {
            return Err(
                "these routines do not exist for these types; choose others with --type".into()
            );
        }
        Ok(cases)
    }

    /// What the routines that have no precision of their own run at.
    pub fn context_precision(&self) -> Precision {
        if self.precisions == [Precision::Emulated] { Precision::Emulated } else { Precision::Ieee }
    }

    fn applies(&self, precision: Precision, op: Op, element: ElementType) -> bool {
        let is_emulated = precision == Precision::Emulated
            && !matches!(element, ElementType::F16 | ElementType::Bf16);
        match op {
            Op::Gemm => is_emulated || element == ElementType::F32,
            Op::Routine(named) if named.level() < 3 => false,
            Op::Routine(_) | Op::Solver(_) => is_emulated && precision == self.context_precision(),
            Op::Gemv | Op::Narrow(_) | Op::Level(_) => false,
        }
    }

    fn elements(&self, device: &Device) -> Outcome<Vec<ElementType>> {
        let supported = |elements: &[ElementType]| -> Vec<ElementType> {
            elements.iter().copied().filter(|&element| device.supports(element)).collect()
        };
        let is_narrow = |op: &Op| matches!(op, Op::Narrow(_));
        if self.types.is_empty() && !self.ops.is_empty() && self.ops.iter().all(is_narrow) {
            return Ok(vec![ElementType::F16]);
        }
        if self.types.is_empty() {
            return Ok(supported(&[ElementType::F32, ElementType::F64]));
        }
        if names_all(&self.types) {
            return Ok(supported(ElementType::ALL));
        }
        Ok(self.types.iter().map(|name| name.parse()).collect::<Result<_, _>>()?)
    }

    fn problems(&self, device: &Device) -> Outcome<Vec<(Op, Member)>> {
        let in_any_layout = |shapes: &[Shape]| -> Vec<Member> {
            shapes.iter().map(|&shape| (shape, None)).collect()
        };
        let suite = self.suite.iter().flat_map(|suite| suite.members(self.seed));
        let given: Vec<Member> = suite.chain(in_any_layout(&self.shapes)).collect();
        if self.ops.is_empty() && !given.is_empty() {
            let suggested = |shape: Shape| if shape.k.is_some() { Op::Gemm } else { Op::Gemv };
            return Ok(given.into_iter().map(|member| (suggested(member.0), member)).collect());
        }
        let mut problems = Vec::new();
        let ops = if self.ops.is_empty() { &[Op::Gemm, Op::Gemv] } else { &self.ops[..] };
        for op in ops.iter().flat_map(|op| op.members()) {
            let defaults = in_any_layout(&op.default_shapes(device));
            for &(shape, layout) in if given.is_empty() { &defaults } else { &given } {
                problems.push((op, (op.sizes(shape)?, layout)));
            }
        }
        Ok(problems)
    }

    fn variants(&self) -> Outcome<Vec<(Transpose, Precision)>> {
        let every = ["nn", "nt", "tn", "tt"].map(String::from);
        let mut variants = Vec::new();
        for name in if names_all(&self.transposes) { &every } else { &self.transposes[..] } {
            let transpose = name
                .parse()
                .map_err(|reason| format!("cannot read --transpose {name:?}: {reason}, or all"))?;
            variants.extend(self.precisions.iter().map(|&precision| (transpose, precision)));
        }
        Ok(variants)
    }
}

fn names_all(names: &[String]) -> bool {
    names.iter().any(|name| name.trim().eq_ignore_ascii_case("all"))
}
