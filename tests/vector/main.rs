//! Levels 1 and 2 and the routines beyond BLAS, against an independent BLAS, on the default device.
//!
//! Most data are small integers, whose sums are exact in any order, so results must match exactly.

#[path = "../device/mod.rs"]
mod device;
#[path = "../device/limits.rs"]
mod limits;
#[path = "../reference/mod.rs"]
mod reference;
#[path = "../support/mod.rs"]
mod support;

mod case;
mod conformance_extras;
mod conformance_extremes;
mod conformance_level1;
mod conformance_level2;
mod conformance_rotations;
mod faults;
mod misuse;
mod warming;

use device::{CONTEXT, sized};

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
