//! A factored matrix as a product of permutations, triangles and reflectors.

use super::panel::{Method, Panel};
use super::program::Kind;
use super::qr::Reflectors;
use super::swaps::Swaps;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::level1::{Map, MapOperation};
use crate::kernels::level3::{Action, HalfMatrix, TriangleProblem};
use crate::problem::{Operand, Triangle};

/// A batch of whole matrices, and the method that factors them.
#[derive(Clone, Copy, Debug)]
pub struct Factors {
    pub method: Method,
    pub stored: Panel,
}

/// Which relative of a matrix is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form {
    pub transposed: bool,
    pub conjugated: bool,
    pub inverted: bool,
}

impl Form {
    pub const PLAIN: Self = Self { transposed: false, conjugated: false, inverted: false };
    pub const INVERSE: Self = Self { inverted: true, ..Self::PLAIN };

    pub fn transpose(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    pub fn adjoint(self) -> Self {
        Self { conjugated: !self.conjugated, ..self.transpose() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Factor {
    /// The transpose of the permutation that these pivots make.
    Swaps(Operand),
    Triangle(HalfMatrix),
    UnitTriangle(HalfMatrix),
    Reflectors(Reflectors),
    /// The inverse of the diagonal matrix that holds this real column. It is only ever inverted.
    Divisors(Operand),
}

impl Factors {
    /// One matrix as a batch of `count`, or a batch of that many as it is.
    pub fn repeated(mut self, count: usize) -> Self {
        let Panel { a, record, status, .. } = &mut self.stored;
        for operand in [a, record, status] {
            *operand = operand.repeated(count);
        }
        self
    }

    /// The factors of a square matrix, from left to right.
    pub(super) fn product(&self) -> Vec<Factor> {
        let Panel { element, a, record, .. } = self.stored;
        let lower = HalfMatrix { square: a, triangle: Triangle::Lower };
        let upper = |square| Factor::Triangle(HalfMatrix { square, triangle: Triangle::Upper });
        match self.method {
            Method::Lu => vec![Factor::Swaps(record), Factor::UnitTriangle(lower), upper(a)],
            Method::Cholesky => vec![Factor::Triangle(lower), upper(a.adjoint(element))],
            Method::Qr => vec![Factor::Reflectors(self.stored.reflectors()), upper(a)],
        }
    }
}

impl Planner<'_> {
    /// Factors the matrices in place. An empty matrix gets no status.
    pub fn factor(&mut self, factors: &Factors) {
        match factors.method {
            Method::Lu => self.lu(&factors.stored),
            Method::Cholesky => self.cholesky(&factors.stored),
            Method::Qr => self.qr(&factors.stored),
        }
    }

    /// `B = A B`, for that form of a square A.
    pub fn apply_factors(&mut self, factors: &Factors, form: Form, b: Operand) {
        let is_plain_solve = factors.method == Method::Lu && form == Form::INVERSE;
        if !(is_plain_solve && self.try_small_lu_solve(&factors.stored, b, false)) {
            self.apply_product(factors.stored.element, &factors.product(), form, b);
        }
    }

    /// `B = Q B`, for that form of the Q of a factored panel.
    pub fn apply_q(&mut self, panel: &Panel, form: Form, b: Operand) {
        self.apply_factor(panel.element, Factor::Reflectors(panel.reflectors()), form, b);
    }

    pub(super) fn apply_product(
        &mut self,
        element: ElementType,
        product: &[Factor],
        form: Form,
        b: Operand,
    ) {
        for turn in 0..product.len() {
            let is_reversed = form.transposed != form.inverted;
            let index = if is_reversed { turn } else { product.len() - 1 - turn };
            self.apply_factor(element, product[index], form, b);
        }
    }

    fn apply_factor(&mut self, element: ElementType, factor: Factor, form: Form, b: Operand) {
        let Form { transposed, conjugated, inverted } = form;
        let conjugated_if = |wanted, x: Operand| if wanted { x.conjugated(element) } else { x };
        match factor {
            Factor::Swaps(pivots) => {
                self.swap_rows(
                    element,
                    Swaps { pivots, first: 0, backwards: transposed == inverted },
                    b,
                );
            }
            Factor::Triangle(a) | Factor::UnitTriangle(a) => {
                let a = HalfMatrix { square: conjugated_if(conjugated, a.square), ..a };
                self.apply_triangle(&TriangleProblem {
                    element,
                    action: if inverted { Action::Solve } else { Action::Multiply },
                    alpha: 1.0.into(),
                    a: if transposed { a.transposed() } else { a },
                    unit_diagonal: matches!(factor, Factor::UnitTriangle(_)),
                    b,
                });
            }
            Factor::Reflectors(q) => {
                // The transpose is the adjoint of the conjugate, and the adjoint is the inverse.
                let vectors = conjugated_if(transposed != conjugated, q.vectors);
                self.reflect(&Reflectors { vectors, ..q }, transposed != inverted, b);
            }
            Factor::Divisors(y) => {
                self.map(&Map { operation: MapOperation::Multiply, y, ..Map::copy(element, b, b) });
            }
        }
    }

    /// `B = A⁻¹ B`.
    pub fn solve_triangle(
        &mut self,
        element: ElementType,
        a: HalfMatrix,
        unit_diagonal: bool,
        b: Operand,
    ) {
        let factor = if unit_diagonal { Factor::UnitTriangle(a) } else { Factor::Triangle(a) };
        self.apply_factor(element, factor, Form::INVERSE, b);
    }

    /// Sets each `status` to the place of the first zero on the diagonal of `a`, counted from 1.
    pub fn find_zero_pivots(&mut self, element: ElementType, a: Operand, status: Operand) {
        self.read_diagonal(element, 0, [a, a, a, status]);
    }

    /// The determinant is `fraction 2^exponent`; for Cholesky's method, its square root is.
    pub fn determinant(&mut self, factors: &Factors, fraction: Operand, exponent: Operand) {
        let Panel { element, a, record, .. } = factors.stored;
        let task = match factors.method {
            Method::Cholesky => 1,
            Method::Lu => 2,
            Method::Qr => 3,
        };
        self.read_diagonal(element, task, [a, record, fraction, exponent]);
    }

    /// `task` and `operands` are as in `cl/solvers/diagonal.cl`.
    fn read_diagonal(&mut self, element: ElementType, task: i32, operands: [Operand; 4]) {
        let [matrices, rows, columns] = operands[0].layout.shape;
        let kernel = self.solver_kernel(Kind::Diagonal, element);
        let launch = kernel.looping_launch(matrices.div_ceil(32));
        let launch = operands.iter().fold(launch, |launch, operand| launch.operand(operand));
        self.push(launch.value(matrices as i64).value(rows.min(columns) as i32).value(task));
    }
}
