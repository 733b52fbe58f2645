//! The sums, extremes and dot products that `kilnblas bench` lacks.

use kilnblas::{BlasElement, Complex64, Context, ElementType, RealElement, Vector};

use super::step::Step;
use super::tester::{Tester, compare, compare_sums, unchanged};
use crate::bench::number::Number;
use crate::outcome::Outcome;

fn lengths(tester: &Tester) -> Vec<usize> {
    tester.inputs(&[5003], &[1, 37, 70_016])
}

pub fn sum<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    for length in lengths(tester) {
        let (x, values) = tester.random::<T, 1>(0, [length])?;
        tester.announce(format_args!("{length} elements"))?;
        compare_sums(&[tester.context.sum(&x)?], |_| values.iter().copied())?;
    }
    Ok(())
}

pub fn extreme<T: Number + RealElement>(tester: &mut Tester, is_least: bool) -> Outcome {
    for length in lengths(tester) {
        let (x, values) = tester.random::<T, 1>(0, [length])?;
        tester.announce(format_args!("{length} elements"))?;
        let found = if is_least { tester.context.min(&x) } else { tester.context.max(&x) }?;
        let pick = if is_least { f64::min } else { f64::max };
        let right = values.iter().map(|value| value.re).fold(f64::NAN, pick);
        compare(&[found], &unchanged(&[T::from_wide(right.into())]))?;
    }
    Ok(())
}

pub fn line_sums<T: Number + BlasElement>(tester: &mut Tester, of_rows: bool) -> Outcome {
    for [m, n] in tester.inputs(&[[77, 163]], &[[1, 1], [8, 9000], [9000, 8]]) {
        let (a, values) = tester.random::<T, 2>(0, [m, n])?;
        let (mut sums, _) = tester.random::<T, 1>(1, [if of_rows { m } else { n }])?;
        tester.announce(format_args!("shape {m}x{n}"))?;
        let (terms, next_sum, next_term) = if of_rows { (n, n, 1) } else { (m, 1, n) };
        match of_rows {
            true => tester.context.row_sums(&a, &mut sums),
            false => tester.context.column_sums(&a, &mut sums),
        }?;
        let line =
            |at: usize| values[at * next_sum..].iter().copied().step_by(next_term).take(terms);
        compare_sums(&sums.to_vec()?, line)?;
    }
    Ok(())
}

/// Checks `dot`, which is given two vectors, against their products and `addend`.
fn dot_product<T: Number, R: Number>(
    tester: &mut Tester,
    addend: f64,
    dot: impl Fn(&Context, &Vector<T>, &Vector<T>) -> kilnblas::Result<R>,
) -> Outcome {
    for length in lengths(tester) {
        let (x, x_values) = tester.random(0, [length])?;
        let (y, y_values) = tester.random(1, [length])?;
        tester.announce(format_args!("{length} elements"))?;
        let products = x_values.iter().zip(&y_values).map(|(x, y)| x * y);
        let terms = products.chain([Complex64::from(addend)]);
        compare_sums(&[dot(tester.context, &x, &y)?], |_| terms.clone())?;
    }
    Ok(())
}

pub fn dotu<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    dot_product::<T, T>(tester, 0.0, |context, x, y| context.dot(x, y))
}

pub fn wide_dot_steps() -> Vec<Step> {
    let dsdot = Step::new::<f32>("dsdot", |tester| {
        dot_product(tester, 0.0, |context, x, y| context.dsdot(x, y))
    });
    let sdsdot = Step::new::<f32>("sdsdot", |tester| {
        dot_product(tester, 2.5, |context, x, y| context.sdsdot(2.5, x, y))
    });
    [dsdot, sdsdot].map(|step| step.needing(ElementType::F64)).into()
}
