//! The named sets of products.

use fastrand::Rng;

use crate::arguments::{Shape, Transpose};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Suite {
    /// Squares, skinny products, long k, transformer layers and batches
    Shapes,
    /// 300 products of any sizes and layouts, drawn from --seed
    Random,
}

/// A shape, with its layout if the suite chooses that too.
pub type Member = (Shape, Option<Transpose>);

const SHAPES: [Shape; 14] = [
    Shape::cube(256),
    Shape::cube(512),
    Shape::cube(1000),
    Shape::product(1, 4095, 4097, 4093),
    Shape::product(1, 8, 3200, 3200),
    Shape::product(1, 1, 1029, 12544),
    Shape::product(1, 4096, 16, 4096),
    Shape::product(1, 64, 64, 262_144),
    Shape::product(1, 4096, 4096, 32),
    Shape::product(1, 512, 3072, 768),
    Shape::product(1, 197, 768, 3072),
    Shape::product(10_000, 16, 16, 16),
    Shape::product(1000, 64, 64, 64),
    Shape::product(96, 512, 512, 64),
];

const RANDOM_MEMBERS: usize = 300;
const LONGEST_SIDE: usize = 16_384;
const LARGEST_BATCH: usize = 4096;
/// 4 GB of f64, so that every type gets the same shapes.
const MOST_ELEMENTS_IN_A_BATCH: usize = 500_000_000;

impl Suite {
    pub fn members(self, seed: u64) -> Vec<Member> {
        match self {
            Self::Shapes => SHAPES.map(|shape| (shape, None)).into(),
            Self::Random => {
                let mut rng = Rng::with_seed(seed);
                (1..=RANDOM_MEMBERS).map(|number| draw(&mut rng, number % 5 == 0)).collect()
            }
        }
    }
}

fn draw(rng: &mut Rng, is_batch: bool) -> Member {
    loop {
        let count = if is_batch { log_uniform(rng, 2, LARGEST_BATCH) } else { 1 };
        let [m, n, k] = [(); 3].map(|()| log_uniform(rng, 1, LONGEST_SIDE));
        if !is_batch || m * k + k * n + m * n <= MOST_ELEMENTS_IN_A_BATCH / count {
            let transpose = Transpose { a: rng.bool(), b: rng.bool() };
            return (Shape::product(count, m, n, k), Some(transpose));
        }
    }
}

fn log_uniform(rng: &mut Rng, least: usize, most: usize) -> usize {
    let span = (most + 1) as f64 / least as f64;
    ((least as f64 * span.powf(rng.f64())) as usize).min(most)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_random_suite_follows_its_seed_and_spreads_over_sizes_and_layouts() {
        let members = Suite::Random.members(7);
        assert_eq!(members, Suite::Random.members(7));
        assert_ne!(members, Suite::Random.members(8));
        assert_eq!(members.len(), 300);

        let (batches, singles): (Vec<_>, Vec<_>) =
            members.iter().map(|member| member.0).partition(|shape| shape.count > 1);
        assert_eq!(batches.len(), 60);
        for Shape { count, m, n, k } in batches {
            let k = k.unwrap();
            assert!(count <= 4096 && 8 * count * (m * k + k * n + m * n) <= 4_000_000_000);
        }

        let sides: Vec<_> = singles.iter().flat_map(|it| [it.m, it.n, it.k.unwrap()]).collect();
        assert!(sides.iter().all(|side| (1..=16_384).contains(side)));
        for power in 0..14 {
            let share = sides.iter().filter(|side| side.ilog2() == power).count();
            assert!((25..80).contains(&share), "{share} of 720 sides are near 2^{power}");
        }
        for layout in ["nn", "nt", "tn", "tt"] {
            let share = members.iter().filter(|member| member.1 == layout.parse().ok()).count();
            assert!((50..100).contains(&share), "{share} are {layout}");
        }
    }
}
