//! The kernels around an emulated product's main loop.

use crate::element::ElementType;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::moduli::{self, MODULI};
use crate::kernels::{Source, pieces};

/// The parts in which a line is summed.
pub const SHARES: usize = 32;

/// The places of the verdict's integers.
pub const ORDINARY_GATE: usize = 0;
pub const PIECES_GATE: usize = 1;
pub const MAGNITUDES_GATE: usize = 2;
const LEAST_SUM: usize = 3;
const LEAST_COSINE: usize = 4;
pub const VERDICT_LENGTH: usize = 6;

/// Safely under f16's largest number.
const LARGEST_NORM_OF_HALVES: f64 = 62_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Measure,
    Summarise,
    Decide,
    Cut { magnitudes: bool },
    Least,
    Combine(Epilogue),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    pub(super) element: ElementType,
    pub(super) step: Step,
    pub(super) work_items: usize,
}

/// The matrices that a factor is cut into.
pub fn planes(element: ElementType) -> usize {
    if element.real() == ElementType::F64 { MODULI.len() } else { 1 }
}

/// The norm that lines are scaled to just under: with all the planes, and without the first.
fn largest_norms(element: ElementType) -> [f64; 2] {
    match element.real() {
        ElementType::F64 => [0, 1].map(moduli::largest_norm),
        _ => [LARGEST_NORM_OF_HALVES; 2],
    }
}

/// The least overlap that all the planes are enough for, and all but the first.
pub fn least_overlaps(element: ElementType, k: usize) -> [f32; 2] {
    match element.real() {
        // Half a unit, times both lines' norms, must be within f64's rounding of the sum of
        // |a| |b|. A scaled line has at least half the largest norm.
        ElementType::F64 => largest_norms(element).map(|norm| (4.0 / (f64::EPSILON * norm)) as f32),
        // The halves' last place would allow 2^-14. But under this, some dozens of terms may make
        // up a whole sum, and the units' truncation would outweigh the ordinary product's rounding.
        _ => [3.0 / (k as f32).sqrt(), f32::INFINITY],
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Self { element, step, work_items } = *self;
        let is_double = element.real() == ElementType::F64;
        let (name, piece) = match step {
            Step::Measure => ("emulation_measure", pieces::EMULATION_MEASURE),
            Step::Summarise => ("emulation_summarise", pieces::EMULATION_SUMMARISE),
            Step::Decide => ("emulation_decide", pieces::EMULATION_DECIDE),
            Step::Cut { magnitudes: true } => ("emulation_magnitudes", pieces::EMULATION_CUT),
            Step::Cut { magnitudes: false } => ("emulation_cut", pieces::EMULATION_CUT),
            Step::Least => ("emulation_least", pieces::EMULATION_LEAST),
            Step::Combine(_) => ("emulation_combine", pieces::EMULATION_COMBINE),
        };
        let mut source = match step {
            Step::Combine(epilogue) => epilogue.source_with_lanes(name, 16 / element.size(), true),
            _ => Source::new(name, element),
        };
        match step {
            Step::Combine(_) if is_double => moduli::define_weights(&mut source),
            Step::Combine(_) => {}
            _ => _ = source.storage("input", element).define("SHARES", SHARES),
        }
        if step == (Step::Cut { magnitudes: false }) && is_double {
            moduli::define_powers(&mut source);
        }
        let [norm, norm_with_fewer] = largest_norms(element);
        source
            .define("LARGEST_NORM", format_args!("(Real){norm:e}f"))
            .define("LARGEST_NORM_WITH_FEWER", format_args!("(Real){norm_with_fewer:e}f"))
            .flag("IS_DOUBLE", is_double)
            .flag("MAGNITUDES", step == Step::Cut { magnitudes: true })
            .define("PLANES", planes(element))
            .define("WORK_ITEMS", work_items)
            .define("ORDINARY_GATE", ORDINARY_GATE)
            .define("PIECES_GATE", PIECES_GATE)
            .define("MAGNITUDES_GATE", MAGNITUDES_GATE)
            .define("LEAST_SUM", LEAST_SUM)
            .define("LEAST_COSINE", LEAST_COSINE)
            .piece(pieces::EMULATION_VERDICT)
            .piece(piece);
        source
    }
}
