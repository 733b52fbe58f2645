//! Where each call runs, and what happens when it fails there.

use std::cell::Cell;
use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Instant;

use kilnblas::DeviceKind;

use crate::arguments::{Checked, Order};
use crate::boundary::Uncancellable;
use crate::device::Device;
use crate::host_blas::{self, Function, HostRoutine};
use crate::process::{self, DEVICE_CALLS, HOST_CALLS, Offload};
use crate::race::{Cost, Runner, race};

thread_local! {
    /// Set while the host's BLAS has this thread's call. The reference CBLAS calls the Fortran
    /// routines, which are this library's again.
    static IN_HOST_BLAS: Cell<bool> = const { Cell::new(false) };
}

/// One call of a routine that returns `R`.
pub struct Call<'a, R = ()> {
    pub order: Order,
    pub host: &'static HostRoutine,
    /// Passes the caller's own arguments to the host's function of the same name.
    pub forward: &'a dyn Fn(Function) -> R,
}

type Work<'a, R> = &'a dyn Fn(&Device) -> kilnblas::Result<R>;

impl<R> Call<'_, R> {
    /// Runs a routine of level 1 or 2 whose arguments are all legal.
    pub fn run(&self, work: impl Fn(&Device) -> kilnblas::Result<R>) -> Checked<R> {
        self.run_costing(Cost::MEMORY_BOUND, work)
    }

    /// Runs `work` on the device, or has the host's BLAS do the same.
    pub fn run_costing(
        &self,
        cost: Cost,
        work: impl Fn(&Device) -> kilnblas::Result<R>,
    ) -> Checked<R> {
        Ok(self.dispatch(cost, &work))
    }

    fn dispatch(&self, cost: Cost, work: Work<'_, R>) -> R {
        let mode = process::offload();
        if IN_HOST_BLAS.get()
            && let Some(host) = self.host.get()
        {
            return (self.forward)(host);
        }
        let obstacle = process::obstacle();
        let needs_host = mode != Offload::Always || obstacle.is_some();
        let Some(host) = needs_host.then(|| self.host.get()).flatten() else {
            if mode == Offload::Never {
                self.give_up(
                    "KILNBLAS_OFFLOAD is never, and the host has no BLAS with this routine",
                );
            }
            return self.on_device(work).unwrap_or_else(|reason| self.fall_back(&reason));
        };
        if mode == Offload::Never || (mode == Offload::Auto && !cost.may_gain()) {
            self.on_host(host)
        } else if let Some(reason) = obstacle {
            self.fall_back(reason)
        } else {
            self.on_faster_side(host, cost, work)
        }
    }

    fn on_faster_side(&self, host: Function, cost: Cost, work: Work<'_, R>) -> R {
        let chosen = race().choose(self.symbol(), cost);
        if chosen == Runner::Device && device_is_a_rival(host) {
            let start = Instant::now();
            let outcome = self.on_device(work);
            let seconds = outcome.as_ref().map_or(f64::INFINITY, |_| start.elapsed().as_secs_f64());
            race().record(self.symbol(), cost, Runner::Device, seconds);
            return outcome.unwrap_or_else(|reason| self.fall_back(&reason));
        }
        let start = Instant::now();
        let result = self.on_host(host);
        race().record(self.symbol(), cost, Runner::Host, start.elapsed().as_secs_f64());
        result
    }

    fn on_host(&self, host: Function) -> R {
        HOST_CALLS.add();
        IN_HOST_BLAS.with(|inside| {
            inside.set(true);
            let result = (self.forward)(host);
            inside.set(false);
            result
        })
    }

    /// The result, or why there is none. After a failure the call can still be made elsewhere.
    fn on_device(&self, work: Work<'_, R>) -> Result<R, String> {
        let _uncancellable = Uncancellable::begin();
        let device = Device::new(process::context()?);
        let reason = match catch_unwind(AssertUnwindSafe(|| work(&device))) {
            Ok(Ok(result)) => {
                DEVICE_CALLS.add();
                process::watch_for_exit();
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

    fn fall_back(&self, reason: &str) -> R {
        let Some(host) = self.host.get() else {
            self.give_up(&format!("{reason}; and the host has no BLAS to fall back on"));
        };
        process::report_fall_back(reason);
        self.on_host(host)
    }

    fn give_up(&self, reason: &str) -> ! {
        process::give_up(&self.symbol().to_string_lossy(), reason)
    }

    fn symbol(&self) -> &'static CStr {
        self.host.symbol
    }
}

/// Whether there is a device that could beat the host's BLAS. The host's own processor cannot,
/// if that BLAS is tuned, and then finding out by trial would only cost a compile.
fn device_is_a_rival(host: Function) -> bool {
    static RIVAL: OnceLock<bool> = OnceLock::new();
    *RIVAL.get_or_init(|| match process::context() {
        Ok(context) => context.device().kind != DeviceKind::Cpu || !host_blas::is_tuned(host),
        Err(reason) => {
            process::report_fall_back(reason);
            false
        }
    })
}
