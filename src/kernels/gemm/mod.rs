//! The families that compute matrix products, and the steps that combine with any of them.

mod arithmetic;
mod direct;
mod dots;
pub mod emulation;
mod epilogue;
mod family;
pub mod gemv;
mod int8;
mod int8_repack;
mod int8_sample;
mod item_tiles;
mod main_loop;
mod moduli;
pub mod nvidia;
pub mod packed;
mod plain;
mod product;
mod reduce;
mod repack;
pub mod tiled;
pub mod units;
mod vendor;

pub use arithmetic::Arithmetic;
pub use family::{Choice, Family};
pub use int8::Int8Kernel;
pub use product::plan_product;
pub use vendor::{Sample, VendorKernel};

use super::{KernelSpec, Source};
use nvidia::mma_direct;

macro_rules! specs {
    ($($variant:ident($module:ident)),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Spec {
            $($variant($module::Spec)),*
        }

        impl Spec {
            pub fn generate(&self) -> Source {
                match self {
                    $(Self::$variant(spec) => spec.generate()),*
                }
            }
        }

        $(impl From<$module::Spec> for KernelSpec {
            fn from(spec: $module::Spec) -> Self {
                Self::Gemm(Spec::$variant(spec))
            }
        })*
    };
}

specs!(
    Plain(plain),
    Packed(packed),
    Tiled(tiled),
    Direct(direct),
    Gemv(gemv),
    Nvidia(nvidia),
    MmaDirect(mma_direct),
    Units(units),
    Reduce(reduce),
    Repack(repack),
    Dots(dots),
    Int8Repack(int8_repack),
    Emulation(emulation)
);

impl KernelSpec {
    /// The kernel, if it is for one vendor's hardware.
    pub fn vendor_kernel(&self) -> Option<&dyn VendorKernel> {
        match self {
            Self::Gemm(Spec::Nvidia(spec)) => Some(spec),
            Self::Gemm(Spec::MmaDirect(spec)) => Some(spec),
            Self::Gemm(Spec::Units(spec)) => Some(spec),
            Self::Gemm(Spec::Dots(spec)) if spec.is_native() => Some(spec),
            _ => None,
        }
    }
}
