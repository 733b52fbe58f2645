//! A routine's sizes, options and operands in one case.

use kilnblas::{ElementType, Side, Triangle};

use super::array::Array;
use crate::arguments::{Shape, Transpose};
use crate::bench::named::Named;
use crate::bench::routine::Work;
use crate::bench::table::{Kind, Parameter, Storage};

pub struct Problem {
    pub named: Named,
    pub kind: Kind,
    /// The number of problems in the batch. Each operand holds their arrays one after another.
    pub count: usize,
    /// m, n and k.
    pub sizes: [usize; 3],
    pub side: Side,
    pub triangle: Triangle,
    pub transposed: bool,
    /// These are real. `rot` takes them as its cosine and sine.
    pub alpha: f64,
    pub beta: f64,
    pub inputs: Vec<Array>,
    pub output: Array,
}

impl Problem {
    pub fn new(named: Named, Shape { count, m, n, k }: Shape, transpose: Transpose) -> Self {
        let (kind, storage, k) = (named.entry.kind, named.entry.storage, k.unwrap_or(1));
        let transposed = transpose.a && named.takes(Parameter::Trans);
        let triangle = if transpose.a && !transposed { Triangle::Upper } else { Triangle::Lower };
        let side = if transpose.b { Side::Right } else { Side::Left };

        let general = |rows, columns, transposed| match transposed {
            false => Array::general(rows, columns),
            true => Array::general(columns, rows),
        };
        let (x, b) = (Array::vector(m), general(m, n, transpose.b));
        let tall = general(m, k.max(1), transposed);
        let width = if storage == Storage::Band { k } else { m - 1 };
        let half = Array::half(storage, m, width, triangle);
        let (inputs, output) = match kind {
            Kind::Swap | Kind::Rot => (vec![], Array::general(m, 2)),
            Kind::Scal => (vec![], x),
            Kind::Copy | Kind::Axpy => (vec![x], x),
            Kind::Dot => (vec![x, x], Array::vector(1)),
            Kind::Nrm2 | Kind::Asum | Kind::Iamax => (vec![x], Array::vector(1)),
            Kind::Gbmv => (vec![Array { below: k - k / 2, above: k / 2, ..half }, x], x),
            Kind::Symv => (vec![half, x], x),
            Kind::Trmv | Kind::Trsv => (vec![half], x),
            Kind::Ger => (vec![x, Array::vector(n)], Array::general(m, n)),
            Kind::Syr => (vec![x], half),
            Kind::Syr2 => (vec![x, x], half),
            Kind::Symm => (vec![half, b], b),
            Kind::Syrk => (vec![tall], half),
            Kind::Syr2k | Kind::Gemmt => (vec![tall, tall], half),
            Kind::Trmm | Kind::Trsm => (vec![half], b),
        };
        let (alpha, beta) = match kind {
            Kind::Rot => (0.6, 0.8),
            Kind::Scal => (-1.0, 0.0),
            _ => (1.0, 0.0),
        };
        let sizes = [m, n, k];
        Self { named, kind, count, sizes, side, triangle, transposed, alpha, beta, inputs, output }
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.inputs.iter().chain([&self.output])
    }

    pub fn work(&self, element: ElementType) -> Work {
        if self.kind.level() == 3 {
            let share_of_gemm =
                if matches!(self.kind, Kind::Symm | Kind::Syr2k) { 1.0 } else { 0.5 };
            let per_term = if element.is_complex() { 8.0 } else { 2.0 };
            let terms: f64 = self.sizes.iter().map(|&size| size as f64).product();
            return Work::Flops(share_of_gemm * per_term * terms * self.count as f64);
        }
        let only_writes = matches!(self.kind, Kind::Copy | Kind::Gbmv | Kind::Symv);
        let read_back = if only_writes { 0 } else { self.output.count() };
        let elements = self.arrays().map(Array::count).sum::<usize>() + read_back;
        Work::Bytes((self.count * elements * element.size()) as f64)
    }
}
