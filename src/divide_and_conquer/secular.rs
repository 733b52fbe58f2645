//! The roots of `1 + Σ z² / (pole - root) = 0`, and the z for which they are exact.
//!
//! A root is held as its distance from the nearer pole, so that its distance from every pole has a
//! small relative error. That, and the corrected z, make the vectors orthogonal (Gu and Eisenstat).

use std::array;

use super::threads::for_each;

/// Far more than any root takes, since each step stays inside a shrinking bracket.
const MOST_STEPS: usize = 400;
/// Sums are kept in this many parts, which the compiler can vectorise.
const PARTS: usize = 4;

pub struct Equation {
    /// Ascending and distinct.
    pub poles: Vec<f64>,
    /// The squares of z, none of them zero.
    pub weights: Vec<f64>,
    /// For singular values, the equation is in the squares of the poles and of the root.
    pub is_squared: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Root {
    pub origin: f64,
    pub offset: f64,
}

impl Equation {
    #[inline]
    fn gap(&self, pole: f64, origin: f64) -> f64 {
        (pole - origin) * if self.is_squared { pole + origin } else { 1.0 }
    }

    #[inline]
    pub fn distance(&self, pole: f64, root: Root) -> f64 {
        self.gap(pole, root.origin) - root.offset
    }

    pub fn value(&self, Root { origin, offset }: Root) -> f64 {
        origin
            + offset
                / if self.is_squared { origin + (origin * origin + offset).sqrt() } else { 1.0 }
    }

    /// The roots. `z` is corrected.
    pub fn solve(&self, z: &mut [f64]) -> Vec<Root> {
        let count = z.len();
        let mut roots = vec![Root::default(); count];
        for_each(roots.iter_mut(), 4 * count, |index, root| *root = self.root(index));
        for_each(z.iter_mut(), count, |index, z| *z = self.corrected(index, &roots).copysign(*z));
        roots
    }

    /// The sum of the terms of some poles, and its derivative.
    fn terms(&self, poles: &[f64], weights: &[f64], root: Root) -> [f64; 2] {
        let (mut sums, mut slopes) = ([0.0; PARTS], [0.0; PARTS]);
        let mut add = |part: usize, reciprocal: f64, weight: f64| {
            sums[part] += weight * reciprocal;
            slopes[part] += weight * reciprocal * reciprocal;
        };
        let ((poles, last_poles), (weights, last_weights)) =
            (poles.as_chunks::<PARTS>(), weights.as_chunks::<PARTS>());
        for (poles, weights) in poles.iter().zip(weights) {
            let reciprocals: [f64; PARTS] =
                array::from_fn(|part| self.distance(poles[part], root).recip());
            (0..PARTS).for_each(|part| add(part, reciprocals[part], weights[part]));
        }
        for (&pole, &weight) in last_poles.iter().zip(last_weights) {
            add(0, self.distance(pole, root).recip(), weight);
        }
        [sums, slopes].map(|parts| parts.iter().sum())
    }

    /// The root between pole `index` and the next, or past the last.
    fn root(&self, index: usize) -> Root {
        let (poles, weights) = (self.poles.split_at(index + 1), self.weights.split_at(index + 1));
        let (lower, upper) = (self.poles[index], poles.1.first().copied());
        let width = upper.map_or_else(|| self.weights.iter().sum(), |upper| self.gap(upper, lower));
        let mut root =
            Root { origin: lower, offset: if upper.is_some() { width / 2.0 } else { width } };
        let mut bracket = [0.0, root.offset];
        for step in 0..MOST_STEPS {
            let [below, below_slope] = self.terms(poles.0, weights.0, root);
            let [above, above_slope] = self.terms(poles.1, weights.1, root);
            let value = 1.0 + below + above;
            if value.abs() <= 2.0 * f64::EPSILON * (1.0 + above - below) {
                break;
            }
            if let Some(upper) = upper.filter(|_| step == 0 && value < 0.0) {
                (root, bracket) =
                    (Root { origin: upper, offset: -root.offset }, [-root.offset, 0.0]);
            }
            bracket[usize::from(value > 0.0)] = root.offset;

            // Each side's sum is taken for a constant and one term at its nearest pole.
            let [down, up] = [lower, upper.unwrap_or(lower)].map(|pole| self.distance(pole, root));
            let constant = value - down * below_slope - up * above_slope;
            let [lower_weight, upper_weight] = [down * down * below_slope, up * up * above_slope];
            let guess = match upper {
                None => lower_weight / constant,
                _ if root.origin == lower => {
                    root_between(constant, lower_weight, upper_weight, width)
                }
                _ => -root_between(-constant, upper_weight, lower_weight, width),
            };
            let is_settled =
                |next: f64| (next - root.offset).abs() <= 2.0 * f64::EPSILON * next.abs();
            let is_inside = bracket[0] < guess && guess < bracket[1];
            let next = if is_inside { guess } else { (bracket[0] + bracket[1]) / 2.0 };
            if is_settled(guess) || is_settled(next) {
                break;
            }
            root.offset = next;
        }
        root
    }

    /// The size of z's element `index` for which all the `roots` are exact.
    fn corrected(&self, index: usize, roots: &[Root]) -> f64 {
        let (pole, last) = (self.poles[index], roots.len() - 1);
        // Each root is paired with the pole on its far side, so no ratio is far from 1.
        let product = |roots: &[Root], poles: &[f64]| {
            let mut products = [1.0; PARTS];
            for (roots, poles) in roots.chunks(PARTS).zip(poles.chunks(PARTS)) {
                for ((product, &root), &other) in products.iter_mut().zip(roots).zip(poles) {
                    *product *= self.distance(pole, root) / self.gap(pole, other);
                }
            }
            products.iter().product::<f64>()
        };
        let before = product(&roots[..index], &self.poles[..index]);
        let after = product(&roots[index..last], &self.poles[index + 1..]);
        (-self.distance(pole, roots[last]) * before * after).sqrt()
    }
}

/// The x between 0 and `width` with `constant - near / x + far / (width - x) = 0`.
fn root_between(constant: f64, near: f64, far: f64, width: f64) -> f64 {
    let linear = constant * width + near + far;
    let radical = ((constant * width - near + far).powi(2) + 4.0 * near * far).sqrt();
    match linear > 0.0 {
        true => 2.0 * near * width / (linear + radical),
        false => (linear - radical) / (2.0 * constant),
    }
}
