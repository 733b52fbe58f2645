//! The families that compute matrix products.

mod epilogue;

use super::{KernelSpec, Launch, Plan, Source, pieces};
use crate::problem::GemmProblem;
use epilogue::Epilogue;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spec {
    Plain(Epilogue),
}

impl From<Spec> for KernelSpec {
    fn from(spec: Spec) -> Self {
        Self::Gemm(spec)
    }
}

impl Spec {
    pub fn generate(&self) -> Source {
        let Self::Plain(epilogue) = self;
        let mut source = epilogue.source("gemm_plain");
        source.define("WORK_ITEMS", 1).piece(pieces::GEMM_PLAIN);
        source
    }
}

pub fn plain(plan: &mut Plan, problem: &GemmProblem) {
    let launch =
        Launch::new(Spec::Plain(Epilogue::of(problem)), problem.c.layout.len().min(4096), 1);
    plan.push(launch.operand(&problem.a).operand(&problem.b).output(problem));
}
