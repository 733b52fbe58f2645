//! After warming, no call needs another program.

use kilnblas::{Context, ElementType};

use crate::{conformance_level1, conformance_level2};

#[test]
fn warming_covers_every_shape() {
    let context = Context::new().unwrap();
    let programs_after = |routine| {
        context.warm(&[routine], &[ElementType::F32], |_| ()).unwrap();
        context.cache().stats().entries
    };

    let programs = programs_after("symv");
    conformance_level2::symv::<f32>(&context);
    conformance_level2::trmv_and_trsv::<f32>(&context);
    conformance_level2::ger::<f32>(&context);
    assert_eq!(context.cache().stats().entries, programs);

    let programs = programs_after("dot");
    conformance_level1::reductions::<f32>(&context);
    assert_eq!(context.cache().stats().entries, programs);
}
