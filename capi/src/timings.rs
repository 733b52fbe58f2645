//! Where a large call goes in `auto`: to whichever side was faster on calls like it.
//!
//! No fixed size would do. The break-even point moves by a factor of a hundred with the host's
//! BLAS, its threads, the bus, and the device's speed in double precision.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::cost::Cost;

/// One call of this much work repays opening a GPU, however fast the host is.
const DECISIVE_WORK: f64 = (1_u64 << 39) as f64;
/// OpenCL is opened only when the host has spent this many seconds on calls that might gain.
const SECONDS_BEFORE_OPENING: f64 = 0.1;
/// The seconds of calls of one kind after which the host's speed on them is known.
const WARM_UP: f64 = 0.01;
/// The first run of a kind pays for compiling and allocating, so it takes a few to judge.
const TRIALS: usize = 3;
/// The last of every so many calls are trials for the side that is behind, which may have met a
/// busy machine.
const RETRIAL_INTERVAL: usize = 36;
/// A host that is so many times slower gets no retrial.
const RETRIAL_RATIO: f64 = 4.0;
/// The seconds by which a round trip is longer when the device and its threads have been idle.
const WAKE_UP_SECONDS: f64 = 100e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Host,
    Device,
}

/// One side's latest results, in seconds for each multiply-add.
#[derive(Clone, Copy, Debug, Default)]
struct Results {
    runs: usize,
    latest: [f64; TRIALS],
    /// The best of all runs.
    fastest: Option<f64>,
}

impl Results {
    fn best(&self) -> f64 {
        self.fastest.unwrap_or(f64::INFINITY)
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
pub struct Timings {
    /// The host's and the device's.
    results: BTreeMap<Kind, [Results; 2]>,
    host_seconds: f64,
}

/// The process's results. A forked child must not ask: another thread may have held the lock.
pub fn timings() -> MutexGuard<'static, Timings> {
    static TIMINGS: Mutex<Timings> =
        Mutex::new(Timings { results: BTreeMap::new(), host_seconds: 0.0 });
    TIMINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kind(routine: &'static CStr, cost: Cost) -> Kind {
    (routine, [cost.work, cost.bytes].map(|amount| amount.log2() as i32))
}

impl Timings {
    pub fn choose(&self, routine: &'static CStr, cost: Cost) -> Place {
        let [host, device] = self.results.get(&kind(routine, cost)).copied().unwrap_or_default();
        // The host is judged at its best, since a slow streak would otherwise last for good.
        let host_seconds = host.best() * cost.work;
        // Short first runs may have been slowed by starting or waking the host's threads.
        let warm_up = if host.runs > 1 { WARM_UP } else { SECONDS_BEFORE_OPENING };
        let host_is_known = host.runs > 0 && host.runs as f64 * host_seconds >= warm_up;
        let on_device = if device.runs >= TRIALS {
            // The host needs no bus and no device memory, so it wins when it is close.
            let wins = |pace: f64| pace * cost.work + WAKE_UP_SECONDS < 0.9 * host_seconds;
            let is_retrial = (host.runs + device.runs + TRIALS) % RETRIAL_INTERVAL < TRIALS;
            if wins(device.typical()) {
                host.runs > 0 && !(is_retrial && host.best() < RETRIAL_RATIO * device.typical())
            } else {
                is_retrial && wins(device.best())
            }
        } else if host_is_known {
            self.host_seconds >= SECONDS_BEFORE_OPENING
                && cost.least_device_seconds() < 0.5 * host_seconds
        } else {
            cost.work >= DECISIVE_WORK
        };
        if on_device { Place::Device } else { Place::Host }
    }

    /// A failure counts as an infinite time.
    pub fn record(&mut self, routine: &'static CStr, cost: Cost, place: Place, seconds: f64) {
        let results = &mut self.results.entry(kind(routine, cost)).or_default()[place as usize];
        results.latest[results.runs % TRIALS] = seconds / cost.work;
        results.fastest = Some(results.best().min(seconds / cost.work));
        results.runs += 1;
        if place == Place::Host {
            self.host_seconds += seconds;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sides that calls go to, as letters. `seconds` gets the side and its earlier runs.
    fn sides(size: usize, calls: usize, seconds: impl Fn(Place, usize) -> f64) -> String {
        let (mut timings, cost) = (Timings::default(), Cost::of_product([size; 3], 1.0, 1.0_f32));
        let mut letters = String::new();
        for _ in 0..calls {
            let place = timings.choose(c"sgemm_", cost);
            let letter = if place == Place::Host { 'h' } else { 'd' };
            timings.record(c"sgemm_", cost, place, seconds(place, letters.matches(letter).count()));
            letters.push(letter);
        }
        letters
    }

    /// Twelve calls at steady speeds. The device's first run takes a second.
    fn history(size: usize, host_seconds: f64, device_seconds: f64) -> String {
        sides(size, 12, |place, runs| match (place, runs) {
            (Place::Host, _) => host_seconds,
            (Place::Device, 0) => 1.0,
            (Place::Device, _) => device_seconds,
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
    fn a_host_that_was_slow_at_first_wins_its_calls_back_at_the_next_retrial() {
        let letters = sides(384, 400, |place, runs| match place {
            Place::Host if runs < 200 => 500e-6,
            Place::Host => 200e-6,
            Place::Device => 250e-6,
        });
        let on_device = letters.matches('d').count();
        assert!((TRIALS + 1..RETRIAL_INTERVAL).contains(&on_device), "{letters}");
    }

    #[test]
    fn a_device_that_met_a_busy_machine_wins_its_calls_back() {
        let letters = sides(4096, 100, |place, runs| match (place, runs) {
            (Place::Host, _) => 0.1,
            (Place::Device, 10..13) => 0.5,
            (Place::Device, _) => 0.01,
        });
        assert!(letters.contains("dhhhh") && letters.ends_with(&"d".repeat(60)), "{letters}");
    }

    #[test]
    fn a_device_is_judged_by_its_usual_runs_but_not_by_its_compiles() {
        let sides_with = |device: [f64; 3]| {
            sides(2048, 20, |place, runs| match place {
                Place::Host => 0.02,
                Place::Device => device[runs % 3],
            })
        };
        assert_eq!(sides_with([0.015, 0.025, 0.025]).matches('d').count(), TRIALS);
        assert!(sides_with([1.0, 1.0, 0.005]).ends_with("dddddddddd"));
    }

    #[test]
    fn short_programs_and_thin_products_stay_on_the_host() {
        assert_eq!(history(512, 0.002, 0.0005), "hhhhhhhhhhhh");
        assert!(!Cost::of_product([255; 3], 1.0, 1.0_f64).may_gain());
        assert!(!Cost::of_product([100_000, 4, 100_000], 1.0, 1.0_f64).may_gain());
    }
}
