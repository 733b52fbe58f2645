//! Where each call runs, and what happens when it fails there.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use kilnblas::{BlasElement, DeviceKind};

use crate::boundary::{Uncancellable, without_float_traps};
use crate::checks::Checked;
use crate::cost::Cost;
use crate::device::{self, Device};
use crate::host_blas::{self, HostRoutine, Interface};
use crate::linker::Symbol;
use crate::options::Order;
use crate::rewrites::{Conjugated, Rewrites, with_conjugates};
use crate::settings::{self, Offload};
use crate::statistics::{DEVICE_CALLS, HOST_CALLS};
use crate::timings::{Place, timings};
use crate::{context, installed_drivers, memory_reserve, messages};

thread_local! {
    /// For each interface, whether the host has this thread's call. The reference CBLAS calls the
    /// Fortran routines, and `dgesv` calls `dgetrf`, which are this library's again and stay on the
    /// host. The BLAS calls that LAPACK makes are calls of their own.
    static IN_HOST: [Cell<bool>; 2] = const { [Cell::new(false), Cell::new(false)] };
}

/// Does a call's work with a function of the host's BLAS.
type Forward<'a, R> = &'a dyn Fn(Symbol, &Rewrites<'_>) -> R;
type Work<'a, R> = &'a dyn Fn(&Device) -> device::Result<R>;
/// A function of the host's BLAS, and how to use it.
type Host<'a, R> = (Symbol, Forward<'a, R>);

/// One call of a routine that returns `R`.
pub struct Call<'a, R = ()> {
    pub order: Order,
    routine: &'static HostRoutine,
    /// Passes the caller's arguments to the host's function of the same name.
    forward: Forward<'a, R>,
    substitute: Option<(&'static HostRoutine, Forward<'a, R>)>,
}

impl<'a, R> Call<'a, R> {
    pub fn new(order: Order, routine: &'static HostRoutine, forward: Forward<'a, R>) -> Self {
        Self { order, routine, forward, substitute: None }
    }

    /// For a routine that a BLAS may lack. `substitute` then does the host's work, and is given the
    /// host's GEMM for `T`.
    pub fn with_substitute<T: BlasElement>(&self, substitute: Forward<'a, R>) -> Self {
        Self { substitute: Some((HostRoutine::gemm::<T>(), substitute)), ..*self }
    }

    /// Runs a routine of level 1 or 2 whose arguments are all legal.
    pub fn run(&self, work: impl Fn(&Device) -> device::Result<R>) -> Checked<R> {
        self.run_costing(Cost::MEMORY_BOUND, work)
    }

    /// Runs `work` on the device, or has the host's BLAS do the same.
    pub fn run_costing(
        &self,
        cost: Cost,
        work: impl Fn(&Device) -> device::Result<R>,
    ) -> Checked<R> {
        Ok(self.dispatch(cost, &work))
    }

    /// The same for a routine whose `inputs` may need conjugating for the host.
    pub fn run_conjugating<T: BlasElement>(
        &self,
        inputs: &[Option<Conjugated<T>>],
        cost: Cost,
        work: impl Fn(&Device) -> device::Result<R>,
    ) -> Checked<R> {
        let conjugating = |forward: Forward<'a, R>| {
            move |host, _: &Rewrites<'_>| {
                with_conjugates(host, inputs, |rewrites| forward(host, rewrites))
                    .unwrap_or_else(|| self.give_up("out of memory for a conjugated copy"))
            }
        };
        let substitute = self.substitute.map(|(gemm, forward)| (gemm, conjugating(forward)));
        let substitute = substitute.as_ref().map(|(gemm, it)| (*gemm, it as Forward<'_, R>));
        Call { forward: &conjugating(self.forward), substitute, ..*self }.run_costing(cost, work)
    }

    /// The same for a routine of which no BLAS needs the arguments rewritten.
    pub fn run_unchanged(&self, work: impl Fn(&Device) -> device::Result<R>) -> Checked<R> {
        let forward = |host, _: &Rewrites<'_>| (self.forward)(host, &Rewrites::FOR_OPENBLAS);
        Call { forward: &forward, ..*self }.run(work)
    }

    /// For arguments that mean "do nothing" to reference BLAS, and may mean more to the host's.
    pub fn leave_to_host(&self, otherwise: R) -> Checked<R> {
        let host = (settings::offload() != Offload::Always).then(|| self.host()).flatten();
        Ok(host.map_or(otherwise, |host| self.on_host(host)))
    }

    /// Puts a question to the host's routine, which is not counted. Even with `always`, that routine
    /// takes over from a device that fails.
    pub fn ask_host(&self) -> Option<R> {
        let (function, forward) = self.host()?;
        Some(forward(function, &Rewrites::STANDARD))
    }

    fn host(&self) -> Option<Host<'a, R>> {
        if let Some((gemm, substitute)) = self.substitute
            && let Some(gemm) = gemm.get()
        {
            let own = self.routine.get_beside(gemm).map(|function| (function, self.forward));
            return own.or(Some((gemm, substitute)));
        }
        Some((self.routine.get()?, self.forward))
    }

    fn dispatch(&self, cost: Cost, work: Work<'_, R>) -> R {
        let (mode, interface) = (settings::offload(), self.routine.interface);
        // It is sought even with `always`: when memory has run out, it could not be loaded.
        let Some(host) = self.host() else {
            let name = interface.name();
            if mode == Offload::Never {
                self.give_up(&format!(
                    "KILNBLAS_OFFLOAD is never, and the host has no {name} with this routine"
                ));
            }
            return self.on_device(work).unwrap_or_else(|reason| {
                self.give_up(&format!("{reason}; and the host has no {name} to fall back on"))
            });
        };
        let is_too_small = mode == Offload::Auto && !cost.may_gain();
        if mode == Offload::Never
            || is_too_small
            || IN_HOST.with(|all| all[interface as usize].get())
        {
            self.on_host(host)
        } else if let Some(reason) = context::reason_to_avoid() {
            self.fall_back(host, reason)
        } else if mode == Offload::Always {
            self.on_device(work).unwrap_or_else(|reason| self.fall_back(host, &reason))
        } else {
            self.on_faster_side(host, cost, work)
        }
    }

    fn on_faster_side(&self, host: Host<'_, R>, cost: Cost, work: Work<'_, R>) -> R {
        let record = |place, time: Option<Duration>| {
            without_float_traps(|| {
                let seconds = time.map_or(f64::INFINITY, |time| time.as_secs_f64());
                timings().record(self.routine.name, cost, place, seconds);
            });
        };
        let chosen = without_float_traps(|| timings().choose(self.routine.name, cost));
        if chosen == Place::Device && device_may_be_faster(self.routine.interface, host.0) {
            let start = Instant::now();
            let outcome = self.on_device(work);
            record(Place::Device, outcome.is_ok().then(|| start.elapsed()));
            return outcome.unwrap_or_else(|reason| self.fall_back(host, &reason));
        }
        let start = Instant::now();
        let result = self.on_host(host);
        record(Place::Host, Some(start.elapsed()));
        result
    }

    /// The result, or why there is none. After a failure the call can still be made elsewhere.
    fn on_device(&self, work: Work<'_, R>) -> Result<R, String> {
        let _uncancellable = Uncancellable::begin();
        if !memory_reserve::replenish() {
            return Err("the host is out of memory".into());
        }
        let device = Device::new(context::open()?);
        let reason = match without_float_traps(|| catch_unwind(AssertUnwindSafe(|| work(&device))))
        {
            Ok(Ok(result)) => {
                DEVICE_CALLS.add();
                context::watch_for_exit();
                return Ok(result);
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "kilnblas panicked, which is a bug".into(),
        };
        if device.has_written() {
            self.give_up(&format!("{reason}; part of the output is overwritten already"));
        }
        Err(reason)
    }

    fn give_up(&self, reason: &str) -> ! {
        messages::give_up(&self.routine.name.to_string_lossy(), reason)
    }

    fn fall_back(&self, host: Host<'_, R>, reason: &str) -> R {
        messages::report_fall_back(self.routine.interface.name(), reason);
        self.on_host(host)
    }

    fn on_host(&self, (function, forward): Host<'_, R>) -> R {
        IN_HOST.with(|all| {
            let inside = &all[self.routine.interface as usize];
            let was_inside = inside.replace(true);
            if !was_inside {
                HOST_CALLS.add();
            }
            let result = forward(function, &Rewrites::STANDARD);
            inside.set(was_inside);
            result
        })
    }
}

/// The host's own processor cannot beat a tuned BLAS, so then its driver is not even started.
fn device_may_be_faster(interface: Interface, host: Symbol) -> bool {
    static ANSWERS: [OnceLock<bool>; 2] = [const { OnceLock::new() }; 2];
    *ANSWERS[interface as usize].get_or_init(|| {
        let _uncancellable = Uncancellable::begin();
        let is_tuned = host_blas::is_tuned(host);
        if is_tuned && installed_drivers::offer_only_the_cpu() {
            return false;
        }
        let opened = context::open()
            .inspect_err(|reason| messages::report_fall_back(interface.name(), reason));
        opened.is_ok_and(|context| context.device().kind != DeviceKind::Cpu || !is_tuned)
    })
}
