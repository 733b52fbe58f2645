//! Triangles that are ill-conditioned, badly scaled, or meet an infinity.

use fastrand::Rng;
use kilnblas::{Complex64, Side, Triangle};

use crate::case::{Case, Routine};
use crate::operand::{Dense, Placed, uniform};
use crate::reference::Number;
use crate::{CONTEXT, for_each_type, sized};

/// Both sides and both triangles, or on the simulator one of each.
fn cases(routine: Routine) -> impl Iterator<Item = Case> {
    let (order, other) = sized((20, 2), (300, 19));
    let plain = |case: &Case| case.transpose[0] == b'N' && !case.unit_diagonal;
    let cases = Case::all_options(routine).into_iter().filter(plain);
    cases.step_by(sized(3, 1)).map(move |case| Case { order, other, ..case })
}

fn on_device<T: Number>(case: &Case, a: &Dense<T>, b: &Dense<T>, rng: &mut Rng) -> Dense<T> {
    let [a, mut b] =
        [a, b].map(|matrix| Placed::new(&CONTEXT, std::slice::from_ref(matrix), 7.0.into(), rng));
    case.run(&CONTEXT, a.view(), a.view(), b.view_mut()).unwrap();
    b.read().remove(0)
}

/// The reference's product of the triangle and `x`, in double precision.
fn multiplied<T: Number>(
    case: &Case,
    [a, x]: [&Dense<T>; 2],
    change: fn(Complex64) -> Complex64,
) -> Dense<Complex64> {
    let [a, mut x] =
        [a, x].map(|m| Dense::from_fn(m.shape, |row, column| change(m.at(row, column))));
    Case { routine: Routine::Trmm, ..*case }.run_reference(&a, &a, &mut x);
    x
}

/// Substitution gives `|A X - B| <= order epsilon |A| |X|` in every element, whatever A's
/// condition. Inverting even small blocks does not, when X is far smaller than `|A⁻¹| |B|`.
fn check_backward_error<T: Number>() {
    let mut rng = Rng::with_seed(3);
    for case in cases(Routine::Trsm) {
        // The inverse of each block of 16 rows grows like 4^16, or 2^16 in single precision. Weak
        // links between the blocks keep the growth of rounding errors from overflowing.
        let growth = if T::EPSILON < 1e-10 { 3.0 } else { 1.0 };
        let a = Dense::<T>::from_fn([case.order; 2], |row, column| {
            let near_one = 1.0 + 0.1 * uniform(&mut rng);
            match row / 16 == column / 16 {
                true if row == column => near_one,
                true => -growth * near_one,
                false => uniform(&mut rng) * T::EPSILON.sqrt() * 1e-2,
            }
        });
        let x = Dense::<T>::from_fn(case.shapes()[1], |_, _| uniform(&mut rng));
        let exact = multiplied(&case, [&a, &x], |z| z);
        let b = Dense::<T>::from_fn(exact.shape, |row, column| exact.at(row, column));

        let solved = on_device(&case, &a, &b, &mut rng);
        let again = multiplied(&case, [&a, &solved], |z| z);
        let bound = multiplied(&case, [&a, &solved], |z| z.norm().into());
        for (at, given) in b.values.iter().enumerate() {
            let error = (again.values[at] - given.to_wide()).norm() / bound.values[at].re;
            assert!(error <= 16.0 * T::EPSILON, "backward error {error:e} at {at} in {case:?}");
        }
    }
}

for_each_type!(ill_conditioned, check_backward_error);

/// The squares of these diagonals overflow or vanish.
fn check_extreme_diagonals<T: Number>() {
    let mut rng = Rng::with_seed(4);
    let extreme = if T::EPSILON < 1e-10 { 1e300 } else { 1e30 };
    let directions = [Complex64::new(3.0, 4.0), Complex64::new(-4.0, 3.0)];
    let diagonal = |row: usize| directions[row % 2] * [extreme, 1.0 / extreme][row / 2];
    let a = Dense::<T>::from_fn([4, 4], |row, column| diagonal(row) * f64::from(row == column));
    let b = Dense::<T>::from_fn([4, 1], |row, _| 2.0 * diagonal(row));
    let case = Case { order: 4, other: 1, ..Case::all_options(Routine::Trsm)[0] };
    for x in on_device(&case, &a, &b, &mut rng).values {
        assert!((x.to_wide() - 2.0).norm() <= 16.0 * T::EPSILON, "{x:?}");
    }
}

for_each_type!(extreme_diagonals, check_extreme_diagonals);

fn check_infinity<T: Number>() {
    let mut rng = Rng::with_seed(5);
    for case in cases(Routine::Trmm).chain(cases(Routine::Trsm)) {
        let a = Dense::<T>::from_fn([case.order; 2], |row, column| {
            uniform(&mut rng) / case.order as f64 + f64::from(row == column)
        });
        // Along A's order, and across it.
        let axes =
            |row, column| if case.side == Side::Left { (row, column) } else { (column, row) };
        let source = (case.order / 2 + 3, 1);
        let b = Dense::<T>::from_fn(case.shapes()[1], |row, column| {
            if axes(row, column) == source { f64::INFINITY.into() } else { uniform(&mut rng) }
        });
        let result = on_device(&case, &a, &b, &mut rng);
        let forwards = (case.side == Side::Left) == (case.triangle == Triangle::Lower);
        for (at, value) in result.values.iter().enumerate() {
            let (along, across) = axes(at % result.shape[0], at / result.shape[0]);
            let after = if forwards { along >= source.0 } else { along <= source.0 };
            let reached = across == source.1 && after;
            assert_eq!(value.to_wide().is_finite(), !reached, "{along}, {across} in {case:?}");
        }
    }
}

for_each_type!(an_infinity_reaches_only_what_depends_on_it, check_infinity);
