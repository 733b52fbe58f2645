//! Calls from several threads on one context.

use fastrand::Rng;

use crate::CONTEXT;
use crate::case::{Case, Routine};

#[test]
fn threads_do_not_share_an_expanded_block() {
    let case = Case { order: 40, other: 9, ..Case::all_options(Routine::Symm)[0] };
    std::thread::scope(|scope| {
        for mut rng in (0..4).map(Rng::with_seed) {
            scope.spawn(move || (0..50).for_each(|_| case.check::<f32>(&CONTEXT, &mut rng)));
        }
    });
}
