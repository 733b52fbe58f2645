//! The solvers' programs.

use super::held::Holding;
use super::jacobi::HELD_ORDER;
use super::panel::Method;
use super::secular::Task;
use super::swaps::MOVED;
use super::tiles::Tiling;
use crate::element::ElementType;
use crate::kernels::{KernelSpec, Launch, Planner, Source, pieces};

/// The local memory that each work-item of [`Kind::Resident`] brings. It holds 64x64 of f64 in 256
/// work-items, with a padded pitch.
const SHARE_BYTES: usize = 144;
/// What a work-item needs at most for reductions.
const REDUCTION_BYTES: usize = 32;
/// The reflectors that [`Kind::UndoChase`] applies at a time.
pub(super) const FUSED: usize = 4;
pub(super) const TINY_ORDER: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A panel in a CPU's cache.
    Packed(Method),
    /// A panel in local memory.
    Resident(Method),
    /// A panel in registers.
    Held(Method, Holding),
    /// A panel of many tiles, each in a group's registers.
    CholeskyTiles(Tiling),
    /// The rest of the rows of a held panel of LU, which has this many columns.
    LuRows(usize),
    /// A work-item for each of many panels, up to [`TINY_ORDER`].
    TinyLu,
    /// One column of a panel in global memory.
    SpreadLu,
    SpreadQr,
    SwapRows,
    FindMoves,
    MoveRows,
    /// With LU's factors, up to this order.
    SmallLuSolve(usize),
    CopyParts,
    ExpandReflectors,
    Diagonal,
    ColumnNorms,
    Probe,
    /// From a band of this width to two diagonals.
    Chase(usize),
    /// The way back, on a CPU.
    UndoChase(usize),
    /// Both in one launch each, on a GPU.
    HeldChase {
        band: usize,
        warp: usize,
    },
    HeldUndoChase(usize),
    Secular(Task),
    /// Small matrices, up to this order.
    Jacobi(usize),
    /// Hermitian ones up to [`HELD_ORDER`], in registers.
    HeldJacobi {
        warp: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    kind: Kind,
    element: ElementType,
    /// A power of two; 1 on a CPU.
    pub(super) work_items: usize,
    /// The elements in a CPU's vector.
    pub(super) width: usize,
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Solver(spec)
    }
}

impl Planner<'_> {
    /// Whether the solvers use the kernels of one work-item.
    pub(super) fn solves_serially(&self) -> bool {
        self.blocking.is_serial.unwrap_or(self.device.is_cpu())
    }

    /// The widest form of a kernel that the device allows.
    pub(super) fn solver_kernel(&self, kind: Kind, element: ElementType) -> Spec {
        if self.solves_serially() {
            let bytes = 1 << self.device.vector_bytes.clamp(16, 64).ilog2();
            let most = if let Kind::Chase(band) = kind { band } else { usize::MAX };
            return Spec { kind, element, work_items: 1, width: most.min(bytes / element.size()) };
        }
        let most = match kind {
            Kind::Resident(_) => self.device.local_memory / (SHARE_BYTES + REDUCTION_BYTES),
            Kind::SpreadLu | Kind::MoveRows => 256,
            // Its sums pass through local memory four columns at a time.
            Kind::SpreadQr => self.device.local_memory / (6 * element.size()),
            Kind::Jacobi(order) => order * order / 8,
            Kind::Diagonal => 32,
            Kind::Secular(_) => 64,
            Kind::Chase(band) => band,
            _ => 128,
        };
        let most = most.min(256).min(self.blocking.work_items.unwrap_or(usize::MAX));
        let spec = |work_items| Spec { kind, element, work_items, width: 1 };
        spec(self.widest_group(most, spec))
    }
}

impl Spec {
    /// A GPU's kernel that has only one size.
    pub(super) fn new(kind: Kind, element: ElementType, work_items: usize) -> Self {
        Self { kind, element, work_items, width: 1 }
    }

    /// The most letters that the groups of one matrix send in a step.
    pub(super) fn letters(self) -> usize {
        let Kind::Held(method, holding) = self.kind else { return 0 };
        holding.letters(method, self.element)
    }

    /// A launch with no arguments yet.
    pub(super) fn launch(self, groups: usize) -> Launch {
        Launch::new(self, groups, self.work_items)
    }

    /// The same, for a kernel whose groups share out however many `tasks` there are.
    pub(super) fn looping_launch(self, tasks: usize) -> Launch {
        self.launch(tasks.min(self.most_groups()))
    }

    pub(super) fn most_groups(self) -> usize {
        // PoCL compiles a kernel again for a grid of 65535 or more.
        if self.work_items == 1 { 1 << 15 } else { 1 << 22 }
    }

    /// The elements of local memory for each work-item of [`Kind::Resident`].
    pub(super) fn share(self) -> usize {
        SHARE_BYTES / self.element.size()
    }

    /// The columns that [`Kind::Packed`] updates at a time, with two vector registers for each.
    pub(super) fn strip(self) -> usize {
        if self.width * self.element.size() == 64 { 8 } else { 4 }
    }

    /// The vectors across a strip of [`Kind::UndoChase`], whose weights take half of the registers.
    pub(super) fn vectors(self) -> usize {
        self.strip() / 2 / self.element.parts()
    }

    /// The columns of a work-group that works in global memory.
    pub(super) fn columns(self) -> usize {
        match self.kind {
            Kind::SwapRows => (128 / self.element.size()).min(16),
            Kind::SpreadQr => self.work_items.min(16).min(128 / self.element.size()),
            _ => self.work_items.min(16),
        }
    }

    pub fn generate(&self) -> Source {
        use pieces::*;
        let (family, own): (&str, &[&str]) = match self.kind {
            Kind::Packed(Method::Lu) => ("lu_packed", &[SOLVERS_LU_PACKED]),
            Kind::Packed(Method::Cholesky) => ("cholesky_packed", &[SOLVERS_CHOLESKY_PACKED]),
            Kind::Packed(Method::Qr) => ("qr_packed", &[SOLVERS_HOUSEHOLDER, SOLVERS_QR_PACKED]),
            Kind::Resident(Method::Lu) => ("lu_resident", &[SOLVERS_LU_RESIDENT]),
            Kind::Resident(Method::Cholesky) => ("cholesky_resident", &[SOLVERS_CHOLESKY_RESIDENT]),
            Kind::Resident(Method::Qr) => {
                ("qr_resident", &[SOLVERS_HOUSEHOLDER, SOLVERS_QR_RESIDENT])
            }
            Kind::Held(Method::Lu, _) => ("lu_held", &[SOLVERS_BIDS, SOLVERS_LU_HELD]),
            Kind::Held(Method::Cholesky, _) => {
                ("cholesky_held", &[SOLVERS_ROOTS, SOLVERS_CHOLESKY_HELD])
            }
            Kind::CholeskyTiles(_) => (
                "cholesky_tiles",
                &[SOLVERS_COUNTS, SOLVERS_ROOTS, SOLVERS_TILE_PRODUCTS, SOLVERS_CHOLESKY_TILES],
            ),
            Kind::Held(Method::Qr, _) => {
                ("qr_held", &[SOLVERS_HOUSEHOLDER, SOLVERS_QUICK_REFLECTOR, SOLVERS_QR_HELD])
            }
            Kind::LuRows(_) => ("lu_rows", &[LOCAL_VECTORS, SOLVERS_LU_ROWS]),
            Kind::TinyLu => ("lu_tiny", &[SOLVERS_PANEL, SOLVERS_LU_TINY]),
            Kind::SpreadLu => ("lu_spread", &[SOLVERS_LU_SPREAD]),
            Kind::SpreadQr => ("qr_spread", &[SOLVERS_HOUSEHOLDER, SOLVERS_QR_SPREAD]),
            Kind::SwapRows if self.work_items == 1 => {
                ("swap_rows", &[PREFETCH, SOLVERS_SWAP_SERIAL])
            }
            Kind::SwapRows => ("swap_rows", &[SOLVERS_SWAP_PARALLEL]),
            Kind::FindMoves => ("find_moves", &[SOLVERS_FIND_MOVES]),
            Kind::MoveRows => ("move_rows", &[SOLVERS_MOVE_ROWS]),
            Kind::SmallLuSolve(_) => {
                ("lu_solve_small", &[LOCAL_VECTORS, RECIPROCAL, SOLVERS_LU_SOLVE_SMALL])
            }
            Kind::CopyParts => ("copy_parts", &[SOLVERS_LINES, SOLVERS_COPY_PARTS]),
            Kind::ExpandReflectors => {
                ("expand_reflectors", &[SOLVERS_LINES, SOLVERS_EXPAND_REFLECTORS])
            }
            Kind::Diagonal => ("diagonal", &[SOLVERS_DIAGONAL]),
            Kind::ColumnNorms => {
                ("column_norms", &[SOLVERS_GROUP, SOLVERS_NORMS, SOLVERS_COLUMN_NORMS])
            }
            Kind::Probe => ("probe", &[SOLVERS_GROUP, SOLVERS_NORMS, SOLVERS_PROBE]),
            Kind::Chase(_) => {
                ("chase", &[SOLVERS_HOUSEHOLDER, SOLVERS_CHASE_BLOCKS, SOLVERS_CHASE])
            }
            Kind::UndoChase(_) => {
                ("undo_chase", &[PREFETCH, SOLVERS_CHASE_BLOCKS, SOLVERS_UNDO_CHASE])
            }
            Kind::HeldChase { .. } => (
                "chase_held",
                &[
                    SOLVERS_QUICK,
                    SOLVERS_HOUSEHOLDER,
                    SOLVERS_QUICK_REFLECTOR,
                    SOLVERS_CHASE_BLOCKS,
                    SOLVERS_CHASE_HELD,
                ],
            ),
            Kind::HeldUndoChase(_) => {
                ("undo_chase_held", &[LOCAL_VECTORS, SOLVERS_CHASE_BLOCKS, SOLVERS_UNDO_CHASE_HELD])
            }
            Kind::Secular(_) => ("secular", &[SOLVERS_GROUP, SOLVERS_SECULAR]),
            Kind::Jacobi(_) => {
                ("jacobi", &[SOLVERS_ROTATIONS, SOLVERS_JACOBI_ROUNDS, SOLVERS_JACOBI])
            }
            Kind::HeldJacobi { .. } => (
                "jacobi_held",
                &[SOLVERS_QUICK, SOLVERS_ROTATIONS, SOLVERS_JACOBI_HELD, SOLVERS_JACOBI],
            ),
        };
        let mut source = self.start(family);
        for piece in own {
            source.piece(piece);
        }
        // All of its groups must fit the device at once.
        if let Kind::HeldChase { warp: 32, .. } = self.kind {
            source.options += " -cl-nv-maxrregcount=128";
        }
        source
    }

    /// The types, constants and pieces that the kernel shares with others of its kind.
    fn start(&self, family: &str) -> Source {
        let (bits, real, fraction_bits, bias) = match self.element.real() {
            ElementType::F64 => ("ulong", "double", 52, 1023),
            _ => ("uint", "float", 23, 127),
        };
        let mut source = Source::new(family, self.element);
        source
            .storage("element", self.element)
            .lanes(self.width)
            .lane_access("element", self.element, false)
            .define("WORK_ITEMS", self.work_items)
            .line(format_args!("typedef {bits} Bits;"))
            .define("AS_BITS", format_args!("as_{bits}"))
            .define("AS_REAL", format_args!("as_{real}"))
            .define("FRACTION_BITS", fraction_bits)
            .define("BIAS", bias)
            .piece(pieces::DIVISION)
            .piece(pieces::SOLVERS_SIZES);
        match self.kind {
            Kind::Packed(_) => source
                .transposition()
                .line(format_args!(
                    "typedef {bits}{} LaneIndices;",
                    self.width * self.element.parts()
                ))
                .define("STRIP", self.strip())
                .piece(pieces::PREFETCH)
                .piece(pieces::SOLVERS_PANEL)
                .piece(pieces::SOLVERS_PACKED),
            Kind::Resident(_) => source
                .define("SHARE", self.share())
                .piece(pieces::SOLVERS_PANEL)
                .piece(pieces::SOLVERS_RESIDENT),
            Kind::Held(_, holding) => source
                .define("COLUMNS", holding.columns)
                .define("ROWS", holding.rows)
                .define("WARP", holding.warp)
                .define("MOST_GROUPS", holding.most_groups)
                .piece(pieces::LOCAL_VECTORS)
                .mail(self.element)
                .piece(pieces::SOLVERS_QUICK)
                .piece(pieces::SOLVERS_PANEL)
                .piece(pieces::SOLVERS_HELD),
            Kind::CholeskyTiles(tiling) => source
                .define("TILE", tiling.tile)
                .define("WARP", tiling.warp)
                .flag("USES_UNITS", tiling.uses_units)
                .flag("IS_ALONE", tiling.is_alone)
                .define("MOST_GROUPS", 1)
                .piece(pieces::LOCAL_VECTORS)
                .mail(self.element)
                .piece(pieces::SOLVERS_QUICK)
                .piece(pieces::SOLVERS_PANEL)
                .piece(pieces::SOLVERS_HELD),
            Kind::LuRows(columns) => source.define("COLUMNS", columns),
            Kind::TinyLu => source.define("ORDER", TINY_ORDER),
            Kind::SpreadLu | Kind::SpreadQr => source
                .define("COLUMNS", self.columns())
                .piece(pieces::SOLVERS_PANEL)
                .piece(pieces::SOLVERS_GROUP)
                .piece(pieces::SOLVERS_SPREAD),
            Kind::SwapRows => source.define("COLUMNS", self.columns()),
            Kind::FindMoves => source.define("MOST_SWAPS", MOVED * 256 / 2),
            Kind::MoveRows => source.define("SHARE", MOVED),
            Kind::SmallLuSolve(order) => source.define("ORDER", order),
            Kind::HeldChase { band, warp } => {
                source.define("BAND", band).define("WARP", warp).mail(self.element)
            }
            Kind::Chase(band) | Kind::HeldUndoChase(band) => source.define("BAND", band),
            Kind::Secular(task) => source
                .flag("FINDS_ROOTS", task == Task::Roots)
                .flag("CORRECTS_Z", task == Task::CorrectedZ)
                .storage(
                    "output",
                    if let Task::Vectors(output) = task { output } else { self.element },
                ),
            Kind::UndoChase(band) => {
                source.define("BAND", band).define("FUSED", FUSED).define("VECTORS", self.vectors())
            }
            Kind::Jacobi(order) => source
                .define("ORDER", order)
                .define("TEAM", self.work_items)
                .define("LINE", self.columns()),
            Kind::HeldJacobi { warp } => source
                .define("WARP", warp)
                .define("ORDER", HELD_ORDER)
                .define("TEAM", HELD_ORDER / 2),
            _ => &mut source,
        };
        source
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Context, DiskCacheMode, ProgramSource};

    /// Where one does not, another stands in for it, and no result would show that.
    #[test]
    fn the_kernels_that_few_devices_use_compile_for_real_and_complex_numbers() {
        let context = Context::builder().disk_cache(DiskCacheMode::Off).build().unwrap();
        let holding = Holding { columns: 8, rows: 1, most_groups: 2, warp: 1 };
        let kinds = [
            Kind::Held(Method::Lu, holding),
            Kind::Held(Method::Cholesky, holding),
            Kind::Held(Method::Qr, Holding { rows: 8, ..holding }),
            Kind::CholeskyTiles(Tiling { tile: 16, warp: 1, uses_units: false, is_alone: false }),
            Kind::LuRows(8),
            Kind::TinyLu,
            Kind::SmallLuSolve(8),
            Kind::HeldChase { band: 8, warp: 1 },
            Kind::HeldUndoChase(8),
            Kind::HeldJacobi { warp: 1 },
        ];
        let types = [ElementType::F32, ElementType::F64, ElementType::C32];
        for element in types.into_iter().filter(|&it| context.device().supports(it)) {
            for kind in kinds {
                let Source { name, text, options, .. } = Spec::new(kind, element, 32).generate();
                let program = context.program(&ProgramSource::new(&name, &text, &options).unwrap());
                assert!(program.unwrap().kernel_names().eq([name.as_str()]));
            }
        }
    }
}
