//! Levels 1 and 2 and the routines beyond BLAS, against an independent BLAS, on the default device.
//!
//! Most data are small integers, whose sums are exact in any order, so results must match exactly.

#[path = "../reference/mod.rs"]
mod reference;

mod case;
mod conformance_extras;
mod conformance_extremes;
mod conformance_level1;
mod conformance_level2;
mod conformance_rotations;
mod misuse;
mod warming;

use std::sync::LazyLock;

use kilnblas::Context;

static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());

/// The sizes to use: the simulator is about a thousand times slower than a CPU.
fn sized<S>(simulated: S, real: S) -> S {
    if CONTEXT.device().name.contains("Oclgrind") { simulated } else { real }
}

/// Defines a test for each generic function, which runs it in the four precisions.
macro_rules! in_four_precisions {
    ($($check:ident),+) => {
        mod precisions {
            $(
                #[test]
                fn $check() {
                    super::$check::<f32>(&crate::CONTEXT);
                    super::$check::<f64>(&crate::CONTEXT);
                    super::$check::<kilnblas::Complex32>(&crate::CONTEXT);
                    super::$check::<kilnblas::Complex64>(&crate::CONTEXT);
                }
            )+
        }
    };
}
use in_four_precisions;
