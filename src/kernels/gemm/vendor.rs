//! What a kernel for one vendor's hardware offers, so that it can be checked before it is used.

use crate::capabilities::Device;
use crate::kernels::Launch;
use crate::problem::GemmProblem;

pub trait VendorKernel {
    /// A dense product that takes the kernel through all of its main loop, and its one launch.
    fn sample(&self, device: &Device) -> Option<(GemmProblem, Launch)>;

    /// Whether it goes past the limits that its driver reports, on purpose.
    fn exceeds_reported_limits(&self) -> bool {
        false
    }
}
