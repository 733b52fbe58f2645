//! The tiles of the three families, and what a device must have for them.

use serde::{Deserialize, Serialize};

use super::instruction::{CHUNK_BYTES, Instruction};
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::main_loop::{demand, demand_power_of_two};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// A work-group's rows and columns of C.
    pub tile_m: usize,
    pub tile_n: usize,
    /// The k of a stage in local memory.
    pub tile_k: usize,
    /// A sub-group's rows and columns of C.
    pub sub_m: usize,
    pub sub_n: usize,
}

impl Parameters {
    pub(super) fn work_items(&self, instruction: Instruction) -> usize {
        instruction.sub_group() * (self.tile_m / self.sub_m) * (self.tile_n / self.sub_n)
    }

    /// The chunks that a stage holds of each line.
    pub(super) fn line_chunks(&self, element: ElementType) -> usize {
        self.tile_k * element.size() / CHUNK_BYTES
    }

    fn sums_per_lane(&self, instruction: Instruction) -> usize {
        self.sub_m * self.sub_n / instruction.sub_group()
    }

    /// Whether Intel's compiler is to give a thread 256 registers, which halves a core's threads.
    pub(super) fn doubles_registers(&self, instruction: Instruction) -> bool {
        matches!(instruction, Instruction::Xmx(_)) && self.sums_per_lane(instruction) >= 64
    }

    /// Why these parameters cannot run on a device, if they cannot.
    pub(super) fn fit(&self, device: &Device, element: ElementType) -> Result<(), String> {
        let instruction = Instruction::of(device, element)
            .ok_or_else(|| format!("the device's matrix units do not multiply {element}"))?;
        let chunk = CHUNK_BYTES / element.size();
        demand_power_of_two("tile_m", self.tile_m, 16, 256)?;
        demand_power_of_two("tile_n", self.tile_n, 16, 256)?;
        demand_power_of_two("tile_k", self.tile_k, instruction.step_chunks() * chunk, 8 * chunk)?;
        demand_power_of_two("sub_m", self.sub_m, 16, self.tile_m)?;
        demand_power_of_two("sub_n", self.sub_n, 16, self.tile_n)?;
        demand(self.sums_per_lane(instruction) <= 128, "a work-item may hold at most 128 sums")?;

        let items = self.work_items(instruction);
        let most = device.max_work_group >> u8::from(self.doubles_registers(instruction));
        demand(
            items <= most,
            format_args!("it needs {items} work-items; the device allows {most}"),
        )?;
        demand(
            self.tile_m.min(self.tile_n) * self.line_chunks(element) >= items,
            "a stage must hold 16 bytes of each operand for every work-item",
        )?;
        let (bytes, most) =
            (2 * (self.tile_m + self.tile_n) * self.tile_k * element.size(), device.local_memory);
        demand(
            bytes <= most,
            format_args!("it needs {bytes} bytes of local memory; the device has {most}"),
        )
    }
}
