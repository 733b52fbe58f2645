//! The part of a kernel's spec that follows from the product and the device.

use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::main_loop::Job;
use crate::kernels::{Source, pieces};
use crate::problem::Precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub epilogue: Epilogue,
    pub precision: Precision,
    pub operands: Operands,
    /// For each factor, whether k is its dense axis.
    pub k_major: [bool; 2],
    pub loading: Loading,
    /// Whether the device has the 16 x 8 x 8 instruction for f64.
    pub wide_double_mma: bool,
}

/// How the factors' lines are read, which depends on where they start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loading {
    /// 16 bytes at a time, from multiples of that.
    Chunks,
    /// An element at a time, or a pair of 16-bit ones from multiples of four bytes.
    Grains,
    /// 16-bit elements from anywhere, by way of registers.
    Shifts,
}

/// The type that the matrix units multiply. They have no IEEE f32, so that is widened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operands {
    F16,
    Bf16,
    Tf32,
    F64,
    I8,
}

impl Operands {
    pub fn of(arithmetic: Arithmetic) -> Result<Self, String> {
        match (arithmetic.element, arithmetic.precision) {
            (ElementType::F16, _) => Ok(Self::F16),
            (ElementType::Bf16, _) => Ok(Self::Bf16),
            (ElementType::F32, Precision::Tf32 | Precision::Split) => Ok(Self::Tf32),
            (ElementType::F32 | ElementType::F64 | ElementType::C64, _) => Ok(Self::F64),
            (ElementType::C32, _) => Err("matrix units have no complex single precision".into()),
        }
    }

    /// The type's name in PTX, and the k of one instruction.
    pub fn instruction(self) -> (&'static str, usize) {
        match self {
            Self::F16 => ("f16", 16),
            Self::Bf16 => ("bf16", 16),
            Self::Tf32 => ("tf32", 8),
            Self::F64 => ("f64", 8),
            Self::I8 => ("s8", 32),
        }
    }

    /// The name in PTX of the sums of a type other than f64.
    pub fn sum(self) -> &'static str {
        if self == Self::I8 { "s32" } else { "f32" }
    }
}

impl Variant {
    /// For a product of floating-point numbers in `precision`, if the units take its types.
    pub fn of(
        job: &Job<'_>,
        precision: Precision,
        k_major: [bool; 2],
        loading: Loading,
    ) -> Option<Self> {
        let problem = job.problem;
        if problem.is_mixed() {
            return None;
        }
        Some(Self {
            epilogue: Epilogue::of(problem),
            precision,
            operands: Operands::of(Arithmetic { element: problem.input, precision }).ok()?,
            k_major,
            loading,
            wide_double_mma: job.device.compute_capability >= Some((9, 0)),
        })
    }

    /// Starts a program with its types, its tile, the order of the tiles and `cl/nvidia/stash.cl`.
    pub fn source(&self, family: &str, [tile_m, tile_n]: [usize; 2], work_items: usize) -> Source {
        let (element, is_int8) = (self.epilogue.input, self.operands == Operands::I8);
        let mut start = Source::new(family, element);
        if self.epilogue.output == ElementType::Bf16 {
            start.round_bf16_natively();
        }
        let mut source =
            self.epilogue.continue_with_lanes(start, 16 / element.scalar().size(), true);
        let (sum, register) = if is_int8 { ("int", "\"+r\"") } else { ("Number", "\"+f\"") };
        let pair = match element {
            _ if is_int8 => "int2",
            ElementType::C64 => "double4",
            ElementType::F64 => "double2",
            ElementType::F16 | ElementType::Bf16 | ElementType::F32 | ElementType::C32 => "float2",
        };
        source
            .line(format_args!("typedef {pair} Pair;"))
            .line(format_args!("typedef {sum} Sum;"))
            .define("SUM_REGISTER", register)
            .flag("INT8", is_int8)
            .flag("IN_DOUBLE", self.operands == Operands::F64)
            .define("TILE_M", tile_m)
            .define("TILE_N", tile_n)
            .define("WORK_ITEMS", work_items)
            .piece(pieces::GEMM_TILE_ORDER)
            .piece(pieces::NVIDIA_STASH);
        source
    }

    /// Appends `cl/nvidia/mma_blocks.cl`, for a warp's rows and columns.
    pub fn append_blocks(&self, source: &mut Source, [warp_m, warp_n]: [usize; 2]) {
        let ((operand, k), sum) = (self.operands.instruction(), self.operands.sum());
        source
            .define("WARP_M", warp_m)
            .define("WARP_N", warp_n)
            .flag("WIDE_DOUBLE_MMA", self.wide_double_mma)
            .define(
                "MMA_SHAPE",
                format_args!("\"m16n8k{k}.row.col.{sum}.{operand}.{operand}.{sum}\""),
            )
            .piece(pieces::NVIDIA_MMA_BLOCKS);
    }
}
