//! A batch of matrix products. GEMV is the case `n = 1`.

use std::ops::Range;

use num_complex::Complex64;

use super::{Activation, Operand, Precision, Slot, Triangle};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// `C = activation(alpha A B + beta C + bias)` for each matrix of a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GemmProblem {
    pub input: ElementType,
    /// In a product of f32, the half type that A or B is stored in. It is widened as it is read.
    pub narrowed: [Option<ElementType>; 2],
    pub output: ElementType,
    pub precision: Precision,
    pub alpha: Complex64,
    pub beta: Complex64,
    pub a: Operand,
    pub b: Operand,
    pub c: Operand,
    pub bias: Option<Bias>,
    pub activation: Option<Activation>,
    /// When set, the rest of C is neither read nor written.
    pub band: Option<Band>,
    pub gate: Option<Gate>,
    /// Whether the caller's buffers all start at multiples of 16 bytes.
    pub aligned_buffers: bool,
}

/// Values added to C, broadcast to its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bias {
    pub values: Operand,
    /// The problem's input type, or its scalar type.
    pub element: ElementType,
}

/// An `int` on the device that counts the leading matrices of C to leave alone. It lets an earlier
/// launch call a product off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    pub slot: Slot,
    pub index: usize,
}

impl Gate {
    /// The counter is zero between launches.
    pub const OPEN: Self = Self { slot: Slot::Counter, index: 0 };
}

/// The elements with `lowest <= column - row <= highest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Band {
    pub lowest: i64,
    pub highest: i64,
}

impl Band {
    /// Wider than any real matrix, with room left to shift it without overflow.
    pub const EVERYTHING: Self = Self { lowest: -(1 << 61), highest: 1 << 61 };
}

impl From<Triangle> for Band {
    fn from(triangle: Triangle) -> Self {
        match triangle {
            Triangle::Lower => Self { highest: 0, ..Self::EVERYTHING },
            Triangle::Upper => Self { lowest: 0, ..Self::EVERYTHING },
        }
    }
}

impl GemmProblem {
    /// `C = A B`, with A, B and C in the caller's slots 0, 1 and 2.
    pub fn new(element: ElementType, a: Layout<3>, b: Layout<3>, c: Layout<3>) -> Self {
        let operand = |index, layout| Operand { slot: Slot::Operand(index), layout };
        Self {
            input: element,
            narrowed: [None; 2],
            output: element,
            precision: Precision::Ieee,
            alpha: 1.0.into(),
            beta: 0.0.into(),
            a: operand(0, a),
            b: operand(1, b),
            c: operand(2, c),
            bias: None,
            activation: None,
            band: None,
            gate: None,
            aligned_buffers: true,
        }
    }

    /// `C = A B` on dense operands. `transposed` says which of A and B are column-major.
    pub fn dense(
        element: ElementType,
        [batch, m, n, k]: [usize; 4],
        transposed: [bool; 2],
    ) -> Result<Self> {
        let layout = |rows, columns, transposed| match transposed {
            true => Layout::row_major([batch, columns, rows]).map(|l| l.swap_axes(1, 2)),
            false => Layout::row_major([batch, rows, columns]),
        };
        let (a, b) = (layout(m, k, transposed[0])?, layout(k, n, transposed[1])?);
        Ok(Self::new(element, a, b, layout(m, n, false)?))
    }

    pub fn batch(&self) -> usize {
        self.c.layout.shape[0]
    }

    pub fn m(&self) -> usize {
        self.c.layout.shape[1]
    }

    pub fn n(&self) -> usize {
        self.c.layout.shape[2]
    }

    pub fn k(&self) -> usize {
        self.a.layout.shape[2]
    }

    /// The type that sums are kept in.
    pub fn accumulator(&self) -> ElementType {
        self.input.scalar()
    }

    /// The types of A and B in memory.
    pub fn stored(&self) -> [ElementType; 2] {
        self.narrowed.map(|half| half.unwrap_or(self.input))
    }

    /// Whether A and B are f32 that has been cut into f16 already: every 64 of k are 32 high parts
    /// and their 32 low parts. Only emulation makes such a problem, for `plain` or NVIDIA's families.
    pub fn has_halves(&self) -> bool {
        self.input == ElementType::F16 && self.precision == Precision::Split
    }

    pub fn is_mixed(&self) -> bool {
        self.narrowed != [None; 2]
    }

    /// Whether an operand's rows can be accessed `elements` at a time, up to 16 bytes.
    pub fn is_aligned(&self, operand: &Operand, elements: usize) -> bool {
        (self.aligned_buffers || operand.slot == Slot::Scratch)
            && operand.has_aligned_rows(elements)
    }

    /// A and the transpose of B: both have k along their last axis, so one loader serves both.
    pub fn factors(&self) -> [Operand; 2] {
        [self.a, self.b.transposed()]
    }

    pub fn multiply_adds(&self) -> f64 {
        self.c.layout.len() as f64 * self.k() as f64
    }

    pub fn is_fused(&self) -> bool {
        self.bias.is_some() || self.activation.is_some()
    }

    /// [`check`](Self::check), then [`rearranged`](Self::rearranged).
    pub fn normalised(self) -> Result<Self> {
        self.check().map(|()| self.rearranged())
    }

    /// A problem whose operands fit together, in the form that kernels expect: equal batch counts,
    /// C running along its rows, a vector result as one column, and `k = 0` where A and B must not
    /// be read. Emulation is no kernel's business, so that precision becomes IEEE.
    pub fn rearranged(mut self) -> Self {
        let batch = self.batch();
        for operand in [&mut self.a, &mut self.b] {
            *operand = operand.repeated(batch);
            operand.layout.conjugate &= self.input.is_complex();
        }
        if self.alpha == 0.0.into() || self.k() == 0 {
            self = self.over_depth(0..0);
            self.alpha = 0.0.into();
        }
        if self.input != ElementType::F32
            || self.is_mixed()
            || self.precision == Precision::Emulated
        {
            self.precision = Precision::Ieee;
        }
        self = self.with_batch_as_rows().transposed().with_batch_as_rows().transposed();
        for Operand { layout, .. } in [&mut self.a, &mut self.b, &mut self.c] {
            for axis in (0..3).filter(|&axis| layout.shape[axis] == 1) {
                layout.strides[axis] = 0;
            }
        }
        let flip = self.n() > 1 && (self.m() == 1 || !self.c.runs_along_rows());
        if flip { self.transposed() } else { self }
    }

    /// Checks that the operands fit together.
    pub fn check(&self) -> Result<()> {
        let [_, m, k] = self.a.layout.shape;
        let [_, b_rows, n] = self.b.layout.shape;
        let [batch, c_rows, c_columns] = self.c.layout.shape;
        if b_rows != k {
            let reason = format!("a is {m}x{k}, so b needs {k} rows, but it is {b_rows}x{n}");
            return Err(Error::invalid("b", reason));
        }
        if (c_rows, c_columns) != (m, n) {
            let reason = format!("the product is {m}x{n}, but c is {c_rows}x{c_columns}");
            return Err(Error::invalid("c", reason));
        }
        self.a.check_batch("a", batch)?;
        self.b.check_batch("b", batch)?;
        if self.activation.is_some() && self.input.is_complex() {
            let reason = format!("it needs real numbers, but the type is {}", self.input);
            return Err(Error::invalid("activation", reason));
        }
        Ok(())
    }

    /// Turns a batch that shares B into one tall product, where the strides allow it.
    fn with_batch_as_rows(mut self) -> Self {
        let (batch, m) = (self.batch(), self.m());
        let stacked = |operand: &Operand| {
            let [step, row_step, _] = operand.layout.strides;
            m == 1 || row_step.checked_mul(m as isize) == Some(step)
        };
        let foldable = batch > 1
            && self.b.layout.strides[0] == 0
            && self.band.is_none()
            && stacked(&self.a)
            && stacked(&self.c)
            && self.bias.is_none_or(|bias| stacked(&bias.values));
        if foldable {
            self.b.layout.shape[0] = 1;
            let bias = self.bias.as_mut().map(|bias| &mut bias.values);
            for Operand { layout, .. } in [&mut self.a, &mut self.c].into_iter().chain(bias) {
                layout.strides[1] = layout.strides[usize::from(m != 1)];
                layout.shape = [1, batch * m, layout.shape[2]];
            }
        }
        self
    }

    /// The same result, computed as `Cᵀ = Bᵀ Aᵀ`.
    pub fn transposed(self) -> Self {
        Self {
            a: self.b.transposed(),
            b: self.a.transposed(),
            narrowed: [self.narrowed[1], self.narrowed[0]],
            c: self.c.transposed(),
            bias: self.bias.map(|bias| Bias { values: bias.values.transposed(), ..bias }),
            band: self.band.map(|band| Band { lowest: -band.highest, highest: -band.lowest }),
            ..self
        }
    }

    /// The part that computes one block of C.
    pub fn block(self, matrices: Range<usize>, rows: Range<usize>, columns: Range<usize>) -> Self {
        let cut = |operand: Operand| {
            operand.narrow(0, matrices.clone()).narrow(1, rows.clone()).narrow(2, columns.clone())
        };
        let shift = columns.start as i64 - rows.start as i64;
        Self {
            a: self.a.narrow(0, matrices.clone()).narrow(1, rows.clone()),
            b: self.b.narrow(0, matrices.clone()).narrow(2, columns.clone()),
            c: cut(self.c),
            bias: self.bias.map(|bias| Bias { values: cut(bias.values), ..bias }),
            band: self
                .band
                .map(|band| Band { lowest: band.lowest - shift, highest: band.highest - shift }),
            ..self
        }
    }

    /// The same problem with the sum taken over part of k.
    pub fn over_depth(self, depth: Range<usize>) -> Self {
        Self { a: self.a.narrow(2, depth.clone()), b: self.b.narrow(1, depth), ..self }
    }
}
