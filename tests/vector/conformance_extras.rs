//! The routines beyond BLAS, against plain loops on the host.

use kilnblas::{
    Complex32, Complex64, Context, DeviceArray, Element, RealElement, Vector, bf16, f16,
};

use crate::case::{Array, Draw, Role, real};
use crate::conformance_level1::for_each_length;
use crate::optional::check_or_refusal;
use crate::reference::Number;
use crate::{CONTEXT, in_four_precisions, sized};

in_four_precisions!(element_wise, sums);

/// A batch whose axes lie in memory in any order, with or without gaps.
struct Block<T> {
    array: Array<T>,
    shape: [usize; 3],
    strides: [isize; 3],
}

impl<T: Number> Block<T> {
    fn new(draw: &mut Draw<T>, shape: [usize; 3], role: Role) -> Self {
        let (mut order, mut strides, mut length) = ([2, 1, 0], [0; 3], 1);
        if !draw.tidy {
            draw.rng.shuffle(&mut order);
        }
        for axis in order {
            strides[axis] = length as isize;
            length *= shape[axis].max(1) + if draw.tidy { 0 } else { draw.pick(&[0, 0, 1]) };
        }
        let mut host = vec![role.filler(); length];
        positions(shape, strides).for_each(|at| host[at] = draw.number());
        Self { array: draw.array(host, role), shape, strides }
    }

    fn values(&self) -> Vec<T> {
        positions(self.shape, self.strides).map(|at| self.array.host[at]).collect()
    }

    fn view(&self) -> kilnblas::View<'_, T, 3> {
        self.array.view(0, self.shape, self.strides)
    }

    fn view_mut(&mut self) -> kilnblas::ViewMut<'_, T, 3> {
        self.array.view_mut(0, self.shape, self.strides)
    }

    fn expect(&mut self, routine: &str, value: impl Fn(usize) -> T) {
        for (index, at) in positions(self.shape, self.strides).enumerate() {
            self.array.host[at] = value(index);
        }
        self.array.check(&format!("{routine} of {:?} {}, {:?}", self.shape, T::TYPE, self.strides));
    }
}

fn positions(shape: [usize; 3], strides: [isize; 3]) -> impl Iterator<Item = usize> {
    let [batch, row, column] = strides.map(isize::unsigned_abs);
    (0..shape.iter().product()).map(move |at: usize| {
        at / shape[2] / shape[1] * batch + at / shape[2] % shape[1] * row + at % shape[2] * column
    })
}

fn for_each_shape<T: Number>(context: &Context, mut check: impl FnMut(&mut Draw<T>, [usize; 3])) {
    let shapes: &[[usize; 3]] = sized(
        &[[1, 0, 3], [1, 3, 0], [1, 1, 1], [2, 3, 5], [1, 66, 18]],
        &[
            [1, 0, 3],
            [1, 3, 0],
            [1, 1, 1],
            [2, 3, 5],
            [3, 64, 32],
            [1, 259, 131],
            [1, 256, 256],
            [2, 530, 70],
            [1, 3, 40_001],
            [1, 9000, 2],
        ],
    );
    let mut draw = Draw::new(context);
    for &shape in shapes {
        for round in 0..sized(2, 5) {
            draw.tidy = round == 0;
            check(&mut draw, shape);
        }
    }
}

fn element_wise<T: Number>(context: &Context) {
    for_each_shape::<T>(context, |draw, shape| {
        let (mut a, b) =
            (Block::new(draw, shape, Role::Input), Block::new(draw, shape, Role::Input));
        let mut c = Block::new(draw, shape, Role::Output);
        let (alpha, beta, x, y) = (draw.factor(), draw.factor(), a.values(), b.values());

        c.array.poison();
        context.hadamard(a.view(), b.view(), c.view_mut()).unwrap();
        c.expect("hadamard", |i| x[i] * y[i]);
        if alpha.is_zero() {
            a.array.poison();
        }
        if beta.is_zero() {
            c.array.poison();
        }
        context.axpby(alpha, a.view(), beta, c.view_mut()).unwrap();
        c.expect("axpby", |i| alpha * x[i] + beta * x[i] * y[i]);
        context.add(beta, b.view(), alpha, a.view(), c.view_mut()).unwrap();
        c.expect("add", |i| alpha * x[i] + beta * y[i]);
        context.scaled_copy(alpha, a.view(), c.view_mut()).unwrap();
        c.expect("scaled_copy", |i| alpha * x[i]);
    });
}

pub fn sums<T: Number>(context: &Context) {
    let total =
        |terms: &mut dyn Iterator<Item = &T>| terms.fold(T::zero(), |sum, &term| sum + term);
    for_each_shape::<T>(context, |draw, shape @ [_, m, n]| {
        let a = Block::new(draw, shape, Role::Input);
        let (values, first) = (a.values(), a.view().matrix(0).unwrap());
        assert_eq!(context.sum(a.view()).unwrap(), total(&mut values.iter()), "sum of {shape:?}");

        let (mut rows, mut columns) =
            (Block::new(draw, [1, 1, m], Role::Output), Block::new(draw, [1, 1, n], Role::Output));
        context.row_sums(first, rows.view_mut().matrix(0).unwrap().row(0).unwrap()).unwrap();
        rows.expect("row_sums", |i| total(&mut values[i * n..][..n].iter()));
        context.column_sums(first, columns.view_mut().matrix(0).unwrap().row(0).unwrap()).unwrap();
        columns.expect("column_sums", |j| total(&mut values[..m * n].iter().skip(j).step_by(n)));
    });
}

fn extremes<T: Number + RealElement>() {
    for_each_length::<T>(&CONTEXT, |draw, n| {
        // All of one sign, so that a zero from the padding of a pack would show.
        for sign in [1.0, -1.0].into_iter().filter(|_| n > 0) {
            let values: Vec<f64> =
                (0..n).map(|_| sign * f64::from(draw.rng.u32(1..1 << 20))).collect();
            let x = draw.array(values.iter().copied().map(real).collect(), Role::Input);
            let [least, greatest] =
                [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap());
            assert_eq!(CONTEXT.min(x.view(0, [n], [1])).unwrap(), real(least));
            assert_eq!(CONTEXT.max(x.view(0, [n], [1])).unwrap(), real(greatest));
        }
    });
}

#[test]
fn least_and_greatest() {
    extremes::<f32>();
    check_or_refusal::<f64>(extremes::<f64>);
}

/// Converts enough copies of the values to fill whole packs, forwards and backwards.
fn converts<T: Element, U: Element>(values: &[T], expected: impl Fn(T) -> U) {
    let values = values.repeat(9);
    let a = Vector::from_slice(&CONTEXT, [values.len()], &values).unwrap();
    let mut b = Vector::from_slice(&CONTEXT, a.shape(), &vec![U::one(); values.len()]).unwrap();
    for step in [1, -1] {
        CONTEXT.convert(&a, b.view_mut().step(0, step).unwrap()).unwrap();
        for (ours, &value) in b.view().step(0, step).unwrap().to_vec().unwrap().iter().zip(&values)
        {
            // As text, so that NaN equals itself and the sign of zero counts.
            assert_eq!(
                format!("{ours:?}"),
                format!("{:?}", expected(value)),
                "{value:?} as {}",
                U::TYPE
            );
        }
    }
}

#[test]
fn conversions_round_to_nearest() {
    let tie = |bits: i32| 1.0 + 0.5_f32.powi(bits);
    let singles = [-0.0, 0.1, -3.7, tie(8), tie(11), 65_519.0, 1e6, 1e-6, f32::INFINITY, f32::NAN];
    converts(&singles, f16::from_f32);
    converts(&singles, bf16::from_f32);
    converts(&singles.map(f16::from_f32), f16::to_f32);
    converts(&singles.map(bf16::from_f32), |x| f16::from_f32(x.to_f32()));
    check_or_refusal::<f64>(|| {
        converts(&singles, |x| Complex64::from(f64::from(x)));
        converts(&[0.1, -1e300, 1e-300], |x: f64| x as f32);
        converts(&[Complex64::new(0.1, -1e300)], |z| Complex32::new(z.re as f32, z.im as f32));
        // Rounded to f32 first, these would become ties and go down.
        converts(&[f64::from(tie(8)) + 1e-12], |_| bf16::from_f32(tie(7)));
        converts(&[f64::from(tie(11)) + 1e-12], |_| f16::from_f32(tie(10)));
        converts(&singles.map(f64::from), |x| bf16::from_f32(x as f32));
        converts(&[1e300, -1e-300], |x: f64| bf16::from_f32(x as f32));
    });
}

#[test]
fn half_types_compute_in_f32() {
    let x = Vector::from_slice(&CONTEXT, [70], &[f16::from_f32(60_000.0); 70]).unwrap();
    let mut y = Vector::from_slice(&CONTEXT, [70], &[f16::from_f32(-60_000.0); 70]).unwrap();
    CONTEXT.axpy(2.0, &x, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap(), x.to_vec().unwrap());
}

#[test]
fn single_numbers_and_broadcasts_are_arrays_too() {
    let mut number = DeviceArray::from_slice(&CONTEXT, [], &[3.0_f32]).unwrap();
    CONTEXT.scal(-2.0, &mut number).unwrap();
    let mut filled = kilnblas::Matrix::zeros(&CONTEXT, [3, 50]).unwrap();
    CONTEXT.copy(number.view().broadcast([3, 50]).unwrap(), &mut filled).unwrap();
    assert_eq!(filled.to_vec().unwrap(), [-6.0; 150]);
    let repeated = number.view().broadcast([50]).unwrap();
    assert_eq!(CONTEXT.dot(repeated, filled.view().row(1).unwrap()).unwrap(), 1800.0);
    assert_eq!(CONTEXT.sum(repeated).unwrap(), -300.0);
}
