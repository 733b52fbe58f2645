//! Level 3 against an independent BLAS, on the default device.

#[path = "../reference/mod.rs"]
mod reference;

mod case;
mod conformance;
mod conformance_extremes;
mod misuse;
mod operand;
mod threads;

use std::sync::LazyLock;

use kilnblas::Context;

static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new().unwrap());

/// The simulator is about a thousand times slower than a CPU.
fn is_simulated() -> bool {
    CONTEXT.device().name.contains("Oclgrind")
}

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
                $check::<f64>($($argument),*);
            }

            #[test]
            fn c32() {
                $check::<kilnblas::Complex32>($($argument),*);
            }

            #[test]
            fn c64() {
                $check::<kilnblas::Complex64>($($argument),*);
            }
        }
    };
}
use for_each_type;
