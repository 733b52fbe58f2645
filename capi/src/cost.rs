//! The size of a call, by which `auto` decides where it runs.

use kilnblas::BlasElement;

/// Calls of less work take the host about as long as a round trip to a device.
const LEAST_WORK: f64 = (1_u64 << 24) as f64;
/// With fewer multiply-adds for each byte, the host is done before the bytes would have arrived.
const LEAST_INTENSITY: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Real multiply-adds.
    pub work: f64,
    /// What would cross the bus.
    pub bytes: f64,
}

impl Cost {
    /// A routine of level 1 or 2, which does too little with each byte to gain at any size.
    pub const MEMORY_BOUND: Self = Self { work: 0.0, bytes: 0.0 };

    /// A `share` of the product `[m, n, k]`, which is not formed if `alpha` is zero.
    pub fn of_product<T: BlasElement>(size: [usize; 3], share: f64, alpha: T) -> Self {
        if alpha.is_zero() {
            return Self::MEMORY_BOUND;
        }
        let [m, n, k] = size.map(|length| length as f64);
        let parts = if T::TYPE.is_complex() { 4.0 } else { 1.0 };
        let bytes = (m * k + k * n + m * n) * size_of::<T>() as f64;
        Self { work: m * n * k * share * parts, bytes }
    }

    /// So many `times` the work of the LU of a matrix, and solves for so many right-hand `sides`.
    pub fn of_factoring<T: BlasElement>(shape: [usize; 2], times: f64, sides: usize) -> Self {
        let ([m, n], sides) = (shape.map(|length| length as f64), sides as f64);
        let factoring = m.min(n).powi(2) * (m.max(n) - m.min(n) / 3.0) / 2.0;
        let parts = if T::TYPE.is_complex() { 4.0 } else { 1.0 };
        // Each array crosses in both directions.
        let bytes = 2.0 * (m * n + m.max(n) * sides) * size_of::<T>() as f64;
        Self { work: (times * factoring + m * n * sides) * parts, bytes }
    }

    pub fn may_gain(self) -> bool {
        self.work >= LEAST_WORK && self.work >= LEAST_INTENSITY * self.bytes
    }

    /// About the least that a device takes: the commands, and the copies on a fast bus.
    pub fn least_device_seconds(self) -> f64 {
        100e-6 + self.bytes / 50e9
    }
}
