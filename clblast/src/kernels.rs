//! The kernels in `cl/`, for what kilnblas has no routine.

use kilnblas::{Context, DeviceKind, ElementType, Kernel, Launch, ProgramSource};

use crate::codes::Outcome;

/// The most elements in a run on a CPU. See `cl/runs.cl`.
const CPU_RUN: usize = 1024;
/// Less work than this many elements does not pay for another thread.
const CPU_SHARE: usize = 16 << 10;
const LARGEST_GROUP: usize = 256;
/// The side of a work-group's part of C in `cl/products.cl`, and that group's size.
pub const SQUARE: usize = 32;
pub const SQUARE_GROUP: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    Hadamard,
    Combine,
    Search,
    Im2col,
    Col2im,
    /// Only on GPUs.
    Products,
}

/// One program. Only `Combine` may read one type and write another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spec {
    pub operation: Operation,
    pub input: ElementType,
    pub output: ElementType,
}

impl Operation {
    /// Those that the device uses.
    pub fn all(context: &Context) -> impl Iterator<Item = Self> {
        let everywhere = [Self::Hadamard, Self::Combine, Self::Search, Self::Im2col, Self::Col2im];
        everywhere.into_iter().chain((!is_cpu(context)).then_some(Self::Products))
    }

    pub fn of(self, element: ElementType) -> Spec {
        Spec { operation: self, input: element, output: element }
    }

    /// The elements that a work-item takes at a time: see `cl/runs.cl`.
    fn depth(self, context: &Context) -> usize {
        match self {
            _ if is_cpu(context) => 1,
            Self::Search => 8,
            Self::Hadamard | Self::Combine => 4,
            Self::Im2col | Self::Col2im | Self::Products => 1,
        }
    }

    /// Enough work-groups for `lines` lines of `length` elements.
    pub fn groups_for(self, context: &Context, lines: usize, length: usize) -> usize {
        let places = lines.saturating_mul(length.div_ceil(self.depth(context)));
        let units = context.device().compute_units;
        match self {
            _ if is_cpu(context) => places.div_ceil(CPU_SHARE).min(16 * units),
            // Each leaves a result to merge. These make whole waves, if a unit holds 3, 4, 6 or 8.
            Self::Search => places.div_ceil(LARGEST_GROUP).min(24 * units),
            _ => places.div_ceil(LARGEST_GROUP).min(1 << 20),
        }
    }

    fn name_and_source(self) -> (&'static str, &'static str) {
        match self {
            Self::Hadamard => ("hadamard", include_str!("../cl/hadamard.cl")),
            Self::Combine => ("combine", include_str!("../cl/combine.cl")),
            Self::Search => ("search", include_str!("../cl/search.cl")),
            Self::Products => ("products", include_str!("../cl/products.cl")),
            Self::Im2col => (
                "im2col",
                concat!(include_str!("../cl/window.cl"), include_str!("../cl/im2col.cl")),
            ),
            Self::Col2im => (
                "col2im",
                concat!(include_str!("../cl/window.cl"), include_str!("../cl/col2im.cl")),
            ),
        }
    }
}

pub fn is_cpu(context: &Context) -> bool {
    context.device().kind == DeviceKind::Cpu
}

fn run_length(context: &Context) -> usize {
    if is_cpu(context) { CPU_RUN } else { 1 }
}

impl Spec {
    pub fn build(self, context: &Context) -> Outcome<Kernel> {
        let Self { operation, input, output } = self;
        let (name, body) = operation.name_and_source();
        let name = format!("clblast_{name}_{input}_{output}");
        let constants = [
            ("RUN", run_length(context)),
            ("DEPTH", operation.depth(context)),
            ("LARGEST_GROUP", LARGEST_GROUP),
            ("SQUARE", SQUARE),
            ("DOUBLE", matches!(input, ElementType::F64 | ElementType::C64).into()),
            ("COMPLEX", input.is_complex().into()),
            ("HALF_INPUT", (input == ElementType::F16).into()),
            ("HALF_OUTPUT", (output == ElementType::F16).into()),
        ];
        let constants = constants.map(|(name, value)| format!("#define {name} {value}\n")).concat();
        let shared = concat!(include_str!("../cl/numbers.cl"), include_str!("../cl/runs.cl"));
        let text = format!("#define ENTRY {name}\n{constants}{shared}{body}");
        Ok(context.program(&ProgramSource::new(&name, &text, "")?)?.kernel(&name)?)
    }
}

pub fn launch<'a>(context: &Context, kernel: &'a Kernel, groups: usize) -> Launch<'a, 1> {
    let largest = if is_cpu(context) { 1 } else { kernel.max_work_group().clamp(1, LARGEST_GROUP) };
    let group = 1 << largest.ilog2();
    kernel.launch([groups * group]).work_group([group])
}
