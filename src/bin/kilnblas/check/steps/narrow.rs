//! Products of mixed types and of `i8`, and emulated ones.

use kilnblas::{
    Activation, Complex32, Complex64, ElementType, Gemm, Matrix, Precision, Vector, bf16, f16,
};

use super::step::Step;
use super::tester::{Tester, compare};
use crate::arguments::{Shape, Transpose};
use crate::bench::case::{Case, Narrow, Op};
use crate::bench::check::{Coverage, Sample};
use crate::bench::data::{Distribution, Pool};
use crate::bench::narrow::Product;
use crate::bench::number::Number;
use crate::bench::product;
use crate::check::messages::Subject;
use crate::outcome::Outcome;

const NN: Transpose = Transpose { a: false, b: false };
const NT: Transpose = Transpose { a: false, b: true };
const TN: Transpose = Transpose { a: true, b: false };

pub fn steps() -> Vec<Step> {
    let int8 =
        Step::new::<f32>("gemm_i8", |tester| narrow(tester, Narrow::GemmI8, ElementType::F32));
    let subject = Subject { arithmetic: "i8".into(), ..int8.subject.clone() };
    let mut steps = vec![int8.about(subject), Step::new::<f32>("gemm_quantized", quantized::<f32>)];
    steps.extend(half_steps::<f16>().into_iter().chain(half_steps::<bf16>()));
    steps.extend([
        Step::new::<f32>("gemm_emulated", emulated::<f32>),
        Step::new::<f64>("gemm_emulated", emulated::<f64>),
        Step::new::<Complex32>("gemm_emulated", emulated::<Complex32>),
        Step::new::<Complex64>("gemm_emulated", emulated::<Complex64>),
    ]);
    steps
}

fn half_steps<H: Number<Scalar = f32>>() -> [Step; 3] {
    [
        Step::new::<H>("gemm_mixed", |tester| narrow(tester, Narrow::GemmMixed, H::TYPE)),
        Step::new::<H>("gemv_mixed", |tester| narrow(tester, Narrow::GemvMixed, H::TYPE)),
        Step::new::<H>("gemm_quantized", quantized::<H>),
    ]
}

fn narrow(tester: &mut Tester, narrow: Narrow, element: ElementType) -> Outcome {
    let quick = [(Shape::product(1, 136, 264, 80), NT)];
    let more = [(Shape::product(2, 67, 53, 71), TN), (Shape::product(1, 3, 1040, 1040), NN)];
    for (shape, transpose) in tester.inputs(&quick, &more) {
        let (op, precision, data) = (Op::Narrow(narrow), Precision::Ieee, Distribution::Normal);
        let (shape, transpose) = (op.sizes(shape)?, op.options(transpose));
        let product = Product::new(
            narrow,
            &Case { op, element, shape, transpose, precision, data },
            u64::MAX,
        )?;
        tester.announce(format_args!("shape {shape}, transpose {transpose}"))?;
        let mut ours = product.ours(tester.context)?;
        ours.reset().and_then(|()| ours.enqueue())?;
        compare(&ours.read(0..product.length())?, &product.samples(Coverage::Whole))?;
    }
    Ok(())
}

fn quantized<T: Number<Scalar = f32>>(tester: &mut Tester) -> Outcome {
    let (context, [m, n, k]) = (tester.context, [72, 136, 48]);
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [m, n].map(|lines| Vec::from_iter((0..lines * k).map(|_| random.i8(..))));
    let (row_scales, rows) = tester.random::<f32, 1>(0, [m])?;
    let (column_scales, columns) = tester.random::<f32, 1>(1, [n])?;
    let (bias, added) = tester.random::<T, 1>(2, [n])?;
    let (left, right) =
        (Matrix::from_slice(context, [m, k], &a)?, Matrix::from_slice(context, [n, k], &b)?);
    let mut c = Matrix::<T>::zeros(context, [m, n])?;
    tester.announce(format_args!("shape {m}x{n}x{k}, with a bias and Relu"))?;
    let gemm = Gemm::<T>::quantized(&left, &row_scales, right.t(), &column_scales);
    gemm.alpha(1.0 / 256.0).bias(&bias).activation(Activation::Relu).run(context, &mut c)?;
    let sample = |index: usize| {
        let (i, j) = (index / n, index % n);
        let sum: f64 = (0..k).map(|l| f64::from(a[i * k + l]) * f64::from(b[j * k + l])).sum();
        let terms = [rows[i] * columns[j] * sum / 256.0, added[j]];
        let sum = Sample::sum::<T>(index, terms.into_iter(), 0.0);
        Sample { value: sum.value.re.max(0.0).into(), ..sum }
    };
    compare(&c.to_vec()?, &Vec::from_iter((0..m * n).map(sample)))
}

/// At the smallest of some sizes that the device emulates, or else at a small one.
fn emulated<T: Number>(tester: &mut Tester) -> Outcome {
    let (context, precision) = (tester.context, Precision::Emulated);
    let is_emulated = |shape: &Shape| {
        let plan = context.explain(&shape.workload(T::TYPE, NN, Some(precision)));
        plan.is_ok_and(|plan| plan.launches.iter().any(|it| it.name.starts_with("emulation")))
    };
    let sizes = [600, 1100, 2100, 3100, 4100].map(Shape::cube);
    let shape = sizes.into_iter().find(is_emulated).unwrap_or(Shape::product(1, 75, 37, 21));
    // The guard declines the second.
    for data in [Distribution::Normal, Distribution::Scaled] {
        let case = Case { op: Op::Gemm, element: T::TYPE, shape, transpose: NN, precision, data };
        let routine = product::build::<T>(&case, &mut Pool::new(u64::MAX))?.ok_or("no product")?;
        let arrays =
            routine.operands().iter().map(|it| Vector::from_slice(context, [it.len()], it));
        let mut arrays = arrays.collect::<Result<Vec<_>, _>>()?;
        let (output, inputs) = arrays.split_last_mut().ok_or("the routine has no output")?;
        tester.announce(format_args!("shape {shape}, {data:?} data"))?;
        routine.enqueue(context, inputs, output)?;
        compare(&output.to_vec()?, &routine.samples(Coverage::Spread))?;
    }
    Ok(())
}
