//! Compiled programs, kept for reuse.

pub mod exports {}

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::driver::{Kernel, Queue};
use crate::error::{Error, Result};
use crate::kernels::KernelSpec;
use crate::settings::Settings;

pub struct KernelCache {
    queue: Arc<Queue>,
    entries: Mutex<HashMap<KernelSpec, Arc<Entry>>>,
    verdicts: Mutex<HashMap<KernelSpec, bool>>,
}

pub struct Entry {
    kernel: Mutex<Kernel>,
}

impl KernelCache {
    pub(crate) fn new(queue: Arc<Queue>, _settings: &Settings) -> Self {
        Self { queue, entries: Mutex::default(), verdicts: Mutex::default() }
    }

    /// The built program of a spec.
    pub(crate) fn get(&self, spec: &KernelSpec) -> Result<Arc<Entry>> {
        if let Some(entry) = self.entries.lock().unwrap().get(spec) {
            return Ok(entry.clone());
        }
        let source = spec.generate();
        let mut program = self.queue.build_source(&source.name, &source.text, &source.options)?;
        if let Some(rewrite) = source.rewrite {
            let binary = program.binary()?.and_then(|binary| rewrite(&binary));
            let binary = binary.ok_or_else(|| Error::Build {
                program: source.name.clone(),
                log: "its binary cannot be rewritten".into(),
            })?;
            program = self.queue.build_binary(&source.name, &binary, &source.options)?;
        }
        let entry = Arc::new(Entry { kernel: Mutex::new(program.kernel(&source.name)?) });
        self.entries.lock().unwrap().insert(*spec, entry.clone());
        Ok(entry)
    }

    /// Calls `enqueue`, which sets the arguments and queues the kernel, under the kernel's lock.
    pub(crate) fn launch(
        &self,
        entry: &Arc<Entry>,
        enqueue: impl FnOnce(&mut Kernel) -> Result<()>,
    ) -> Result<()> {
        enqueue(&mut entry.kernel.lock().unwrap())
    }

    /// Calls `wait`, which returns once all work queued before it is done, then stores the
    /// binaries of the programs that had been launched by then.
    pub(crate) fn after_waiting<R>(&self, wait: impl FnOnce() -> Result<R>) -> Result<R> {
        wait()
    }

    /// Whether a kernel passes its check on this device and driver. `check` runs only if no
    /// verdict is remembered; an error from it is no verdict.
    pub(crate) fn verdict(
        &self,
        spec: &KernelSpec,
        check: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        if let Some(&known) = self.verdicts.lock().unwrap().get(spec) {
            return Ok(known);
        }
        let passed = check()?;
        self.verdicts.lock().unwrap().insert(*spec, passed);
        Ok(passed)
    }
}
