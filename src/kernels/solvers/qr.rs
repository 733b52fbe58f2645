//! `A = Q R` by Householder's method. R lies on and above the diagonal. Q is `H₁ H₂ …`, where
//! `H = I - tau v vᴴ`, and each v is a one on the diagonal with the column below it.

use std::ops::Range;

use num_complex::Complex64;

use super::panel::{Halves, Method, Panel};
use super::parts::Parts;
use super::program::Kind;
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::kernels::level3::HalfMatrix;
use crate::problem::{Band, Operand, Triangle};

const ZERO: Complex64 = Complex64::ZERO;
const ONE: Complex64 = Complex64::ONE;

/// The Q of a factorization. It is conjugated if `vectors` is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reflectors {
    pub element: ElementType,
    pub vectors: Operand,
    pub taus: Operand,
}

impl Reflectors {
    fn count(&self) -> usize {
        self.taus.layout.shape[2]
    }

    /// Some of the reflectors, without the rows above the first.
    fn part(&self, range: Range<usize>) -> Self {
        let vectors = self.vectors.split_rows(range.start)[1].narrow(2, range.clone());
        Self { vectors, taus: self.taus.narrow(2, range), ..*self }
    }
}

impl Panel {
    pub(super) fn reflectors(&self) -> Reflectors {
        Reflectors { element: self.element, vectors: self.a, taus: self.record }
    }
}

impl Planner<'_> {
    pub(super) fn qr(&mut self, panel: &Panel) {
        match self.held_leaf(Method::Qr, panel) {
            Some(held) => self.with_mail_for(&held, panel, |planner| planner.qr_by_halves(panel)),
            None => self.qr_by_halves(panel),
        }
    }

    fn qr_by_halves(&mut self, panel: &Panel) {
        let Some(Halves { left, right, rest }) = self.factor_or_split(Method::Qr, panel) else {
            return;
        };
        self.qr(&left);
        self.reflect(&left.reflectors(), true, right);
        self.qr(&rest);
    }

    /// `C = Q C`, or `C = Qᴴ C`.
    pub(super) fn reflect(&mut self, q: &Reflectors, adjoint: bool, c: Operand) {
        let mut blocks = self.blocks_of(q, c.layout.shape[2]);
        if !adjoint {
            blocks.reverse();
        }
        for block in blocks {
            self.reflect_block(&q.part(block.clone()), adjoint, c.split_rows(block.start)[1]);
        }
    }

    /// Fills `c` with the first columns of the Q of a factored panel.
    pub fn form_q(&mut self, panel: &Panel, c: Operand) {
        let (q, columns) = (panel.reflectors(), c.layout.shape[2]);
        self.copy_parts(q.element, Parts::IDENTITY, c, c);
        // Taken last to first, a block meets only zeros in the columns before its own.
        for block in self.blocks_of(&q, columns).into_iter().rev().filter(|it| it.start < columns) {
            let trailing = c.split_rows(block.start)[1].narrow(2, block.start..columns);
            self.reflect_block(&q.part(block), false, trailing);
        }
    }

    /// A block costs as much to prepare as to apply to a quarter as many columns as it has.
    fn blocks_of(&self, q: &Reflectors, columns: usize) -> Vec<Range<usize>> {
        let step = columns.next_power_of_two().max(32).min(self.widest_step(Method::Qr));
        (0..q.count()).step_by(step).map(|start| start..q.count().min(start + step)).collect()
    }

    /// Fills `v`, which has the denser axis of the stored vectors, and returns the upper triangle S
    /// with `Q = I - V S⁻¹ Vᴴ`: the part of `Vᴴ V` above the diagonal, with `1 / tau` on it.
    pub(super) fn expand(&mut self, q: &Reflectors, v: Operand) -> Operand {
        let Reflectors { element, vectors: a, taus } = *q;
        let s = self.workspace(element, [a.layout.shape[0], q.count(), q.count()]);
        let is_turned = !a.runs_along_rows();
        let [from, to] = [a, v].map(|it| if is_turned { it.transposed() } else { it });
        let launch = self.each_element(Kind::ExpandReflectors, element, to.layout.shape);
        let launch = launch.operand(&from).operand(&to).operand(&taus).operand(&s);
        self.push(launch.value(i32::from(is_turned)).value(i32::from(a.layout.conjugate)));
        let above = Some(Band { lowest: 1, ..Band::EVERYTHING });
        self.multiply(element, (ONE, v.adjoint(element), v), (ZERO, s), above);
        s
    }

    pub(super) fn reflect_block(&mut self, q: &Reflectors, adjoint: bool, c: Operand) {
        let ([matrices, rows, columns], count, element) = (c.layout.shape, q.count(), q.element);
        if c.layout.is_empty() {
            return;
        }
        let bytes_each = count * (rows + count + columns) * element.size();
        self.in_batches(matrices, bytes_each, |planner, range| {
            let [a, taus, c] = [q.vectors, q.taus, c].map(|it| it.narrow(0, range.clone()));
            let v = planner.workspace_like(element, a);
            let s = planner.expand(&Reflectors { element, vectors: a, taus }, v);
            let w = planner.workspace(element, [range.len(), count, columns]);
            planner.multiply(element, (ONE, v.adjoint(element), c), (ZERO, w), None);
            let s = match adjoint {
                true => HalfMatrix { square: s.adjoint(element), triangle: Triangle::Lower },
                false => HalfMatrix { square: s, triangle: Triangle::Upper },
            };
            planner.solve_triangle(element, s, false, w);
            planner.multiply(element, (-ONE, v, w), (ONE, c), None);
        });
    }
}
