//! Making and storing machine code, and the verdict on the driver.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::check;
use super::input::Input;
use crate::driver::{Program, PtxAssembler, Queue, is_shortage};
use crate::error::{Error, Result};
use crate::store::{Key, Kind, Store};

/// A program whose PTX is on disk.
pub struct Job {
    pub key: Key,
    pub name: String,
    pub input: Input,
}

pub struct Assembly {
    queue: Arc<Queue>,
    pub store: Arc<Store>,
    architecture: String,
    verdict_key: Key,
    /// For when the verdict cannot be stored.
    is_refused: AtomicBool,
    /// A failure that ends this context's attempts, and that a later process may not meet.
    pub obstacle: OnceLock<String>,
}

impl Assembly {
    pub fn new(queue: Arc<Queue>, store: Arc<Store>, architecture: String) -> Self {
        let verdict_key = store.key(check::NAME, check::SOURCE, "", "");
        let (is_refused, obstacle) = Default::default();
        Self { queue, store, architecture, verdict_key, is_refused, obstacle }
    }

    /// Whether the driver takes machine code, if that is known.
    pub fn verdict(&self) -> Option<bool> {
        match self.is_refused.load(Relaxed) {
            true => Some(false),
            false => self.store.load(&self.verdict_key, Kind::Verdict).map(|it| it == [1]),
        }
    }

    pub fn refuse_driver(&self, error: &Error) {
        if !self.is_refused.swap(true, Relaxed) {
            log::warn!("this driver does not take machine code, so it is given PTX: {error}");
            self.store.save(&self.verdict_key, Kind::Verdict, &[0]);
        }
    }

    pub fn is_possible(&self) -> bool {
        self.store.is_writable() && self.obstacle.get().is_none()
    }

    pub fn run(&self, job: &Job, assembler: Option<&PtxAssembler>) {
        // Another context or process may have been sooner.
        if self.is_possible()
            && self.store.load(&job.key, Kind::MachineCode).is_none()
            && let Err(reason) = self.make(job, assembler)
        {
            log::info!("not making machine code: {reason}");
            let _ = self.obstacle.set(reason);
        }
    }

    /// The error is an obstacle.
    fn make(&self, job: &Job, assembler: Option<&PtxAssembler>) -> Result<(), String> {
        let assembler = assembler.ok_or(format!("{} cannot be used", PtxAssembler::LIBRARY))?;
        self.store.try_writing().map_err(|error| error.to_string())?;
        if self.verdict().is_none() {
            match self.check_driver(assembler) {
                Ok(()) => _ = self.store.save(&self.verdict_key, Kind::Verdict, &[1]),
                Err(error) if is_shortage(&error) => return Err(error.to_string()),
                Err(error) => self.refuse_driver(&error),
            }
        }
        let ptx = self.store.load(&job.key, Kind::Binary);
        let Some(ptx) = ptx.filter(|_| self.verdict() != Some(false)) else { return Ok(()) };
        let elf = match self.assemble(assembler, &job.name, &ptx, &job.input) {
            Ok((elf, _)) => elf,
            Err(error) if is_shortage(&error) => return Err(error.to_string()),
            // An empty entry spares every later process the attempt.
            Err(error) => {
                log::info!("{} stays PTX: {error}", job.name);
                Vec::new()
            }
        };
        let is_stored = self.store.save(&job.key, Kind::MachineCode, &elf);
        is_stored.then_some(()).ok_or_else(|| "it cannot be stored".into())
    }

    fn check_driver(&self, assembler: &PtxAssembler) -> Result<()> {
        let from_source = self.queue.build_source(check::NAME, check::SOURCE, "")?;
        let ptx = self.queue.binary(&from_source)?.unwrap_or_default();
        let (_, program) = self.assemble(assembler, check::NAME, &ptx, &Input::default())?;
        let is_right = check::is_right(&self.queue, &program)?;
        is_right.then_some(()).ok_or_else(|| Error::unsupported("it gave a wrong result"))
    }

    /// The machine code, which the driver has loaded.
    fn assemble(
        &self,
        assembler: &PtxAssembler,
        name: &str,
        ptx: &[u8],
        input: &Input,
    ) -> Result<(Vec<u8>, Program)> {
        let elf = assembler.assemble(name, ptx, &self.architecture, input.registers)?;
        let program = self.queue.build_binary(name, &elf, &input.options)?;
        program.kernel_names()?.iter().try_for_each(|name| program.kernel(name).map(drop))?;
        Ok((elf, program))
    }
}
