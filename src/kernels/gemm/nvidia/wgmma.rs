//! The `wgmma` family, for Hopper alone.

use serde::{Deserialize, Serialize};

use super::geometry::Geometry;
use super::ptx;
use super::variant::{Operands, Variant};
use crate::capabilities::Device;
use crate::kernels::gemm::arithmetic::Arithmetic;
use crate::kernels::gemm::epilogue::Epilogue;
use crate::kernels::gemm::main_loop::{demand, demand_power_of_two};
use crate::kernels::{Source, pieces};
use crate::problem::Precision;

/// In a split product, the stages whose products the matrix units add before the sum moves to
/// ordinary registers. More would be faster, but their truncation errors add up.
const STAGES_PER_SPLIT_RUN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WgmmaParameters {
    /// A work-group's rows and columns of C.
    pub tile_m: usize,
    pub tile_n: usize,
    /// Tiles of the operands in local memory at once.
    pub stages: usize,
    /// Whether one work-group on each multiprocessor loops over the tiles, fed by the tensor copy
    /// engine. It is faster on large products, but takes longer to start.
    #[serde(default)]
    pub persistent: bool,
}

impl WgmmaParameters {
    pub(super) fn geometry(&self) -> Geometry {
        let Self { tile_m, tile_n, stages, persistent } = *self;
        // Aligning the ring; then each warp's buffer for its sums, and the barriers.
        let slack = 1024 + if persistent { tile_m / 16 * 8 * 72 * 4 + stages * 16 } else { 0 };
        Geometry { tile_m, tile_n, stages, work_items: 2 * tile_m, slack, persistent }
    }

    pub(super) fn append(&self, source: &mut Source, variant: &Variant) {
        let (n, sums) = (self.tile_n, self.tile_n / 2);
        let (operand, k) = variant.operands.instruction();
        let list = |item: fn(usize) -> String| (0..sums).map(item).collect::<Vec<_>>().join(", ");
        let (registers, outputs) =
            (list(|i| format!("%{i}")), list(|i| format!("SUM_REGISTER(sums[{i}])")));
        let [transpose_a, transpose_b] = variant.k_major.map(|k_major| u8::from(!k_major));
        let sum = variant.operands.sum();
        let signs_and_transposes = match variant.operands {
            Operands::I8 => String::new(),
            Operands::F16 | Operands::Bf16 => format!(", 1, 1, {transpose_a}, {transpose_b}"),
            Operands::Tf32 | Operands::F64 => ", 1, 1".into(),
        };
        let is_split = variant.precision == Precision::Split;
        source
            .define("STAGES_PER_RUN", if is_split { STAGES_PER_SPLIT_RUN } else { 1 })
            .define("HOPPER_MARK", format_args!("\"{}\"", ptx::MARK))
            .define(
                "WGMMA(sums, a, b, keep)",
                format_args!(
                    "__asm__ volatile(HOPPER_MARK \"wgmma.mma_async.sync.aligned.m64n{n}k{k}.{sum}.{operand}.{operand} \
                     {{{registers}}}, %{sums}, %{}, \" keep \"{signs_and_transposes};\\n\" : {outputs} : \"l\"(a), \"l\"(b))",
                    sums + 1
                ),
            )
            .piece(pieces::NVIDIA_WGMMA_STAGE);
        if self.persistent {
            source.piece(pieces::NVIDIA_TENSOR_COPY).piece(pieces::NVIDIA_SLABS);
            let Epilogue { output, fused, int8, .. } = variant.epilogue;
            if output.size() == 2 && !fused && int8.is_none() {
                source
                    .define("HALF_PAIR", format_args!("\"{output}x2\""))
                    .piece(pieces::NVIDIA_HALF_SLABS);
            }
            source.piece(pieces::NVIDIA_WGMMA_PERSISTENT);
        } else {
            let blocks: String = (0..n / 8).map(|block| format!(" STEP({block})")).collect();
            source.define("FOR_EACH_BLOCK(STEP)", blocks).piece(pieces::NVIDIA_WGMMA);
        }
        source.rewrite = Some(ptx::retarget_for_hopper);
    }

    /// What these parameters must meet besides [`Geometry::check`].
    pub(super) fn check_own(&self, device: &Device, arithmetic: Arithmetic) -> Result<(), String> {
        demand(device.compute_capability == Some((9, 0)), "it needs compute capability 9.0")?;
        demand(Operands::of(arithmetic)? != Operands::F64, "wgmma has no f64 and no IEEE f32")?;
        demand_power_of_two("tile_m", self.tile_m, 64, 256)?;
        // A split product keeps two sets of sums in registers.
        let widest =
            if arithmetic.precision == Precision::Split || self.tile_m > 128 { 128 } else { 256 };
        if !(self.persistent && (self.tile_n, widest) == (192, 256)) {
            demand_power_of_two("tile_n", self.tile_n, 64, widest)?;
        }
        demand((3..=12).contains(&self.stages), "stages must be from 3 to 12")?;
        Ok(())
    }
}
