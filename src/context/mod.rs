//! A device with its queue, caches and scratch.

mod builder;
mod device_choice;
mod known_product;
mod recent_plans;
mod refusals;
mod run;
mod side_by_side;
mod vetting;
mod write_only;

pub use builder::ContextBuilder;
pub use device_choice::devices;
pub(crate) use known_product::KnownProduct;
pub(crate) use refusals::is_refusal;

use std::fmt::{self, Debug};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex};

use crate::cache::KernelCache;
use crate::capabilities::Device;
use crate::driver::{Buffer, Queue};
use crate::element::ElementType;
use crate::error::Result;
use crate::kernels::Plan;
use crate::kernels::gemm::{Arithmetic, Family};
use crate::kernels::solvers::Blocking;
use crate::problem::Slot;
use crate::select::Selector;
use crate::settings::Settings;
use crate::store::BanDirectory;

/// One device and one in-order queue, on which routines run.
///
/// Routines queue their work and return; reading an array waits for it. Clones share everything,
/// and may be used from any thread.
///
/// ```
/// use kilnblas::{Context, Matrix};
///
/// let ctx = Context::new()?;
/// let a = Matrix::from_slice(&ctx, [2, 2], &[1.0_f32, 2.0, 3.0, 4.0])?;
/// let mut c = Matrix::zeros(&ctx, [2, 2])?;
/// ctx.gemm(1.0, &a, a.view().t(), 0.0, &mut c)?;
/// assert_eq!(c.to_vec()?, [5.0, 11.0, 11.0, 25.0]);
/// # Ok::<(), kilnblas::Error>(())
/// ```
#[derive(Clone)]
pub struct Context(Arc<Shared>);

/// Says whether a plan is run. One that is not counts as done, and leaves its outputs as they were.
pub(crate) type Sieve =
    Box<dyn Fn(&Context, &Plan) -> Result<bool> + Send + Sync + RefUnwindSafe + UnwindSafe>;

struct Shared {
    cache: KernelCache,
    selector: Selector,
    banned: Vec<(Family, ElementType)>,
    blocking: Blocking,
    sieve: Option<Sieve>,
    scratch: Mutex<Option<Buffer>>,
    stand_ins: Mutex<Vec<Buffer>>,
    vetting: refusals::Vetting,
    recent_plans: recent_plans::RecentPlans,
    counter: Buffer,
    queue: Arc<Queue>,
    settings: Settings,
}

impl Context {
    /// Opens the default device with the settings in the environment.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts a context with settings of your own.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    pub(crate) fn over(queue: Queue, settings: Settings) -> Result<Self> {
        let queue = Arc::new(queue);
        let counter = queue
            .allocate(4 * (Slot::first_ticket(queue.device().compute_units) + Slot::TICKETS))?;
        queue.clear(&counter)?;
        let selector = Selector::new(queue.device(), &settings)?;
        let families = Arithmetic::all_on(queue.device()).flat_map(|arithmetic| {
            selector.families(arithmetic).into_iter().map(move |it| (it, arithmetic.element))
        });
        let bans = BanDirectory::locate(queue.device(), &settings);
        let banned = bans.map(|bans| bans.banned_among(families)).unwrap_or_default();
        Ok(Self(Arc::new(Shared {
            cache: KernelCache::new(queue.clone(), &settings),
            selector,
            banned,
            blocking: Blocking::default(),
            sieve: None,
            scratch: Mutex::new(None),
            stand_ins: Mutex::default(),
            vetting: Default::default(),
            recent_plans: Default::default(),
            counter,
            queue,
            settings,
        })))
    }

    /// Another context on the same device, which runs only the plans that `sieve` lets through.
    pub(crate) fn sifting(&self, settings: Settings, sieve: Sieve) -> Result<Self> {
        let mut context = Self::over(self.queue().sibling()?, settings)?;
        Arc::get_mut(&mut context.0).expect("a new context is not shared").sieve = Some(sieve);
        Ok(context)
    }

    /// A new context whose solvers take these blocks.
    #[cfg(test)]
    pub(crate) fn with_blocking(mut self, blocking: Blocking) -> Self {
        Arc::get_mut(&mut self.0).expect("a context that is not shared yet").blocking = blocking;
        self
    }

    /// The device that this context runs on.
    pub fn device(&self) -> &Device {
        self.0.queue.device()
    }

    /// The cache of this context's compiled programs.
    pub fn cache(&self) -> &KernelCache {
        &self.0.cache
    }

    /// Waits for the work queued so far, and stores newly compiled programs on disk.
    pub fn finish(&self) -> Result<()> {
        self.blocking(|queue| queue.marker()?.wait())
    }

    /// Runs a call that waits for all earlier work, which is when new binaries can be stored.
    pub(crate) fn blocking<R>(&self, wait: impl FnOnce(&Queue) -> Result<R>) -> Result<R> {
        self.0.cache.after_waiting(|| wait(&self.0.queue))
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    /// The device memory that a context holds whatever it does.
    pub(crate) fn fixed_bytes(&self) -> usize {
        self.0.counter.bytes()
    }

    pub(crate) fn blocking_of_solvers(&self) -> Blocking {
        self.0.blocking
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn selector(&self) -> &Selector {
        &self.0.selector
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = &self.device().name;
        formatter.debug_struct("Context").field("device", device).finish_non_exhaustive()
    }
}
