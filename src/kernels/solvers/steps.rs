//! LU and Cholesky from left to right, in steps of a few sizes, where panels are held.
//!
//! A GPU's time goes into the launches between its panels. Halving would solve with a triangle at
//! every level; here the narrowest steps need none, and a small matrix has no others.

use std::ops::Range;

use num_complex::Complex64;

use super::held::Held;
use super::panel::{Method, Panel};
use super::program::{Kind, Spec};
use crate::kernels::Planner;
use crate::kernels::level3::HalfMatrix;
use crate::problem::Triangle;

const ONE: Complex64 = Complex64::ONE;
/// Up to this many columns, a step of 256 keeps the products between steps efficient.
const WIDE: usize = 4096;

impl Planner<'_> {
    /// Factors a whole panel, and says so, if its first columns can be held.
    pub(super) fn try_in_steps(&mut self, method: Method, panel: &Panel) -> bool {
        let Some(held) = self.held_leaf(method, panel) else { return false };
        let [_, rows, columns] = panel.a.layout.shape;
        // Swaps between the columns of a wide matrix are better made many at a time, as halving does.
        let is_wide = columns > WIDE && !panel.a.runs_along_rows();
        if method == Method::Lu && is_wide {
            return false;
        }
        if columns > held.columns.min(rows)
            && method == Method::Lu
            && !self.allows(self.rows_kernel(&held, panel))
        {
            return false;
        }
        self.with_mail_for(&held, panel, |planner| {
            planner.in_steps(method, &held, panel, 0..columns)
        });
        true
    }

    /// Factors some columns, which have had all earlier ones' updates. Swaps go to the whole panel.
    fn in_steps(&mut self, method: Method, first: &Held, whole: &Panel, columns: Range<usize>) {
        let ([_, rows, _], element) = (whole.a.layout.shape, whole.element);
        let mut start = columns.start;
        while start < columns.end.min(rows) {
            let width = self.step_width(method, first, whole, start..columns.end);
            let end = (start + width).min(columns.end).min(rows);
            let own = whole.split(start).rest.split(end - start).left;
            let [square, below] = own.a.split_rows(end - start);
            let [beside, trailing] =
                whole.a.narrow(2, end..columns.end).split_rows(start)[1].split_rows(end - start);
            if width > first.columns {
                self.in_steps(method, first, whole, start..end);
                if method == Method::Lu {
                    self.solve_triangle(
                        element,
                        HalfMatrix { square, triangle: Triangle::Lower },
                        true,
                        beside,
                    );
                }
            } else {
                let held = self.held(method, &own).filter(|it| it.columns >= first.columns);
                self.factor_held(&held.unwrap_or(first.for_rows(method, rows - start)), &own);
                if method == Method::Lu {
                    self.finish_rows(first, whole, start..end, columns.end);
                }
            }
            let (right, band) = match method {
                Method::Lu => (beside, None),
                _ => (
                    below.split_rows(columns.end - end)[0].adjoint(element),
                    Some(Triangle::Lower.into()),
                ),
            };
            self.multiply(element, (-ONE, below, right), (ONE, trailing), band);
            start = end;
        }
    }

    /// Each step reads and writes all the later columns, so only few of those allow narrow steps.
    fn step_width(
        &self,
        method: Method,
        held: &Held,
        whole: &Panel,
        columns: Range<usize>,
    ) -> usize {
        let [matrices, rows, _] = whole.a.layout.shape;
        let bytes = matrices * (rows - columns.start) * columns.len() * whole.element.size();
        match columns.len() {
            count if self.blocking.leaf.is_some() && count > 2 * held.columns => 2 * held.columns,
            _ if bytes <= 16 << 20 => held.columns,
            // Cholesky has no triangle to solve with between its steps, so it halves.
            count if method == Method::Cholesky => {
                (count / 2).next_power_of_two().clamp(held.columns, WIDE)
            }
            ..=256 => held.columns,
            257..=WIDE => 256,
            _ => 1024,
        }
    }

    fn rows_kernel(&self, held: &Held, panel: &Panel) -> Spec {
        Spec::new(
            Kind::LuRows(held.columns),
            panel.element,
            self.blocking.work_items.unwrap_or(128),
        )
    }

    /// Applies the swaps of some factored columns to all others, and solves those before `solved_end`.
    fn finish_rows(&mut self, held: &Held, whole: &Panel, own: Range<usize>, solved_end: usize) {
        let ([matrices, _, columns], kernel) =
            (whole.a.layout.shape, self.rows_kernel(held, whole));
        let launch = kernel
            .launch(matrices * (columns - own.len()).div_ceil(kernel.work_items / 8))
            .operand(&whole.a.split_rows(own.start)[1])
            .operand(&whole.record.narrow(2, own.clone()));
        let sizes = [columns, own.start, own.len(), solved_end, whole.first + own.start];
        self.push(sizes.into_iter().fold(launch, |launch, size| launch.value(size as i32)));
    }
}
