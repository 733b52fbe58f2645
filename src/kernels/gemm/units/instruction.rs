//! The matrix instructions, and which of them a device has.

use crate::capabilities::{Architecture, Device, MatrixInstructions};
use crate::element::ElementType;
use crate::kernels::pieces;

/// Operands move in chunks of this many bytes.
pub const CHUNK_BYTES: usize = 16;

/// An instruction, or several that differ only in the type that they multiply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instruction {
    /// With its sub-group size, 8 or 16.
    Xmx(usize),
    WmmaRdna3,
    WmmaRdna4,
    Mfma,
}

impl Instruction {
    /// The one with which a device multiplies a type.
    pub fn of(device: &Device, element: ElementType) -> Option<Self> {
        use ElementType::{Bf16, F16, F32, F64};
        use MatrixInstructions::{Mfma, Wmma, Xmx};
        match (device.matrix_instructions?, device.architecture, element) {
            (Xmx, Architecture::IntelXe2, F16 | Bf16) => Some(Self::Xmx(16)),
            (Xmx, _, F16 | Bf16) => Some(Self::Xmx(8)),
            (Wmma, Architecture::AmdRdna(3), F16 | Bf16) => Some(Self::WmmaRdna3),
            (Wmma, _, F16 | Bf16) => Some(Self::WmmaRdna4),
            (Mfma, _, F16 | F32) | (Mfma, Architecture::AmdCdna(2..), Bf16 | F64) => {
                Some(Self::Mfma)
            }
            _ => None,
        }
    }

    /// The work-items that carry it out together.
    pub fn sub_group(self) -> usize {
        match self {
            Self::Xmx(size) => size,
            Self::WmmaRdna3 | Self::WmmaRdna4 => 32,
            Self::Mfma => 64,
        }
    }

    /// The rows and columns of its sums.
    pub fn block(self) -> [usize; 2] {
        if let Self::Xmx(size) = self { [8, size] } else { [16, 16] }
    }

    /// The chunks of k that one `MULTIPLY` takes.
    pub fn step_chunks(self) -> usize {
        if self == Self::Mfma { 4 } else { 2 }
    }

    /// The stem of its programs' names, and the piece that defines `MULTIPLY`.
    pub fn program(self) -> (&'static str, &'static str) {
        match self {
            Self::Xmx(_) => ("gemm_xmx", pieces::UNITS_XMX),
            Self::WmmaRdna3 | Self::WmmaRdna4 => ("gemm_wmma", pieces::UNITS_WMMA),
            Self::Mfma => ("gemm_mfma", pieces::UNITS_MFMA),
        }
    }
}
