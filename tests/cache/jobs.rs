//! What most children do, and what their parents check.

use std::fs;
use std::path::{Path, PathBuf};

use kilnblas::{Context, DiskCache, Kernel, Matrix, ProgramSource, Result, Vector};
use serde_json::{Value, json};

use crate::support::{Job, Report, Sandbox};

pub const A: [f32; 4] = [1.0, 2.0, 3.0, 4.0];
pub const B: [f32; 4] = [5.0, 6.0, 7.0, 8.0];
pub const AB: [f32; 4] = [19.0, 22.0, 43.0, 50.0];

/// Queues `alpha A B`.
pub fn product(ctx: &Context, alpha: f32) -> Result<Matrix<f32>> {
    let (a, b) = (Matrix::from_slice(ctx, [2, 2], &A)?, Matrix::from_slice(ctx, [2, 2], &B)?);
    let mut c = Matrix::zeros(ctx, [2, 2])?;
    ctx.gemm(alpha, &a, &b, 0.0, &mut c)?;
    Ok(c)
}

pub fn multiply(ctx: &Context) {
    assert_eq!(product(ctx, 1.0).unwrap().to_vec().unwrap(), AB);
}

/// A program whose one kernel, `put`, writes `value`.
pub fn putter(value: u8) -> ProgramSource {
    let text = format!("kernel void put(global float* x) {{ *x = {value}; }}");
    ProgramSource::new(&format!("put{value}"), &text, "").unwrap()
}

/// Queues a kernel that takes one float, and writes it.
pub fn queue_put(ctx: &Context, kernel: &Kernel) -> Vector<f32> {
    let mut x = Vector::zeros(ctx, [1]).unwrap();
    // SAFETY: the kernel writes the one element.
    unsafe { kernel.launch([1]).array_mut(&mut x).run() }.unwrap();
    x
}

pub fn put(ctx: &Context, value: u8) {
    let kernel = ctx.program(&putter(value)).unwrap().kernel("put").unwrap();
    assert_eq!(queue_put(ctx, &kernel).to_vec().unwrap(), [f32::from(value)]);
}

pub fn summary(ctx: &Context) -> Value {
    let (stats, entries) = (ctx.cache().stats(), ctx.cache().entries());
    json!({
        "built": stats.source_builds,
        "loaded": stats.disk_hits,
        "shipped": stats.shipped_hits,
        "rejected": stats.rejected_entries,
        "written": stats.disk_writes,
        "unwritten": stats.failed_disk_writes,
        "with_source": entries.iter().filter(|entry| entry.has_source).count(),
    })
}

/// A job is a list of words: `multiply`, or a number to `put`. Each result is checked.
pub fn perform(job: &str) -> Value {
    let ctx = Context::new().unwrap();
    for word in job.split(' ') {
        match word {
            "multiply" => multiply(&ctx),
            number => put(&ctx, number.parse().unwrap()),
        }
    }
    summary(&ctx)
}

impl Report {
    /// One number of the [`summary`].
    pub fn count(&self, name: &str) -> u64 {
        self.result[name].as_u64().unwrap()
    }
}

impl Job<'_> {
    /// Runs the child, and checks what must hold at the driver whatever happens on disk.
    #[track_caller]
    pub fn checked(self) -> Report {
        let report = self.run();
        for never in ["unknown_binaries", "source_queries", "live_handles"] {
            assert_eq!(report.driver[never], 0, "{never}: {report:?}");
        }
        assert_eq!(report.driver["programs_from_source"], report.result["built"]);
        report
    }

    #[track_caller]
    pub fn builds_nothing(self) {
        let report = self.checked();
        assert!(report.count("built") == 0 && report.count("loaded") > 0, "{report:?}");
        assert_eq!(report.warnings, "");
    }
}

impl Sandbox {
    pub fn disk(&self) -> DiskCache {
        DiskCache::at(self.cache()).unwrap()
    }

    /// The file of the most recently used entry whose name starts so.
    pub fn entry(&self, name: &str) -> PathBuf {
        let mut entries = self.disk().entries().unwrap().into_iter();
        entries.find(|entry| entry.name.starts_with(name)).expect(name).path
    }

    /// The names of the entries, most recently used first.
    pub fn names(&self) -> Vec<String> {
        self.disk().entries().unwrap().into_iter().map(|entry| entry.name).collect()
    }
}

/// A path and everything below it, without following links.
pub fn tree(path: &Path) -> Vec<PathBuf> {
    let mut paths = vec![path.to_owned()];
    if path.symlink_metadata().unwrap().is_dir() {
        paths.extend(fs::read_dir(path).unwrap().flat_map(|child| tree(&child.unwrap().path())));
    }
    paths.sort();
    paths
}
