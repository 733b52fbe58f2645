//! What the programs of level 3 share, and the simple ones among them.

use crate::element::ElementType;
use crate::kernels::{Launch, Planner, Source, pieces};

// The bits of the kernels' `flags` argument.
pub const CONJUGATE: i32 = 1;
pub const HERMITIAN: i32 = 2;
pub const UNIT_DIAGONAL: i32 = 4;
pub const SOLVE: i32 = 8;

pub fn flags<const N: usize>(switches: [(i32, bool); N]) -> i32 {
    switches.iter().map(|&(bit, set)| if set { bit } else { 0 }).sum()
}

/// Starts a program with `element_t` and the flags.
pub fn start(family: &str, element: ElementType) -> Source {
    let mut source = Source::new(family, element);
    source
        .storage("element", element)
        .define("CONJUGATE", CONJUGATE)
        .define("HERMITIAN", HERMITIAN)
        .define("UNIT_DIAGONAL", UNIT_DIAGONAL)
        .define("SOLVE", SOLVE);
    source
}

/// The side of the tiles of [`Looping::Expand`].
pub const TILE: usize = 8;

/// The kernels whose work-groups take small tasks in turn, and so may have any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Looping {
    Expand,
    SymmetricProduct,
    RealDiagonal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopingKernel {
    kind: Looping,
    element: ElementType,
    work_items: usize,
}

impl Looping {
    /// A launch for `tasks` of about 64 elements each, with no arguments yet.
    pub fn launch(self, planner: &Planner, element: ElementType, tasks: usize) -> Launch {
        let kernel = |work_items| LoopingKernel { kind: self, element, work_items };
        // PoCL compiles a kernel again for a grid of 65535 or more.
        let (most_items, most_groups) =
            if planner.device.is_cpu() { (1, 1 << 15) } else { (64, 1 << 20) };
        let work_items = planner.widest_group(most_items, kernel);
        Launch::new(kernel(work_items), tasks.min(most_groups), work_items)
    }
}

impl LoopingKernel {
    pub(super) fn generate(&self) -> Source {
        let (family, piece) = match self.kind {
            Looping::Expand => ("expand_symmetric", pieces::LEVEL3_EXPAND),
            Looping::SymmetricProduct => ("symmetric_product", pieces::LEVEL3_SYMMETRIC_PRODUCT),
            Looping::RealDiagonal => ("real_diagonal", pieces::LEVEL3_REAL_DIAGONAL),
        };
        let mut source = start(family, self.element);
        source.define("WORK_ITEMS", self.work_items).define("TILE", TILE);
        source.piece(pieces::LEVEL3_SYMMETRIC).piece(piece);
        source
    }
}
