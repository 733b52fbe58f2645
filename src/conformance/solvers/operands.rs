//! Batches on the host, and on the device in any layout.

use fastrand::Rng;
use ndarray::{Array2, ArrayView2};
use num_complex::Complex64;

use crate::array::{Vector, View, ViewMut};
use crate::context::Context;
use crate::element::{BlasElement, ElementType};
use crate::layout::Layout;

pub type Wide = Array2<Complex64>;

/// What lies between the elements, and must stay.
const GAP: Complex64 = Complex64::new(-77.0, 0.0);

pub fn epsilon<T: BlasElement>() -> f64 {
    if T::TYPE.real() == ElementType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

pub fn rounded<T: BlasElement>(a: Wide) -> Wide {
    a.mapv(|value| T::narrow(value).widen())
}

pub fn random<T: BlasElement>(rng: &mut Rng, [count, rows, columns]: [usize; 3]) -> Vec<Wide> {
    let mut number = || Complex64::new(rng.f64() - 0.5, rng.f64() - 0.5);
    (0..count)
        .map(|_| rounded::<T>(Wide::from_shape_simple_fn((rows, columns), &mut number)))
        .collect()
}

pub fn adjoint(a: &Wide) -> Wide {
    a.t().mapv(|value| value.conj())
}

/// The 1-norm, which is NaN if an element is.
pub fn norm(a: ArrayView2<'_, Complex64>) -> f64 {
    let sums = a.columns().into_iter().map(|column| column.iter().map(|it| it.norm()).sum());
    sums.fold(0.0, |most, sum: f64| if sum > most || sum.is_nan() { sum } else { most })
}

/// Requires `a b = c`, within the rounding errors of a stable method.
#[track_caller]
pub fn assert_product<T: BlasElement>(a: &Wide, b: &Wide, c: &Wide) {
    let error = norm((a.dot(b) - c).view());
    let size = (a.nrows().max(a.ncols()) as f64).sqrt();
    let bound = 8.0 * size * epsilon::<T>() * norm(a.view()) * norm(b.view());
    assert!(error <= bound, "{:?} {:?}: off by {error:e}, over {bound:e}", a.dim(), b.dim());
}

pub fn matrices<T: BlasElement>(view: View<'_, T, 3>) -> Vec<Wide> {
    let all = view.to_ndarray().unwrap();
    all.outer_iter().map(|matrix| matrix.mapv(T::widen)).collect()
}

/// A batch on the device, with gaps between its elements.
pub struct Placed<T> {
    buffer: Vector<T>,
    layout: Layout<3>,
}

impl<T: BlasElement> Placed<T> {
    /// Row-major, column-major, or dense along no axis and upside down.
    pub fn new(context: &Context, rng: &mut Rng, batch: &[Wide]) -> Self {
        let (rows, columns) = batch[0].dim();
        let (offset, strides) = match rng.u8(..5) {
            0 | 1 => (1, [columns as isize + 1, 1]),
            2 | 3 => (0, [1, rows as isize]),
            _ => (2 * columns * (rows - 1), [-2 * columns as isize, 2]),
        };
        let each = 2 * rows * columns + 3;
        let (shape, strides) =
            ([batch.len(), rows, columns], [each as isize, strides[0], strides[1]]);
        let layout = Layout::checked(offset, shape, strides, batch.len() * each).unwrap();
        let mut elements = vec![T::narrow(GAP); batch.len() * each];
        for (position, &value) in layout.positions().zip(batch.iter().flatten()) {
            elements[position] = T::narrow(value);
        }
        println!("{layout:?}");
        Self { buffer: Vector::from_slice(context, [elements.len()], &elements).unwrap(), layout }
    }

    pub fn view(&self) -> View<'_, T, 3> {
        View::new(&self.buffer.storage, self.layout)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T, 3> {
        ViewMut::new(&self.buffer.storage, self.layout)
    }

    /// The matrices, having checked the gaps.
    pub fn read(&self) -> Vec<Wide> {
        let mut elements = self.buffer.to_vec().unwrap();
        self.layout.positions().for_each(|position| elements[position] = T::narrow(GAP));
        assert!(elements.iter().all(|value| value.widen() == GAP), "a gap was written");
        matrices(self.view())
    }
}

/// The determinant's phase and logarithm, and the pivots, by plain Gaussian elimination.
pub fn eliminate(mut a: Wide) -> (Complex64, f64, Vec<i32>) {
    let (mut phase, mut log, mut pivots) = (Complex64::ONE, 0.0, Vec::new());
    for step in 0..a.nrows().min(a.ncols()) {
        let size = |row: &usize| a[[*row, step]].l1_norm();
        let chosen = (step..a.nrows()).rev().max_by(|x, y| size(x).total_cmp(&size(y))).unwrap();
        (0..a.ncols()).for_each(|column| a.swap([step, column], [chosen, column]));
        let (pivot, above) = (a[[step, step]], a.row(step).to_owned());
        phase *= pivot / pivot.norm() * if chosen == step { 1.0 } else { -1.0 };
        log += pivot.norm().ln();
        pivots.push(chosen as i32 + 1);
        for mut row in a.rows_mut().into_iter().skip(step + 1) {
            let multiplier = row[step] / pivot;
            row.scaled_add(-multiplier, &above);
        }
    }
    (phase, log, pivots)
}

/// Checks what every factor object of the square matrices `$a` can do.
macro_rules! check_square_methods {
    ($T:ty, $context:expr, $rng:expr, $factors:expr, $a:expr) => {
        let (count, order) = ($a.len(), $a[0].nrows());
        for form in 0..3 {
            let sides = [1, 3, 20][$rng.usize(..if super::is_simulated() { 2 } else { 3 })];
            let b = random::<$T>($rng, [count, order, sides]);
            let mut x = Placed::<$T>::new($context, $rng, &b);
            match form {
                0 => $factors.solve(x.view_mut()),
                1 => $factors.solve_t(x.view_mut()),
                _ => $factors.solve_h(x.view_mut()),
            }
            .unwrap();
            for ((a, x), b) in $a.iter().zip(x.read()).zip(&b) {
                assert_product::<$T>(&[a.clone(), a.t().to_owned(), adjoint(a)][form], &x, b);
            }
        }
        let inverses = matrices($factors.inverse().unwrap().view());
        let (logs, rconds) = ($factors.log_det().unwrap(), $factors.rcond().unwrap());
        for (index, (a, inverse)) in $a.iter().zip(&inverses).enumerate() {
            assert_product::<$T>(inverse, a, &Wide::eye(order));
            let condition = norm(a.view()) * norm(inverse.view());
            let ratio = rconds[index].widen().re * condition;
            // The estimate is a bound on one side only. LAPACK's tests allow it 30.
            assert!((0.99..10.0).contains(&ratio), "rcond is {ratio} times the true one");
            let ((phase, log, _), (sign, size)) = (eliminate(a.clone()), logs[index]);
            let tolerance = 8.0 * epsilon::<$T>() * (condition + order as f64 + log.abs());
            assert!((sign.widen() - phase).norm() < tolerance, "{sign:?}, not {phase}");
            assert!((size.widen() - log).norm() < tolerance, "{size:?}, not {log}");
        }
    };
}
pub(super) use check_square_methods;
