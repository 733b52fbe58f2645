//! Random operands, made on every core and kept from one case to the next.

use std::rc::Rc;
use std::sync::Mutex;
use std::thread;

use fastrand::Rng;
use kilnblas::{Complex64, ElementType};

use super::number::Number;
use crate::memory::zeros;
use crate::outcome::Outcome;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Distribution {
    /// Standard normal
    Normal,
    /// Uniform between 0 and 1, so that rounding errors add up
    Positive,
    /// Normal, each times a power of two from 2^-20 to 2^20
    Scaled,
}

impl Distribution {
    /// Two independent values.
    fn pair(self, rng: &mut Rng, element: ElementType) -> [f64; 2] {
        // Long sums must stay under f16's largest number, 65504.
        let (factor, exponents) =
            if element == ElementType::F16 { (0.25, -8..=0) } else { (1.0, -20..=20_i64) };
        let pair = match self {
            Self::Normal => normal_pair(rng),
            Self::Positive => [rng.f64(), rng.f64()],
            Self::Scaled => normal_pair(rng).map(|value| {
                value * f64::from_bits(((1023 + rng.i64(exponents.clone())) as u64) << 52)
            }),
        };
        [pair[0] * factor, pair[1] * factor]
    }
}

/// Marsaglia's polar method.
fn normal_pair(rng: &mut Rng) -> [f64; 2] {
    loop {
        let (x, y) = (2.0 * rng.f64() - 1.0, 2.0 * rng.f64() - 1.0);
        let square = x * x + y * y;
        if square > 0.0 && square < 1.0 {
            let factor = (-2.0 * square.ln() / square).sqrt();
            return [x * factor, y * factor];
        }
    }
}

/// A host array. Libraries keep their copy for as long as they are handed the same one.
pub type Operand<T> = Rc<Vec<T>>;

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Random(Distribution),
    Poison,
}

/// The operands of the latest case, by their position in the call.
pub struct Pool<T> {
    slots: Vec<Option<(Contents, Operand<T>)>>,
    max_bytes: u64,
}

impl<T: Number> Pool<T> {
    pub fn new(max_bytes: u64) -> Self {
        Self { slots: Vec::new(), max_bytes }
    }

    /// Random values, which depend only on the arguments.
    pub fn random(
        &mut self,
        slot: usize,
        shape: &[usize],
        data: Distribution,
    ) -> Outcome<Operand<T>> {
        self.operand(slot, shape, Contents::Random(data))
    }

    /// NaN, for an output that must be written and not read.
    pub fn poison(&mut self, slot: usize, shape: &[usize]) -> Outcome<Operand<T>> {
        self.operand(slot, shape, Contents::Poison)
    }

    /// The number of elements, if the device can hold them in one array.
    pub fn length(&self, shape: &[usize]) -> Outcome<usize> {
        let bytes = shape.iter().try_fold(size_of::<T>(), |bytes, &axis| bytes.checked_mul(axis));
        match bytes {
            Some(bytes) if bytes as u64 <= self.max_bytes => Ok(bytes / size_of::<T>()),
            _ => Err(format!(
                "an operand of shape {shape:?} is over the limit of {} bytes; use a smaller shape",
                self.max_bytes
            )
            .into()),
        }
    }

    fn operand(&mut self, slot: usize, shape: &[usize], contents: Contents) -> Outcome<Operand<T>> {
        let length = self.length(shape)?;
        self.slots.resize(self.slots.len().max(slot + 1), None);
        let fits =
            |(kept, values): &(Contents, Operand<T>)| *kept == contents && values.len() == length;
        let values = match self.slots[slot].take().filter(fits) {
            Some((_, values)) => values,
            None => Rc::new(generate(slot, length, contents)?),
        };
        self.slots[slot] = Some((contents, values.clone()));
        Ok(values)
    }
}

fn generate<T: Number>(slot: usize, length: usize, contents: Contents) -> Outcome<Vec<T>> {
    let mut values = zeros(length)?;
    in_parallel(&mut values, 1 << 18, |number, chunk| {
        let Contents::Random(data) = contents else {
            return chunk.fill(T::from_wide(Complex64::new(f64::NAN, f64::NAN)));
        };
        let mut rng = Rng::with_seed((slot as u64) << 40 | number as u64).fork();
        for values in chunk.chunks_mut(if T::TYPE.is_complex() { 1 } else { 2 }) {
            let [first, second] = data.pair(&mut rng, T::TYPE);
            values[0] = T::from_wide(Complex64::new(first, second));
            if let Some(next) = values.get_mut(1) {
                *next = T::from_wide(second.into());
            }
        }
    });
    Ok(values)
}

/// Calls `work` with each chunk of `items` and its number, on every core.
pub fn in_parallel<I: Send>(items: &mut [I], chunk: usize, work: impl Fn(usize, &mut [I]) + Sync) {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.len().div_ceil(chunk));
    let chunks = Mutex::new(items.chunks_mut(chunk).enumerate());
    let next = || chunks.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope
                .spawn(|| std::iter::from_fn(next).for_each(|(number, chunk)| work(number, chunk)));
        }
    });
}
