//! A pooled buffer for temporaries that outlive a plan, and so cannot lie in the scratch.

use std::sync::PoisonError;

use super::Context;
use crate::driver::Buffer;
use crate::error::Result;

impl Context {
    /// The most bytes to ask of [`with_workspace`](Self::with_workspace).
    pub(crate) fn workspace_limit(&self) -> usize {
        (self.scratch_limit() / 4).max(16 << 10)
    }

    /// Calls `work` with a buffer of at least `bytes`, whose contents are unspecified. The queue is
    /// in order, so whatever `work` queues has the buffer to itself.
    pub(crate) fn with_workspace<R>(
        &self,
        bytes: usize,
        work: impl FnOnce(&Buffer) -> Result<R>,
    ) -> Result<R> {
        let mut pooled = self.0.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let buffer = match pooled.take().filter(|buffer| buffer.bytes() >= bytes) {
            Some(buffer) => buffer,
            None => {
                let size = bytes.next_power_of_two().min(self.workspace_limit()).max(bytes);
                self.queue().allocate(size)?
            }
        };
        work(pooled.insert(buffer))
    }
}
