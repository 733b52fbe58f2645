//! Hill-climbing over the choices for one product.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::contest::Contest;
use crate::context::Context;
use crate::error::Result;
use crate::kernels::gemm::{Arithmetic, Choice, Family, plan_product};
use crate::problem::GemmProblem;
use crate::tuning::MOST_SPLITS;

/// A challenger must take at most this share of the default's time, so that noise cannot win.
const WINNING_SHARE: f64 = 0.96;
const REMATCH_ROUNDS: usize = 7;

pub struct Outcome {
    pub default_time: Duration,
    /// The default, unless something beat it.
    pub choice: Choice,
    /// The time of a choice that beat the default.
    pub winning_time: Option<Duration>,
    pub candidates: usize,
}

/// The choices one step away: each number doubled, halved or moved by one.
fn neighbours(choice: Choice) -> Vec<Choice> {
    let steps =
        |value: usize| [value * 2, value / 2, value * 3 / 2, value + 1, value.saturating_sub(1)];
    let mut found = vec![Choice { repack: !choice.repack, ..choice }];
    found.extend(
        steps(choice.splits)[..3]
            .iter()
            .map(|splits| Choice { splits: (*splits).clamp(1, MOST_SPLITS), ..choice }),
    );
    let table = toml::Table::try_from(choice.family).unwrap_or_default();
    for (name, value) in &table {
        let Some(value) = value.as_integer().map(|value| value as usize) else { continue };
        for changed in steps(value).into_iter().take(if value <= 16 { 5 } else { 3 }) {
            let mut table = table.clone();
            table.insert(name.clone(), toml::Value::Integer(changed as i64));
            found.extend(table.try_into::<Family>().ok().map(|family| Choice { family, ..choice }));
        }
    }
    found
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// Tries choices until none is left or `deadline` is near. `tried` hears of each one.
pub fn search(
    context: &Context,
    given: &GemmProblem,
    deadline: Instant,
    tried: &mut dyn FnMut(usize),
) -> Result<Outcome> {
    let (problem, limit) = (given.normalised()?, context.scratch_limit());
    let contest = Contest::new(context, given)?;
    let launches =
        |choice| plan_product(context.device(), &problem, choice, limit).map(|plan| plan.launches);
    let default = contest.default()?;
    context.finish()?;
    let default_time = contest.time(default)?.min(contest.time(default)?);
    let rematch_time = 2 * REMATCH_ROUNDS as u32 * default_time.max(Duration::from_millis(8));

    // An earlier result competes first, so that tuning again does not lose it for lack of time.
    let mut waiting: VecDeque<Choice> = context.selector().tuned(&problem).into_iter().collect();
    let mut owed = waiting.len();
    waiting.extend(context.selector().contenders(&problem));
    waiting.extend(neighbours(default));
    let mut best = (default, default_time);
    let mut seen = Vec::from_iter(launches(default));
    while let Some(choice) = waiting.pop_front() {
        if std::mem::take(&mut owed) == 0 && Instant::now() + rematch_time >= deadline {
            break;
        }
        let fits = choice.family.check(context.device(), Arithmetic::of(&problem)).is_ok();
        let plan = fits.then(|| launches(choice)).flatten();
        let Some(plan) = plan.filter(|plan| !seen.contains(plan)) else { continue };
        seen.push(plan);
        if let Some(time) = contest.measure(choice, best.1)?
            && time < best.1
        {
            waiting.extend(neighbours(choice));
            best = (choice, time);
        }
        tried(seen.len());
    }

    let mut outcome =
        Outcome { default_time, winning_time: None, choice: default, candidates: seen.len() };
    if best.0 != default {
        // The search picked the luckiest figure of many, so the two meet again, in turns.
        let rounds =
            (0..REMATCH_ROUNDS).map(|_| Ok((contest.time(default)?, contest.time(best.0)?)));
        let (defaults, challengers): (Vec<_>, Vec<_>) = rounds.collect::<Result<_>>()?;
        let wins = defaults
            .iter()
            .zip(&challengers)
            .filter(|(default, challenger)| challenger < default)
            .count();
        let time = median(challengers);
        outcome.default_time = median(defaults);
        if wins >= REMATCH_ROUNDS - 1 && time <= outcome.default_time.mul_f64(WINNING_SHARE) {
            (outcome.choice, outcome.winning_time) = (best.0, Some(time));
        }
    }
    Ok(outcome)
}
