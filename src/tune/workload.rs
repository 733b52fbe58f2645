//! A product described by its sizes alone.

use std::fmt::{self, Display};

use crate::context::Context;
use crate::element::ElementType;
use crate::error::Result;
use crate::problem::{GemmProblem, Precision};

/// A product of dense matrices, without its data: something to [tune](Context::tune) or
/// [explain](Context::explain). A GEMV is a product with `n = 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Workload {
    element: ElementType,
    /// Batch, m, n and k.
    pub(super) sizes: [usize; 4],
    pub(super) transposed: [bool; 2],
    precision: Option<Precision>,
}

impl Workload {
    /// A row-major m x k matrix times a row-major k x n one.
    pub fn gemm(element: ElementType, m: usize, n: usize, k: usize) -> Self {
        Self { element, sizes: [1, m, n, k], transposed: [false; 2], precision: None }
    }

    /// That many products at once.
    pub fn batch(mut self, count: usize) -> Self {
        self.sizes[0] = count;
        self
    }

    /// Which of A and B are transposed views, that is, column-major.
    pub fn transposed(self, a: bool, b: bool) -> Self {
        Self { transposed: [a, b], ..self }
    }

    /// How a product of `f32` may be computed. The default is the context's.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// The product as given, not yet normalised.
    pub(super) fn problem(&self, context: &Context) -> Result<GemmProblem> {
        context.device().require(self.element)?;
        let precision = self.precision.unwrap_or(context.settings().precision);
        Ok(GemmProblem {
            precision,
            ..GemmProblem::dense(self.element, self.sizes, self.transposed)?
        })
    }
}

/// As in `f32 96@512x512x64 nt`.
impl Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [batch, m, n, k] = self.sizes;
        let [a, b] = self.transposed.map(|transposed| if transposed { 't' } else { 'n' });
        let batch = if batch == 1 { String::new() } else { format!("{batch}@") };
        let lowered = self
            .precision
            .filter(|&mode| mode != Precision::Ieee && self.element == ElementType::F32);
        let mode = lowered.map_or(String::new(), |mode| format!(" {mode}"));
        formatter.pad(&format!("{}{mode} {batch}{m}x{n}x{k} {a}{b}", self.element))
    }
}
