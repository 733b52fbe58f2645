//! Settings for a new context.

use std::path::PathBuf;

use super::{Context, device_choice};
use crate::capabilities::Device;
use crate::driver::Queue;
use crate::error::Result;
use crate::problem::Precision;
use crate::settings::{DiskCacheMode, Explicit};

/// Settings for a [`Context`]. Each one wins over its environment variable.
///
/// ```
/// use kilnblas::{Context, DiskCacheMode};
///
/// let ctx = Context::builder().disk_cache(DiskCacheMode::Off).scratch_limit(64 << 20).build()?;
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ContextBuilder {
    pub(crate) explicit: Explicit,
}

impl ContextBuilder {
    /// The device: an index into [`devices`](crate::devices), `gpu`, `cpu`, or part of a device's
    /// or platform's name (`KILNBLAS_DEVICE`). The default is the best GPU, else a CPU.
    pub fn device(mut self, device: impl ToString) -> Self {
        self.explicit.device = Some(device.to_string());
        self
    }

    /// Where compiled programs are kept (`KILNBLAS_CACHE_DIR`). The default is `kilnblas` in the
    /// user's cache directory.
    pub fn cache_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.explicit.cache_dir = Some(directory.into());
        self
    }

    /// Cache directories that came with the application (`KILNBLAS_SHIPPED_CACHES`). They are read
    /// after the [`cache_dir`](Self::cache_dir), never written, and need not exist.
    pub fn shipped_caches(mut self, directories: impl IntoIterator<Item: Into<PathBuf>>) -> Self {
        self.explicit.shipped_caches = Some(directories.into_iter().map(Into::into).collect());
        self
    }

    /// What the disk cache may do (`KILNBLAS_DISK_CACHE`).
    pub fn disk_cache(mut self, mode: DiskCacheMode) -> Self {
        self.explicit.disk_cache = Some(mode);
        self
    }

    /// The bound on the disk cache, over all devices (`KILNBLAS_DISK_CACHE_LIMIT`, default 1 GiB).
    pub fn disk_cache_limit(mut self, bytes: u64) -> Self {
        self.explicit.disk_cache_limit = Some(bytes);
        self
    }

    /// The bound on programs kept in memory (`KILNBLAS_MEMORY_CACHE_LIMIT`, default 128 MiB).
    pub fn memory_cache_limit(mut self, bytes: u64) -> Self {
        self.explicit.memory_cache_limit = Some(bytes);
        self
    }

    /// Build from source, keep the source in each program, and write it beside its cache entry,
    /// for debuggers and profilers (`KILNBLAS_KEEP_SOURCES`).
    pub fn keep_sources(mut self, keep: bool) -> Self {
        self.explicit.keep_sources = Some(keep);
        self
    }

    /// The bound on the routines' workspace (`KILNBLAS_SCRATCH_LIMIT`, default 256 MiB).
    /// Less costs speed, not correctness.
    pub fn scratch_limit(mut self, bytes: u64) -> Self {
        self.explicit.scratch_limit = Some(bytes);
        self
    }

    /// The bound on the device memory that a product of host arrays takes
    /// (`KILNBLAS_STAGING_LIMIT`). Larger products are computed in tiles.
    pub fn staging_limit(mut self, bytes: u64) -> Self {
        self.explicit.staging_limit = Some(bytes);
        self
    }

    /// How products may be computed (`KILNBLAS_PRECISION`, default IEEE).
    pub fn precision(mut self, precision: Precision) -> Self {
        self.explicit.precision = Some(precision);
        self
    }

    /// Whether kernels written for one vendor's matrix units may run, and NVIDIA's machine code be
    /// cached (`KILNBLAS_VENDOR_KERNELS`, default on).
    pub fn vendor_kernels(mut self, allow: bool) -> Self {
        self.explicit.vendor_kernels = Some(allow);
        self
    }

    /// The file that holds tuning results (`KILNBLAS_TUNING_FILE`). The default is `tuning.toml`
    /// in the cache directory.
    pub fn tuning_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.explicit.tuning_file = Some(path.into());
        self
    }

    /// The device that [`build`](Self::build) would open.
    pub fn chosen_device(&self) -> Result<Device> {
        let settings = self.explicit.clone().resolve()?;
        Ok(device_choice::choose(settings.device.as_deref())?.info.clone())
    }

    /// Reads the environment for whatever was not set, and opens the device.
    pub fn build(self) -> Result<Context> {
        let settings = self.explicit.resolve()?;
        let device = device_choice::choose(settings.device.as_deref())?;
        Context::over(Queue::open(device)?, settings)
    }
}
