//! Checking and timing choices on one product.

use std::time::{Duration, Instant};

use crate::context::{Context, KnownProduct, is_refusal};
use crate::error::{Error, Result};
use crate::kernels::Planner;
use crate::kernels::gemm::{Choice, Family};
use crate::problem::GemmProblem;

/// Long enough that the clock and the wait at the end do not matter.
const TIMED_SPAN: Duration = Duration::from_millis(4);

pub struct Contest<'a> {
    context: &'a Context,
    known: KnownProduct<'a>,
    problem: GemmProblem,
}

impl<'a> Contest<'a> {
    /// `given` is dense, and not empty.
    pub fn new(context: &'a Context, given: &GemmProblem) -> Result<Self> {
        let known = KnownProduct::new(context.device(), context.queue(), given, false)?;
        Ok(Self { context, known, problem: given.normalised()? })
    }

    /// Queues the product by the first choice that `offer` gets accepted, and returns that choice.
    fn queue(&self, offer: impl Fn(&mut Planner) -> bool) -> Result<Option<Choice>> {
        let mut chosen = None;
        self.context.run_within(usize::MAX, &self.known.buffers(), &mut |planner| {
            let plan = planner.plan(|planner| _ = offer(planner));
            chosen = plan.main_product.map(|(_, choice)| choice);
            plan
        })?;
        Ok(chosen)
    }

    fn queue_choice(&self, choice: Choice) -> Result<bool> {
        Ok(self.queue(|planner| planner.product_by(&self.problem, choice))?.is_some())
    }

    /// What runs without tuning results, once it has given the right answer.
    pub fn default(&self) -> Result<Choice> {
        let (problem, selector) = (&self.problem, self.context.selector());
        let chosen = self.queue(|planner| {
            selector.offer_defaults(problem, &mut |choice| planner.product_by(problem, choice))
                || planner.product_by(problem, Family::PLAIN.into())
        })?;
        match chosen {
            Some(choice) if self.known.is_right()? => Ok(choice),
            Some(choice) => Err(Error::unsupported(format!(
                "{} gives a wrong answer on this device",
                choice.family
            ))),
            None => Err(Error::unsupported("the device refuses every kernel")),
        }
    }

    /// The time of one call among several queued together.
    pub fn time(&self, choice: Choice) -> Result<Duration> {
        let mut calls = 1;
        loop {
            let start = Instant::now();
            (0..calls).try_for_each(|_| self.queue_choice(choice).map(drop))?;
            self.context.finish()?;
            let elapsed = start.elapsed();
            if elapsed >= TIMED_SPAN || calls >= 1024 {
                return Ok(elapsed / calls);
            }
            calls *= 4;
        }
    }

    /// A candidate's time, unless the device refuses it or its answer is wrong.
    pub fn measure(&self, choice: Choice, best: Duration) -> Result<Option<Duration>> {
        self.known.erase_result()?;
        match self.queue_choice(choice) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(error) if is_refusal(&error) => return Ok(None),
            Err(error) => return Err(error),
        }
        if !self.known.is_right()? {
            log::warn!("{} gives a wrong answer, and is left out", choice.family);
            return Ok(None);
        }
        // This also stores a new program, which the timing should not include.
        self.context.finish()?;
        let mut time = self.time(choice)?;
        if time < best.mul_f64(1.2) {
            time = time.min(self.time(choice)?);
        }
        log::debug!(
            "{}, splits {}, repack {}: {time:?}",
            choice.family,
            choice.splits,
            choice.repack
        );
        Ok(Some(time))
    }
}
