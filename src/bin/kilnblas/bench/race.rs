//! Timing libraries against each other in interleaved rounds.

use std::time::{Duration, Instant};

use super::check::{Coverage, Sample, Verdict, check};
use super::contestant::Entry;
use super::number::Number;
use super::peers::Library;
use super::routine::Routine;
use crate::outcome::Outcome;

/// The time that each library gets, and the rounds that it is divided into.
#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Duration,
    pub rounds: u32,
}

impl Budget {
    /// Where a wait is slow, anything briefer would time the wait and not the calls.
    const SHORTEST_ROUND: Duration = Duration::from_millis(5);

    /// How many calls of this many seconds fill a round.
    fn calls(self, seconds: f64) -> u32 {
        let round = (self.time / self.rounds).max(Self::SHORTEST_ROUND);
        (round.as_secs_f64() / seconds).round().clamp(1.0, 1e5) as u32
    }
}

/// One library's result.
pub struct Measurement {
    /// The median time of a call.
    pub seconds: f64,
    pub verdict: Verdict,
}

/// What a race needs to know of the right answer.
pub struct Expected<'a, T> {
    /// The elements of the output.
    pub length: usize,
    pub samples: Vec<Sample>,
    /// The routine, if it may have to judge the output itself or to reset it between calls.
    pub routine: Option<&'a dyn Routine<T>>,
}

struct Runner<'a, T> {
    contestant: Entry<'a, T>,
    is_repeatable: bool,
    verdict: Verdict,
    /// Calls for each wait. Every library's round lasts about as long, so the wait weighs the same.
    calls: u32,
    /// The time of a call in each round so far.
    times: Vec<f64>,
    /// The latest time of a call.
    estimate: f64,
}

/// Calls that each need a reset are timed one by one, and a round has no more than this many.
const MOST_RESETS: u32 = 15;

/// Queues `calls` calls and waits once, if they may follow each other. Returns the time of one.
fn time<T>(contestant: &mut Entry<'_, T>, calls: u32, is_repeatable: bool) -> Outcome<f64> {
    if !is_repeatable {
        let calls = calls.min(MOST_RESETS);
        let one = |_| contestant.reset().and_then(|()| time(contestant, 1, true));
        return Ok((0..calls).map(one).sum::<Outcome<f64>>()? / f64::from(calls));
    }
    contestant.wait()?;
    let start = Instant::now();
    (0..calls).try_for_each(|_| contestant.enqueue())?;
    contestant.wait()?;
    Ok(start.elapsed().as_secs_f64() / f64::from(calls))
}

impl<'a, T: Number> Runner<'a, T> {
    /// Warms up, checks the answer, and finds how many calls fill a round.
    fn prepare(
        (library, mut contestant): (Library, Entry<'a, T>),
        expected: &Expected<'_, T>,
        budget: Budget,
    ) -> Outcome<Self> {
        // The first call compiles. Checking the second also finds state that the first left behind.
        let Expected { length, ref samples, routine } = *expected;
        let is_repeatable = routine.is_none_or(Routine::is_repeatable);
        time(&mut contestant, 1, is_repeatable)?;
        contestant.reset()?;
        let mut estimate = time(&mut contestant, 1, true)?;
        let judged =
            routine.map_or(Ok(None), |it| it.judge(library, &|| contestant.read(0..length)));
        let verdict = match judged? {
            Some(verdict) => verdict,
            None => check(length, samples, |range| contestant.read(range))?,
        };

        // A lone short call is mostly the wait, so measure again until the count settles.
        let mut calls = 1;
        while 2 * budget.calls(estimate) > 3 * calls {
            calls = budget.calls(estimate);
            estimate = time(&mut contestant, calls, is_repeatable)?;
        }
        let is_slow = estimate > budget.time.as_secs_f64();
        let times = if is_slow { vec![estimate] } else { Vec::new() };
        Ok(Self {
            contestant,
            is_repeatable,
            verdict,
            calls: budget.calls(estimate),
            times,
            estimate,
        })
    }

    /// A library that is far behind stops when its time is spent; close rivals run every round.
    fn is_done(&self, fastest: f64, budget: Budget) -> bool {
        let spent = self.times.iter().sum::<f64>() * f64::from(self.calls);
        self.times.len() >= budget.rounds as usize
            || (self.estimate > 4.0 * fastest && spent > budget.time.as_secs_f64())
    }

    fn run_round(&mut self, budget: Budget) -> Outcome {
        self.estimate = time(&mut self.contestant, self.calls, self.is_repeatable)?;
        self.times.push(self.estimate);
        // A stall during the warm-up must not leave every round short.
        self.calls = self.calls.max(budget.calls(self.estimate));
        Ok(())
    }

    fn finish(mut self) -> Measurement {
        self.times.sort_by(f64::total_cmp);
        let count = self.times.len();
        let seconds = (self.times[(count - 1) / 2] + self.times[count / 2]) / 2.0;
        Measurement { seconds, verdict: self.verdict }
    }
}

/// Measures each entry. One library's failure does not stop the others.
pub fn race<T: Number>(
    entries: Vec<(Library, Outcome<Entry<'_, T>>)>,
    routine: &dyn Routine<T>,
    budget: Budget,
) -> Vec<(Library, Outcome<Measurement>)> {
    let length = routine.operands().last().map_or(0, |output| output.len());
    let samples = routine.samples(Coverage::Spread);
    race_to(entries, &Expected { length, samples, routine: Some(routine) }, budget)
}

/// The same for any call whose answer is known.
pub fn race_to<T: Number>(
    entries: Vec<(Library, Outcome<Entry<'_, T>>)>,
    expected: &Expected<'_, T>,
    budget: Budget,
) -> Vec<(Library, Outcome<Measurement>)> {
    let mut runners = Vec::new();
    for (library, entry) in entries {
        let runner = entry.and_then(|entry| Runner::prepare((library, entry), expected, budget));
        runners.push((library, runner));
        library.let_threads_idle();
    }
    for _ in 0..budget.rounds {
        let estimates = runners.iter().flat_map(|(_, runner)| runner).map(|runner| runner.estimate);
        let fastest = estimates.fold(f64::INFINITY, f64::min);
        for (library, outcome) in &mut runners {
            if let Ok(runner) = outcome
                && !runner.is_done(fastest, budget)
            {
                if let Err(error) = runner.run_round(budget) {
                    *outcome = Err(error);
                }
                library.let_threads_idle();
            }
        }
        // Each library runs as often on a chip that its rival has just heated as the other way.
        runners.reverse();
    }
    runners.into_iter().map(|(library, runner)| (library, runner.map(Runner::finish))).collect()
}
