//! The rate of GEMM and the bandwidth of a copy, measured as `kilnblas bench` does.

use std::time::Duration;

use kilnblas::{Device, Precision, f16};

use super::step::Step;
use super::tester::Tester;
use crate::arguments::{Shape, Transpose};
use crate::bench::case::{Case, Op};
use crate::bench::contestant::{self, Copies};
use crate::bench::data::{Distribution, Pool};
use crate::bench::named::Named;
use crate::bench::number::Number;
use crate::bench::peers::Library;
use crate::bench::race::{Budget, race};
use crate::bench::routine::{Build, Work};
use crate::bench::{product, routines};
use crate::check::messages::Rate;
use crate::outcome::Outcome;
use crate::terminal::word;

const BUDGET: Budget = Budget { time: Duration::from_millis(150), rounds: 3 };
/// A product grows until it takes this many seconds, which suits a phone as well as a server.
const LONG_ENOUGH: f64 = 0.02;

pub fn steps() -> [Step; 4] {
    [
        Step::new::<f16>("speed", gemm::<f16>),
        Step::new::<f32>("speed", gemm::<f32>),
        Step::new::<f64>("speed", gemm::<f64>),
        Step::new::<f32>("speed", copy),
    ]
}

/// The elements that one operand may have.
fn room<T>(device: &Device) -> usize {
    let bytes = device.max_allocation.min(device.memory / 16).min(1 << 27);
    bytes as usize / size_of::<T>()
}

fn gemm<T: Number>(tester: &mut Tester) -> Outcome {
    let most = room::<T>(tester.context.device());
    for size in [256, 512, 1024, 2048, 4096].into_iter().filter(|size| size * size <= most) {
        if measure(tester, Op::Gemm, Shape::cube(size), product::build::<T>)? > LONG_ENOUGH {
            break;
        }
    }
    Ok(())
}

fn copy(tester: &mut Tester) -> Outcome {
    let op = Op::Routine(Named::all().find(|named| named.name() == "copy").ok_or("no copy")?);
    let shape = op.sizes(Shape::cube(room::<f32>(tester.context.device())))?;
    measure(tester, op, shape, routines::build::<f32>).map(drop)
}

/// Records the rate of a call whose answer is right, and returns its seconds.
fn measure<T: Number>(tester: &mut Tester, op: Op, shape: Shape, build: Build<T>) -> Outcome<f64> {
    let (transpose, precision) = (Transpose::default(), Precision::Ieee);
    let data = if op == Op::Gemm { Distribution::Normal } else { Distribution::Positive };
    let case = Case { op, element: T::TYPE, shape, transpose, precision, data };
    let routine = build(&case, &mut Pool::new(u64::MAX))?.ok_or("there is no such routine")?;
    let family = tester.family_for(&case)?;
    tester.announce_by(family.as_ref(), format_args!("{}, shape {shape}", word(&op)))?;
    let mut copies = Copies::new();
    let ours = contestant::kilnblas(tester.context, routine.as_ref(), &mut copies, false);
    let measurement = race(vec![(Library::Kilnblas, ours)], routine.as_ref(), BUDGET).remove(0).1?;
    if let Some(fault) = measurement.verdict.fault {
        return Err(fault.into());
    }
    let (amount, unit) = match routine.work() {
        Work::Flops(flops) => (flops, "GFLOP/s"),
        Work::Bytes(bytes) => (bytes, "GB/s"),
    };
    let rate = amount / measurement.seconds / 1e9;
    tester.measured(Rate { op: word(&op), shape: shape.to_string(), rate, unit: unit.into() });
    Ok(measurement.seconds)
}
