//! Where a large call goes in `auto`: to whichever side was faster on calls like it.
//!
//! No fixed size would do. The break-even point moves by a factor of a hundred with the host's
//! BLAS, its threads, the bus, and the device's speed in double precision.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use kilnblas::Element;

/// Calls of less work take the host about as long as a round trip to a device.
const LEAST_WORK: f64 = (1_u64 << 24) as f64;
/// With fewer multiply-adds for each byte, the host is done before the bytes would have arrived.
const LEAST_INTENSITY: f64 = 2.0;
/// One call of this much work repays opening a GPU, however fast the host is.
const DECISIVE_WORK: f64 = (1_u64 << 39) as f64;
/// OpenCL is opened only when the host has spent this many seconds on calls that might gain.
const PATIENCE: f64 = 0.1;
/// The seconds of calls of one kind after which the host's speed on them is known.
const WARM_UP: f64 = 0.01;
/// The first run of a kind pays for compiling and allocating, so it takes a few to judge.
const TRIALS: usize = 3;
/// The last of every so many calls are trials for the side that is behind, unless it is hopeless:
/// it may have met a busy machine.
const REMATCH_INTERVAL: usize = 36;
const HOPELESS: f64 = 4.0;
/// The seconds by which a round trip is longer when the device and its threads have been idle.
const WAKING: f64 = 100e-6;

/// The size of a call.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Real multiply-adds.
    work: f64,
    /// What would cross the bus.
    bytes: f64,
}

impl Cost {
    /// A routine of level 1 or 2, which does too little with each byte to gain at any size.
    pub const MEMORY_BOUND: Self = Self { work: 0.0, bytes: 0.0 };

    /// A `share` of the product `[m, n, k]`.
    pub fn of_product<T: Element>(size: [usize; 3], share: f64) -> Self {
        let [m, n, k] = size.map(|length| length as f64);
        let parts = if T::TYPE.is_complex() { 4.0 } else { 1.0 };
        let bytes = (m * k + k * n + m * n) * size_of::<T>() as f64;
        Self { work: m * n * k * share * parts, bytes }
    }

    pub fn may_gain(self) -> bool {
        self.work >= LEAST_WORK && self.work >= LEAST_INTENSITY * self.bytes
    }

    /// About the least that a device takes: the commands, and the copies on a fast bus.
    fn device_floor(self) -> f64 {
        100e-6 + self.bytes / 50e9
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Host,
    Device,
}

/// One side's latest results, in seconds for each multiply-add.
#[derive(Clone, Copy, Debug, Default)]
struct Results {
    runs: usize,
    latest: [f64; TRIALS],
    /// The best of all runs.
    record: Option<f64>,
}

impl Results {
    fn best(&self) -> f64 {
        self.record.unwrap_or(f64::INFINITY)
    }

    /// The median of the trials, but at most twice the best of them: two may have had to compile.
    fn typical(&self) -> f64 {
        let mut sorted = self.latest;
        sorted.sort_by(f64::total_cmp);
        sorted[TRIALS / 2].min(2.0 * sorted[0])
    }
}

/// Calls are alike if they have one routine, and work and bytes within a factor of two.
type Kind = (&'static CStr, [i32; 2]);

#[derive(Debug, Default)]
pub struct Race {
    /// The host's and the device's.
    results: BTreeMap<Kind, [Results; 2]>,
    host_seconds: f64,
}

/// The process's results. A forked child must not ask: another thread may have held the lock.
pub fn race() -> MutexGuard<'static, Race> {
    static RACE: Mutex<Race> = Mutex::new(Race { results: BTreeMap::new(), host_seconds: 0.0 });
    RACE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kind(routine: &'static CStr, cost: Cost) -> Kind {
    (routine, [cost.work, cost.bytes].map(|amount| amount.log2() as i32))
}

impl Race {
    pub fn choose(&self, routine: &'static CStr, cost: Cost) -> Runner {
        let [host, device] = self.results.get(&kind(routine, cost)).copied().unwrap_or_default();
        // The host is judged at its best, since a slow streak would otherwise last for good.
        let host_seconds = host.best() * cost.work;
        // Short first runs may have been slowed by starting or waking the host's threads.
        let warm_up = if host.runs > 1 { WARM_UP } else { PATIENCE };
        let host_is_known = host.runs > 0 && host.runs as f64 * host_seconds >= warm_up;
        let on_device = if device.runs >= TRIALS {
            // The host needs no bus and no device memory, so it wins a close race.
            let wins = |pace: f64| pace * cost.work + WAKING < 0.9 * host_seconds;
            let is_rematch = (host.runs + device.runs + TRIALS) % REMATCH_INTERVAL < TRIALS;
            if wins(device.typical()) {
                host.runs > 0 && !(is_rematch && host.best() < HOPELESS * device.typical())
            } else {
                is_rematch && wins(device.best())
            }
        } else if host_is_known {
            self.host_seconds >= PATIENCE && cost.device_floor() < 0.5 * host_seconds
        } else {
            cost.work >= DECISIVE_WORK
        };
        if on_device { Runner::Device } else { Runner::Host }
    }

    /// A failure counts as an infinite time.
    pub fn record(&mut self, routine: &'static CStr, cost: Cost, runner: Runner, seconds: f64) {
        let results = &mut self.results.entry(kind(routine, cost)).or_default()[runner as usize];
        results.latest[results.runs % TRIALS] = seconds / cost.work;
        results.record = Some(results.best().min(seconds / cost.work));
        results.runs += 1;
        if runner == Runner::Host {
            self.host_seconds += seconds;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sides that calls go to, as letters. `seconds` gets the side and its earlier runs.
    fn sides(size: usize, calls: usize, seconds: impl Fn(Runner, usize) -> f64) -> String {
        let (mut race, cost) = (Race::default(), Cost::of_product::<f32>([size; 3], 1.0));
        let mut letters = String::new();
        for _ in 0..calls {
            let runner = race.choose(c"sgemm_", cost);
            let letter = if runner == Runner::Host { 'h' } else { 'd' };
            race.record(c"sgemm_", cost, runner, seconds(runner, letters.matches(letter).count()));
            letters.push(letter);
        }
        letters
    }

    /// Twelve calls at steady speeds. The device's first run takes a second.
    fn history(size: usize, host_seconds: f64, device_seconds: f64) -> String {
        sides(size, 12, |runner, runs| match (runner, runs) {
            (Runner::Host, _) => host_seconds,
            (Runner::Device, 0) => 1.0,
            (Runner::Device, _) => device_seconds,
        })
    }

    #[test]
    fn calls_settle_on_the_faster_side() {
        assert_eq!(history(4096, 0.08, 0.01), "hhdddddddddd");
        assert_eq!(history(4096, 0.08, 0.2), "hhdddhhhhhhh");
        assert_eq!(history(4096, 0.5, f64::INFINITY), "hdddhhhhhhhh");
        assert_eq!(history(8192, 0.6, 0.04), "dddhdddddddd");
    }

    #[test]
    fn a_host_that_was_slow_at_first_wins_its_calls_back_at_the_next_rematch() {
        let letters = sides(384, 400, |runner, runs| match runner {
            Runner::Host if runs < 200 => 500e-6,
            Runner::Host => 200e-6,
            Runner::Device => 250e-6,
        });
        let on_device = letters.matches('d').count();
        assert!((TRIALS + 1..REMATCH_INTERVAL).contains(&on_device), "{letters}");
    }

    #[test]
    fn a_device_that_met_a_busy_machine_wins_its_calls_back() {
        let letters = sides(4096, 100, |runner, runs| match (runner, runs) {
            (Runner::Host, _) => 0.1,
            (Runner::Device, 10..13) => 0.5,
            (Runner::Device, _) => 0.01,
        });
        assert!(letters.contains("dhhhh") && letters.ends_with(&"d".repeat(60)), "{letters}");
    }

    #[test]
    fn a_device_is_judged_by_its_usual_runs_but_not_by_its_compiles() {
        let race = |device: [f64; 3]| {
            sides(2048, 20, |runner, runs| match runner {
                Runner::Host => 0.02,
                Runner::Device => device[runs % 3],
            })
        };
        assert_eq!(race([0.015, 0.025, 0.025]).matches('d').count(), TRIALS);
        assert!(race([1.0, 1.0, 0.005]).ends_with("dddddddddd"));
    }

    #[test]
    fn short_programs_and_thin_products_stay_on_the_host() {
        assert_eq!(history(512, 0.002, 0.0005), "hhhhhhhhhhhh");
        assert!(!Cost::of_product::<f64>([255; 3], 1.0).may_gain());
        assert!(!Cost::of_product::<f64>([100_000, 4, 100_000], 1.0).may_gain());
    }
}
