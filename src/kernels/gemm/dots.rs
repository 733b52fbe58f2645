//! The kernel for `i8` that runs on every device: blocks of dot products in registers.

use super::epilogue::Epilogue;
use super::int8_repack::is_ready;
use super::int8_sample::int8_sample;
use super::main_loop::Job;
use super::vendor::{Sample, VendorKernel};
use crate::capabilities::{Architecture, Device};
use crate::kernels::{Launch, Planner, Source, pieces};
use crate::problem::{GemmProblem, Int8Problem};

/// The work-items that share a thin product's k: enough for 512 bytes of a line at a time.
const TEAM: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    /// One work-item for each tile, with a CPU's vectors, in blocks of these rows and columns.
    Vectors([usize; 2]),
    /// A block for each work-item.
    Blocks,
    /// A block for each team, in a tile of one block's rows or one block's columns.
    Teams { few_rows: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Instruction {
    Portable,
    /// NVIDIA's.
    Dp4a,
    /// Clang claims this extension for other devices too.
    ArmDot,
    /// Whichever other one the compiler has.
    Offered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    epilogue: Epilogue,
    form: Form,
    instruction: Instruction,
    work_items: usize,
}

/// Whether reading the larger factor once is all that a product has to do.
pub fn is_thin(product: &GemmProblem) -> bool {
    product.m().min(product.n()) <= 8 && product.k() >= 16 * TEAM
}

impl Spec {
    pub fn is_native(&self) -> bool {
        self.instruction != Instruction::Portable
    }

    fn team(&self) -> usize {
        if matches!(self.form, Form::Teams { .. }) { TEAM.min(self.work_items) } else { 1 }
    }

    /// The rows and columns of a tile, and of a block.
    fn shapes(&self) -> [[usize; 2]; 2] {
        let teams = self.work_items / self.team();
        match self.form {
            Form::Vectors(block) => [[32, 32], block],
            Form::Blocks => [[8 * teams.div_ceil(8), 4 * teams.min(8)], [8, 4]],
            Form::Teams { few_rows: true } => [[4, 4 * teams], [4, 4]],
            Form::Teams { few_rows: false } => [[4 * teams, 4], [4, 4]],
        }
    }

    pub fn generate(&self) -> Source {
        let [tile, item] = self.shapes();
        let mut source = self.epilogue.source_with_lanes("gemm_i8_dots", 4, true);
        source
            .define("TILE_M", tile[0])
            .define("TILE_N", tile[1])
            .define("ITEM_M", item[0])
            .define("ITEM_N", item[1])
            .define("TEAM", self.team())
            .define("WORK_ITEMS", self.work_items)
            .flag("VECTORS", matches!(self.form, Form::Vectors(_)))
            .flag("NATIVE", self.is_native())
            .flag("NVIDIA", self.instruction == Instruction::Dp4a)
            .flag("ARM", self.instruction == Instruction::ArmDot)
            .piece(pieces::INT8_MULTIPLY)
            .piece(pieces::INT8_DOTS);
        source
    }

    fn launch(self, device: &Device, problem: &Int8Problem) -> Launch {
        let (product, [[rows, columns], _]) = (&problem.product, self.shapes());
        let tiles = product.batch() * product.m().div_ceil(rows) * product.n().div_ceil(columns);
        let is_dense = product.factors().iter().all(|factor| is_ready(product, factor));
        // PoCL compiles a kernel again for a grid wider than 65535.
        Job::whole(device, product)
            .launch(self, tiles.min(1 << 15), self.work_items)
            .scales(problem.finish)
            .value(if is_dense { product.k() as i32 / 16 } else { 0 })
    }
}

/// With `is_native`, it uses the device's dot-product instruction.
pub fn launch(planner: &Planner, problem: &Int8Problem, is_native: bool) -> Launch {
    let (device, product) = (planner.device, &problem.product);
    let (form, most) = match device.is_cpu() {
        true if product.m() == 1 => (Form::Vectors([1, 8]), 1),
        true if product.n() == 1 => (Form::Vectors([8, 1]), 1),
        true => (Form::Vectors([4, 2]), 1),
        false if is_thin(product) => (Form::Teams { few_rows: product.m() <= product.n() }, 128),
        false => (Form::Blocks, 128),
    };
    let instruction = match device.compute_capability {
        _ if !is_native => Instruction::Portable,
        Some(capability) if capability >= (6, 1) => Instruction::Dp4a,
        _ if device.architecture == Architecture::Mali => Instruction::ArmDot,
        _ => Instruction::Offered,
    };
    let epilogue = Epilogue::of_int8(problem);
    let spec = |work_items| Spec { epilogue, form, instruction, work_items };
    // A native kernel that fails its check would fail it at every size.
    let work_items = match is_native {
        true => 1 << usize::min(most, device.max_work_group).ilog2(),
        false => planner.widest_group(most, spec),
    };
    spec(work_items).launch(device, problem)
}

impl VendorKernel for Spec {
    fn sample(&self, device: &Device) -> Option<Sample> {
        let [[rows, columns], _] = self.shapes();
        let sizes = [rows + 3, (columns + 1).next_multiple_of(16), 16 * (TEAM + 3)];
        int8_sample(self.epilogue, sizes, |problem| Some(self.launch(device, problem)))
    }
}
