//! The small problem that joins two halves: the eigenvectors of `D + z zᵀ`, or the singular vectors
//! of a diagonal D whose one zero row is replaced by z.

use std::ops::Range;

use super::secular::{Equation, Root};
use super::{LEFT, dot};
use crate::error::Result;

pub struct Merge {
    /// Eigenvalues ascend, and singular values descend.
    pub values: Vec<f64>,
    columns: Vec<Column>,
    /// The places in D of the equation's poles.
    kept: Vec<usize>,
    pub equation: Equation,
    z: Vec<f64>,
    /// They were applied first to last.
    rotations: Vec<Rotation>,
}

#[derive(Clone, Copy)]
enum Column {
    /// An element of D that z does not disturb.
    Deflated(usize),
    Root(Root),
}

/// Moves one element of z into another.
struct Rotation {
    kept: usize,
    dropped: usize,
    cos: f64,
    sin: f64,
}

impl Rotation {
    fn of(z: &mut [f64], kept: usize, dropped: usize) -> Self {
        let length = z[kept].hypot(z[dropped]);
        let [cos, sin] =
            if length == 0.0 { [1.0, 0.0] } else { [z[kept] / length, z[dropped] / length] };
        (z[kept], z[dropped]) = (length, 0.0);
        Self { kept, dropped, cos, sin }
    }
}

impl Merge {
    /// `zero_row` says that this is a singular value problem. Its z may then be one longer than D.
    /// Whatever is below `tolerance`, relative to the largest element, counts as zero.
    /// `solve` does what [`Equation::solve`] does.
    pub fn new(
        diagonal: &[f64],
        mut z: Vec<f64>,
        zero_row: Option<usize>,
        tolerance: f64,
        solve: impl FnOnce(&Equation, &mut [f64]) -> Result<Vec<Root>>,
    ) -> Result<Self> {
        let (order, is_squared) = (diagonal.len(), zero_row.is_some());
        let extra_column = zero_row.filter(|_| z.len() > order);
        let mut rotations =
            Vec::from_iter(extra_column.map(|row| Rotation::of(&mut z, row, order)));

        let largest = |values: &[f64]| values.iter().fold(0.0, |most, it| it.abs().max(most));
        let size = largest(diagonal).max(if is_squared { largest(&z) } else { dot(&z, &z) });
        let scale = size.max(f64::MIN_POSITIVE);
        z.iter_mut().for_each(|it| *it /= if is_squared { scale } else { scale.sqrt() });
        let coupling = if is_squared { 1.0 } else { dot(&z, &z).sqrt() };

        let mut ascending = Vec::from_iter((0..order).filter(|&at| Some(at) != zero_row));
        ascending.sort_by(|&a, &b| diagonal[a].total_cmp(&diagonal[b]));
        let (mut kept, mut poles, mut found) = (Vec::new(), Vec::new(), Vec::new());
        // The equation needs a zero raised, but the value that this disturbs is still zero.
        let mut is_singular = false;
        if let Some(row) = zero_row {
            is_singular = z[row].abs() < tolerance;
            z[row] = z[row].abs().max(tolerance).copysign(z[row]);
            kept.push(row);
            poles.push(0.0);
        }
        for at in ascending {
            let (pole, previous) =
                (diagonal[at] / scale, kept.last().copied().filter(|&it| Some(it) != zero_row));
            if z[at].abs() * coupling <= tolerance {
                found.push((diagonal[at], Column::Deflated(at)));
            } else if let Some(previous) =
                previous.filter(|_| pole - poles[poles.len() - 1] <= tolerance)
            {
                rotations.push(Rotation::of(&mut z, previous, at));
                found.push((diagonal[at], Column::Deflated(at)));
            } else {
                is_singular |= is_squared && pole < tolerance / 2.0;
                kept.push(at);
                poles.push(if is_squared { pole.max(tolerance / 2.0) } else { pole });
            }
        }

        let mut z = Vec::from_iter(kept.iter().map(|&at| z[at]));
        let equation =
            Equation { poles, weights: z.iter().map(|it| it * it).collect(), is_squared };
        let roots = solve(&equation, &mut z)?;

        found.extend(roots.into_iter().enumerate().map(|(index, root)| {
            let value = if is_singular && index == 0 { 0.0 } else { equation.value(root) * size };
            (value, Column::Root(root))
        }));
        found.sort_by(|a, b| if is_squared { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
        let (values, columns) = found.into_iter().unzip();
        Ok(Self { values, columns, kept, equation, z, rotations })
    }

    /// What `cl/solvers/secular.cl` needs to make some vectors, and the number of rotations in it.
    pub fn describe(&self, indices: Range<usize>, length: usize) -> (Vec<f64>, usize) {
        let mut poles_of_rows = vec![-1.0; length];
        self.kept.iter().enumerate().for_each(|(pole, &row)| poles_of_rows[row] = pole as f64);
        let mut numbers = [&self.equation.poles[..], &self.z, &poles_of_rows].concat();
        numbers.extend(indices.flat_map(|index| match self.column(index) {
            Column::Deflated(row) => [0.0, 0.0, row as f64],
            Column::Root(root) => [root.origin, root.offset, -1.0],
        }));
        let rotations = self.rotations_within(length);
        numbers.extend(
            rotations.clone().flat_map(|it| [it.kept as f64, it.dropped as f64, it.cos, it.sin]),
        );
        (numbers, rotations.count())
    }

    fn column(&self, index: usize) -> Column {
        self.columns.get(index).copied().unwrap_or(Column::Deflated(index))
    }

    /// The left vectors have no element for the extra column.
    fn rotations_within(
        &self,
        length: usize,
    ) -> impl DoubleEndedIterator<Item = &Rotation> + Clone {
        self.rotations.iter().filter(move |it| it.dropped < length)
    }

    /// The vector of value `index`. The right one past the last value is what the matrix takes to zero.
    pub fn vector(&self, side: usize, index: usize, length: usize) -> Vec<f64> {
        let mut vector = vec![0.0; length];
        match self.column(index) {
            Column::Deflated(at) => vector[at] = 1.0,
            Column::Root(root) => {
                let poles = &self.equation.poles;
                let mut own = Vec::from_iter(
                    poles
                        .iter()
                        .zip(&self.z)
                        .map(|(&pole, z)| z / self.equation.distance(pole, root)),
                );
                if side == LEFT {
                    own.iter_mut().zip(poles).for_each(|(element, pole)| *element *= pole);
                    own[0] = -1.0;
                }
                let factor = dot(&own, &own).sqrt().recip();
                self.kept.iter().zip(own).for_each(|(&at, element)| vector[at] = element * factor);
            }
        }
        for &Rotation { kept, dropped, cos, sin } in self.rotations_within(length).rev() {
            let [x, y] = [vector[kept], vector[dropped]];
            (vector[kept], vector[dropped]) = (cos * x - sin * y, sin * x + cos * y);
        }
        vector
    }
}
