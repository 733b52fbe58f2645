//! The routines of the three levels, other than GEMM and GEMV, as benchmark cases.
//!
//! Every library gets the same column-major operands, as BLAS defines them.

mod array;
mod ours;
mod peer_calls;
mod problem;
mod samples;
mod table;

use std::rc::Rc;
use std::sync::OnceLock;

use kilnblas::{BlasElement, Context, Device, DeviceKind, ElementType, Vector};

use super::case::{Case, Op};
use super::check::Sample;
use super::data::{Operand, Pool, in_parallel};
use super::number::Number;
use super::peers::Peer;
use super::product;
use super::routine::{PeerCall, Routine, Work};
use crate::Outcome;
use crate::arguments::{Shape, Transpose};
use crate::memory::zeros;
use array::{Array, Storage};
use problem::Problem;
use table::{Entry, Kind, Parameter, TABLE};

/// One name in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Named {
    entry: &'static Entry,
    hermitian: bool,
}

impl Named {
    pub fn all() -> impl Iterator<Item = Self> {
        let forms = |entry: &'static Entry| {
            (0..entry.names.len()).map(move |form| Self { entry, hermitian: form == 1 })
        };
        TABLE.iter().flat_map(forms)
    }

    pub fn name(self) -> &'static str {
        self.entry.names[usize::from(self.hermitian)]
    }

    pub fn level(self) -> u8 {
        self.entry.kind.level()
    }

    /// Whether BLAS has a routine of this name for the type.
    pub fn exists_for(self, element: ElementType) -> bool {
        match element {
            ElementType::F32 | ElementType::F64 => !self.hermitian,
            ElementType::C32 | ElementType::C64 => {
                let only_real = self.entry.names.len() == 2 || self.entry.kind == Kind::Rot;
                self.hermitian || self.level() == 3 || !only_real
            }
            _ => false,
        }
    }

    fn takes(self, parameter: Parameter) -> bool {
        self.entry.parameters.contains(&parameter)
    }

    /// The part of `--transpose` that means something here. The first letter transposes A, or for
    /// a symmetric matrix chooses its upper triangle. The second puts A on the right.
    pub fn options(self, Transpose { a, b }: Transpose) -> Transpose {
        let can_transpose = self.takes(Parameter::Trans) || self.takes(Parameter::Uplo);
        Transpose { a: a && can_transpose, b: b && self.takes(Parameter::Side) }
    }

    /// The sizes that this routine takes from a shape. In level 3 they are those of the GEMM that
    /// gives the same result, and a band has `k` diagonals beside the main one.
    pub fn sizes(self, shape: Shape) -> Outcome<Shape> {
        let Shape { count, m, n, k } = shape;
        if count != 1 {
            return Err(format!("{} takes no batch, but the shape is {shape}", self.name()).into());
        }
        let (n, k) = match (self.entry.kind, self.level()) {
            _ if self.entry.storage == Storage::Band => (m, Some(k.unwrap_or(n).min(m - 1))),
            (_, 1) => (1, None),
            (Kind::Ger, _) => (n, None),
            (_, 2) => (m, None),
            _ if self.takes(Parameter::Side) => (n, Some(m)),
            _ => (m, Some(k.unwrap_or(n))),
        };
        Ok(Shape { count, m, n, k })
    }

    /// Levels 1 and 2 get operands far larger than the caches.
    pub fn default_shape(self, device: &Device) -> Shape {
        let scale = if device.kind == DeviceKind::Gpu && device.memory >= 16 << 30 { 2 } else { 1 };
        match self.level() {
            1 => Shape::cube(scale << 25),
            2 if self.entry.storage == Storage::Band => {
                Shape::product(1, scale << 16, scale << 16, 512 * scale - 1)
            }
            2 => Shape::cube(8192 * scale),
            _ => Shape::cube(2048 * scale * scale),
        }
    }
}

struct Call<T> {
    problem: Problem,
    operands: Vec<Operand<T>>,
    /// The right answer of iamax.
    largest: OnceLock<usize>,
}

/// Makes the routine of any case in one of the four precisions of BLAS.
pub fn build<T: Number + BlasElement>(
    case: &Case,
    pool: &mut Pool<T>,
) -> Outcome<Option<Box<dyn Routine<T>>>> {
    // An output that came back as an input would no longer hold what the pool does.
    const OUTPUT_SLOT: usize = 3;
    let Op::Routine(named) = case.op else {
        return product::build(case, pool);
    };
    let problem = Problem::new(named, case.shape, case.transpose);
    problem.arrays().try_for_each(|array| pool.length(&array.stored_shape()).map(drop))?;
    let mut operands = Vec::new();
    for (slot, input) in problem.inputs.iter().enumerate() {
        operands.push(pool.random(slot, &input.stored_shape(), case.data)?);
    }
    if problem.kind.is_triangular() {
        operands[0] = Rc::new(nearly_unitary(&problem.inputs[0], &operands[0])?);
    }
    operands.push(match problem.kind.is_reduction() {
        true => Rc::new(zeros(1)?),
        false => pool.random(OUTPUT_SLOT, &problem.output.stored_shape(), case.data)?,
    });
    Ok(Some(Box::new(Call { problem, operands, largest: OnceLock::new() })))
}

/// A triangle with a diagonal of modulus 1 and little beside it. It is well conditioned, and
/// applying it again and again in place does not reach the slow subnormal numbers.
fn nearly_unitary<T: Number>(triangle: &Array, random: &[T]) -> Outcome<Vec<T>> {
    const CHUNK: usize = 1 << 18;
    let head = &random[..random.len().min(CHUNK)];
    let largest = head.iter().map(|x| x.to_wide().norm()).fold(0.0, f64::max);
    let factor = T::from_wide((0.25 / largest / (triangle.below as f64 + 1.0).sqrt()).into());
    let mut values = zeros(random.len())?;
    in_parallel(&mut values, CHUNK, |number, chunk| {
        chunk.iter_mut().zip(&random[number * CHUNK..]).for_each(|(to, &from)| *to = from * factor);
    });
    for at in (0..triangle.rows).filter_map(|row| triangle.position(row, row)) {
        let value = random[at].to_wide();
        values[at] = T::from_wide(value / value.norm());
    }
    Ok(values)
}

impl<T: Number> Call<T> {
    /// An index is no element of an output, so each library's is checked as it is returned.
    fn check_index(&self, found: Option<usize>) -> Outcome {
        let x = &self.operands[0];
        let right = *self.largest.get_or_init(|| samples::largest(x));
        // Rounding can make two complex sizes equal.
        let size = |at: usize| x.get(at).map(|x| T::from_wide(x.to_wide().l1_norm().into()));
        match found.and_then(size) == size(right) {
            true => Ok(()),
            false => Err(format!("iamax gave {found:?}, not {right}").into()),
        }
    }
}

impl<T: Number + BlasElement> Routine<T> for Call<T> {
    fn operands(&self) -> &[Operand<T>] {
        &self.operands
    }

    fn reads_output(&self) -> bool {
        true
    }

    fn work(&self) -> Work {
        self.problem.work(T::TYPE)
    }

    fn samples(&self) -> Vec<Sample> {
        let operands: Vec<&[T]> = self.operands.iter().map(|values| values.as_slice()).collect();
        samples::of(&self.problem, &operands)
    }

    fn enqueue(&self, context: &Context, inputs: &[Vector<T>], output: &mut Vector<T>) -> Outcome {
        match self.problem.kind {
            Kind::Iamax => self.check_index(context.iamax(&inputs[0])?),
            _ => Ok(ours::enqueue(&self.problem, context, inputs, output)?),
        }
    }

    fn peer_call<'a>(&'a self, peer: &'a Peer) -> Outcome<Option<PeerCall<'a>>> {
        peer_calls::prepare(self, peer)
    }
}
