//! Updates of rank one and two: `cl/level2/update.cl`.

use num_complex::Complex64;

use super::{Spec, StoredMatrix, source_with_stored_matrix};
use crate::element::ElementType;
use crate::kernels::level1::{Shape, Walk, flags};
use crate::kernels::{Planner, Source, pieces};
use crate::problem::Operand;

/// The matrix `alpha x yᵀ`, where x and y are one row each.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub alpha: Complex64,
    pub x: Operand,
    pub y: Operand,
}

pub(super) fn source(shape: Shape) -> Source {
    let mut source = source_with_stored_matrix(shape, "rank_update");
    source.piece(pieces::LEVEL1_WALK).piece(pieces::LEVEL2_UPDATE);
    source
}

impl Planner<'_> {
    /// Adds one or two terms to the stored elements of A. With `hermitian`, the diagonal becomes
    /// real. Where the first alpha is zero nothing is touched.
    pub fn rank_update(
        &mut self,
        element: ElementType,
        a: StoredMatrix,
        hermitian: bool,
        (first, second): (Term, Option<Term>),
    ) {
        if first.alpha == 0.0.into() {
            return;
        }
        let shape = self.shape(Spec::Update, [element; 2], 256);
        let terms = [first, second.unwrap_or(first)]
            .map(|term| if a.transposed { Term { x: term.y, y: term.x, ..term } } else { term });
        self.scoped(|planner| {
            // Every line reads y, so with many lines a copy that is quick to read pays.
            let pays = a.count >= 32 && planner.has_wide_lines(shape, &a);
            let mut prepared = |term: Term| match pays {
                true => Term { y: planner.widened(shape, term.y), ..term },
                false => term,
            };
            let one = prepared(terms[0]);
            let two = second.map(|_| prepared(terms[1]));
            planner.update(shape, a, hermitian, one, two);
        });
    }

    /// The kernel finds the aligned packs of each line by itself.
    fn has_wide_lines(&self, shape: Shape, a: &StoredMatrix) -> bool {
        a.stride == 1 && (shape.is_serial() || self.aligned)
    }

    /// The terms' x goes with the lines, and their y along them.
    fn update(
        &mut self,
        shape: Shape,
        a: StoredMatrix,
        hermitian: bool,
        one: Term,
        second: Option<Term>,
    ) {
        let two = second.unwrap_or(one);
        let mut walk = Walk::new(self, shape, [1, a.count, a.columns], None);
        // Half the tiles over a triangle are empty, and a GPU pays for starting each of them.
        let is_triangle = a.lowest == 0 || a.highest == 0;
        if is_triangle && !shape.is_serial() && a.count >= 32 * self.device.compute_units {
            walk = walk.with_whole_rows();
        }
        let launch = walk
            .launch(Spec::Update(shape), shape, shape.groups(walk.tiles()))
            .value(flags([
                one.x.layout.conjugate,
                one.y.layout.conjugate,
                two.x.layout.conjugate,
                two.y.layout.conjugate,
                self.has_wide_lines(shape, &a),
                self.is_wide(shape, &one.y),
                self.is_wide(shape, &two.y),
                second.is_some(),
                hermitian,
            ]))
            .lines(&if hermitian { a.without_diagonal() } else { a });
        self.push([one, two].iter().fold(launch, |launch, term| {
            launch.number(shape.input, term.alpha).operand(&term.x).operand(&term.y)
        }));
    }
}
