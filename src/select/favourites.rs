//! The best choice for each of the latest products, since ranking takes as long as a launch.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use crate::element::ElementType;
use crate::kernels::gemm::{Arithmetic, Choice};
use crate::problem::{GemmProblem, Slot};

/// Enough for all the products of a large factorisation.
const MOST: usize = 4096;

/// Everything of a product that its estimates depend on.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    arithmetic: Arithmetic,
    sizes: [usize; 4],
    /// For A, B and C: the strides, the offset within a vector, and whether it is in scratch.
    operands: [([isize; 3], u8, bool); 3],
    narrowed: [Option<ElementType>; 2],
    switches: [bool; 2],
}

impl Key {
    fn of(problem: &GemmProblem) -> Self {
        Self {
            arithmetic: Arithmetic::of(problem),
            sizes: [problem.batch(), problem.m(), problem.n(), problem.k()],
            operands: [problem.a, problem.b, problem.c].map(|it| {
                (it.layout.strides, (it.layout.offset % 16) as u8, it.slot == Slot::Scratch)
            }),
            narrowed: problem.narrowed,
            switches: [problem.aligned_buffers, problem.band.is_some()],
        }
    }
}

#[derive(Default)]
pub struct Favourites(RwLock<HashMap<Key, Option<Choice>, lru::DefaultHasher>>);

impl Favourites {
    /// What `find` gives for the problem, or gave for one like it.
    pub fn get(
        &self,
        problem: &GemmProblem,
        find: impl FnOnce() -> Option<Choice>,
    ) -> Option<Choice> {
        let key = Key::of(problem);
        if let Some(&known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        let found = find();
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if all.len() >= MOST {
            all.clear();
        }
        all.insert(key, found);
        found
    }
}
