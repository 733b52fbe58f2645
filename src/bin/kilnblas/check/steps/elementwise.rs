//! The element-wise routines beyond BLAS, and those of BLAS in the half types.

use kilnblas::{Batch, BlasElement, Complex32, Complex64, Context, Element, View, bf16, f16};

use super::step::Step;
use super::tester::{Tester, alpha_and_beta, compare, compare_sums};
use crate::bench::check::Sample;
use crate::bench::number::Number;
use crate::outcome::Outcome;

/// A routine on alpha, beta, A, B and the output C.
type Call<T> = fn(
    &Context,
    [<T as Element>::Scalar; 2],
    View<T, 3>,
    &mut Batch<T>,
    &mut Batch<T>,
) -> kilnblas::Result<()>;
/// The terms of an element of C, from alpha and beta and the old elements of A, B and C.
type Formula = fn([Complex64; 2], [Complex64; 3]) -> Vec<Complex64>;

pub fn steps<T: Number<Scalar: Number>>() -> Vec<Step> {
    vec![
        step::<T>(
            "scaled_copy",
            |context, [alpha, _], a, _, c| context.scaled_copy(alpha, a, c),
            |[alpha, _], [a, ..]| vec![alpha * a],
        ),
        step::<T>(
            "axpby",
            |context, [alpha, beta], a, _, c| context.axpby(alpha, a, beta, c),
            |[alpha, beta], [a, _, c]| vec![alpha * a, beta * c],
        ),
        step::<T>(
            "add",
            |context, [alpha, beta], a, b, c| context.add(alpha, a, beta, &*b, c),
            |[alpha, beta], [a, b, _]| vec![alpha * a, beta * b],
        ),
        step::<T>(
            "hadamard",
            |context, _, a, b, c| context.hadamard(a, &*b, c),
            |_, [a, b, _]| vec![a * b],
        ),
    ]
}

pub fn half_steps() -> Vec<Step> {
    fn in_type<T: Number<Scalar = f32>>() -> [Step; 4] {
        [
            step::<T>("swap", |context, _, _, b, c| context.swap(b, c), |_, [_, b, _]| vec![b]),
            step::<T>("copy", |context, _, a, _, c| context.copy(a, c), |_, [a, ..]| vec![a]),
            step::<T>(
                "scal",
                |context, [alpha, _], _, _, c| context.scal(alpha, c),
                |[alpha, _], [.., c]| vec![alpha * c],
            ),
            step::<T>(
                "axpy",
                |context, [alpha, _], a, _, c| context.axpy(alpha, a, c),
                |[alpha, _], [a, _, c]| vec![alpha * a, c],
            ),
        ]
    }
    in_type::<f16>().into_iter().chain(in_type::<bf16>()).collect()
}

fn step<T: Number<Scalar: Number>>(name: &str, call: Call<T>, formula: Formula) -> Step {
    Step::new::<T>(name, move |tester| {
        let shapes = tester.inputs(&[[2, 37, 75]], &[[1, 1, 1], [1, 256, 384]]);
        for (shape @ [count, m, n], transposed) in
            shapes.into_iter().flat_map(|shape| [(shape, false), (shape, true)])
        {
            let (a, a_values) =
                tester.random::<T, 3>(0, if transposed { [count, n, m] } else { shape })?;
            let (mut b, b_values) = tester.random::<T, 3>(1, shape)?;
            let (mut c, c_values) = tester.random::<T, 3>(2, shape)?;
            let factors = alpha_and_beta::<T::Scalar>();
            let form = if transposed { "transposed" } else { "as it is" };
            tester.announce(format_args!("shape {count}@{m}x{n}, A {form}"))?;
            let a = if transposed { a.view().t() } else { a.view() };
            call(tester.context, factors, a, &mut b, &mut c)?;
            compare_sums(&c.to_vec()?, |at| {
                let in_a =
                    if transposed { at - at % (m * n) + at % n * m + at / n % m } else { at };
                formula(factors.map(Number::to_wide), [a_values[in_a], b_values[at], c_values[at]])
            })?;
        }
        Ok(())
    })
}

/// Each pair of types is a program. A quick check takes those that have f32 or c32 on one side.
pub fn conversion_steps() -> Vec<Step> {
    macro_rules! steps {
        ($($from:ty: [$($quick:ty),*], [$($more:ty),*];)*) => {
            vec![$(Step::new::<$from>("convert", |tester| {
                $(convert::<$from, $quick>(tester)?;)*
                $(if !tester.quick {
                    convert::<$from, $more>(tester)?;
                })*
                Ok(())
            })),*]
        };
    }
    steps! {
        f16: [f32], [bf16, f64, Complex32, Complex64];
        bf16: [f32], [f16, f64, Complex32, Complex64];
        f32: [f16, bf16, f64, Complex32], [Complex64];
        f64: [f32], [f16, bf16, Complex32, Complex64];
        Complex32: [Complex32, Complex64], [];
        Complex64: [Complex32], [];
    }
}

fn convert<T: Number, U: Number>(tester: &mut Tester) -> Outcome {
    const LENGTH: usize = 1003;
    if !tester.context.device().supports(U::TYPE) {
        return Ok(());
    }
    let (from, values) = tester.random::<T, 1>(0, [LENGTH])?;
    let (mut to, _) = tester.random::<U, 1>(1, [LENGTH])?;
    tester.announce(format_args!("{LENGTH} elements, to {}", U::TYPE))?;
    tester.context.convert(&from, &mut to)?;
    // The host may round twice on the way to a half type, so the error is held to the nearest's.
    let nearest = |(index, &value): (usize, &Complex64)| Sample {
        index,
        value,
        tolerance: (U::from_wide(value).to_wide() - value).norm(),
    };
    compare(&to.to_vec()?, &values.iter().enumerate().map(nearest).collect::<Vec<_>>())
}

pub fn geru<T: Number + BlasElement>(tester: &mut Tester) -> Outcome {
    let ([m, n], [alpha, _]) = ([77, 163], alpha_and_beta::<T>());
    let ((x, x_values), (y, y_values)) = (tester.random::<T, 1>(0, [m])?, tester.random(1, [n])?);
    let (mut a, old) = tester.random(2, [m, n])?;
    tester.announce(format_args!("shape {m}x{n}"))?;
    tester.context.ger(alpha, &x, &y, &mut a)?;
    compare_sums(&a.to_vec()?, |at| {
        [alpha.to_wide() * x_values[at / n] * y_values[at % n], old[at]]
    })
}
