use fastrand::Rng;

use super::operands::*;
use super::{for_each_type, shapes};
use crate::context::Context;
use crate::element::BlasElement;
use crate::element::sealed::Widen;

fn check_factors<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for shape @ [_, rows, columns] in shapes() {
        let a = random::<T>(rng, shape);
        let mut placed = Placed::<T>::new(context, rng, &a);
        let lu = context.lu(placed.view_mut()).unwrap();
        let [l, u] = [lu.l(), lu.u()].map(|factor| matrices(factor.unwrap().view()));
        let pivots = lu.pivots().to_vec().unwrap();
        for (index, pivots) in pivots.chunks(rows.min(columns)).enumerate() {
            let mut swapped = a[index].clone();
            for (row, &pivot) in pivots.iter().enumerate() {
                (0..columns).for_each(|at| swapped.swap([row, at], [pivot as usize - 1, at]));
            }
            assert_product::<T>(&l[index], &u[index], &swapped);
            // Rounding may turn a near tie in a long elimination.
            let certain = pivots.len().min(if epsilon::<T>() < 1e-10 { usize::MAX } else { 8 });
            assert_eq!(pivots[..certain], eliminate(a[index].clone()).2[..certain]);
        }
        if rows == columns {
            check_square_methods!(T, context, rng, lu, a);
        }
        drop(lu);
        placed.read();
    }
}

for_each_type!(factors, check_factors);

fn check_zero_pivots<T: BlasElement>(context: &Context, rng: &mut Rng) {
    for [rows, columns] in [[8, 7], [9, 9], [150, 7]] {
        let mut a = random::<T>(rng, [4, rows, columns]);
        for (matrix, column) in [(1, 0), (1, 5), (2, 4), (2, 6)] {
            a[matrix].column_mut(column).fill(0.0.into());
        }
        let mut placed = Placed::<T>::new(context, rng, &a);
        let status = context.lu_unchecked(placed.view_mut()).unwrap().status().to_vec().unwrap();
        assert_eq!(status, [0, 1, 5, 0]);
        assert!(placed.read().iter().flatten().all(|value| value.is_finite()));
    }
}

for_each_type!(zero_pivots, check_zero_pivots);

/// Among equals the first row wins, however the rows are shared out.
fn check_ties<T: BlasElement>(context: &Context, rng: &mut Rng) {
    let sign = |row: usize| if row.is_multiple_of(3) { -2.0 } else { 2.0 };
    let a = Wide::from_shape_fn((300, 4), |(row, column)| match row >= 37 && row % 4 == column {
        true => sign(row).into(),
        false => 0.0.into(),
    });
    let mut placed = Placed::<T>::new(context, rng, &[a]);
    let lu = context.lu(placed.view_mut()).unwrap();
    assert_eq!(lu.pivots().to_vec().unwrap(), [41, 38, 39, 40]);
}

for_each_type!(ties, check_ties);
