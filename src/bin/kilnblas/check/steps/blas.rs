//! The routines that `kilnblas bench` knows, with its calls and formulas, on every element.

use clap::ValueEnum;
use kilnblas::{BlasElement, Precision, Vector};

use super::step::Step;
use super::tester::{Tester, compare, unchanged};
use crate::arguments::{Shape, Transpose};
use crate::bench::case::{Case, Op};
use crate::bench::check::Coverage;
use crate::bench::data::{Distribution, Pool};
use crate::bench::named::Named;
use crate::bench::number::Number;
use crate::bench::peers::Library;
use crate::bench::routine::Build;
use crate::bench::solvers::Solver;
use crate::bench::{product, routines};
use crate::outcome::Outcome;
use crate::terminal::word;

/// The shapes of a quick check, and those that a full one adds.
type Shapes = (&'static [Shape], &'static [Shape]);

const fn shape(count: usize, m: usize, n: usize, k: usize) -> Shape {
    Shape::product(count, m, n, k)
}

const LEVEL1: Shapes =
    (&[Shape::cube(5003)], &[Shape::cube(1), Shape::cube(37), Shape::cube(300_032)]);
const LEVEL2: Shapes =
    (&[shape(1, 163, 77, 9)], &[shape(1, 1, 1, 1), shape(1, 5, 3, 2), shape(1, 704, 320, 130)]);
const LEVEL3: Shapes =
    (&[shape(1, 75, 37, 21)], &[shape(1, 1, 1, 1), shape(1, 7, 3, 5), shape(1, 272, 24, 40)]);
const BATCHES: Shapes = (&[shape(5, 13, 6, 9)], &[shape(300, 4, 4, 4), shape(3, 72, 16, 24)]);
const GEMV: Shapes =
    (LEVEL2.0, &[shape(1, 1, 1, 1), shape(1, 704, 320, 1), shape(1, 8, 40_000, 1)]);

pub fn steps<T: Number + BlasElement>() -> Vec<Step> {
    let mut steps = Vec::new();
    for named in Named::all().filter(|named| named.exists_for(T::TYPE)) {
        let (op, shapes) =
            (Op::Routine(named), [LEVEL1, LEVEL2, LEVEL3][usize::from(named.level()) - 1]);
        steps.push(step(named.name(), op, shapes, routines::build::<T>, false));
        if named.sizes(BATCHES.0[0]).is_ok() {
            let name = format!("{}_batched", named.name());
            steps.push(step(&name, op, BATCHES, routines::build::<T>, false));
        }
    }
    steps
}

/// A batch of more matrices than a GPU has multiprocessors takes other kernels.
const SOLVERS: Shapes = (
    &[Shape::cube(150), shape(70, 9, 9, 9)],
    &[
        Shape::cube(1),
        Shape::cube(700),
        shape(3, 72, 72, 72),
        shape(300, 7, 7, 7),
        shape(300, 16, 16, 16),
        shape(300, 30, 30, 30),
        shape(300, 40, 40, 40),
    ],
);
const RECTANGLES: Shapes =
    (&[shape(1, 1500, 21, 1)], &[shape(1, 30, 200, 1), shape(2, 20_000, 40, 1)]);
const TALL: Shapes = (&[shape(1, 90, 70, 1)], &[shape(1, 1500, 50, 1), shape(40, 200, 3, 1)]);

pub fn solver_steps<T: Number + BlasElement>() -> Vec<Step> {
    let step = |name: &str, solver, shapes| {
        step(name, Op::Solver(solver), shapes, routines::build::<T>, false)
    };
    let squares =
        Solver::value_variants().iter().map(|&solver| step(&word(&solver), solver, SOLVERS));
    squares
        .chain([
            step("lu_rectangular", Solver::Lu, RECTANGLES),
            step("qr_rectangular", Solver::Qr, RECTANGLES),
            step("svd_rectangular", Solver::Svd, TALL),
        ])
        .collect()
}

pub fn product_steps<T: Number>() -> Vec<Step> {
    let products = [
        ("gemm", Op::Gemm, LEVEL3, false),
        ("gemm_batched", Op::Gemm, BATCHES, false),
        ("gemm_cl", Op::Gemm, LEVEL3, true),
        ("gemv", Op::Gemv, GEMV, false),
        ("gemv_batched", Op::Gemv, BATCHES, false),
        ("gemv_cl", Op::Gemv, GEMV, true),
    ];
    products
        .map(|(name, op, shapes, host)| step(name, op, shapes, product::build::<T>, host))
        .into()
}

fn step<T: Number>(name: &str, op: Op, shapes: Shapes, build: Build<T>, host: bool) -> Step {
    Step::new::<T>(name, move |tester| {
        let [nn, nt, tn, tt] = [(false, false), (false, true), (true, false), (true, true)]
            .map(|(a, b)| Transpose { a, b });
        let mut cases = Vec::new();
        for shape in tester.inputs(shapes.0, shapes.1) {
            for transpose in tester.inputs(&[nn, tt], &[nt, tn]) {
                let (shape, transpose) = (op.sizes(shape)?, op.options(transpose));
                let (precision, data) = (Precision::Ieee, Distribution::Normal);
                let case = Case { op, element: T::TYPE, shape, transpose, precision, data };
                if !cases.contains(&case) {
                    cases.push(case);
                }
            }
        }
        cases.iter().try_for_each(|case| run(tester, case, build, host))
    })
}

fn run<T: Number>(tester: &mut Tester, case: &Case, build: Build<T>, host: bool) -> Outcome {
    let context = tester.context;
    let routine = build(case, &mut Pool::new(u64::MAX))?.ok_or("there is no such routine")?;
    let (before, inputs) = routine.operands().split_last().ok_or("the routine has no output")?;
    let mut right = unchanged(before);
    for sample in routine.samples(Coverage::Whole) {
        right[sample.index] = sample;
    }
    // Host arrays may be cut into tiles, for which other families are chosen.
    let family = tester.family_for(case)?.filter(|_| !host);
    tester.announce_by(
        family.as_ref(),
        format_args!("shape {}, transpose {}", case.shape, case.transpose),
    )?;
    if host {
        return compare(&routine.on_host(context)?, &right);
    }
    let upload = |values: &[T]| Vector::from_slice(context, [values.len()], values);
    let inputs = inputs.iter().map(|input| upload(input)).collect::<Result<Vec<_>, _>>()?;
    let mut output = upload(before)?;
    routine.enqueue(context, &inputs, &mut output)?;
    match routine.judge(Library::Kilnblas, &|| Ok(output.to_vec()?))? {
        Some(verdict) => verdict.fault.map_or(Ok(()), |fault| Err(fault.into())),
        None => compare(&output.to_vec()?, &right),
    }
}
