//! One built program with its kernel objects.

use std::sync::Mutex;
use std::sync::atomic::{
    AtomicBool, AtomicU64,
    Ordering::{Relaxed, SeqCst},
};

use super::lock;
use crate::driver::{Kernel, Program};
use crate::error::Result;

/// What an entry weighs besides its binary and source: the driver's own records of it.
const OVERHEAD: u64 = 16 << 10;

/// Whoever holds an entry can launch it on any queue of its `cl_context` and device, even after it
/// is evicted.
pub struct Entry {
    pub(super) name: String,
    kernels: Vec<(String, Mutex<Kernel>)>,
    /// For each kernel, set while the binary is still to be fetched and it has not been launched.
    unlaunched: Vec<AtomicBool>,
    /// The thread that holds this lock may fetch the binary, and replace the program.
    pub(super) program: Mutex<Program>,
    /// Zero once the program has no source.
    pub(super) source_bytes: AtomicU64,
    /// Zero until the binary is known.
    pub(super) binary_bytes: AtomicU64,
    /// Set while the binary is still to be fetched and no kernel has been launched.
    pub(super) awaits_launch: AtomicBool,
    /// Whether it was loaded from NVIDIA's machine code, so that the driver has no PTX of it.
    pub(super) is_machine_code: bool,
}

impl Entry {
    /// Makes the kernel called `entry_point`, or without one, all of the program's.
    pub(super) fn new(name: &str, program: Program, entry_point: Option<&str>) -> Result<Self> {
        let names = match entry_point {
            Some(entry_point) => vec![entry_point.to_owned()],
            None => program.kernel_names()?,
        };
        let make = |name: String| program.kernel(&name).map(|kernel| (name, Mutex::new(kernel)));
        Ok(Self {
            name: name.to_owned(),
            unlaunched: names.iter().map(|_| AtomicBool::new(false)).collect(),
            kernels: names.into_iter().map(make).collect::<Result<_>>()?,
            program: Mutex::new(program),
            source_bytes: AtomicU64::new(0),
            binary_bytes: AtomicU64::new(0),
            awaits_launch: AtomicBool::new(false),
            is_machine_code: false,
        })
    }

    pub(super) fn await_launches(&self) {
        self.unlaunched.iter().chain([&self.awaits_launch]).for_each(|it| it.store(true, Relaxed));
    }

    /// Notes a kernel's launch, and says whether it was the last one that had never been launched.
    pub(super) fn note_launch(&self, index: usize) -> bool {
        if !self.unlaunched[index].load(Relaxed) {
            return false;
        }
        self.awaits_launch.store(false, Relaxed);
        self.unlaunched[index].store(false, SeqCst);
        self.has_launched_every_kernel()
    }

    pub(super) fn has_launched_every_kernel(&self) -> bool {
        self.unlaunched.iter().all(|it| !it.load(SeqCst))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn has_source(&self) -> bool {
        self.source_bytes.load(Relaxed) > 0
    }

    pub(super) fn weight(&self) -> u64 {
        OVERHEAD + self.source_bytes.load(Relaxed) + self.binary_bytes.load(Relaxed)
    }

    /// In the order that [`with_kernel`](Self::with_kernel) counts them.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|(name, _)| name.as_str())
    }

    /// A kernel object holds its arguments, so the lock must span setting them and queueing it.
    pub fn with_kernel<R>(&self, index: usize, apply: impl FnOnce(&mut Kernel) -> R) -> R {
        apply(&mut lock(&self.kernels[index].1))
    }

    /// Takes every kernel from `program`, which has no source, or none of them. Each launch sets
    /// all its arguments, and the driver keeps an old kernel until its queued launches end.
    pub(super) fn replace_program(&self, program: Program) -> Result<()> {
        let mut current = lock(&self.program);
        let kernels = self.kernel_names().map(|name| program.kernel(name));
        for (index, kernel) in kernels.collect::<Result<Vec<_>>>()?.into_iter().enumerate() {
            drop(self.with_kernel(index, |old| old.replace(kernel)));
        }
        *current = program;
        self.source_bytes.store(0, Relaxed);
        Ok(())
    }
}
