//! The part of a kernel's spec that follows from the product and the device.

use crate::element::ElementType;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::problem::Precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub epilogue: Epilogue,
    pub precision: Precision,
    pub operands: Operands,
    /// For each factor, whether k is its dense axis.
    pub k_major: [bool; 2],
    /// Whether the device has the 16 x 8 x 8 instruction for f64.
    pub wide_double_mma: bool,
}

/// The type that the matrix units multiply.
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
            (ElementType::F64 | ElementType::C64, _) => Ok(Self::F64),
            (ElementType::F32 | ElementType::C32, _) => {
                Err("matrix units have no IEEE single precision".into())
            }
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
