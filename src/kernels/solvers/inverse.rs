//! Inverses. As LAPACK's do, they make `X A - I` small.

use num_complex::Complex64;

use super::factors::{Factors, Form};
use super::panel::{Method, Panel};
use super::parts::Parts;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::level3::{Action, HalfMatrix, TriangleProblem};
use crate::problem::{Operand, Triangle};

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

impl Planner<'_> {
    /// `X = A⁻¹`, for a square A.
    pub fn inverse(&mut self, factors: &Factors, x: Operand) {
        let Panel { element, a, .. } = factors.stored;
        if factors.method == Method::Lu
            && self.try_small_lu_solve(&factors.stored, x.transposed(), true)
        {
            return;
        }
        let is_hermitian = factors.method == Method::Cholesky;
        let triangle = if is_hermitian { Triangle::Lower } else { Triangle::Upper };
        self.copy_parts(element, Parts::triangle(triangle), a, x);
        self.invert_triangle(element, HalfMatrix { square: x, triangle }, false);
        if is_hermitian {
            self.adjoint_times_itself(element, HalfMatrix { square: x, triangle });
            return self.copy_parts(element, Parts::MIRROR, x.adjoint(element), x);
        }
        // X = U⁻¹ F⁻¹, transposed, where F is the product of the other factors.
        let mut others = factors.product();
        others.pop();
        self.apply_product(element, &others, Form::INVERSE.transpose(), x.transposed());
    }

    /// `A = A⁻¹` in place.
    pub fn invert_triangle(&mut self, element: ElementType, a: HalfMatrix, unit_diagonal: bool) {
        let Some((diagonal, between)) = self.halve(a) else {
            return self.through_square(element, a, |planner, a, x| {
                planner.copy_parts(element, Parts::IDENTITY, x, x);
                planner.solve_triangle(element, a.transposed(), unit_diagonal, x);
                let parts = Parts::only(a.triangle, unit_diagonal);
                planner.copy_parts(element, parts, x.transposed(), a.square);
            });
        };
        // The block between becomes -L⁻¹ B R⁻¹, where L shares its rows and R its columns.
        let [left, right] =
            if a.triangle == Triangle::Lower { [1, 0] } else { [0, 1] }.map(|it| diagonal[it]);
        self.invert_triangle(element, left, unit_diagonal);
        let action = Action::Multiply;
        self.apply_triangle(&TriangleProblem {
            element,
            action,
            alpha: -ONE,
            a: left,
            unit_diagonal,
            b: between,
        });
        self.solve_triangle(element, right.transposed(), unit_diagonal, between.transposed());
        self.invert_triangle(element, right, unit_diagonal);
    }

    /// Replaces a lower triangle L with that of `Lᴴ L`.
    fn adjoint_times_itself(&mut self, element: ElementType, l: HalfMatrix) {
        let lower = Some(Triangle::Lower.into());
        let Some(([l11, l22], l21)) = self.halve(l) else {
            return self.through_square(element, l, |planner, l, x| {
                planner.copy_parts(element, Parts::triangle(Triangle::Lower), l.square, x);
                planner.multiply(element, (ONE, x.adjoint(element), x), (ZERO, l.square), lower);
            });
        };
        self.adjoint_times_itself(element, l11);
        self.multiply(element, (ONE, l21.adjoint(element), l21), (ONE, l11.square), lower);
        let a = HalfMatrix { square: l22.square.adjoint(element), triangle: Triangle::Upper };
        let action = Action::Multiply;
        self.apply_triangle(&TriangleProblem {
            element,
            action,
            alpha: ONE,
            a,
            unit_diagonal: false,
            b: l21,
        });
        self.adjoint_times_itself(element, l22);
    }

    fn halve(&self, a: HalfMatrix) -> Option<([HalfMatrix; 2], Operand)> {
        let leaf = self.blocking.leaf.unwrap_or(128);
        (a.order() > leaf).then(|| a.split(a.middle(leaf)))
    }

    /// Runs `step` on the triangles, with a whole square of workspace for each.
    fn through_square(
        &mut self,
        element: ElementType,
        a: HalfMatrix,
        step: impl Fn(&mut Self, HalfMatrix, Operand),
    ) {
        let [matrices, order, _] = a.square.layout.shape;
        self.in_batches(matrices, order * order * element.size(), |planner, range| {
            let x = planner.workspace(element, [range.len(), order, order]);
            step(planner, HalfMatrix { square: a.square.narrow(0, range), ..a }, x);
        });
    }
}
