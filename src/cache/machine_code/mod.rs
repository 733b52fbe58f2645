//! Machine code for NVIDIA's GPUs, kept beside the PTX that its driver would compile at every start.
//!
//! Its OpenCL loads an ELF file from its own linker. That is undocumented, so each driver is checked
//! once, and the PTX is the way back.

mod check;
mod input;
mod linker_thread;
mod linking;

use std::sync::Arc;

use super::Recipe;
use crate::driver::{CudaDevice, Queue, is_shortage, starting_driver};
use crate::error::Result;
use crate::store::{Key, Kind, Store};
use input::Input;
use linker_thread::LinkerThread;
use linking::{Job, Linking};

pub use input::is_ptx;

pub struct MachineCode {
    linking: Arc<Linking>,
    thread: Arc<LinkerThread>,
}

impl MachineCode {
    /// There is none for other devices.
    pub fn new(queue: &Arc<Queue>, store: &Arc<Store>) -> Option<Self> {
        let linking = Arc::new(Linking::new(queue.clone(), store.clone(), queue.nvidia_uuid()?));
        Some(Self { thread: LinkerThread::new(&linking), linking })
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
        if self.linking.verdict() == Some(false) {
            return None;
        }
        let Some(elf) = self.linking.store.load(key, Kind::MachineCode) else {
            self.make_later(key, recipe.name, recipe.options, binary);
            return None;
        };
        match (!elf.is_empty()).then(|| load(&elf))? {
            // A driver of this name loaded it before it was stored, so the program is not at fault.
            Err(error) if !is_shortage(&error) => self.linking.refuse_driver(&error),
            loaded => return loaded.ok(),
        }
        None
    }

    /// Follows the storing of a binary.
    pub fn make_later(&self, key: &Key, name: &str, options: &str, binary: &[u8]) {
        if let Some(input) = self.wanted(options, binary).filter(|_| self.linking.may_link()) {
            let (name, options) = (name.into(), options.into());
            self.thread.push(Job { key: key.clone(), name, options, input });
        }
    }

    /// Whether a stored binary lacks machine code that this machine could make.
    pub fn is_missing(&self, key: &Key, options: &str) -> bool {
        let Linking { store, uuid, .. } = &*self.linking;
        store.load(key, Kind::MachineCode).is_none()
            && store.load(key, Kind::Binary).and_then(|it| self.wanted(options, &it)).is_some()
            && starting_driver(|| CudaDevice::find(*uuid)).is_some()
    }

    fn wanted(&self, options: &str, binary: &[u8]) -> Option<Input> {
        Input::of(binary, options).filter(|_| self.linking.verdict() != Some(false))
    }

    /// Makes all that was put off, however long that takes.
    pub fn finish(&self) {
        self.thread.finish();
        if let Some(reason) = self.linking.obstacle.get() {
            log::warn!("some programs are stored only as PTX, which loads slowly: {reason}");
        }
    }

    /// Makes what there is time for. A later process makes the rest.
    pub fn wind_up(&self) {
        self.thread.wind_up();
    }
}
