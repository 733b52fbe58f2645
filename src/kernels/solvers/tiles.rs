//! Cholesky's method by tiles, many columns in one launch: `cl/solvers/cholesky_tiles.cl`.
//!
//! Its products are slower than GEMM's, but they run while the tiles on the diagonal wait for each other.

use num_complex::Complex64;

use super::panel::{Halves, Panel};
use super::program::{Kind, Spec};
use crate::element::ElementType;
use crate::kernels::Planner;
use crate::problem::Triangle;

const ONE: Complex64 = Complex64::ONE;
/// A multiprocessor does about this many operations in the time that a column takes on the diagonal.
const HIDDEN_FLOPS: usize = 1 << 16;
/// A longer product is no more efficient.
const WIDEST_STEP: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tiling {
    /// The order of a tile.
    pub tile: usize,
    pub warp: usize,
    /// Whether Hopper's matrix units multiply. No known product vouches for that, so no other's do.
    pub uses_units: bool,
    /// Whether one group takes all the tiles.
    pub is_alone: bool,
}

impl Tiling {
    /// A work-item has 4 x 4 of a tile.
    fn kernel(self, element: ElementType) -> Spec {
        Spec::new(Kind::CholeskyTiles(self), element, self.tile * self.tile / 16)
    }
}

impl Planner<'_> {
    /// Factors a whole square, and says so, if tiles suit it and work-groups may wait for each other.
    pub(super) fn try_by_tiles(&mut self, panel: &Panel) -> bool {
        let ([matrices, order, _], element) = (panel.a.layout.shape, panel.element);
        let waiting = self.blocking.waiting;
        let tiling = Tiling {
            tile: if waiting.is_some() { 16 } else { 64 },
            warp: self.warp(),
            uses_units: element == ElementType::F64
                && waiting.is_none()
                && self.device.compute_capability == Some((9, 0)),
            is_alone: waiting.is_some_and(|it| it.most_groups == 1),
        };
        // A large batch has no waits to hide, and a tile of complex f64 would not fit local memory.
        let gains = matrices <= self.device.multiprocessors() && element.size() <= 8;
        let suits = self.holds_in_registers()
            && order > tiling.tile
            && (gains || waiting.is_some())
            && self.allows(tiling.kernel(element));
        if suits && matrices > 0 {
            let counts = [matrices, order.div_ceil(tiling.tile)];
            self.with_mailbox(element, counts, |planner| planner.by_tiles(tiling, panel));
        }
        suits
    }

    /// Each half takes the rows below it too, so there is no triangle to solve with.
    fn by_tiles(&mut self, tiling: Tiling, panel: &Panel) {
        let ([matrices, rows, columns], element) = (panel.a.layout.shape, panel.element);
        let flops_for_each_column = matrices * (rows - 2 * columns / 3) * columns;
        let (narrowest, hidden) = match self.blocking.leaf {
            Some(leaf) => (leaf * tiling.tile, 0),
            // Where f64 is slow, the products are better left to emulation.
            None if self.emulates && element == ElementType::F64 && !tiling.uses_units => {
                (4 * tiling.tile, 0)
            }
            None => (4 * tiling.tile, HIDDEN_FLOPS * self.device.multiprocessors()),
        };
        if columns <= narrowest || flops_for_each_column <= hidden {
            return self.factor_tiles(tiling, panel);
        }
        let middle = (columns / 2).min(WIDEST_STEP).next_multiple_of(narrowest);
        let Halves { left, rest, .. } = panel.split(middle);
        self.by_tiles(tiling, &left);
        let below = left.a.split_rows(middle)[1];
        let right = below.split_rows(columns - middle)[0].adjoint(element);
        self.multiply(element, (-ONE, below, right), (ONE, rest.a), Some(Triangle::Lower.into()));
        self.by_tiles(tiling, &rest);
    }

    fn factor_tiles(&mut self, tiling: Tiling, panel: &Panel) {
        let [matrices, rows, columns] = panel.a.layout.shape;
        let [down, across] = [rows, columns].map(|size| size.div_ceil(tiling.tile));
        let tiles = matrices * (down * across - across * (across - 1) / 2);
        let groups = if tiling.is_alone { 1 } else { tiles };
        let launch = panel.launch(tiling.kernel(panel.element), groups).value(tiles as i32);
        let launch = self.with_mail(launch, None);
        self.push(launch);
    }
}
