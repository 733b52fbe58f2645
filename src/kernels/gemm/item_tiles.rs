//! What `tiled` and `direct` share: a work-group's tile of C, cut into work-items' sums.

use super::epilogue::Epilogue;
use super::main_loop::{demand, demand_power_of_two};
use super::repack::Repack;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::{Source, pieces};
use crate::problem::{GemmProblem, Operand, Slot};

/// Rows and columns of C.
#[derive(Clone, Copy)]
pub(super) struct ItemTiles {
    pub tile: [usize; 2],
    pub item: [usize; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Loads {
    /// For each factor, whether it is loaded along k.
    pub k_major: [bool; 2],
    /// The neighbours in one load: a whole vector if both factors allow it, otherwise 1.
    pub chunk: usize,
}

impl ItemTiles {
    pub fn work_items(&self) -> usize {
        self.tile[0] / self.item[0] * (self.tile[1] / self.item[1])
    }

    /// Numbers in a vector.
    pub fn width(&self, element: ElementType) -> usize {
        (16 / element.scalar().size()).min(self.item[0]).min(self.item[1])
    }

    pub fn check(&self, device: &Device) -> Result<(), String> {
        demand_power_of_two("tile_m", self.tile[0], 4, 256)?;
        demand_power_of_two("tile_n", self.tile[1], 4, 256)?;
        demand_power_of_two("item_m", self.item[0], 1, self.tile[0].min(16))?;
        demand_power_of_two("item_n", self.item[1], 1, self.tile[1].min(16))?;
        let (items, most) = (self.work_items(), device.max_work_group);
        demand(items <= most, format_args!("it needs {items} work-items; the device allows {most}"))
    }

    /// Starts a program with these sizes, the order of the tiles and `cl/gemm/item_sums.cl`.
    pub fn source(&self, family: &str, epilogue: Epilogue, loads: Loads) -> Source {
        let mut source = epilogue.source_with_lanes(family, self.width(epilogue.input), true);
        source
            .define("TILE_M", self.tile[0])
            .define("TILE_N", self.tile[1])
            .define("ITEM_M", self.item[0])
            .define("ITEM_N", self.item[1])
            .define("WORK_ITEMS", self.work_items())
            .define("CHUNK", loads.chunk)
            .piece(pieces::GEMM_TILE_ORDER)
            .piece(pieces::GEMM_ITEM_SUMS);
        source
    }

    pub fn loads(&self, problem: &GemmProblem) -> Loads {
        let factors = problem.factors();
        match factors.map(|factor| self.vector_axis(problem, &factor)) {
            [Some(a), Some(b)] => Loads { k_major: [a, b], chunk: self.width(problem.input) },
            _ => Loads { k_major: factors.map(|factor| factor.runs_along_rows()), chunk: 1 },
        }
    }

    /// If `wanted`, aligns the factors that cannot be loaded in vectors.
    pub fn repacking(&self, problem: &GemmProblem, wanted: bool) -> [Option<Repack>; 2] {
        let repack = |factor| {
            (wanted && self.vector_axis(problem, &factor).is_none()).then_some(Repack::Align)
        };
        problem.factors().map(repack)
    }

    /// Whether k is the axis along which a factor can be loaded in vectors, if there is one.
    fn vector_axis(&self, problem: &GemmProblem, factor: &Operand) -> Option<bool> {
        let width = self.width(problem.input);
        // What lies in scratch is padded to whole vectors.
        let whole = factor.layout.shape[1].is_multiple_of(width) || factor.slot == Slot::Scratch;
        if problem.is_aligned(factor, width) {
            Some(true)
        } else {
            (whole && problem.is_aligned(&factor.transposed(), width)).then_some(false)
        }
    }
}
