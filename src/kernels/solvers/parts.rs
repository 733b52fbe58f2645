//! Filling and copying the triangles of a matrix: `cl/solvers/copy_parts.cl`.

use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::{Launch, Planner};
use crate::problem::{Operand, Triangle};

#[derive(Clone, Copy, Debug)]
enum Rule {
    Keep,
    Zero,
    One,
    Copy,
    CopyRealPart,
}

/// What becomes of the elements below, on and above the diagonal.
#[derive(Clone, Copy, Debug)]
pub struct Parts([Rule; 3]);

impl Parts {
    pub const IDENTITY: Self = Self([Rule::Zero, Rule::One, Rule::Zero]);
    /// Completes a Hermitian matrix, given its own adjoint, from its lower triangle.
    pub const MIRROR: Self = Self([Rule::Keep, Rule::CopyRealPart, Rule::Copy]);

    /// One triangle, with zeros in the other.
    pub fn triangle(triangle: Triangle) -> Self {
        Self([Rule::Copy, Rule::Copy, Rule::Zero]).of(triangle)
    }

    pub fn with_unit_diagonal(mut self) -> Self {
        self.0[1] = Rule::One;
        self
    }

    /// One triangle, leaving the rest as it is.
    pub(super) fn only(triangle: Triangle, unit_diagonal: bool) -> Self {
        let diagonal = if unit_diagonal { Rule::Keep } else { Rule::Copy };
        Self([Rule::Copy, diagonal, Rule::Keep]).of(triangle)
    }

    /// Rules that were written for the lower triangle.
    fn of(mut self, triangle: Triangle) -> Self {
        if triangle == Triangle::Upper {
            self.0.reverse();
        }
        self
    }
}

impl Planner<'_> {
    pub fn copy_parts(&mut self, element: ElementType, parts: Parts, from: Operand, to: Operand) {
        let (Parts([below, on, above]), from, to) = match to.runs_along_rows() {
            true => (parts, from, to),
            false => (parts.of(Triangle::Upper), from.transposed(), to.transposed()),
        };
        if !to.layout.is_empty() {
            let launch = self.each_element(Kind::CopyParts, element, to.layout.shape);
            let launch = launch.operand(&from).operand(&to);
            let rules = [below, on, above, above].map(|rule| rule as i32);
            self.push(launch.value(rules).value(i32::from(from.layout.conjugate)));
        }
    }

    /// A launch with the arguments of `cl/solvers/lines.cl`, for a shape that is not empty.
    pub(super) fn each_element(
        &self,
        kind: Kind,
        element: ElementType,
        shape: [usize; 3],
    ) -> Launch {
        let (kernel, [matrices, rows, columns]) = (self.solver_kernel(kind, element), shape);
        let lines = matrices * rows;
        let (team, run) = match kernel.work_items {
            1 => (1, (8192 / columns).max(lines.div_ceil(kernel.most_groups()))),
            _ => (columns.div_ceil(8).next_multiple_of(columns.min(32)), 1),
        };
        kernel
            .launch((lines.div_ceil(run) * team).div_ceil(kernel.work_items))
            .value([matrices, rows, columns, team].map(|size| size as i64))
            .value(run as i64)
    }
}
