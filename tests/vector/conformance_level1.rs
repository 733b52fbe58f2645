//! Level 1 at sizes around every pack, tile and group edge.

use kilnblas::{Complex64, Context, DeviceArray, Factor, Vector};

use crate::case::{Draw, Role, blas, conj, name, real};
use crate::optional::refused_for_f64;
use crate::reference::Number;
use crate::{CONTEXT, in_four_precisions, sized};

in_four_precisions!(element_wise, reductions, factors_on_the_device);

/// Calls `check` with each length, on tidy operands and on awkward ones.
pub fn for_each_length<T: Number>(context: &Context, mut check: impl FnMut(&mut Draw<T>, usize)) {
    let lengths: &[usize] = sized(
        &const { [0, 1, 5, 67, 16384 / size_of::<T>() + 3] },
        &[0, 1, 2, 3, 7, 8, 9, 31, 32, 33, 64, 67, 1023, 1024, 1025, 4097, 16384, 16385, 70_001],
    );
    let mut draw = Draw::new(context);
    for &n in lengths {
        for round in 0..sized(2, 5) {
            draw.tidy = round == 0;
            check(&mut draw, n);
        }
    }
}

pub fn element_wise<T: Number>(context: &Context) {
    for_each_length::<T>(context, |draw, n| {
        let (x, alpha, count) = (draw.vector(n, Role::Input), draw.factor(), n as i32);
        let (mut y, mut z) = (draw.vector(n, Role::Output), draw.vector(n, Role::Output));
        let (incx, incy, incz) = (x.increment, y.increment, z.increment);
        let routine = |stem| name::<T>(stem, stem);
        let case = |stem| format!("{} of {n} with {alpha:?}", routine(stem));

        context.axpy(alpha, x.view(), y.view_mut()).unwrap();
        let () = blas!(routine("axpy"); &count, &alpha, x.host(), &incx, y.host_mut(), &incy);
        y.check(&case("axpy"));

        context.swap(y.view_mut(), z.view_mut()).unwrap();
        let () = blas!(routine("swap"); &count, y.host_mut(), &incy, z.host_mut(), &incz);
        y.check(&case("swap"));

        context.scal(alpha, z.view_mut()).unwrap();
        let () = blas!(routine("scal"); &count, &alpha, z.host_mut(), &incz.abs());
        z.check(&case("scal"));

        y.array.poison();
        context.copy(x.view(), y.view_mut()).unwrap();
        let () = blas!(routine("copy"); &count, x.host(), &incx, y.host_mut(), &incy);
        y.check(&case("copy"));
    });
}

pub fn reductions<T: Number<Real: Number>>(context: &Context) {
    let (prefix, real_prefix) = (T::PREFIX, T::Real::PREFIX);
    let to_real = |stem: &str| match T::TYPE.is_complex() {
        true => format!("{real_prefix}{prefix}{stem}"),
        false => format!("{prefix}{stem}"),
    };
    for_each_length::<T>(context, |draw, n| {
        let (x, y, count) = (draw.vector(n, Role::Input), draw.vector(n, Role::Input), n as i32);
        let (incx, incy) = (x.increment, y.increment);
        let case = format!("{n} of {} at increments {incx} and {incy}", T::TYPE);
        for (stem, first) in [("dotu", x.view()), ("dotc", x.view().conj())] {
            let dot: T = blas!(name::<T>("dot", stem); &count, x.host(), &incx, y.host(), &incy);
            assert_eq!(context.dot(first, y.view()).unwrap(), dot, "{stem}, {case}");
        }
        let asum: T::Real = blas!(to_real("asum"); &count, x.host(), &incx.abs());
        assert_eq!(context.asum(x.view()).unwrap(), asum, "asum, {case}");
        let norm: T::Real = blas!(to_real("nrm2"); &count, x.host(), &incx.abs());
        let error = (context.nrm2(x.view()).unwrap() - norm).to_wide().norm();
        assert!(error <= 4.0 * T::EPSILON * norm.to_wide().re, "nrm2 is off by {error}, {case}");

        // Two equal peaks, so that the first must win wherever they fall.
        let mut values = x.values();
        for _ in 0..n.min(2) {
            values[draw.rng.usize(..n)] = real(draw.pick(&[9.0, -9.0]));
        }
        let index: i32 = blas!(format!("i{prefix}amax"); &count, &values[..], &1);
        values.push(Role::Input.filler());
        let peaks = draw.array(values, Role::Input);
        let found = context.iamax(peaks.view(0, [n], [1])).unwrap();
        assert_eq!(found, (index as usize).checked_sub(1), "iamax, {case}");
    });
}

#[test]
fn mixed_precision_dot_products() {
    if !CONTEXT.device().supports(kilnblas::ElementType::F64) {
        let x = Vector::from_slice(&CONTEXT, [1], &[1.0]).unwrap();
        refused_for_f64(CONTEXT.dsdot(&x, &x));
        return refused_for_f64(CONTEXT.sdsdot(0.5, &x, &x));
    }
    for_each_length::<f32>(&CONTEXT, |draw, n| {
        let (x, y, count) = (draw.vector(n, Role::Input), draw.vector(n, Role::Input), n as i32);
        let dot: f64 = blas!("dsdot"; &count, x.host(), &x.increment, y.host(), &y.increment);
        assert_eq!(CONTEXT.dsdot(x.view(), y.view()).unwrap(), dot);
        assert_eq!(CONTEXT.sdsdot(0.5, x.view(), y.view()).unwrap(), dot as f32 + 0.5);
    });
    // 4097² needs 25 bits.
    let x = Vector::from_slice(&CONTEXT, [1], &[4097.0]).unwrap();
    assert_eq!(CONTEXT.dsdot(&x, &x).unwrap(), 16_785_409.0);
    assert_eq!(CONTEXT.sdsdot(-16_785_408.0, &x, &x).unwrap(), 1.0);
}

fn factors_on_the_device<T: Number<Real: Number + kilnblas::FactorOf<T>>>(context: &Context) {
    let number = |re, im| T::from_wide(Complex64::new(re, im));
    let (a, b, c) = (number(6.0, -2.0), number(2.0, 2.0), number(1.0, -2.0));
    let numbers = Vector::from_slice(context, [4], &[T::zero(), a, b, c * a]).unwrap();
    let at = |index| numbers.view().element(index).unwrap();
    let two = DeviceArray::from_slice(context, [], &[real::<T::Real>(2.0)]).unwrap();
    let x = Vector::from_slice(context, [2], &[T::one(), number(2.0, 1.0)]).unwrap();
    let cases: [(Factor<T>, T); 7] = [
        (at(1).into(), a),
        (at(1).conj().into(), conj(a)),
        ((&two).into(), real(2.0)),
        (-Factor::quotient::<T, T>(at(1), at(2)), -a / b),
        (Factor::quotient::<T, T>(at(3), at(3)) * c, c),
        (Factor::quotient::<T, T::Real>(at(1), &two), a / real(2.0)),
        (Factor::reciprocal::<T>(at(2)), T::one() / b),
    ];
    for (factor, expected) in cases {
        let mut y = Vector::from_slice(context, [2], &[T::one(); 2]).unwrap();
        context.axpby(factor, &x, factor, &mut y).unwrap();
        let wanted = [real(2.0), number(3.0, 1.0)].map(|sum: T| expected * sum);
        for (ours, theirs) in y.to_vec().unwrap().into_iter().zip(wanted) {
            assert!(
                (ours - theirs).to_wide().norm() < 100.0 * T::EPSILON,
                "{ours:?}, not {theirs:?}"
            );
        }
    }

    // A zero that only the device knows of still keeps x from being read.
    let nan = Vector::from_slice(context, [2], &[Role::Input.filler::<T>(); 2]).unwrap();
    let mut y = Vector::from_slice(context, [2], &[a, b]).unwrap();
    context.axpy(at(0), &nan, &mut y).unwrap();
    // A result goes to its own element only.
    context.sum_into(&x, y.view_mut().element(1).unwrap()).unwrap();
    assert_eq!(y.to_vec().unwrap(), [a, number(3.0, 1.0)]);
}
