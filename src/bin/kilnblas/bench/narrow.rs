//! Products whose operands differ in type, as benchmark cases. Their outputs are read as f64, which
//! holds every f32 and every i32.

use std::ffi::c_void;
use std::ops::Range;

use kilnblas::{Context, ElementType, Gemm, Precision, Storable, Vector, View, ViewMut, bf16, f16};

use super::case::{Case, Narrow};
use super::check::{Coverage, Sample};
use super::contestant::{Contestant, Entry};
use super::data::{Distribution, Operand, Pool, in_parallel};
use super::number::Number;
use super::peers::{Allocation, Library, Peer};
use super::product::{Problem, int8_product};
use super::race::{Budget, Expected, Measurement, race_to};
use super::routine::{PeerCall, Work};
use crate::memory::zeros;
use crate::outcome::Outcome;

/// Weights are B in a GEMM, and A in a GEMV.
enum Factors {
    F16 { wide: Operand<f32>, weights: Operand<f16> },
    Bf16 { wide: Operand<f32>, weights: Operand<bf16> },
    I8([Vec<i8>; 2]),
}

pub struct Product {
    problem: Problem,
    factors: Factors,
}

impl Product {
    pub fn new(narrow: Narrow, case: &Case, max_bytes: u64) -> Outcome<Self> {
        let Case { shape, transpose, data, element, .. } = *case;
        let (n, k) = shape.k.map_or((1, shape.n), |k| (shape.n, k));
        let (is_gemv, precision) = (narrow == Narrow::GemvMixed, Precision::Ieee);
        let problem =
            Problem { count: shape.count, m: shape.m, n, k, transpose, precision, is_gemv };
        let ([a, b, c], mut pool) = (problem.shapes(), Pool::<f32>::new(max_bytes));
        pool.length(&c)?;
        let [wide, weights] = if is_gemv { [b, a] } else { [a, b] };
        let factors = match element {
            _ if narrow == Narrow::GemmI8 => {
                let mut bytes = |slot, shape: [usize; 3]| -> Outcome<Vec<i8>> {
                    // The whole range is used, as a quantizer would.
                    let factor = if data == Distribution::Positive { 128.0 } else { 40.0 };
                    let values = pool.random(slot, &shape, data)?;
                    Ok(values.iter().map(|value| (value * factor) as i8).collect())
                };
                Factors::I8([bytes(0, a)?, bytes(1, b)?])
            }
            ElementType::F16 => Factors::F16 {
                weights: Pool::new(max_bytes).random(1, &weights, data)?,
                wide: pool.random(0, &wide, data)?,
            },
            _ => Factors::Bf16 {
                weights: Pool::new(max_bytes).random(1, &weights, data)?,
                wide: pool.random(0, &wide, data)?,
            },
        };
        Ok(Self { problem, factors })
    }

    /// The elements of the output.
    pub fn length(&self) -> usize {
        self.problem.shapes()[2].iter().product()
    }

    pub fn work(&self) -> Work {
        let Problem { count, m, n, k, is_gemv, .. } = self.problem;
        match is_gemv {
            true => Work::Bytes((count * (2 * m * k + 4 * (m + k))) as f64),
            false => Work::Flops(2.0 * (count * m * n) as f64 * k as f64),
        }
    }

    /// The product of an element of A and one of B, by their places in memory.
    fn term(&self, of_a: usize, of_b: usize) -> f64 {
        let (of_wide, of_weights) = if self.problem.is_gemv { (of_b, of_a) } else { (of_a, of_b) };
        match &self.factors {
            Factors::F16 { wide, weights } => {
                f64::from(wide[of_wide]) * weights[of_weights].to_f64()
            }
            Factors::Bf16 { wide, weights } => {
                f64::from(wide[of_wide]) * weights[of_weights].to_f64()
            }
            Factors::I8([a, b]) => f64::from(a[of_a]) * f64::from(b[of_b]),
        }
    }

    pub fn samples(&self, coverage: Coverage) -> Vec<Sample> {
        let [a, b, c] = self.problem.strides();
        let at =
            |strides: [usize; 3], index: [usize; 3]| (0..3).map(|i| strides[i] * index[i]).sum();
        let sample = |[matrix, row, column]: [usize; 3]| {
            let term = |l| self.term(at(a, [matrix, row, l]), at(b, [matrix, l, column])).into();
            let sum = Sample::sum::<f32>(
                at(c, [matrix, row, column]),
                (0..self.problem.k).map(term),
                0.0,
            );
            if matches!(self.factors, Factors::I8(_)) {
                Sample { tolerance: 0.0, ..sum }
            } else {
                sum
            }
        };
        self.problem.sample_positions(coverage).into_iter().map(sample).collect()
    }

    /// kilnblas as a contestant.
    pub fn ours<'a>(&self, context: &'a Context) -> Outcome<Entry<'a, f64>> {
        let problem = self.problem;
        match &self.factors {
            Factors::F16 { wide, weights } => self.mixed(context, wide, weights),
            Factors::Bf16 { wide, weights } => self.mixed(context, wide, weights),
            Factors::I8([a, b]) => {
                let (a, b) = (upload(context, a)?, upload(context, b)?);
                Ours::entry(context, problem, UNWRITTEN, move |c| {
                    Ok(context.gemm_i8(view(&a, problem, 0)?, view(&b, problem, 1)?, c)?)
                })
            }
        }
    }

    fn mixed<'a, H: Number<Scalar = f32>>(
        &self,
        context: &'a Context,
        wide: &[f32],
        weights: &[H],
    ) -> Outcome<Entry<'a, f64>> {
        let (problem, wide, weights) =
            (self.problem, upload(context, wide)?, upload(context, weights)?);
        Ours::entry(context, problem, f32::NAN, move |c| {
            let gemm = match problem.is_gemv {
                true => Gemm::mixed(view(&weights, problem, 0)?, view(&wide, problem, 1)?),
                false => Gemm::mixed(view(&wide, problem, 0)?, view(&weights, problem, 1)?),
            };
            Ok(gemm.run(context, c)?)
        })
    }

    /// A peer as a contestant, if it has the product.
    fn theirs<'a>(&self, peer: &'a Peer) -> Outcome<Option<Entry<'a, f64>>> {
        let Factors::I8([a, b]) = &self.factors else { return Ok(None) };
        let Some(call) = int8_product(self.problem, peer)? else { return Ok(None) };
        let mut unwritten = zeros::<f32>(self.length())?;
        in_parallel(&mut unwritten, 1 << 18, |_, chunk| chunk.fill(bytemuck::cast(UNWRITTEN)));
        let arrays = [peer.upload(a)?, peer.upload(b)?, peer.upload(&unwritten)?];
        Ok(Some(Box::new(Theirs { peer, call, arrays, unwritten })))
    }

    pub fn race(
        &self,
        context: &Context,
        peers: &[Peer],
        budget: Budget,
    ) -> Vec<(Library, Outcome<Measurement>)> {
        let mut entries = vec![(Library::Kilnblas, self.ours(context))];
        for peer in peers {
            entries.extend(self.theirs(peer).transpose().map(|entry| (peer.library, entry)));
        }
        let (length, samples) = (self.length(), self.samples(Coverage::Spread));
        race_to(entries, &Expected { length, samples, routine: None }, budget)
    }
}

/// No sum of `i8` reaches this, so it is read as NaN.
const UNWRITTEN: i32 = i32::MIN;

fn widen_or_nan(value: f64, unwritten: f64) -> f64 {
    if value == unwritten { f64::NAN } else { value }
}

fn upload<S: Storable>(context: &Context, values: &[S]) -> Outcome<Vector<S>> {
    Ok(Vector::from_slice(context, [values.len()], values)?)
}

fn view<S: Storable>(array: &Vector<S>, problem: Problem, slot: usize) -> Outcome<View<'_, S, 3>> {
    Ok(array.strided(0, problem.shapes()[slot], problem.strides()[slot].map(|it| it as isize))?)
}

struct Ours<'a, C, F> {
    context: &'a Context,
    problem: Problem,
    output: Vector<C>,
    unwritten: C,
    call: F,
}

impl<'a, C: Storable + Into<f64>, F: Fn(ViewMut<C, 3>) -> Outcome + 'a> Ours<'a, C, F> {
    fn entry(
        context: &'a Context,
        problem: Problem,
        unwritten: C,
        call: F,
    ) -> Outcome<Entry<'a, f64>> {
        let output = Vector::zeros(context, [problem.shapes()[2].iter().product()])?;
        Ok(Box::new(Self { context, problem, output, unwritten, call }))
    }
}

impl<C: Storable + Into<f64>, F: Fn(ViewMut<C, 3>) -> Outcome> Contestant<f64> for Ours<'_, C, F> {
    fn reset(&mut self) -> Outcome {
        Ok(self.output.copy_from_slice(&vec![self.unwritten; self.output.shape()[0]])?)
    }

    fn enqueue(&mut self) -> Outcome {
        (self.call)(self.output.view_mut().reshape(self.problem.shapes()[2])?)
    }

    fn wait(&mut self) -> Outcome {
        Ok(self.context.finish()?)
    }

    fn read(&self, range: Range<usize>) -> Outcome<Vec<f64>> {
        let values = self.output.view().slice(0, range)?.to_vec()?;
        Ok(values.into_iter().map(|it| widen_or_nan(it.into(), self.unwritten.into())).collect())
    }
}

/// A peer's product of `i8`. Its sums travel as the bits of f32.
struct Theirs<'a> {
    peer: &'a Peer,
    call: PeerCall<'a>,
    arrays: [Allocation<'a>; 3],
    unwritten: Vec<f32>,
}

impl Contestant<f64> for Theirs<'_> {
    fn reset(&mut self) -> Outcome {
        self.arrays[2].write(&self.unwritten)
    }

    fn enqueue(&mut self) -> Outcome {
        let addresses: [*mut c_void; 3] = self.arrays.each_ref().map(Allocation::address);
        (self.call)(&addresses)
    }

    fn wait(&mut self) -> Outcome {
        self.peer.wait()
    }

    fn read(&self, range: Range<usize>) -> Outcome<Vec<f64>> {
        let sums = self.arrays[2].read::<f32>(range)?.into_iter().map(bytemuck::cast::<f32, i32>);
        Ok(sums.map(|sum| widen_or_nan(sum.into(), UNWRITTEN.into())).collect())
    }
}
