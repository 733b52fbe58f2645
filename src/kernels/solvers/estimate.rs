//! Norms, and estimates of the norms of products of factors: `cl/solvers/probe.cl`.

use super::factors::{Factor, Factors, Form};
use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::level3::HalfMatrix;
use crate::problem::{Operand, Triangle};

/// As in `cl/solvers/column_norms.cl`.
#[derive(Clone, Copy, Debug)]
pub enum ColumnNorm {
    Sum,
    Largest,
    Euclidean,
}

/// The vector that a step of `cl/solvers/probe.cl` leaves.
#[derive(Clone, Copy, Debug)]
enum Probe {
    Uniform,
    Signs,
    Peak,
    Alternating,
    Scattered,
    Normalised,
}

/// A lower bound on the 1-norm of one form of each matrix. It is nearly always within a factor of 3.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub form: Form,
    /// A real number for each matrix, by which the result is multiplied without leaving the range.
    pub scale: Option<Operand>,
    /// A real number for each matrix.
    pub result: Operand,
    /// A limit, and an `i32` for each matrix that says whether the result reaches it.
    pub verdicts: Option<(f64, Operand)>,
}

impl Planner<'_> {
    /// `results` has a row of A's type for each matrix.
    pub fn column_norms(
        &mut self,
        element: ElementType,
        norm: ColumnNorm,
        a: Operand,
        results: Operand,
    ) {
        self.norms_of_columns(element, norm, false, [a, results]);
    }

    fn norms_of_columns(
        &mut self,
        element: ElementType,
        norm: ColumnNorm,
        is_upper: bool,
        [a, results]: [Operand; 2],
    ) {
        let [matrices, rows, columns] = a.layout.shape;
        let launch =
            self.solver_kernel(Kind::ColumnNorms, element).looping_launch(matrices * columns);
        let launch = launch.operand(&a).operand(&results);
        let launch = launch.value(matrices as i64).value(rows as i64).value(columns as i64);
        self.push(launch.value(norm as i32).value(i32::from(is_upper)));
    }

    /// LAPACK stops when the estimate does. That would mean waiting, so this takes three rounds.
    pub fn estimate_norm(&mut self, factors: &Factors, estimate: &Estimate) {
        use Probe::*;
        let steps = [Uniform, Signs, Peak, Signs, Peak, Signs, Peak, Alternating, Signs];
        let (element, [matrices, order, _]) =
            (factors.stored.element, factors.stored.a.layout.shape);
        self.in_batches(matrices, order * element.size(), |planner, range| {
            let part = Factors { stored: factors.stored.matrices(range.clone()), ..*factors };
            let narrow = |operand: Operand| operand.narrow(0, range.clone());
            let estimate = Estimate {
                scale: estimate.scale.map(narrow),
                result: narrow(estimate.result),
                ..*estimate
            };
            let x = planner.workspace(element, [range.len(), order, 1]);
            planner.probe(
                element,
                &part.product(),
                &estimate,
                x,
                &steps.map(|it| (it, matches!(it, Signs))),
            );
        });
    }

    /// Sets each `status` to whether the upper triangle R, had its columns unit length, would have a
    /// singular value within the rounding errors of columns of this `length`.
    pub fn find_dependence(
        &mut self,
        element: ElementType,
        r: Operand,
        length: usize,
        status: Operand,
    ) {
        use Probe::*;
        let epsilon =
            if element.real() == ElementType::F64 { f64::EPSILON } else { f32::EPSILON.into() };
        let limit = 1.0 / (4.0 * epsilon * (length as f64).sqrt());
        let steps = [
            (Scattered, true),
            (Normalised, false),
            (Normalised, true),
            (Normalised, false),
            (Normalised, true),
        ];
        let [matrices, order, _] = r.layout.shape;
        self.in_batches(matrices, 2 * order * element.size(), |planner, range| {
            let [lengths, x] =
                [(); 2].map(|()| planner.workspace(element, [range.len(), order, 1]));
            let [square, status] = [r, status].map(|it| it.narrow(0, range.clone()));
            let result = planner.workspace(element.real(), [range.len(), 1, 1]);
            planner.norms_of_columns(
                element,
                ColumnNorm::Euclidean,
                true,
                [square, lengths.transposed()],
            );
            let r = Factor::Triangle(HalfMatrix { square, triangle: Triangle::Upper });
            let estimate = Estimate {
                form: Form::INVERSE,
                scale: None,
                result,
                verdicts: Some((limit, status)),
            };
            planner.probe(element, &[r, Factor::Divisors(lengths)], &estimate, x, &steps);
        });
    }

    /// Each step but the last is followed by a product with the matrix, or if true with its adjoint.
    fn probe(
        &mut self,
        element: ElementType,
        product: &[Factor],
        estimate: &Estimate,
        x: Operand,
        steps: &[(Probe, bool)],
    ) {
        let (Estimate { form, scale, result, verdicts }, [matrices, order, _]) =
            (*estimate, x.layout.shape);
        let (limit, verdicts) = verdicts.unwrap_or((0.0, result));
        for (index, &(next, by_adjoint)) in steps.iter().enumerate() {
            let launch = self.solver_kernel(Kind::Probe, element).looping_launch(matrices);
            let launch = launch.operand(&x).operand(&result).operand(&scale.unwrap_or(result));
            let launch = launch.value(i32::from(scale.is_some())).operand(&verdicts);
            let launch = launch.number(element.real(), limit.into()).value(matrices as i64);
            self.push(launch.value(order as i32).value(next as i32));
            if index + 1 < steps.len() {
                self.apply_product(
                    element,
                    product,
                    if by_adjoint { form.adjoint() } else { form },
                    x,
                );
            }
        }
    }
}
