//! Each function against the host's. One kernel takes them all, a row each.

use std::f64::consts::{FRAC_2_PI, FRAC_2_SQRT_PI};

use fastrand::Rng;
use half::{bf16, f16};
use ndarray::Zip;
use num_complex::{Complex32, Complex64};

use super::{CONTEXT, Strided, contexts, is_near};
use crate::conformance::is_refused;
use crate::element::{BlasElement, RealElement};
use crate::{Activation, Expr, Matrix, Vector};

/// Row `i` is `rows[i]`.
fn stacked<'a, T: BlasElement>(rows: impl Iterator<Item = Expr<'a, T>>) -> Expr<'a, T> {
    let (one, mut place) = (Expr::from(1), Expr::from(0));
    let chosen = rows.reduce(|above, row| {
        place = &place + &one;
        Expr::row().less(&place).select(above, row)
    });
    chosen.unwrap()
}

fn erf(x: f64) -> f64 {
    let terms = (1..200).scan(x, |term, n| {
        Some(std::mem::replace(term, *term * 2.0 * x * x / f64::from(2 * n + 1)))
    });
    if x.abs() > 6.0 { x.signum() } else { FRAC_2_SQRT_PI * (-x * x).exp() * terms.sum::<f64>() }
}

fn check_real<T: RealElement>(tolerance: f64) {
    let special =
        [0.0, 1.0, -1.0, 0.5, -2.5, 1e-6, 30.0, -30.0, f64::NAN, f64::INFINITY, -f64::INFINITY];
    let values = special.into_iter().chain((0..24).map(|at| 0.23 * f64::from(at) - 2.0));
    let values: Vec<T> = values.map(|x| T::narrow(x.into())).collect();
    let input = Vector::from_slice(&CONTEXT, [values.len()], &values).unwrap();
    let (x, y) = (input.expr(), Expr::from(T::narrow(1.75.into())));
    fn gated(x: f64, gate: f64) -> f64 {
        if gate == 0.0 { 0.0 } else { x * gate }
    }
    type Reference = fn(f64) -> f64;
    let cases: Vec<(&str, Expr<T>, Reference)> = vec![
        ("recip", x.recip(), f64::recip),
        ("divide", &x / &y, |x| x / 1.75),
        ("sqrt", x.sqrt(), f64::sqrt),
        ("exp", x.exp(), f64::exp),
        ("exp_m1", x.exp_m1(), f64::exp_m1),
        ("ln", x.ln(), f64::ln),
        ("ln_1p", x.ln_1p(), f64::ln_1p),
        ("log2", x.log2(), f64::log2),
        ("log10", x.log10(), f64::log10),
        ("sin", x.sin(), f64::sin),
        ("cos", x.cos(), f64::cos),
        ("tan", x.tan(), f64::tan),
        ("asin", x.asin(), f64::asin),
        ("acos", x.acos(), f64::acos),
        ("atan", x.atan(), f64::atan),
        ("atan2", y.atan2(&x), |x| 1.75_f64.atan2(x)),
        ("sinh", x.sinh(), f64::sinh),
        ("cosh", x.cosh(), f64::cosh),
        ("tanh", x.tanh(), f64::tanh),
        ("erf", x.erf(), erf),
        ("sigmoid", x.sigmoid(), |x| 1.0 / (1.0 + (-x).exp())),
        ("ceil", x.ceil(), f64::ceil),
        ("round", x.round(), f64::round),
        ("powf", x.powf(&y), |x| x.powf(1.75)),
        ("parts", x.re() + x.im() + x.conj(), |x| 2.0 * x),
        ("is_nan", x.is_nan().cast(), |x| x.is_nan().into()),
        ("minimum", y.minimum(&x), |x| if x.is_nan() { x } else { x.min(1.75) }),
        ("maximum", x.maximum(&y), |x| if x.is_nan() { x } else { x.max(1.75) }),
        ("to i32", x.cast::<i32>().cast(), |x| f64::from(x as i32)),
        ("relu", x.activation(Activation::Relu), |x| if x < 0.0 { 0.0 } else { x }),
        ("gelu", x.activation(Activation::Gelu), |x| gated(x, 0.5 + 0.5 * erf(x / 2_f64.sqrt()))),
        ("silu", x.activation(Activation::Silu), |x| gated(x, 1.0 / (1.0 + (-x).exp()))),
        ("gelu_tanh", x.activation(Activation::GeluTanh), |x| {
            gated(x, 0.5 + 0.5 * (FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x)).tanh())
        }),
    ];
    let mut output = Matrix::<T>::zeros(&CONTEXT, [cases.len(), values.len()]).unwrap();
    output.assign(stacked(cases.iter().map(|case| case.1.clone()))).unwrap();
    for (row, (name, _, reference)) in output.to_vec().unwrap().chunks(values.len()).zip(&cases) {
        for (found, x) in row.iter().zip(&values) {
            let (found, x) = (found.widen().re, x.widen().re);
            assert!(is_near(found, reference(x), tolerance), "{name}({x}) is {found}");
        }
    }
}

#[test]
fn real_functions_in_f32() {
    check_real::<f32>(4e-6);
}

#[test]
fn real_functions_in_f64() {
    if !is_refused(crate::ElementType::F64) {
        check_real::<f64>(2e-14);
    }
}

fn check_complex<T: BlasElement>(context: &crate::Context, tolerance: f64) {
    let rng = &mut Rng::with_seed(3);
    for length in [1, 8, 37, 40, 64] {
        let mut random = || Strided::<T>::integers(context, rng, [1, 1, 1, length]);
        let (a, b, scalar) = (random(), random(), Complex64::new(0.5, -2.0));
        let (x, y) = (a.view().expr(), b.view().conj() + T::narrow(scalar));
        type Reference = fn(Complex64, Complex64) -> Complex64;
        let cases: Vec<(Expr<T>, Reference)> = vec![
            (&x * &y - &x, |x, y| x * y - x),
            (-&x / &y, |x, y| -x / y),
            (y.recip().conj(), |_, y| y.inv().conj()),
            (x.exp(), |x, _| x.exp()),
            (y.ln(), |_, y| y.ln()),
            (x.sqrt(), |x, _| x.sqrt()),
            ((x.abs() + x.re() * y.im()).cast(), |x, y| (x.norm() + x.re * y.im).into()),
            (x.cast::<Complex32>().cast(), |x, _| x),
            (
                (x.equal(x.conj()) | x.is_nan()).select(&x, &y),
                |x, y| if x.im == 0.0 { x } else { y },
            ),
        ];
        let mut output = Strided::<T>::integers(context, rng, [1, 1, cases.len(), length]);
        output.view_mut().assign(stacked(cases.iter().map(|case| case.0.clone()))).unwrap();
        for (row, (_, reference)) in cases.iter().enumerate() {
            let found = output.written().select(ndarray::Axis(2), &[row]);
            Zip::from(&found).and(&a.complex()).and(&b.complex()).for_each(|found, &x, y| {
                let right = reference(x, y.conj() + scalar);
                assert!(
                    (found - right).norm() <= tolerance * right.norm(),
                    "{row}: {found} for {right}"
                );
            });
        }
    }
}

#[test]
fn complex_functions() {
    let [own, other] = contexts();
    check_complex::<Complex32>(own, 4e-6);
    if !is_refused(crate::ElementType::C64) {
        check_complex::<Complex64>(other, 1e-14);
    }
}

#[test]
fn half_types_are_rounded_once_to_nearest() {
    let ties = [
        1.0 + 2_f32.powi(-11),
        1.0 + 3.0 * 2_f32.powi(-11),
        1.0 + 2_f32.powi(-8),
        1.0 + 3.0 * 2_f32.powi(-8),
    ];
    let values =
        [&ties[..], &[0.1, -65520.0, 3e-8, 1e-5, f32::MAX, f32::from_bits(0x7fff_ffff)]].concat();
    let x = Vector::from_slice(&CONTEXT, [values.len()], &values).unwrap();
    let halves: Vector<f16> = x.expr().eval().unwrap();
    let brains: Vector<bf16> = x.expr().eval().unwrap();
    for ((half, brain), x) in
        halves.to_vec().unwrap().into_iter().zip(brains.to_vec().unwrap()).zip(values)
    {
        assert!(is_near(half.to_f64(), f16::from_f32(x).to_f64(), 0.0), "{x} became {half}");
        assert!(is_near(brain.to_f64(), bf16::from_f32(x).to_f64(), 0.0), "{x} became {brain}");
    }
}
