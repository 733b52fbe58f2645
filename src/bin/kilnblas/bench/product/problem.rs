//! A product's sizes and layout in one case.

use fastrand::Rng;
use kilnblas::Precision;

use crate::arguments::Transpose;
use crate::bench::check::Coverage;

/// `count` products of an m x k by a k x n matrix, all row-major and without gaps.
#[derive(Clone, Copy)]
pub struct Problem {
    pub count: usize,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub transpose: Transpose,
    pub precision: Precision,
    pub is_gemv: bool,
}

impl Problem {
    /// The shapes of A, B and C.
    pub fn shapes(&self) -> [[usize; 3]; 3] {
        let Self { count, m, n, k, .. } = *self;
        [[count, m, k], [count, k, n], [count, m, n]]
    }

    /// The strides of A, B and C.
    pub fn strides(&self) -> [[usize; 3]; 3] {
        let strides = |[_, rows, columns]: [usize; 3], transposed| match transposed {
            false => [rows * columns, columns, 1],
            true => [rows * columns, 1, rows],
        };
        let [a, b, c] = self.shapes();
        [strides(a, self.transpose.a), strides(b, self.transpose.b), strides(c, false)]
    }

    /// The corners of the first and last matrix, then random elements, every other one on an edge.
    pub fn sample_positions(&self, coverage: Coverage) -> Vec<[usize; 3]> {
        if coverage == Coverage::Whole {
            return ndarray::indices([self.count, self.m, self.n])
                .into_iter()
                .map(Into::into)
                .collect();
        }
        let last = [self.count - 1, self.m - 1, self.n - 1];
        let mut positions: Vec<[usize; 3]> =
            (0..8).map(|corner| [0, 1, 2].map(|axis| (corner >> axis & 1) * last[axis])).collect();
        let mut rng = Rng::with_seed(1);
        for number in 0..((1 << 22) / self.k).clamp(64, 1024) {
            let mut position = last.map(|last| rng.usize(..=last));
            if number % 2 == 0 {
                let axis = rng.usize(1..3);
                position[axis] = if rng.bool() { last[axis] } else { 0 };
            }
            positions.push(position);
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The length of a stored row of A, B and C.
    pub fn leading(&self) -> [usize; 3] {
        let Self { m, n, k, transpose, .. } = *self;
        [if transpose.a { m } else { k }, if transpose.b { k } else { n }, n]
    }

    /// The rows and columns of A as it is stored.
    pub fn stored_a(&self) -> [usize; 2] {
        if self.transpose.a { [self.k, self.m] } else { [self.m, self.k] }
    }

    /// The distance between the matrices of A, B and C.
    pub fn steps(&self) -> [usize; 3] {
        self.strides().map(|strides| strides[0])
    }
}
