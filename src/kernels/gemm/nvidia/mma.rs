//! The `mma.sync` family, for compute capability 8.0 and later.

use serde::{Deserialize, Serialize};

use super::geometry::Geometry;
use super::variant::{Operands, Variant};
use crate::capabilities::Device;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::main_loop::{demand, demand_power_of_two};
use crate::kernels::{Source, pieces};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MmaParameters {
    /// A work-group's rows and columns of C.
    pub tile_m: usize,
    pub tile_n: usize,
    /// A warp's rows and columns of C.
    pub warp_m: usize,
    pub warp_n: usize,
    /// Tiles of the operands in local memory at once.
    pub stages: usize,
}

impl MmaParameters {
    pub(super) fn geometry(&self) -> Geometry {
        let Self { tile_m, tile_n, warp_m, warp_n, stages } = *self;
        let work_items = 32 * (tile_m / warp_m) * (tile_n / warp_n);
        Geometry { tile_m, tile_n, stages, work_items, slack: 0, persistent: false }
    }

    pub(super) fn append(&self, source: &mut Source, variant: &Variant) {
        variant.append_blocks(source, [self.warp_m, self.warp_n]);
        let is_double = variant.operands == Operands::F64;
        source
            .piece(if is_double { pieces::NVIDIA_MMA_DOUBLE } else { pieces::NVIDIA_MMA_NARROW })
            .piece(pieces::NVIDIA_MMA);
    }

    /// What these parameters must meet besides [`Geometry::check`].
    pub(super) fn check_own(&self, _: &Device, _: Arithmetic) -> Result<(), String> {
        demand_power_of_two("tile_m", self.tile_m, 16, 256)?;
        demand_power_of_two("tile_n", self.tile_n, 16, 256)?;
        demand_power_of_two("warp_m", self.warp_m, 16, self.tile_m.min(64))?;
        demand_power_of_two("warp_n", self.warp_n, 16, self.tile_n.min(64))?;
        demand((2..=8).contains(&self.stages), "stages must be from 2 to 8")?;
        demand(
            (128..=512).contains(&self.geometry().work_items),
            "a tile must have 4 to 16 warps",
        )?;
        Ok(())
    }
}
