//! Levels 1 and 2 on a device whose kernels allow less than it reports.

use crate::limits::under_kernel_limits;
use crate::{CONTEXT, conformance_extras, conformance_level1, conformance_level2};

#[test]
fn every_routine_is_right_when_kernels_allow_less_than_the_device() {
    under_kernel_limits(|| {
        conformance_level1::element_wise::<f32>(&CONTEXT);
        conformance_level1::reductions::<f32>(&CONTEXT);
        conformance_level2::gbmv::<f32>(&CONTEXT);
        conformance_level2::symv::<f32>(&CONTEXT);
        conformance_level2::trmv_and_trsv::<f32>(&CONTEXT);
        conformance_level2::ger::<f32>(&CONTEXT);
        conformance_level2::syr_and_syr2::<f32>(&CONTEXT);
        conformance_extras::sums::<f32>(&CONTEXT);
    });
}
