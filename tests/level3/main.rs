//! Level 3 against an independent BLAS, on the default device.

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
mod conformance;
mod conformance_batches;
mod conformance_extremes;
mod faults;
mod misuse;
mod operand;
mod threads;

use device::{CONTEXT, is_simulated, sized};

/// Defines a module of four tests that each call the generic function `$check`.
macro_rules! for_each_type {
    ($name:ident, $check:ident $(, $argument:expr)*) => {
        mod $name {
            use super::*;

            #[test]
            fn f32() {
                $check::<f32>($($argument),*);
            }

            #[test]
            fn f64() {
                crate::optional::check_or_refusal::<f64>(|| $check::<f64>($($argument),*));
            }

            #[test]
            fn c32() {
                $check::<kilnblas::Complex32>($($argument),*);
            }

            #[test]
            fn c64() {
                use kilnblas::Complex64;
                crate::optional::check_or_refusal::<Complex64>(|| $check::<Complex64>($($argument),*));
            }
        }
    };
}
use for_each_type;
