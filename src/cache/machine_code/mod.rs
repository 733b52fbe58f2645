//! Machine code for NVIDIA's GPUs, kept beside the PTX that its driver would compile at every start.
//!
//! Its OpenCL loads an ELF file from its own assembler. That is undocumented, so each driver is checked
//! once, and the PTX is the way back.

mod assembly;
mod check;
mod input;
mod worker;

use std::sync::Arc;

use super::Recipe;
use crate::driver::{PtxAssembler, Queue, is_shortage};
use crate::error::Result;
use crate::store::{Key, Kind, Store};
use assembly::{Assembly, Job};
use input::Input;
use worker::Worker;

pub use input::is_ptx;

pub struct MachineCode {
    assembly: Arc<Assembly>,
    worker: Arc<Worker>,
}

impl MachineCode {
    /// There is none for other devices.
    pub fn new(queue: &Arc<Queue>, store: &Arc<Store>) -> Option<Self> {
        let architecture = queue.ptx_architecture()?;
        let assembly = Arc::new(Assembly::new(queue.clone(), store.clone(), architecture));
        Some(Self { worker: Worker::new(&assembly), assembly })
    }

    /// Gives `load` the machine code of a stored binary. If there is none yet, it is made for the
    /// next process.
    pub fn load<R>(
        &self,
        key: &Key,
        recipe: &Recipe<'_>,
        binary: &[u8],
        load: impl FnOnce(&[u8]) -> Result<R>,
    ) -> Option<R> {
        if self.assembly.verdict() == Some(false) {
            return None;
        }
        let Some(elf) = self.assembly.store.load(key, Kind::MachineCode) else {
            self.make_later(key, recipe.name, recipe.options, binary);
            return None;
        };
        match (!elf.is_empty()).then(|| load(&elf))? {
            // A driver of this name loaded it before it was stored, so the program is not at fault.
            Err(error) if !is_shortage(&error) => self.assembly.refuse_driver(&error),
            loaded => return loaded.ok(),
        }
        None
    }

    /// Follows the storing of a binary.
    pub fn make_later(&self, key: &Key, name: &str, options: &str, binary: &[u8]) {
        if self.assembly.is_possible()
            && let Some(input) = self.wanted(options, binary)
        {
            self.worker.push(Job { key: key.clone(), name: name.into(), input });
        }
    }

    /// Whether a stored binary lacks machine code that this machine could make.
    pub fn is_missing(&self, key: &Key, options: &str) -> bool {
        let store = &self.assembly.store;
        store.load(key, Kind::MachineCode).is_none()
            && store.load(key, Kind::Binary).and_then(|it| self.wanted(options, &it)).is_some()
            && PtxAssembler::load().is_some()
    }

    fn wanted(&self, options: &str, binary: &[u8]) -> Option<Input> {
        Input::of(binary, options).filter(|_| self.assembly.verdict() != Some(false))
    }

    /// Makes all that was put off, however long that takes.
    pub fn finish(&self) {
        self.worker.finish();
        if let Some(reason) = self.assembly.obstacle.get() {
            log::warn!("some programs are stored only as PTX, which loads slowly: {reason}");
        }
    }

    /// Makes what there is time for. A later process makes the rest.
    pub fn wind_up(&self) {
        self.worker.wind_up();
    }
}
