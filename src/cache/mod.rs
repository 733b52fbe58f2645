//! Compiled programs, kept for reuse: memory, then disk, then the compiler.

mod build;
mod entry;
mod lru;
mod machine_code;
mod pending;
mod report;
mod shared;
#[cfg(test)]
mod tests;
mod thread_end;
mod verdict;

pub use build::Recipe;
pub use entry::Entry;
pub use report::{CacheEntry, CacheStats};

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::driver::{Kernel, Queue};
use crate::error::Result;
use crate::kernels::KernelSpec;
use crate::settings::Settings;
use crate::store::Digest;
use build::{Builder, Built};
use lru::WeightedLru;
use machine_code::MachineCode;
use pending::Pending;
use shared::SharedPrograms;

/// The compiled programs of one [`Context`](crate::Context).
///
/// A program is looked for in memory, then on disk, and only then compiled. Memory holds the most
/// recently used programs that fit its limit. A new program reaches the disk when it is built, or on
/// PoCL when it has been launched. Trouble with the disk is logged, and never fails a computation.
///
/// Contexts on one `cl_context` and device find each other's programs in memory. Each has its own
/// limits, counts and directory.
///
/// ```
/// use kilnblas::{Context, Matrix};
///
/// let ctx = Context::new()?;
/// let a = Matrix::<f32>::zeros(&ctx, [2, 2])?;
/// let mut c = Matrix::zeros(&ctx, [2, 2])?;
/// ctx.gemm(1.0, &a, &a, 0.0, &mut c)?;
/// let stats = ctx.cache().stats();
/// assert!(stats.source_builds + stats.disk_hits > 0 && stats.usage <= stats.limit);
/// # Ok::<(), kilnblas::Error>(())
/// ```
pub struct KernelCache {
    state: Mutex<State>,
    /// Whether a program is pending. It changes only under `state`'s lock, and lets blocking calls
    /// skip that lock.
    has_pending: AtomicBool,
    /// Whether a program could not be stored at its first launch.
    has_overdue: AtomicBool,
    /// It is dropped before `builder`, which has the queue.
    shared: Arc<SharedPrograms>,
    verdicts: verdict::Verdicts,
    builder: Arc<Builder>,
}

/// Nothing is compiled, released, read or written under this lock.
struct State {
    resident: WeightedLru<Key, Arc<Entry>>,
    /// The thread that holds a key's lock builds it, and leaves the entry there for those waiting.
    building: HashMap<Key, Arc<Mutex<Option<Arc<Entry>>>>>,
    /// Oldest first. Eviction leaves these, so that they still reach the disk.
    pending: Vec<Arc<Pending>>,
    hits: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Generated(KernelSpec),
    User(Digest),
}

/// No panic can leave what these locks guard half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl State {
    fn find(&mut self, key: &Key) -> Option<Arc<Entry>> {
        let pending = || self.pending.iter().find(|it| it.key == *key).map(|it| &it.entry);
        let entry = self.resident.get(key).or_else(pending)?.clone();
        self.hits += 1;
        Some(entry)
    }
}

impl KernelCache {
    pub(crate) fn new(queue: Arc<Queue>, settings: &Settings) -> Self {
        Self {
            state: Mutex::new(State {
                resident: WeightedLru::new(settings.memory_cache_limit),
                building: HashMap::new(),
                pending: Vec::new(),
                hits: 0,
            }),
            has_pending: AtomicBool::new(false),
            has_overdue: AtomicBool::new(false),
            shared: SharedPrograms::of(&queue, settings.keep_sources),
            verdicts: Default::default(),
            builder: Arc::new(Builder::new(queue, settings)),
        }
    }

    /// The built program of a spec. A failure is not remembered.
    pub(crate) fn get(&self, spec: &KernelSpec) -> Result<Arc<Entry>> {
        self.find_or_build(&Key::Generated(spec.clone()), &|shared| {
            self.builder.obtain(&Recipe::from(&spec.generate()), shared)
        })
    }

    /// A user's program. `digest` stands for all of `recipe`, which only a miss looks at.
    pub(crate) fn get_user(&self, digest: Digest, recipe: &Recipe<'_>) -> Result<Arc<Entry>> {
        self.find_or_build(&Key::User(digest), &|shared| self.builder.obtain(recipe, shared))
    }

    /// Whether the program would come from the disk, with its machine code. This compiles nothing.
    pub(crate) fn has_stored(&self, recipe: &Recipe<'_>) -> Result<bool> {
        self.builder.has_stored(recipe)
    }

    /// Waits until the stored programs have their machine code, where that is made separately.
    pub(crate) fn store_machine_code(&self) {
        self.builder.machine_code.iter().for_each(MachineCode::finish);
    }

    fn find_or_build(
        &self,
        key: &Key,
        obtain: &dyn Fn(Option<Arc<Entry>>) -> Result<Built>,
    ) -> Result<Arc<Entry>> {
        let turn = {
            let mut state = lock(&self.state);
            if let Some(entry) = state.find(key) {
                return Ok(entry);
            }
            state.building.entry(key.clone()).or_default().clone()
        };
        let mut result = lock(&turn);
        if let Some(entry) = &*result {
            lock(&self.state).hits += 1;
            return Ok(entry.clone());
        }
        let built = self.shared.with(key, |shared| {
            lock(&self.state).hits += u64::from(shared.is_some());
            obtain(shared)
        });
        let mut state = lock(&self.state);
        // After a failure the next waiter tries, and newcomers must go on queueing behind it.
        if built.is_ok() || Arc::strong_count(&turn) <= 2 {
            state.building.remove(key);
        }
        let Built { entry, unstored } = built?;
        let evicted = state.resident.insert(key.clone(), entry.clone(), entry.weight());
        let pending = unstored.map(|unstored| Pending::new(key.clone(), &entry, unstored));
        state.pending.extend(pending.clone());
        self.has_pending.store(!state.pending.is_empty(), Relaxed);
        *result = Some(entry.clone());
        drop((state, result, evicted));
        match pending {
            Some(pending) if self.builder.queue.compiles_at_launch() => {
                thread_end::watch(&self.builder, &pending)
            }
            Some(pending) => pending.store(&self.builder, true),
            None => {}
        }
        self.bound_pending();
        Ok(entry)
    }

    /// Calls `enqueue`, which sets all the arguments and queues the kernel, under the kernel's lock.
    pub(crate) fn launch(
        &self,
        entry: &Arc<Entry>,
        enqueue: impl FnOnce(&mut Kernel) -> Result<()>,
    ) -> Result<()> {
        self.launch_kernel(entry, 0, enqueue)
    }

    /// [`launch`](Self::launch) for a program with several kernels.
    pub(crate) fn launch_kernel(
        &self,
        entry: &Entry,
        index: usize,
        enqueue: impl FnOnce(&mut Kernel) -> Result<()>,
    ) -> Result<()> {
        self.store_overdue();
        let outcome = entry.with_kernel(index, enqueue);
        // A kernel that the device refuses is stored too, or each process would compile it to find
        // that out, unless the binary would be the worse for it.
        if (outcome.is_ok() || !self.builder.queue.compiles_at_launch()) && entry.note_launch(index)
        {
            self.store_launched(entry);
        }
        outcome
    }
}
