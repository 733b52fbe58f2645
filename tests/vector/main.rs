//! Levels 1 and 2 and the routines beyond BLAS, against an independent BLAS, on the default device.
//!
//! Most data are small integers, whose sums are exact in any order, so results must match exactly.

#[path = "../device/mod.rs"]
mod device;
#[path = "../device/limits.rs"]
mod limits;
#[path = "../device/optional.rs"]
mod optional;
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
            use kilnblas::{Complex32, Complex64};

            use crate::CONTEXT;
            use crate::optional::check_or_refusal;

            $(
                #[test]
                fn $check() {
                    super::$check::<f32>(&CONTEXT);
                    check_or_refusal::<f64>(|| super::$check::<f64>(&CONTEXT));
                    super::$check::<Complex32>(&CONTEXT);
                    check_or_refusal::<Complex64>(|| super::$check::<Complex64>(&CONTEXT));
                }
            )+
        }
    };
}
use in_four_precisions;
