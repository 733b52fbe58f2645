//! Runs checks on a device whose kernels allow less than it reports.

use serde_json::Value;

use crate::support::Sandbox;

/// Runs `check` in one process for each limit, where the device poses as a GPU with 256 work-items
/// and 32 KiB of local memory. `KERNEL_LIMITS` lists other numbers of work-items than the two here.
pub fn under_kernel_limits(check: impl FnOnce()) {
    let sandbox = Sandbox::new(|_| {
        check();
        Value::Null
    });
    let limits = std::env::var("KERNEL_LIMITS").unwrap_or("128 16".into());
    let work_items = limits.split_whitespace().map(|limit| ("SHIM_KERNEL_WORK_ITEMS", limit));
    for (name, limit) in work_items.chain([("SHIM_RESERVED_LOCAL_BYTES", "29000")]) {
        let report = sandbox.job("check").faults("small-gpu").env(name, limit).run();
        assert!(limit == "256" || report.warnings.contains("no longer using"), "{name}={limit}");
    }
}
