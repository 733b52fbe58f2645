//! Every option of every routine, at sizes on both sides of each block's edge.

use fastrand::Rng;
use kilnblas::{Complex64, Context};

use crate::case::Routine::*;
use crate::case::{Case, Routine};
use crate::reference::Number;
use crate::{CONTEXT, for_each_type, is_simulated, sized};

/// Pairs of the square matrix's order and the other size.
type Sizes<'a> = &'a [(usize, usize)];

#[rustfmt::skip]
const SIZES: Sizes<'_> = &[
    (0, 3), (3, 0), (1, 1), (2, 9), (7, 1), (16, 16), (17, 33), (63, 2), (65, 31), (127, 17),
    (128, 64), (129, 65), (256, 3), (257, 1), (521, 21), (19, 300),
];

fn check_routine<T: Number>(context: &Context, routine: Routine, sizes: Sizes<'_>) {
    let mut rng = Rng::with_seed(routine as u64 + 16 * T::PREFIX as u64);
    for &(order, other) in sizes {
        let mut cases = Case::all_options(routine);
        if is_simulated() {
            rng.shuffle(&mut cases);
            cases.truncate(if order < 32 { 2 } else { 1 });
        }
        for case in cases {
            let mut scalar = |real: bool| {
                let choices = [(0.0, 0.0), (1.0, 0.0), (0.7, -0.9), (-1.3, 0.4), (2.0, 1.0)];
                let (re, im) = choices[rng.usize(..choices.len())];
                Complex64::new(re, if real { 0.0 } else { im })
            };
            let (alpha, beta) = (scalar(routine == Herk), scalar(matches!(routine, Herk | Her2k)));
            // With alpha = 0 no block is computed, so `special_scalars` covers it.
            let alpha = if alpha == Complex64::ZERO { -Complex64::ONE } else { alpha };
            Case { order, other, alpha, beta, ..case }.check::<T>(context, &mut rng);
        }
    }
}

fn check<T: Number>(routines: &[Routine], simulated_sizes: Sizes<'_>) {
    let sizes = sized(simulated_sizes, SIZES);
    for &routine in routines {
        check_routine::<T>(&CONTEXT, routine, sizes);
    }
}

for_each_type!(symmetric_products, check, &[Symm, Hemm], &[(0, 3), (3, 0), (17, 3)]);
for_each_type!(updates, check, &[Syrk, Herk, Syr2k, Her2k, Gemmt], &[(0, 3), (3, 0), (9, 2)]);
for_each_type!(triangular, check, &[Trmm, Trsm], &[(0, 3), (3, 0), (1, 1), (18, 35), (130, 2)]);

/// With no scratch, the blocks of a symmetric matrix have 64 rows or fewer.
fn check_without_scratch<T: Number>() {
    let context = Context::builder().scratch_limit(0).build().unwrap();
    if is_simulated() {
        return check_routine::<T>(&context, Hemm, &[(65, 2)]);
    }
    for routine in [Symm, Hemm] {
        check_routine::<T>(&context, routine, &[(32, 5), (33, 1), (64, 20), (65, 7), (201, 18)]);
    }
    check_routine::<T>(&context, Trsm, &[(130, 18)]);
}

for_each_type!(without_scratch, check_without_scratch);

fn check_special_scalars<T: Number>() {
    let mut rng = Rng::with_seed(1);
    let order = sized(3, 131);
    for routine in [Symm, Hemm, Syrk, Herk, Syr2k, Her2k, Trmm, Trsm, Gemmt] {
        let cases = Case::all_options(routine);
        for (alpha, beta) in [(0.0, 0.0), (0.0, 1.0), (0.0, 2.0), (1.0, 0.0), (1.0, 1.0)] {
            let (case, alpha, beta) = (cases[rng.usize(..cases.len())], alpha.into(), beta.into());
            Case { order, other: 5, alpha, beta, ..case }.check::<T>(&CONTEXT, &mut rng);
        }
    }
}

for_each_type!(special_scalars, check_special_scalars);

#[test]
fn sizes_past_the_largest_block() {
    let sizes = sized((20, 3), (2100, 35));
    for routine in [Symm, Trmm, Trsm] {
        let (mut rng, cases) = (Rng::with_seed(2), Case::all_options(routine));
        for case in [cases[0], cases[cases.len() - 1]] {
            Case { order: sizes.0, other: sizes.1, ..case }.check::<f32>(&CONTEXT, &mut rng);
        }
    }
}
