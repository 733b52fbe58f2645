//! Constructing and applying plane rotations.

use kilnblas::{Complex64, Context, DeviceArray, RealElement, Vector};

use crate::case::{GUARD, Role, blas, conj, name, real};
use crate::conformance_level1::for_each_length;
use crate::optional::check_or_refusal;
use crate::reference::Number;
use crate::{CONTEXT, in_four_precisions};

in_four_precisions!(rot, rotg);

fn single<T: Number>(value: T) -> DeviceArray<T, 0> {
    DeviceArray::from_slice(&CONTEXT, [], &[value]).unwrap()
}

fn assert_close<T: Number>(ours: &[T], theirs: &[T], case: &str) {
    for (x, y) in ours.iter().zip(theirs) {
        let close = (*x - *y).to_wide().norm() <= 16.0 * T::EPSILON * y.to_wide().norm();
        assert!(close, "{case}: {ours:?}, not {theirs:?}");
    }
}

fn rot<T: Number<Real: Number>>(context: &Context) {
    for_each_length::<T>(context, |draw, n| {
        let (mut x, mut y) = (draw.vector(n, Role::Output), draw.vector(n, Role::Output));
        let (incx, incy, count) = (x.increment, y.increment, n as i32);
        let (c, s) = (real::<T::Real>(0.5), real::<T::Real>(-2.0));
        context.rot(x.view_mut(), y.view_mut(), c, real::<T>(-2.0)).unwrap();
        let routine = name::<T>("rot", &format!("{}rot", T::Real::PREFIX));
        let () = blas!(routine; &count, x.host_mut(), &incx, y.host_mut(), &incy, &c, &s);

        // BLAS has no routine with a complex sine.
        let s = draw.number();
        context.rot(x.view_mut(), y.view_mut(), c, s).unwrap();
        for (i, (p, q)) in x.values().into_iter().zip(y.values()).enumerate() {
            let (x_at, y_at) = (x.index(i), y.index(i));
            x.host_mut()[x_at] = real::<T>(0.5) * p + s * q;
            y.host_mut()[y_at] = real::<T>(0.5) * q - conj(s) * p;
        }
        x.check(&format!("{routine} of {n}, x"));
        y.check(&format!("{routine} of {n}, y"));
    });
}

/// The new a, b, c and s.
fn our_rotg<T: Number<Real: Number>>(context: &Context, a: T, b: T) -> [T; 4] {
    let (mut a, mut b, mut s) = (single(a), single(b), single(real::<T>(GUARD)));
    let mut c = single(real::<T::Real>(GUARD));
    context.rotg(&mut a, &mut b, &mut c, &mut s).unwrap();
    let [a, b, s] = [a, b, s].map(|number| number.to_vec().unwrap()[0]);
    [a, b, T::from_wide(c.to_vec().unwrap()[0].to_wide()), s]
}

/// The same for an a and b that are not zero. Complex ones go by the definition, as the BLAS at hand
/// may be OpenBLAS 0.3.24 to 0.3.26, which divides Im r by whatever follows c in memory.
fn expected_rotg<T: Number<Real: Number>>(a: T, b: T) -> [T; 4] {
    if T::TYPE.is_complex() {
        let (f, g) = (a.to_wide(), b.to_wide());
        let (phase, length) = (f / f.norm(), f.norm().hypot(g.norm()));
        let (c, s) = (f.norm() / length, phase * g.conj() / length);
        return [phase * length, g, c.into(), s].map(T::from_wide);
    }
    let (mut r, mut z, mut c, mut s) = (a, b, T::zero(), T::zero());
    let () = blas!(name::<T>("rotg", "rotg"); &mut r, &mut z, &mut c, &mut s);
    [r, z, c, s]
}

fn rotg<T: Number<Real: Number>>(context: &Context) {
    let number = |(re, im)| T::from_wide(Complex64::new(re, im));
    let values = [(0.3, 0.1), (-0.4, 2.0), (0.4, -0.7), (5.0, 0.0)].map(number);
    for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
        let expected = expected_rotg(a, b);
        assert_close(&our_rotg(context, a, b), &expected, &format!("rotg({a:?}, {b:?})"));

        // The squares of these leave the range, which older libraries get wrong.
        let huge = if size_of::<T::Real>() == 4 { 1e30 } else { 1e300 };
        for scale in [huge, 1.0 / huge].map(real::<T>) {
            let [r, _, c, s] = our_rotg(context, a * scale, b * scale);
            assert_close(
                &[r, c, s],
                &[expected[0] * scale, expected[2], expected[3]],
                "scaled rotg",
            );
        }
    }
    // Libraries differ on zeros; these are the reference's results.
    let (zero, one, b) = (T::zero(), T::one(), real::<T>(-2.0));
    assert_eq!(our_rotg(context, zero, zero), [zero, zero, one, zero]);
    assert_eq!(our_rotg(context, b, zero), [b, zero, one, zero]);
    let expected = if T::TYPE.is_complex() { [-b, b, zero, -one] } else { [b, one, zero, one] };
    assert_eq!(our_rotg(context, zero, b), expected);

    let [infinity, minus_infinity] = [f64::INFINITY, f64::NEG_INFINITY].map(real::<T>);
    assert_eq!(our_rotg(context, zero, infinity)[0], infinity);
    if !T::TYPE.is_complex() {
        assert_eq!(our_rotg(context, one, infinity)[..3], [infinity, one, zero]);
        assert_eq!(our_rotg(context, minus_infinity, one)[0], minus_infinity);
    }
}

fn rotm<T: Number + RealElement>() {
    for_each_length::<T>(&CONTEXT, |draw, n| {
        let (mut x, mut y) = (draw.vector(n, Role::Output), draw.vector(n, Role::Output));
        let (incx, incy, count, nan) = (x.increment, y.increment, n as i32, f64::NAN);
        let forms = [
            [-1.0, 2.0, 3.0, -1.0, 0.5],
            [0.0, nan, 3.0, -2.0, nan],
            [1.0, 2.0, nan, nan, -3.0],
            [-2.0, nan, nan, nan, nan],
        ];
        for form in forms {
            let param = draw.array(form.map(real).to_vec(), Role::Input);
            CONTEXT.rotm(x.view_mut(), y.view_mut(), param.view(0, [5], [1])).unwrap();
            let routine = name::<T>("rotm", "");
            let () =
                blas!(routine; &count, x.host_mut(), &incx, y.host_mut(), &incy, &param.host[..]);
        }
        x.check(&format!("rotm of {n}, x"));
        y.check(&format!("rotm of {n}, y"));
    });
}

/// The new d1, d2 and x1, then param.
fn our_rotmg<T: Number + RealElement>(input: [T; 4]) -> Vec<T> {
    let [mut d1, mut d2, mut x1, y1] = input.map(single);
    let mut param = Vector::from_slice(&CONTEXT, [5], &[real(GUARD); 5]).unwrap();
    CONTEXT.rotmg(&mut d1, &mut d2, &mut x1, &y1, &mut param).unwrap();
    [d1.to_vec(), d2.to_vec(), x1.to_vec(), param.to_vec()].map(Result::unwrap).concat()
}

fn rotmg<T: Number + RealElement>() {
    let ordinary = [[0.1, 0.3, 1.2, 0.2], [0.7, 0.2, 0.6, 4.2], [4.0, -0.5, 8.0, 4.0]];
    for input in ordinary.map(|input| input.map(real::<T>)) {
        let ([mut d1, mut d2, mut x1, y1], mut param) = (input, [real::<T>(GUARD); 5]);
        let () = blas!(name::<T>("rotmg", ""); &mut d1, &mut d2, &mut x1, &y1, &mut param);
        assert_close(&our_rotmg(input), &[&[d1, d2, x1], &param[..]].concat(), "rotmg");
    }
    let identity = [2.0, 3.0, 4.0, -2.0, GUARD, GUARD, GUARD, GUARD].map(real::<T>);
    assert_eq!(our_rotmg([2.0, 3.0, 4.0, 0.0].map(real::<T>)), identity);
    for impossible in [[-1.0, 1.0, 1.0, 1.0], [1.0, -4.0, 1.0, 1.0]] {
        let zeros = [0.0, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0].map(real::<T>);
        assert_eq!(our_rotmg(impossible.map(real::<T>)), zeros);
    }

    // Weights that need rescaling, once or more, are checked against the definition.
    let extreme = [[4e10, 0.02, 1e-5, 10.0], [2e-10, 0.04, 1e5, 10.0], [1e-20, 1e18, 3.0, 1e-21]];
    for input @ [d1, d2, x1, y1] in extreme {
        let output: Vec<f64> =
            our_rotmg(input.map(real::<T>)).iter().map(|x| x.to_wide().re).collect();
        let [e1, e2, x, form, h11, h21, h12, h22] = output[..] else { unreachable!() };
        assert_eq!(form, -1.0);
        assert!([e1, e2].iter().all(|weight| weight.log2().abs() < 24.0), "{output:?}");
        let ours = [
            h11 * x1 + h12 * y1,
            h21 * x1,
            e1 * h11 * h11 + e2 * h21 * h21,
            e1 * h12 * h12 + e2 * h22 * h22,
        ];
        assert_close(&ours.map(real::<T>), &[x, -h22 * y1, d1, d2].map(real), "rescaled rotmg");
    }
    let endless = our_rotmg([f64::INFINITY, 1.0, 1.0, 1.0].map(real::<T>));
    assert_eq!(endless[0], real(f64::INFINITY));
}

#[test]
fn modified_rotations() {
    rotm::<f32>();
    check_or_refusal::<f64>(rotm::<f64>);
    rotmg::<f32>();
    check_or_refusal::<f64>(rotmg::<f64>);
}
