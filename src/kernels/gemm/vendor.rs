//! What a kernel for one vendor's hardware offers, so that it can be checked before it is used.

use crate::capabilities::Device;
use crate::kernels::Launch;
use crate::problem::GemmProblem;

/// One launch whose result is known.
pub enum Sample {
    /// That of a dense product.
    Product(Box<GemmProblem>, Launch),
    /// What the buffers in slots 0 to 3 hold before it, and what slot 2 must hold afterwards.
    Bytes { before: [Vec<u8>; 4], after: Vec<u8>, launch: Launch },
}

pub trait VendorKernel {
    /// A launch that takes the kernel through all of its main loop.
    fn sample(&self, device: &Device) -> Option<Sample>;

    /// Whether it goes past the limits that its driver reports, on purpose.
    fn exceeds_reported_limits(&self) -> bool {
        false
    }
}
