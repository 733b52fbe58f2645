//! Keeps apart the uses of a kernel that PoCL cannot have at the same time.
//!
//! PoCL 3.1 and 5.0 keep one list of loaded kernels for the whole process, in which equal programs
//! of all contexts share records. A launch counts itself into the first record that is wide enough
//! for its grid, or puts a new one in front. When it ends, it counts itself out of the kernel's
//! first record, whichever that is by then, and aborts if the count was zero. So while a kernel
//! runs, no other record of it may come to the front. A launch on a wider grid brings one there, and
//! so does asking for the program's binary. Old records are evicted unseen, so any grid may be the
//! wider one: only launches on equal grids are safe together. (3.1 counts each launch in twice, which
//! spares it all but the query.)

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, Mutex, Weak};

use super::Progress;
use super::compiler::padded;
use crate::driver::lock;
use crate::error::Result;

/// Kernels that PoCL takes for the same have the same name, so a hash of that stands for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelId(u64);

impl KernelId {
    pub fn of(name: &str) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(name))
    }

    fn bucket(self) -> usize {
        self.0 as usize % BUCKETS
    }
}

/// The global and local sizes.
type Grid = ([usize; 3], Option<[usize; 3]>);

/// The launches of one kernel on one queue that may not have ended.
struct Launches {
    kernel: KernelId,
    queue: Weak<Progress>,
    /// `None` if they differ.
    grid: Option<Grid>,
}

const BUCKETS: usize = 256;
/// A kernel is queued, and its binary asked for, only under its bucket's lock.
static LAUNCHES: [Mutex<Vec<Launches>>; BUCKETS] = [const { Mutex::new(Vec::new()) }; BUCKETS];

impl Launches {
    /// Waits for them, and says whether they have ended. A queue is waited for when it is dropped.
    fn wait(&self) -> bool {
        self.queue.upgrade().is_none_or(|queue| queue.wait())
    }
}

/// Calls `enqueue` once the kernel's launches on other queues and other grids have ended.
pub fn launch_alone(
    kernel: KernelId,
    queue: &Arc<Progress>,
    global: &[usize],
    local: Option<&[usize]>,
    enqueue: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let grid = Some((padded(global), local.map(padded)));
    let mut bucket = lock(&LAUNCHES[kernel.bucket()]);
    let mut is_listed = false;
    bucket.retain_mut(|earlier| {
        if earlier.kernel == kernel && earlier.queue.as_ptr() == Arc::as_ptr(queue) {
            is_listed = true;
            earlier.grid = grid.filter(|_| earlier.grid == grid);
            return true;
        }
        let collides = earlier.kernel == kernel && earlier.grid != grid;
        earlier.queue.strong_count() > 0 && !(collides && earlier.wait())
    });
    if !is_listed {
        bucket.push(Launches { kernel, queue: Arc::downgrade(queue), grid });
    }
    enqueue()
}

/// Calls `query` once the launches of the kernels with these names have ended, and holds up new ones.
pub fn while_idle<R>(names: &[String], query: impl FnOnce() -> R) -> R {
    let kernels: Vec<_> = names.iter().map(|name| KernelId::of(name)).collect();
    // Every thread takes the locks in the same order.
    let needed = (0..BUCKETS).filter(|&index| kernels.iter().any(|it| it.bucket() == index));
    let mut buckets: Vec<_> = needed.map(|index| lock(&LAUNCHES[index])).collect();
    for bucket in &mut buckets {
        bucket.retain(|earlier| !(kernels.contains(&earlier.kernel) && earlier.wait()));
    }
    query()
}
