//! A call described by its sizes alone.

mod narrow;
mod routines;
mod solvers;

use std::fmt::{self, Display};

use crate::context::Context;
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::kernels::Plan;
use crate::problem::{GemmProblem, Precision};
use narrow::Narrow;
use routines::Routine;

/// A call on dense arrays, without its data: something to [explain](Context::explain), or if it is
/// a product, to [tune](Context::tune). A GEMV is a product with `n = 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Workload {
    /// Absent for a product.
    routine: Option<Routine>,
    /// Set for a product whose factors are narrower than its sums.
    narrow: Option<Narrow>,
    element: ElementType,
    /// Batch, m, n and k.
    pub(crate) sizes: [usize; 4],
    pub(crate) transposed: [bool; 2],
    precision: Option<Precision>,
}

impl Workload {
    /// A row-major m x k matrix times a row-major k x n one.
    pub fn gemm(element: ElementType, m: usize, n: usize, k: usize) -> Self {
        Self {
            routine: None,
            narrow: None,
            element,
            sizes: [1, m, n, k],
            transposed: [false; 2],
            precision: None,
        }
    }

    /// Any routine, by its BLAS name without the letter of its type, or by the name of its method.
    /// Sizes that it has no use for are ignored.
    ///
    /// | Routines | Sizes |
    /// | --- | --- |
    /// | `gemm` | as in [`gemm`](Self::gemm) |
    /// | `gemm_i8` | the same, whatever the type |
    /// | `gemm_mixed`, `gemv_mixed` | as `gemm` and `gemv`; B, or GEMV's A, has the half type and the rest is `f32` |
    /// | level 1, `axpby`, `sum`, `min`, `max` | vectors of m |
    /// | `gemv`, `ger`, and the other routines beyond BLAS | matrices of m x n |
    /// | the rest of level 2 | order m; a band has k diagonals beside the main one |
    /// | `symm`, `trmm`, `trsm` | A of order m on the left, and B of m x n |
    /// | `syrk`, `syr2k`, `gemmt` | C of order m, and rank k |
    /// | `lu`, `qr`; `cholesky`, `inverse` | A of m x n; A of order m |
    /// | `solve` | A of order m, and n right-hand sides |
    /// | `least_squares` | A of m x n, and k right-hand sides |
    ///
    /// A structured matrix has its lower triangle stored, or if it is
    /// [transposed](Self::transposed), its upper one.
    ///
    /// ```
    /// use kilnblas::{Context, ElementType, Workload};
    ///
    /// let solves = Workload::routine("trsm", ElementType::F32, 32, 32, 0)?.batch(10_000);
    /// assert_eq!(Context::new()?.explain(&solves)?.launches.len(), 1);
    /// # Ok::<(), kilnblas::Error>(())
    /// ```
    pub fn routine(name: &str, element: ElementType, m: usize, n: usize, k: usize) -> Result<Self> {
        Ok(match name.trim().to_ascii_lowercase().replace('-', "_").as_str() {
            "gemm" => Self::gemm(element, m, n, k),
            "gemv" => Self::gemm(element, m, 1, n),
            "gemm_i8" => Self::gemm(ElementType::F32, m, n, k).narrowed(Narrow::Int8)?,
            "gemm_mixed" => Self::gemm(element, m, n, k).narrowed(Narrow::HalfB)?,
            "gemv_mixed" => Self::gemm(element, m, 1, n).narrowed(Narrow::HalfA)?,
            name => Self {
                routine: Some(Routine::find(name, element)?),
                ..Self::gemm(element, m, n, k)
            },
        })
    }

    fn narrowed(self, narrow: Narrow) -> Result<Self> {
        narrow.check(self.element).map(|()| Self { narrow: Some(narrow), ..self })
    }

    /// That many at once.
    pub fn batch(mut self, count: usize) -> Self {
        self.sizes[0] = count;
        self
    }

    /// Which of A and B are transposed views, that is, column-major.
    pub fn transposed(self, a: bool, b: bool) -> Self {
        Self { transposed: [a, b], ..self }
    }

    /// How products may be computed. The default is the context's.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }

    /// The product as given, not yet normalised.
    pub(crate) fn problem(&self, context: &Context) -> Result<GemmProblem> {
        context.device().require(self.element)?;
        if self.narrow.is_some() {
            let reason = format!("{self} is not tuned; a mixed product follows the tuning for f32");
            return Err(Error::invalid("workload", reason));
        }
        if self.routine.is_some() {
            let reason = format!("{self} is no product; tune the one that `explain` shows for it");
            return Err(Error::invalid("workload", reason));
        }
        let precision = self.precision.unwrap_or(context.settings().precision);
        Ok(GemmProblem {
            precision,
            ..GemmProblem::dense(self.element, self.sizes, self.transposed)?
        })
    }

    /// What the call would launch on a context.
    pub(crate) fn plan(&self, context: &Context) -> Result<Plan> {
        context.device().require(self.element)?;
        if let Some(narrow) = self.narrow {
            let product = GemmProblem::dense(ElementType::F32, self.sizes, self.transposed)?;
            self.require_room(context, narrow.largest_operand(self.element, &product))?;
            return narrow.plan(context, self.element, product);
        }
        let Some(routine) = self.routine else {
            let problem = self.problem(context)?;
            let largest = [problem.a, problem.b, problem.c].map(|it| it.layout.len());
            self.require_room(context, largest.into_iter().fold(0, usize::max))?;
            return Ok(context.plan(|planner| planner.product(&problem)));
        };
        let precision = self.precision.unwrap_or(context.settings().precision);
        let sample = routine.sample(self.element, self.sizes, self.transposed, precision)?;
        self.require_room(context, sample.largest_operand())?;
        Ok(context.plan(|planner| {
            planner.emulates = precision == Precision::Emulated;
            sample.append(planner);
        }))
    }

    fn require_room(&self, context: &Context, elements: usize) -> Result<()> {
        let limit = context.device().max_allocation;
        if elements.saturating_mul(self.element.size()) as u64 <= limit {
            return Ok(());
        }
        Err(Error::too_large(format!(
            "an operand of {self} exceeds the device's largest allocation, {limit} bytes; split it"
        )))
    }

    /// The dense product that is most like a normalised one.
    pub(crate) fn like(problem: &GemmProblem) -> Self {
        Self::gemm(problem.input, problem.m(), problem.n(), problem.k())
            .batch(problem.batch())
            .transposed(
                !problem.a.runs_along_rows(),
                problem.n() > 1 && !problem.b.runs_along_rows(),
            )
            .precision(if problem.gate.is_some() { Precision::Emulated } else { problem.precision })
    }
}

/// As in `f32 96@512x512x64 nt`, or `trsm f64 512x8x512 nn`.
impl Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [batch, m, n, k] = self.sizes;
        let [a, b] = self.transposed.map(|transposed| if transposed { 't' } else { 'n' });
        let batch = if batch == 1 { String::new() } else { format!("{batch}@") };
        if let Some(narrow) = self.narrow {
            return formatter
                .pad(&format!("{} {batch}{m}x{n}x{k} {a}{b}", narrow.types(self.element)));
        }
        let lowered = self.precision.filter(|&mode| match mode {
            Precision::Ieee => false,
            Precision::Emulated => self.element == self.element.scalar(),
            Precision::Tf32 | Precision::Split => self.element == ElementType::F32,
        });
        let mode = lowered.map_or(String::new(), |mode| format!(" {mode}"));
        let name = self.routine.map_or(String::new(), |routine| format!("{} ", routine.name));
        formatter.pad(&format!("{name}{}{mode} {batch}{m}x{n}x{k} {a}{b}", self.element))
    }
}
