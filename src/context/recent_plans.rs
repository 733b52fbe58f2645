//! The plans of the latest products that take few launches. Programs repeat their calls, and planning
//! is nearly half of our share of a call's time on the host.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use crate::kernels::{Plan, Planner};
use crate::problem::GemmProblem;

const MOST: usize = 256;
/// Beside more launches than this, planning counts for little.
const MOST_LAUNCHES: usize = 4;

/// The part of a product that most often differs from others: sizes, offsets and scalars.
type Key = ([usize; 4], [usize; 3], [u64; 4]);

/// All that a product's plan depends on, and that can change in a context's life.
#[derive(PartialEq)]
struct Premises {
    problem: GemmProblem,
    aligned: bool,
    scratch: [usize; 2],
    tuning_revision: u64,
}

#[derive(Default)]
pub struct RecentPlans(RwLock<HashMap<Key, (Premises, Arc<Plan>), lru::DefaultHasher>>);

impl RecentPlans {
    /// What [`Planner::product`] plans.
    pub fn product(
        &self,
        planner: Planner,
        problem: &GemmProblem,
        tuning_revision: u64,
    ) -> Arc<Plan> {
        let plan = |planner: Planner| Arc::new(planner.plan(|planner| planner.product(problem)));
        if planner.has_ruled_out() {
            return plan(planner);
        }
        let GemmProblem { a, b, c, alpha, beta, .. } = problem;
        let key = (
            [problem.batch(), problem.m(), problem.n(), problem.k()],
            [a, b, c].map(|operand| operand.layout.offset),
            [alpha.re, alpha.im, beta.re, beta.im].map(f64::to_bits),
        );
        let premises = Premises {
            problem: *problem,
            aligned: planner.aligned,
            scratch: [planner.scratch_left(), planner.spare_scratch],
            tuning_revision,
        };
        if let Some((then, plan)) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key)
            && *then == premises
        {
            return plan.clone();
        }
        let plan = plan(planner);
        if plan.launches.len() <= MOST_LAUNCHES {
            let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if all.len() >= MOST {
                all.clear();
            }
            all.insert(key, (premises, plan.clone()));
        }
        plan
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capabilities::Device;
    use crate::element::ElementType;
    use crate::kernels::RuledOut;
    use crate::kernels::gemm::Family;
    use crate::select::Selector;
    use crate::tuning::{ShapeClass, Table};

    #[test]
    fn a_remembered_plan_is_the_one_that_would_be_made_now() {
        let device = Device::simulated_hopper();
        let selector = Selector::with_table(&device, &Table::for_device(&device), true);
        let (recent, random) = (RecentPlans::default(), &mut fastrand::Rng::with_seed(5));
        let (mut last, mut repeats) = (Arc::new(Plan::default()), 0);
        for _ in 0..4000 {
            // Each premise is seldom varied, so that the call before often differs in it alone.
            let mut seldom = || random.u8(..12) == 0;
            let element = if seldom() { ElementType::F64 } else { ElementType::F16 };
            let mut problem =
                GemmProblem::dense(element, [1, 64, 64, 8192], [seldom(), false]).unwrap();
            problem.alpha = f64::from(1 + u8::from(seldom())).into();
            problem.c.layout.offset = usize::from(seldom());
            if seldom() {
                let choice = seldom().then_some(Family::PLAIN.into());
                selector.set_tuned(ShapeClass::of(&problem.rearranged()), choice);
            }
            let mut ruled_out = RuledOut::new();
            if seldom() {
                ruled_out.extend(last.launches.iter().map(|launch| (launch.spec.clone(), 0)));
            }
            let (limit, aligned) = (if seldom() { 0 } else { 64 << 20 }, !seldom());
            let planner = || {
                let mut planner = Planner::new(&device, &selector, &ruled_out, limit);
                planner.aligned = aligned;
                planner
            };
            let plan = recent.product(planner(), &problem, selector.tuning_revision());
            assert_eq!(*plan, planner().plan(|planner| planner.product(&problem)));
            repeats += usize::from(Arc::ptr_eq(&plan, &last));
            last = plan;
        }
        assert!(repeats > 500, "only {repeats} plans were used again");
    }
}
