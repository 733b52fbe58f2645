//! Reductions of a whole array to one number: `cl/level1/reduce.cl`.

use super::walk::simplify;
use super::{Planner, Shape, Spec, Walk, flags};
use crate::element::ElementType;
use crate::kernels::{Item, Source, pieces};
use crate::problem::{Operand, Slot};

/// As in `cl/level1/reduce.cl`, which has the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Dot,
    Sum,
    Absolute,
    Norm,
    Maximum,
    Minimum,
    /// Its result is an `i64`.
    Peak,
}

#[derive(Clone, Copy, Debug)]
pub struct Reduce {
    pub reduction: Reduction,
    pub input: ElementType,
    /// The input type, or f64 for a dot product of f32.
    pub accumulator: ElementType,
    /// Whether a dot product is stored in the input type rather than the accumulator's.
    pub rounds_to_input: bool,
    pub addend: f64,
    pub x: Operand,
    /// Repeats x, except in a dot product.
    pub y: Operand,
    pub result: Operand,
}

impl Reduce {
    /// A reduction of one array, in its own type.
    pub fn of_one(reduction: Reduction, input: ElementType, x: Operand, result: Operand) -> Reduce {
        let (accumulator, rounds_to_input) = (input, false);
        Reduce { reduction, input, accumulator, rounds_to_input, addend: 0.0, x, y: x, result }
    }
}

/// Room for the largest `Partial`, in 8-byte words.
const PARTIAL_WORDS: usize = 4;

pub(super) fn source(shape: Shape) -> Source {
    // Up to 2^39 squares of numbers within 2^±safe can be summed, and 2^±rescaling brings every
    // other number, subnormal ones too, close enough to that range.
    let (safe, rescaling, suffix) = match shape.number().real() {
        ElementType::F64 => (400, 700, ""),
        _ => (44, 88, "f"),
    };
    let mut source = shape.source("reduce");
    source
        .define("SAFE_LIMIT", format_args!("0x1p{safe}{suffix}"))
        .define("RESCALING", rescaling)
        .define("UPSCALE", format_args!("0x1p{rescaling}{suffix}"))
        .piece(pieces::LEVEL1_WALK)
        .piece(pieces::LEVEL1_REDUCE);
    source
}

impl Planner<'_> {
    pub fn reduce(&mut self, reduce: &Reduce) {
        let Reduce { reduction, x, y, result, .. } = *reduce;
        let shape = self.shape(Spec::Reduce, [reduce.input, reduce.accumulator], 256);
        let keeps_order = reduction == Reduction::Peak || x.layout.is_empty();
        let [x, y] = if keeps_order { [x, y] } else { simplify([x, y]) };
        let walk = Walk::new(self, shape, x.layout.shape, None);

        // Twelve groups fill a multiprocessor evenly whether it holds 3, 4 or 6 at a time.
        let wanted = if shape.is_serial() { 1024 } else { 12 * self.device.compute_units };
        let room = self.scratch_left() / (8 * PARTIAL_WORDS);
        let groups = walk.tiles().min(wanted).min(room).max(1);
        let switches = flags([
            x.layout.conjugate,
            y.layout.conjugate,
            self.is_wide(shape, &x),
            self.is_wide(shape, &y),
            reduce.rounds_to_input,
        ]);
        self.scoped(|planner| {
            let words = [1, groups, PARTIAL_WORDS];
            let partials = (groups > 1).then(|| planner.scratch(Item::I64, words)).flatten();
            let launch = |groups: usize, partial_count: usize| {
                walk.launch(Spec::Reduce(shape), shape, groups)
                    .value(reduction as i32)
                    .value(switches)
                    .operand(&x)
                    .operand(&y)
                    .number(shape.number(), reduce.addend.into())
                    .buffer(result.slot)
                    .value(result.layout.offset as i64)
                    .buffer(Slot::Scratch)
                    .value(partials.map_or(0, |partials| partials.layout.offset as i64))
                    .value(partial_count as i32)
            };
            if partials.is_some() {
                planner.push(launch(groups, 0).writing(Slot::Scratch));
            }
            planner.push(launch(1, partials.map_or(0, |_| groups)));
        });
    }
}
