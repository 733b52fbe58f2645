use fastrand::Rng;
use ndarray::s;

use super::operands::*;
use super::{for_each_type, is_simulated, shapes};
use crate::context::Context;
use crate::element::BlasElement;
use crate::element::sealed::Widen;
use crate::error::Error;
use crate::ops::level3::Side;

/// Q from its stored reflectors, as LAPACK defines it.
fn product_of_reflectors(stored: &Wide, taus: &[num_complex::Complex64]) -> Wide {
    let mut q = Wide::eye(stored.nrows());
    for (step, &tau) in taus.iter().enumerate() {
        let mut v = stored.slice(s![.., step..=step]).to_owned();
        v.slice_mut(s![..step, ..]).fill(0.0.into());
        v[[step, 0]] = 1.0.into();
        q = &q - q.dot(&v).dot(&adjoint(&v)) * tau;
    }
    q
}

fn check_factors<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for shape @ [count, rows, columns] in shapes() {
        let mut a = random::<T>(rng, shape);
        // That reflector is the identity in a real type.
        a[0].slice_mut(s![1.., 0]).fill(0.0.into());
        let (mut placed, steps) = (Placed::<T>::new(context, rng, &a), rows.min(columns));
        let qr = context.qr(placed.view_mut()).unwrap();
        let [q, r] = [qr.q(), qr.r()].map(|factor| matrices(factor.unwrap().view()));
        for ((q, r), a) in q.iter().zip(&r).zip(&a) {
            assert_product::<T>(q, r, a);
            assert_product::<T>(&adjoint(q), q, &Wide::eye(steps));
            assert!(r.diag().iter().all(|value| value.im == 0.0));
        }

        let taus = Vec::from_iter(qr.tau().to_vec().unwrap().into_iter().map(T::widen));
        let last = count - 1;
        let whole = product_of_reflectors(&matrices(qr.factors())[last], &taus[last * steps..]);
        let wanted = rng.usize(..=rows.min(steps + 3));
        let formed = matrices(qr.q_columns(wanted).unwrap().view());
        assert_product::<T>(&whole, &Wide::eye(rows).slice_move(s![.., ..wanted]), &formed[last]);
        for (side, is_adjoint) in [(Side::Left, rng.bool()), (Side::Right, rng.bool())] {
            let c = random::<T>(
                rng,
                if side == Side::Left { [count, rows, 3] } else { [count, 2, rows] },
            );
            let mut product = Placed::<T>::new(context, rng, &c);
            match is_adjoint {
                true => qr.apply_q_h(side, product.view_mut()).unwrap(),
                false => qr.apply_q(side, product.view_mut()).unwrap(),
            }
            let q = if is_adjoint { adjoint(&whole) } else { whole.clone() };
            let [left, right] = if side == Side::Left { [&q, &c[last]] } else { [&c[last], &q] };
            assert_product::<T>(left, right, &product.read()[last]);
        }
        if rows == columns {
            check_square_methods!(T, context, rng, qr, a);
        }
        drop(qr);
        placed.read();
    }
}

for_each_type!(factors, check_factors);

fn check_least_squares<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let tall = if is_simulated() { [1, 27, 2] } else { [1, 9001, 17] };
    for shape @ [count, rows, columns] in shapes().into_iter().chain([tall]) {
        let (a, b) = (random::<T>(rng, shape), random::<T>(rng, [count, rows, 2]));
        let (mut placed, sides) =
            (Placed::<T>::new(context, rng, &a), Placed::<T>::new(context, rng, &b));
        let fit = match rows >= columns && shape != tall && rng.bool() {
            true => context.qr(placed.view_mut()).unwrap().least_squares(sides.view()),
            false => context.least_squares(placed.view_mut(), sides.view()),
        };
        let fit = fit.unwrap();
        assert_eq!((fit.rank, sides.read()), (vec![rows.min(columns); count], b.clone()));
        for (index, x) in matrices(fit.solution.view()).iter().enumerate() {
            let (a, residual) = (&a[index], &b[index] - a[index].dot(x));
            let scale =
                50.0 * epsilon::<T>() * (norm(a.view()) * norm(x.view()) + norm(b[index].view()));
            // The residual is orthogonal to A's columns.
            assert!(norm(adjoint(a).dot(&residual).view()) <= scale * norm(a.t()));
            for (column, given) in residual.columns().into_iter().zip(&fit.residuals[2 * index..]) {
                let length = column.iter().map(|it| it.norm_sqr()).sum::<f64>().sqrt();
                assert!((given.widen().re.sqrt() - length).abs() <= scale, "{given:?} {length}");
            }
            // The solution of least norm is a combination of the conjugates of A's rows.
            let mut rest = x.clone();
            let mut basis = adjoint(a);
            for step in (0..rows).filter(|_| rows < columns) {
                let v = basis.slice(s![.., step..=step]).to_owned();
                let dual = adjoint(&v) / adjoint(&v).dot(&v)[[0, 0]];
                rest = &rest - v.dot(&dual.dot(&rest));
                basis = &basis - v.dot(&dual.dot(&basis));
            }
            assert!(
                rows >= columns || norm(rest.view()) <= 200.0 * epsilon::<T>() * norm(x.view())
            );
        }
    }
}

for_each_type!(least_squares, check_least_squares);

fn check_dependence<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for [rows, columns] in [[9, 7], [160, 5]] {
        let mut a = random::<T>(rng, [3, rows, columns]);
        // Columns of very different lengths are not dependent.
        a[0].column_mut(1).mapv_inplace(|value| value * 1e-20);
        let combination = &a[1].column(0) - &a[1].column(3) * 0.3;
        a[1].column_mut(2).assign(&combination);
        a[2].column_mut(4).fill(0.0.into());
        for (batch, deficient) in [(&a[..1], None), (&a[..], Some(1)), (&a[2..], Some(0))] {
            let (mut placed, is_wide) = (Placed::<T>::new(context, rng, batch), rng.bool());
            let b = random::<T>(rng, [batch.len(), if is_wide { columns } else { rows }, 1]);
            let view = if is_wide { placed.view_mut().t() } else { placed.view_mut() };
            match context.least_squares(view, Placed::<T>::new(context, rng, &b).view()) {
                Err(Error::RankDeficient { matrix }) => assert_eq!(Some(matrix), deficient),
                other => assert!(other.is_ok() && deficient.is_none(), "{other:?}"),
            }
        }
    }
}

for_each_type!(dependence, check_dependence);
