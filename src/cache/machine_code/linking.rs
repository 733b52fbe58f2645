//! Making and storing machine code, and the verdict on the driver.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::check;
use super::input::Input;
use crate::driver::{CudaDevice, CudaError, Linker, Program, Queue, Uuid, is_shortage};
use crate::error::Error;
use crate::store::{Key, Kind, Store};

/// A program whose PTX is on disk.
pub struct Job {
    pub key: Key,
    pub name: String,
    pub options: String,
    pub input: Input,
}

pub struct Linking {
    queue: Arc<Queue>,
    pub store: Arc<Store>,
    pub uuid: Uuid,
    verdict_key: Key,
    /// For when the verdict cannot be stored.
    is_refused: AtomicBool,
    /// A failure that ends this context's attempts, and that a later process may not meet.
    pub obstacle: OnceLock<String>,
}

enum Failure {
    Lasting(String),
    Passing(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        (if is_shortage(&error) { Self::Passing } else { Self::Lasting })(error.to_string())
    }
}

impl From<CudaError> for Failure {
    fn from(error: CudaError) -> Self {
        (if error.is_refusal() { Self::Lasting } else { Self::Passing })(error.to_string())
    }
}

impl Linking {
    pub fn new(queue: Arc<Queue>, store: Arc<Store>, uuid: Uuid) -> Self {
        let verdict_key = store.key(check::NAME, check::SOURCE, "", "");
        let (is_refused, obstacle) = Default::default();
        Self { queue, store, uuid, verdict_key, is_refused, obstacle }
    }

    /// Whether the driver takes machine code, if that is known.
    pub fn verdict(&self) -> Option<bool> {
        match self.is_refused.load(Relaxed) {
            true => Some(false),
            false => self.store.load(&self.verdict_key, Kind::Verdict).map(|it| it == [1]),
        }
    }

    pub fn refuse_driver(&self, reason: &dyn Display) {
        if !self.is_refused.swap(true, Relaxed) {
            log::warn!("this driver does not take machine code, so it is given PTX: {reason}");
            self.store.save(&self.verdict_key, Kind::Verdict, &[0]);
        }
    }

    pub fn may_link(&self) -> bool {
        self.store.is_writable() && self.obstacle.get().is_none()
    }

    /// A CUDA context exists only during this call. After a failure, some jobs are not taken.
    pub fn run(&self, jobs: impl Iterator<Item = Job>, after_starting_cuda: fn()) {
        // Another context or process may have been sooner.
        let mut jobs =
            jobs.filter(|job| self.store.load(&job.key, Kind::MachineCode).is_none()).peekable();
        if jobs.peek().is_none() || !self.may_link() || self.verdict() == Some(false) {
            return;
        }
        let outcome = self
            .checked_linker(after_starting_cuda)
            .and_then(|linker| jobs.try_for_each(|job| self.link_and_store(&linker, &job)));
        match outcome {
            Ok(()) => {}
            Err(Failure::Lasting(reason)) => self.refuse_driver(&reason),
            Err(Failure::Passing(reason)) => {
                log::info!("not making machine code: {reason}");
                let _ = self.obstacle.set(reason);
            }
        }
    }

    fn checked_linker(&self, after_starting_cuda: fn()) -> Result<Linker, Failure> {
        self.store.try_writing().map_err(|error| Failure::Passing(error.to_string()))?;
        let absent = || Failure::Passing("libcuda.so.1 is absent, or does not see the GPU".into());
        let device = CudaDevice::find(self.uuid).ok_or_else(absent)?;
        after_starting_cuda();
        let linker = device.into_linker()?;
        if self.verdict().is_none() {
            let from_source = self.queue.build_source(check::NAME, check::SOURCE, "")?;
            let ptx = self.queue.binary(&from_source)?.unwrap_or_default();
            let (_, program) = self.link(&linker, check::NAME, &ptx, "", Input::default())?;
            if !check::is_right(&self.queue, &program)? {
                return Err(Failure::Lasting("it gave a wrong result".into()));
            }
            self.store.save(&self.verdict_key, Kind::Verdict, &[1]);
        }
        Ok(linker)
    }

    /// The machine code, which the driver has loaded.
    fn link(
        &self,
        linker: &Linker,
        name: &str,
        ptx: &[u8],
        options: &str,
        input: Input,
    ) -> Result<(Vec<u8>, Program), Failure> {
        let elf = linker.link(ptx, input.registers)?;
        let program = self.queue.build_binary(name, &elf, options)?;
        program.kernel_names()?.iter().try_for_each(|name| program.kernel(name).map(drop))?;
        Ok((elf, program))
    }

    fn link_and_store(&self, linker: &Linker, job: &Job) -> Result<(), Failure> {
        let Job { key, name, options, input } = job;
        let Some(ptx) = self.store.load(key, Kind::Binary) else { return Ok(()) };
        let elf = match self.link(linker, name, &ptx, options, *input) {
            Ok((elf, _)) => elf,
            // An empty entry spares every later process the attempt.
            Err(Failure::Lasting(reason)) => {
                log::info!("{name} stays PTX: {reason}");
                Vec::new()
            }
            Err(passing) => return Err(passing),
        };
        let is_stored = self.store.save(key, Kind::MachineCode, &elf);
        is_stored.then_some(()).ok_or_else(|| Failure::Passing("it cannot be stored".into()))
    }
}
