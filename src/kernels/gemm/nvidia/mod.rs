//! NVIDIA's matrix units, reached through inline PTX.
//!
//! These kernels use more local memory than the device reports, and `wgmma` needs its PTX
//! rewritten. Neither is documented, so each kernel must reproduce a known product before it is used.

mod geometry;
mod joining;
mod mma;
pub mod mma_direct;
mod ptx;
mod spec;
mod variant;
mod wgmma;

pub use geometry::STAGE_LINE_BYTES;
pub use mma::MmaParameters;
pub use spec::{Spec, has_whole_grains};
pub use wgmma::WgmmaParameters;
