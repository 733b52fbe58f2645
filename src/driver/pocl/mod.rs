//! What PoCL needs that no other driver does.

mod compiler;
mod overlap;
mod progress;

pub use compiler::Stage;
pub use overlap::while_idle;
pub use progress::Progress;

use std::sync::Arc;

use opencl3::memory::CL_MEM_ALLOC_HOST_PTR;
use opencl3::types::cl_mem_flags;

use super::{Kernel, Queue};
use crate::error::Result;

/// What is known of one kernel object.
#[derive(Debug)]
pub struct KernelState {
    id: overlap::KernelId,
    compiled: compiler::CompiledShapes,
}

impl KernelState {
    pub fn new(name: &str) -> Self {
        Self { id: overlap::KernelId::of(name), compiled: Default::default() }
    }
}

impl Queue {
    /// Whether a program's binary gains its machine code only at a launch.
    pub fn compiles_at_launch(&self) -> bool {
        self.pocl.is_some()
    }

    /// Waits for the launches under way, if a binary cannot be asked for beside them. Returns false
    /// if the application is holding some back, which could start during the query.
    pub fn lets_binaries_be_fetched(&self) -> bool {
        self.pocl.as_ref().is_none_or(|progress| progress.wait())
    }

    /// On a queue that is shared, says so without waiting.
    pub fn has_ended_its_launches(&self) -> bool {
        self.pocl.as_ref().is_none_or(|progress| progress.have_ended())
    }

    /// The CPU device runs kernels on the very memory it is given, however that is aligned.
    pub(super) fn works_in_place(&self) -> bool {
        self.pocl.is_some() && self.device().is_cpu()
    }

    /// The CPU device would otherwise allocate at the first use, and abort there if memory is short.
    pub(super) fn allocation_flags(&self) -> cl_mem_flags {
        if self.works_in_place() { CL_MEM_ALLOC_HOST_PTR } else { 0 }
    }

    pub(super) fn require_headroom(&self, stage: Stage) -> Result<()> {
        match self.pocl {
            Some(_) => self.backlog.retrying(|| {
                compiler::require_headroom(stage.mebibytes(&self.device().platform_version))
            }),
            None => Ok(()),
        }
    }

    /// Precedes a launch, or a plan that has it: PoCL will need memory if it compiles then.
    pub fn require_room_to_launch(
        &self,
        kernel: &Kernel,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<()> {
        match kernel.pocl.compiled.missing(global, local) {
            Some(_) => self.require_headroom(Stage::MachineCode),
            None => Ok(()),
        }
    }

    pub(super) fn launch_on_pocl(
        &self,
        progress: &Arc<Progress>,
        kernel: &Kernel,
        global: &[usize],
        local: Option<&[usize]>,
    ) -> Result<()> {
        let KernelState { id, compiled } = &kernel.pocl;
        let new_shape = compiled.missing(global, local);
        overlap::launch_alone(*id, progress, global, local, || {
            progress.record(|event| self.enqueue(kernel, global, local, event))
        })?;
        if let Some(shape) = new_shape {
            // If the process exits while PoCL's thread compiles, LLVM's globals are destroyed under
            // that thread. An exit handler would run after some of them are gone.
            self.backlog.drain();
            compiled.insert(shape);
        }
        Ok(())
    }
}
