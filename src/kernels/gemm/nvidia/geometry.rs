//! The tiles, stages and local memory that both families have.

use super::joining;
use super::variant::Operands;
use crate::capabilities::Device;
use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::main_loop::demand;
use crate::problem::{GemmProblem, Precision};

/// A stage has so much of each line's k, padded if need be.
pub const STAGE_LINE_BYTES: usize = 128;
/// What one work-group adds up sooner than a second launch would.
const MOST_JOINED_BYTES: usize = 128 << 10;

#[derive(Clone, Copy)]
pub struct Geometry {
    pub tile_m: usize,
    pub tile_n: usize,
    pub stages: usize,
    pub work_items: usize,
    /// Local memory beside the ring.
    pub slack: usize,
    /// Whether work-groups loop over the tiles, fed by the tensor copy engine.
    pub persistent: bool,
}

impl Geometry {
    /// The ring of stages later holds the tile's sums, unless the next tile is already in it.
    pub fn local_bytes(&self, element: ElementType) -> usize {
        let ring = self.stages * (self.tile_m + self.tile_n) * STAGE_LINE_BYTES + self.slack;
        if self.persistent {
            ring
        } else {
            ring.max(self.tile_m * (self.tile_n + 8) * element.scalar().size())
        }
    }

    /// Whether it can load factors that are dense but not aligned.
    pub fn takes_ragged(&self, problem: &GemmProblem) -> bool {
        // A tile of 16-bit elements may have to wait in registers, eight for each pass.
        let passes = (self.tile_m + self.tile_n) * 8 / self.work_items;
        let fits = problem.input.size() > 2 || passes <= 12;
        fits && !self.persistent
            && problem.precision == Precision::Ieee
            && !problem.input.is_complex()
    }

    /// Whether its programs can add up the parts of a split k. A large tile's would take longer
    /// than a second launch, which shares them between all the multiprocessors.
    pub fn can_join(&self, element: ElementType, precision: Precision) -> bool {
        let is_small = self.tile_m * self.tile_n <= 128 * 64;
        is_small && !self.persistent && precision == Precision::Ieee && !element.is_complex()
    }

    pub fn joins(&self, problem: &GemmProblem, splits: usize) -> bool {
        let sums = problem.m().min(self.tile_m) * problem.n().min(self.tile_n);
        self.can_join(problem.input, problem.precision)
            && splits * sums * problem.accumulator().size() <= MOST_JOINED_BYTES
            && joining::has_tickets(problem, [self.tile_m, self.tile_n])
    }

    pub fn check(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        let kib = local_kib(device, arithmetic)?;
        let least = (STAGE_LINE_BYTES / arithmetic.element.size()).max(self.work_items / 8);
        let sides = self.tile_m.is_multiple_of(least) && self.tile_n.is_multiple_of(least);
        demand(sides, format_args!("tile_m and tile_n must be multiples of {least} here"))?;
        let vectors = self.tile_n * arithmetic.element.scalar().size() / 16;
        demand(
            self.persistent || self.work_items.is_multiple_of(vectors),
            "tile_n is too wide for the work-group",
        )?;
        let bytes = self.local_bytes(arithmetic.element);
        demand_room(bytes, kib)
    }
}

/// The local memory that a work-group can really have, if the device has units for this arithmetic.
pub fn local_kib(device: &Device, arithmetic: Arithmetic) -> Result<usize, String> {
    let is_double = Operands::of(arithmetic)? == Operands::F64;
    let capability = device.compute_capability.filter(|&(major, _)| major >= 8);
    let capability =
        capability.ok_or("it needs an NVIDIA device of compute capability 8.0 or later")?;
    // The data-centre chips have more local memory, and far faster f64 and TF32 units.
    let (kib, is_data_centre) = match capability {
        (8, 0) => (163, true),
        (9 | 10, 0) => (227, true),
        _ => (99, false),
    };
    let demanding = is_double || arithmetic.precision == Precision::Split;
    demand(!demanding || is_data_centre, "this device's matrix units are too slow for that type")?;
    Ok(kib)
}

/// `kib` is what [`local_kib`] gave.
pub fn demand_room(bytes: usize, kib: usize) -> Result<(), String> {
    demand(
        bytes <= kib << 10,
        format_args!("it needs {bytes} bytes of local memory; the device has {kib} KiB"),
    )
}
